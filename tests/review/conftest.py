import shutil
import threading
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec

import pytest

from tests.support.browser import require_browser
from tests.support.needs import require


@contextmanager
def reviewing(collection):
    """Serve a collection, and give its address with the token."""
    require(find_spec("starlette") and find_spec("uvicorn"), "pip install '.[review]'")
    from crawlsift.features.review.server import ReviewServer

    with ReviewServer(collection) as server:
        thread = threading.Thread(target=server.run)
        thread.start()
        try:
            yield server.url
        finally:
            server.stop()
            thread.join()


@pytest.fixture
def review():
    """Serve collections until the test ends."""
    with ExitStack() as stack:
        yield lambda collection: stack.enter_context(reviewing(collection))


@pytest.fixture(scope="module")
def chromium():
    """It ends with the module, as Playwright's event loop would be in other tests' way."""
    require_browser()
    from playwright.sync_api import sync_playwright

    flags = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        yield browser
        browser.close()


@pytest.fixture
def tab(chromium):
    from playwright.sync_api import expect

    expect.set_options(timeout=60_000)
    with chromium.new_context(viewport={"width": 1200, "height": 700}) as context:
        context.set_default_timeout(60_000)
        tab, errors = context.new_page(), []
        tab.on("pageerror", lambda error: errors.append(error))
        tab.expect = lambda found: expect(tab.locator(found) if isinstance(found, str) else found)
        tab.press_keys = lambda keys: [tab.keyboard.press(key) for key in keys.split()]
        yield tab
        assert errors == []
