"""One visit to a page, from loading it to its Rendering."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from time import monotonic

from playwright.async_api import Dialog, Page
from playwright.async_api import Error as PlaywrightError

from crawlsift.features.browser.closing import Closer
from crawlsift.features.browser.tab import ScriptError, Tab, script
from crawlsift.features.browser.traffic import Traffic
from crawlsift.features.browser.unfolding import Unfolder
from crawlsift.rendering import STOPPED_CLICKING, Rendering
from crawlsift.rendering.layout import Layout, Screen, load
from crawlsift.rendering.popups import find_popups
from crawlsift.rendering.topics import PopupTopic

# Part of the time limit is kept for reading the page, which on a busy machine takes seconds.
_SHARE_FOR_READING, _SECONDS_FOR_READING = 0.2, 6
# Shares of the rest.
_LOADED_BY, _EXPLORED_BY, _STOPPED_BY = 0.75, 0.875, 1.0
_SECONDS_FOR_LATE_BANNERS = 5.5
_SECONDS_FOR_LAZY_CONTENT = 1.5
_SECONDS_PER_SCREEN = 0.05
_MOST_SCREENS = 20
_LENGTHS = ("text_length", "prose_length")


class PageLoad:
    def __init__(self, traffic: Traffic, *, timeout: float, close_popups: bool) -> None:
        self._traffic, self._timeout = traffic, timeout
        for_reading = max(_SHARE_FOR_READING * timeout, min(_SECONDS_FOR_READING, timeout / 2))
        self._seconds_to_explore = timeout - for_reading
        self._close_popups = close_popups
        self._started = monotonic()
        self._actions: list[str] = []
        self._screen_before: Screen | None = None
        self._screenshot_before: bytes | None = None
        self._read: Rendering | None = None
        self._has_crashed = False
        self._was_explored = self._may_click = False

    async def run(self, page: Page) -> None:
        """Stop early if the tab crashes, as calls to a dead tab are never answered."""
        work = asyncio.create_task(self._visit(page))

        def on_end(_: Page) -> None:
            self._has_crashed |= not page.is_closed()
            work.cancel()

        page.once("crash", on_end)
        page.once("close", on_end)
        try:
            await asyncio.wait([work])
        finally:
            work.cancel()
        if not work.cancelled():
            work.result()

    def result(self, failure: str) -> Rendering:
        """Return what was read of the page, or else the failure."""
        failure = "the page crashed its tab" if self._has_crashed else failure
        return replace(
            self._read or Rendering(failure=failure),
            actions=tuple(self._actions),
            resources=tuple(self._traffic.loaded),
            posts=tuple(self._traffic.posts),
        )

    async def _visit(self, page: Page) -> None:
        page.on("dialog", self._dismiss)
        page.on("download", lambda _: self._note("refused a download"))
        page.on("popup", self._close_window)
        await page.add_init_script(script("prelude"))
        tab = Tab(page, await page.context.new_cdp_session(page), self._traffic)
        await page.goto(self._traffic.start_url, wait_until="commit", timeout=0)
        try:
            await asyncio.wait_for(self._explore(tab), self._time(_STOPPED_BY) - monotonic())
        except TimeoutError:
            self._note("stopped the page's scripts, which kept it busy")
            await tab.stop_scripts()
        except (ScriptError, PlaywrightError):
            self._note("could not look for pop-ups")
        if self._traffic.is_restless:
            self._note("held the page still, as it kept reloading or moving on")
        self._traffic.allows_navigation = False
        await self._read_page(tab)
        try:
            await asyncio.wait_for(
                self._unfold(tab), self._started + self._timeout - 1 - monotonic()
            )
        except (TimeoutError, ScriptError, PlaywrightError):
            if self._traffic.is_clicked:
                self._note(f"{STOPPED_CLICKING} as the page no longer responded")
        await self._traffic.cookies.pass_on()

    async def _explore(self, tab: Tab) -> None:
        await tab.settle(patience=_SECONDS_FOR_LATE_BANNERS, until=self._time(_LOADED_BY))
        closer = Closer(tab, self._actions, until=self._time(_EXPLORED_BY))
        # Close before scrolling, which some banners take for consent, and again after it.
        await self._close(tab, closer)
        if await self._scroll(tab):
            await self._close(tab, closer)
        self._may_click = not closer.has_removed_consent_notice
        self._was_explored = True

    async def _unfold(self, tab: Tab) -> None:
        """The screenshot and the pop-ups stay those of the page as it first shows."""
        unfolder = Unfolder(tab, self._actions, until=self._time(_EXPLORED_BY))
        if not (
            self._was_explored and self._read and self._read.layout and await unfolder.next_opener()
        ):
            return
        popups = find_popups(self._read.layout.screen)
        if not self._may_click or any(popup.topic is PopupTopic.CONSENT for popup in popups):
            self._note(
                f"{STOPPED_CLICKING} before the first, which a consent notice might take for a yes"
            )
            return
        self._traffic.is_clicked = True
        if has_gained := await unfolder.click_all():
            await tab.call("scrollBack")
            await self._scroll(tab)
        layout = self._with_traffic(self._read.layout)
        self._read = replace(self._read, layout=layout)
        if has_gained:
            dom, after = await _dom_of(tab), load(Layout, await tab.call("measurePage"))
            lengths = {name: max(getattr(layout, name), getattr(after, name)) for name in _LENGTHS}
            self._read = replace(self._read, dom=dom, layout=replace(layout, **lengths))

    async def _close(self, tab: Tab, closer: Closer) -> None:
        if not self._close_popups or not closer.untried(screen := await tab.screen()):
            return
        if self._screen_before is None:
            self._screen_before, self._screenshot_before = screen, await tab.screenshot()
        await closer.close_all(screen)

    async def _scroll(self, tab: Tab) -> bool:
        """Bring lazy content in, and return whether the page had anywhere to scroll to."""
        until, screens = self._time(_EXPLORED_BY), 0
        while True:
            screens_before = screens
            while screens < _MOST_SCREENS and monotonic() < until and await tab.call("scrollOn"):
                screens += 1
                await asyncio.sleep(_SECONDS_PER_SCREEN)
            if screens == screens_before:
                break
            await tab.settle(patience=_SECONDS_FOR_LAZY_CONTENT, until=until)
        if screens:
            await tab.call("scrollBack")
            await tab.settle(patience=_SECONDS_FOR_LAZY_CONTENT / 3, until=until)
        return screens > 0

    async def _read_page(self, tab: Tab) -> None:
        """Keep each part as it comes, in case time runs out before the next."""
        await tab.call("scrollBack")
        self._read = Rendering(
            dom=await _dom_of(tab),
            final_url=self._traffic.public_url(tab.page.url),
            screenshot_before=self._screenshot_before,
        )
        layout = replace(
            load(Layout, await tab.call("measurePage")),
            screen_before=self._screen_before,
            unanswered=self._traffic.outstanding,
        )
        self._read = replace(self._read, layout=self._with_traffic(layout))
        self._read = replace(self._read, screenshot=await tab.screenshot())
        with suppress(PlaywrightError):
            self._read = replace(self._read, screenshot_whole=await tab.screenshot_whole())

    def _with_traffic(self, layout: Layout) -> Layout:
        traffic = self._traffic
        return replace(layout, blocked=traffic.blocked, blocked_posts=traffic.blocked_posts)

    def _time(self, share: float) -> float:
        return self._started + share * self._seconds_to_explore

    def _note(self, action: str) -> None:
        if action not in self._actions:
            self._actions.append(action)

    async def _dismiss(self, dialog: Dialog) -> None:
        self._note(f"dismissed a script's {dialog.type} box")
        with suppress(PlaywrightError):
            await dialog.dismiss()

    async def _close_window(self, window: Page) -> None:
        self._note("closed a window that the page opened")
        with suppress(PlaywrightError):
            await window.close()


async def _dom_of(tab: Tab) -> str:
    dom: str = await tab.call("serialise")
    return dom.encode(errors="replace").decode()
