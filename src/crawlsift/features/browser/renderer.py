"""The thread that renders pages, a few at a time."""

import asyncio
import sys
import threading
from collections.abc import Coroutine
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any, Self, TypeVar

from crawlsift.capture import Capture
from crawlsift.features.browser.cookies import KeepCookies, ScriptCookies
from crawlsift.features.browser.installation import find_browser, require_playwright
from crawlsift.features.browser.traffic import Network, Traffic
from crawlsift.rendering import Rendering

if TYPE_CHECKING:
    from crawlsift.features.browser.chromium import Chromium

_Result = TypeVar("_Result")
_DRIVER_DIED = "Connection closed while reading from the driver"


class Renderer:
    """Browsers start when they are first needed, and end with the ``with`` block."""

    def __init__(
        self,
        *,
        executable: str | None,
        user_agent: str,
        timeout: float,
        close_popups: bool,
        pages_at_once: int = 2,
    ) -> None:
        self._executable = executable
        self._user_agent = user_agent
        self._timeout = timeout
        self._close_popups = close_popups
        self.allows_post = False
        self._turns = asyncio.Semaphore(pages_at_once)
        self._idle: list[Chromium] = []
        self._work: set[asyncio.Task[Any]] = set()
        self._loop: asyncio.AbstractEventLoop | None = None

    def __enter__(self) -> Self:
        self._loop = _new_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="browser", daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        loop, self._loop = self._loop, None
        assert loop is not None
        asyncio.run_coroutine_threadsafe(self._shut_down(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        self._thread.join()
        loop.close()

    def check_available(self) -> None:
        """Raise CrawlsiftError, saying what to install, unless pages can be rendered."""
        require_playwright()
        if find_browser(self._executable) is None:
            # Only Playwright's driver knows where its own browser lies, so that one is tried.
            with Renderer(executable=None, user_agent="", timeout=0, close_popups=False) as trial:
                trial._start(trial._try_browser()).result()

    def submit(
        self, capture: Capture, network: Network, keep_cookies: KeepCookies | None = None
    ) -> Future[Rendering]:
        """Render the page whose main response is the capture. Its time runs from its turn.

        The future raises CrawlsiftError if no browser starts, and never because of the page.
        """
        traffic = Traffic(
            capture, network, ScriptCookies(keep_cookies), allows_post=self.allows_post
        )
        return self._start(self._render(traffic))

    def _start(self, work: Coroutine[None, None, _Result]) -> Future[_Result]:
        if self._loop is None:
            work.close()
            raise RuntimeError("a Renderer works only inside its with block")
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    async def _render(self, traffic: Traffic) -> Rendering:
        task = asyncio.current_task()
        assert task is not None
        self._work.add(task)
        task.add_done_callback(self._work.discard)
        async with self._turns:
            browser = self._idle.pop() if self._idle else self._new_browser()
            try:
                await browser.prepare()
                return await self._visit(browser, traffic)
            finally:
                self._idle.append(browser)

    async def _visit(self, browser: "Chromium", traffic: Traffic) -> Rendering:
        from crawlsift.features.browser.page_load import PageLoad

        visit = PageLoad(traffic, timeout=self._timeout, close_popups=self._close_popups)
        try:
            async with asyncio.timeout(self._timeout), browser.open_page(traffic) as page:
                await visit.run(page)
        except TimeoutError:
            failure = f"the page did not respond within {self._timeout:g} s"
        except Exception as error:  # noqa: BLE001 - Playwright raises plain ones if its driver dies.
            cause = str(error).partition("\n")[0]
            failure = f"the browser failed: {cause:.200}"
        else:
            return visit.result("the page closed its tab")
        await browser.stop()
        return visit.result(failure)

    def _new_browser(self) -> "Chromium":
        require_playwright()
        # Imported here so that the package loads without the extra, and quickly.
        from crawlsift.features.browser.chromium import Chromium

        return Chromium(find_browser(self._executable), self._user_agent)

    async def _try_browser(self) -> None:
        self._idle.append(self._new_browser())
        await self._idle[-1].prepare()

    async def _shut_down(self) -> None:
        for task in self._work:
            task.cancel()
        await asyncio.gather(*self._work, return_exceptions=True)
        await asyncio.gather(*(browser.stop() for browser in self._idle))
        leftovers = asyncio.all_tasks() - {asyncio.current_task()}
        for task in leftovers:
            task.cancel()
        await asyncio.gather(*leftovers, return_exceptions=True)


def _new_loop() -> asyncio.AbstractEventLoop:
    if sys.platform == "win32":
        # Jupyter and Dask make a loop the default that cannot start processes there.
        loop = asyncio.ProactorEventLoop()
    else:
        loop = asyncio.new_event_loop()
    loop.set_exception_handler(_log_unless_reported)
    return loop


def _log_unless_reported(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """A driver's death fails its page. Playwright also puts it in a future that it never reads."""
    if str(context.get("exception")) != _DRIVER_DIED:
        loop.default_exception_handler(context)
