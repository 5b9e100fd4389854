"""An open page: running crawlsift's scripts in it, and waiting for it to come to rest."""

import asyncio
import base64
import json
from collections.abc import Awaitable, Callable
from functools import cache
from importlib.resources import files
from time import monotonic
from typing import Any, TypeVar

from playwright.async_api import CDPSession, Frame, Page
from playwright.async_api import Error as PlaywrightError

from crawlsift.features.browser.traffic import MOST_NAVIGATIONS, Traffic
from crawlsift.rendering.layout import VIEWPORT_HEIGHT, VIEWPORT_WIDTH, Screen, load

# As far as a page is scrolled for its lazy content.
TALLEST_SCREENSHOT = 21 * VIEWPORT_HEIGHT
_POLL = 0.1
_QUIET = 0.3
_POLLS_FOR_PARSING = 15
# One navigation can break two attempts: as the old document goes, and as the new one comes.
_NAVIGATION_RETRIES = 2 * MOST_NAVIGATIONS

_Result = TypeVar("_Result")


class ScriptError(Exception):
    """One of crawlsift's scripts failed in the page."""


@cache
def script(*names: str) -> str:
    folder = files(__package__) / "scripts"
    return "\n".join((folder / f"{name}.js").read_text("utf-8") for name in names)


class Tab:
    def __init__(self, page: Page, session: CDPSession, traffic: Traffic) -> None:
        self.page = page
        self.traffic = traffic
        self._session = session
        self._world: int | None = None
        page.on("framenavigated", self._forget_world)

    async def call(self, function: str, *arguments: object) -> Any:
        """Call a function of the scripts."""
        expression = f"JSON.stringify({function}(...{json.dumps(arguments)}) ?? null)"
        return await self._despite_navigation(lambda: self._call_once(expression))

    async def screen(self) -> Screen:
        return load(Screen, await self.call("measureScreen"))

    async def screenshot(self) -> bytes:
        # Playwright's own method waits for fonts and changes the page's styles.
        taken = await self._despite_navigation(
            lambda: self._session.send("Page.captureScreenshot", {"format": "png"})
        )
        return base64.b64decode(taken["data"])

    async def screenshot_whole(self) -> bytes | None:
        """Return None if the first screen is all there is. As PNG, a long page takes megabytes."""
        metrics = await self._session.send("Page.getLayoutMetrics")
        height = min(metrics["cssContentSize"]["height"], TALLEST_SCREENSHOT)
        if height <= VIEWPORT_HEIGHT:
            return None
        clip = {"x": 0, "y": 0, "width": VIEWPORT_WIDTH, "height": height, "scale": 1}
        taken = await self._session.send(
            "Page.captureScreenshot",
            {"format": "jpeg", "quality": 60, "clip": clip, "captureBeyondViewport": True},
        )
        return base64.b64decode(taken["data"])

    async def settle(self, *, patience: float, until: float) -> None:
        """Wait for rest. Timers and motion get ``patience`` seconds after the last answer."""
        last_state, changed_at, answered_at = None, monotonic(), monotonic()
        answered = self.traffic.answered
        while (now := monotonic()) < until:
            if self.traffic.outstanding or self.traffic.answered != answered:
                answered, answered_at, changed_at = self.traffic.answered, now, now
            else:
                state = await self.call("progress")
                is_busy = state["is_moving"] or not state["is_loaded"] or await self.has_timers()
                if is_busy or state != last_state:
                    last_state, changed_at = state, now
                is_at_rest = now - changed_at >= _QUIET or now - answered_at >= patience
                if is_at_rest and not self.traffic.outstanding:
                    return
            await asyncio.sleep(_POLL)

    async def stop_scripts(self) -> None:
        """Break an endless loop, so that what the page has built so far can be read."""
        await asyncio.gather(
            self._session.send("Runtime.terminateExecution"),
            self._session.send("Emulation.setScriptExecutionDisabled", {"value": True}),
        )

    async def _despite_navigation(self, attempt: Callable[[], Awaitable[_Result]]) -> _Result:
        for _ in range(_NAVIGATION_RETRIES):
            try:
                return await attempt()
            except PlaywrightError:
                self._world = None
                await asyncio.sleep(_POLL)
        return await attempt()

    def _forget_world(self, frame: Frame) -> None:
        if frame is self.page.main_frame:
            self._world = None

    async def has_timers(self) -> bool:
        try:
            return await self._evaluate("window.__crawlsiftTimers > 0") is True
        except PlaywrightError:
            return True  # The page is navigating.

    async def _call_once(self, expression: str) -> Any:
        world = self._world or await self._enter_world()
        return json.loads(await self._evaluate(expression, world))

    async def _enter_world(self) -> int:
        """An isolated world sees the page's DOM, but none of what its scripts have redefined."""
        tree = await self._session.send("Page.getFrameTree")
        frame = {"frameId": tree["frameTree"]["frame"]["id"], "worldName": "crawlsift"}
        created = await self._session.send("Page.createIsolatedWorld", frame)
        world: int = created["executionContextId"]
        if await self._evaluate("typeof measurePage", world) != "function":
            await self._evaluate(script("tree", "screen", "page", "unfolding"), world)
        for _ in range(_POLLS_FOR_PARSING):  # A document that has only just come is still empty.
            if await self._evaluate("document.readyState", world) != "loading":
                break
            await asyncio.sleep(_POLL)
        self._world = world
        return world

    async def _evaluate(self, expression: str, world: int | None = None) -> Any:
        place = {} if world is None else {"contextId": world}
        reply = await self._session.send("Runtime.evaluate", {"expression": expression, **place})
        if "exceptionDetails" in reply:
            raise ScriptError(reply["result"].get("description", "a script failed"))
        return reply["result"].get("value")
