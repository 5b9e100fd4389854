import pytest

from tests.support.browser import new_renderer, require_browser


@pytest.fixture(autouse=True)
def _browser_is_installed():
    require_browser()


@pytest.fixture(scope="session")
def renderer():
    with new_renderer() as shared:
        yield shared
