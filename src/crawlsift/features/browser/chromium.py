"""One Chromium process, cut off from the network, showing one page at a time.

Requests are intercepted for the whole browser, which covers frames in other processes and workers
from their first request on. With one page to a browser, each request is known to be that page's,
and a page that wrecks the browser takes no other with it.
"""

import asyncio
import os
import signal
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from playwright.async_api import Browser, CDPSession, Page, Playwright, async_playwright
from playwright.async_api import Error as PlaywrightError

from crawlsift.errors import CrawlsiftError
from crawlsift.features.browser.answers import Event, refusal
from crawlsift.features.browser.installation import HOW_TO_GET_A_BROWSER
from crawlsift.features.browser.traffic import Traffic
from crawlsift.rendering.layout import VIEWPORT_HEIGHT, VIEWPORT_WIDTH

_DISABLED_FEATURES = (
    # Each new window would draw its address bar in a process of its own, at a quarter of the cost
    # of a small page.
    "InitialWebUI,PreloadTopChromeWebUI,SpareRendererForSitePerProcess,WebUIOmniboxAimPopup",
    "WebUIOmniboxFullPopup,WebUIOmniboxPopup,WebUIReloadButton",
    # The flag replaces Playwright's own. These would change requests, or make more of them.
    "AimEnabled,HttpsFirstBalancedModeAutoEnable,HttpsUpgrades,LensOverlay,MediaRouter",
    "NetworkTimeServiceQuerying,OptimizationHints,PreconnectToSearch",
    # And on the absence of these, Playwright relies.
    "AvoidCorsURLLoaderRestartOnRedirect,AvoidUnnecessaryBeforeUnloadCheckSync",
    "DestroyProfileOnBrowserClose,PaintHolding",
)
_FLAGS = (
    # Whatever escapes interception (WebSockets, preconnects, the browser's own calls) finds no
    # host. The rule covers literal addresses too; older versions know only its second spelling.
    "--host-resolver-rules=MAP * ^NOTFOUND, MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--block-new-web-contents",
    "--js-flags=--max-old-space-size=1024",
    "--disable-gpu",
    f"--disable-features={','.join(_DISABLED_FEATURES)}",
)
# Chromium and Playwright both grow slowly, so both are started afresh now and then.
_PAGES_PER_LIFE = 100
_SECONDS_TO_CLOSE = 3
_SECONDS_FOR_DRIVER = 30


class Chromium:
    def __init__(self, executable: str | None, user_agent: str) -> None:
        self._executable = executable
        self._user_agent = user_agent
        self._driver: asyncio.Task[Playwright] | None = None
        self._browser: Browser | None = None
        self._process_id: int | None = None
        self._pages_left = 0
        self._traffic: Traffic | None = None
        self._answers: set[asyncio.Task[None]] = set()

    async def prepare(self) -> None:
        """Have a healthy browser running, or raise CrawlsiftError."""
        if self._browser and self._browser.is_connected() and self._pages_left > 0:
            return
        await self.stop()
        # Playwright cannot stop a driver whose start was cancelled, so `stop` awaits it.
        self._driver = asyncio.create_task(async_playwright().start())
        playwright = await asyncio.shield(self._driver)
        executable = self._executable or playwright.chromium.executable_path
        if not Path(executable).exists():
            raise CrawlsiftError(f"no browser was found; {HOW_TO_GET_A_BROWSER}")
        try:
            await self._launch(playwright, executable)
        except PlaywrightError as error:
            hint = " (its sandbox cannot be set up)" if "sandboxing failed" in error.message else ""
            cause = error.message.partition("\n")[0]
            raise CrawlsiftError(f"{executable} does not start{hint}: {cause}") from error
        self._pages_left = _PAGES_PER_LIFE

    @asynccontextmanager
    async def open_page(self, traffic: Traffic) -> AsyncIterator[Page]:
        """Yield a page with cookies and storage of its own."""
        assert self._browser is not None
        # Until the page has closed in good order, this browser counts as used up.
        pages_left, self._pages_left = self._pages_left - 1, 0
        context = await self._browser.new_context(
            viewport={"width": VIEWPORT_WIDTH, "height": VIEWPORT_HEIGHT},
            user_agent=self._user_agent,
            service_workers="block",
            accept_downloads=False,
        )
        self._traffic, traffic.cookies.read_jar = traffic, context.cookies
        try:
            yield await context.new_page()
        finally:
            self._traffic = None
            for answer in self._answers:
                answer.cancel()
        await context.close()
        self._pages_left = pages_left

    async def stop(self) -> None:
        browser, driver, process_id = self._browser, self._driver, self._process_id
        self._browser = self._driver = self._process_id = None
        if browser and browser.is_connected():
            try:
                await asyncio.wait_for(browser.close(), _SECONDS_TO_CLOSE)
            except Exception:  # noqa: BLE001 - It is wedged, or its driver has died.
                _kill(process_id)
        if driver:
            with suppress(Exception):  # It never started, has died, or is wedged.
                async with asyncio.timeout(_SECONDS_FOR_DRIVER):
                    await (await driver).stop()

    async def _launch(self, playwright: Playwright, executable: str) -> None:
        self._browser = await playwright.chromium.launch(
            executable_path=executable,
            args=_FLAGS,
            ignore_default_args=["--disable-popup-blocking"],
            # Chromium refuses to run as root with its sandbox on.
            chromium_sandbox=not (hasattr(os, "geteuid") and os.geteuid() == 0),
            handle_sigint=False,
            timeout=60_000,
        )
        session = await self._browser.new_browser_cdp_session()
        processes = (await session.send("SystemInfo.getProcessInfo"))["processInfo"]
        self._process_id = next(entry["id"] for entry in processes if entry["type"] == "browser")
        session.on("Fetch.requestPaused", lambda event: self._on_request(session, event))
        await session.send("Fetch.enable", {"patterns": [{"urlPattern": "*"}]})

    def _on_request(self, session: CDPSession, event: Event) -> None:
        task = asyncio.create_task(_answer(session, event, self._traffic))
        self._answers.add(task)
        task.add_done_callback(self._answers.discard)


def _kill(process_id: int | None) -> None:
    if process_id is not None:
        with suppress(OSError):
            os.kill(process_id, getattr(signal, "SIGKILL", signal.SIGTERM))


async def _answer(session: CDPSession, event: Event, traffic: Traffic | None) -> None:
    method, parameters = refusal(event)
    if traffic is not None:
        # The caller may cancel an answer or fail to give one; the page then does without.
        with suppress(Exception, asyncio.CancelledError):
            method, parameters = await traffic.answer(event)
    # The page may have dropped the request, or the browser may be gone with its driver.
    with suppress(Exception):
        await session.send(method, {"requestId": event["requestId"], **parameters})
