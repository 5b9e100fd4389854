"""Getting pop-ups out of the way: refuse, close where that is safe, and else remove."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from time import monotonic

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Frame

from crawlsift.features.browser.tab import Tab, script
from crawlsift.rendering.controls import dismissing_controls, refusing_controls, wording
from crawlsift.rendering.layout import VIEWPORT_HEIGHT, Control, Screen, load
from crawlsift.rendering.popups import Popup, find_popups
from crawlsift.rendering.topics import PopupTopic

_MOST_POPUPS = 4
_MOST_CLICKS = 2
_SECONDS_TO_FADE = 1.5
_SECONDS_PER_FRAME = 3


class Closer:
    def __init__(self, tab: Tab, actions: list[str], *, until: float) -> None:
        self._tab = tab
        self._actions = actions
        self._until = until
        self._tried: set[int] = set()
        self._has_met_consent_notice = False
        self.has_removed_consent_notice = False

    def untried(self, screen: Screen) -> list[Popup]:
        return [popup for popup in find_popups(screen) if popup.layer.handle not in self._tried]

    async def close_all(self, screen: Screen) -> None:
        # A click must not lead away, or reload the page with its pop-up.
        self._tab.traffic.allows_navigation = False
        for _ in range(_MOST_POPUPS):
            popups = self.untried(screen)
            if not popups or monotonic() >= self._until:
                break
            self._has_met_consent_notice |= any(p.topic is PopupTopic.CONSENT for p in popups)
            popup = popups[0]
            self._tried.add(popup.layer.handle)
            if any(other.layer.has_captcha for other in find_popups(screen)):
                self._leave(popups, f"left {_name(popup)} alone because of a CAPTCHA")
            elif not await self._close(popup):
                self._leave(popups, f"left {_name(popup)} open")
            screen = await self._tab.screen()
        self._tab.traffic.allows_navigation = True

    def _leave(self, popups: list[Popup], action: str) -> None:
        self._tried.update(popup.layer.handle for popup in popups)
        self._actions.append(action)

    async def _close(self, popup: Popup) -> bool:
        page, clicked = self._tab.page, set[str]()
        # A consent notice may listen for any click or key, even once it is out of sight.
        may_close = popup.is_safe_to_close and not self._has_met_consent_notice
        safe_among = dismissing_controls if may_close else refusing_controls
        current: Popup | None = popup
        while current and len(clicked) < _MOST_CLICKS:
            # Read anew each time: after a click, another button may stand in the same place.
            current = await self._with_framed_controls(current)
            controls = safe_among(current.layer.controls)
            control = next((c for c in controls if _label(c) not in clicked), None)
            if control is None:
                break
            clicked.add(_label(control))
            await page.mouse.click(control.x, control.y)
            current = await self._after(f"clicked {_label(control)} in {_name(popup)}", popup)
        if current and may_close:
            await page.keyboard.press("Escape")
            current = await self._after(f"pressed Escape on {_name(popup)}", popup)
        if current and not current.is_wall:
            await self._tab.call("removeLayer", popup.layer.handle)
            self.has_removed_consent_notice |= popup.topic is PopupTopic.CONSENT
            current = await self._after(f"removed {_name(popup)}", popup)
        return current is None

    async def _after(self, action: str, popup: Popup) -> Popup | None:
        """Record an action, and return the pop-up as it is now if it is still there."""
        until = min(self._until, monotonic() + 2 * _SECONDS_TO_FADE)
        await self._tab.settle(patience=_SECONDS_TO_FADE, until=until)
        popups = find_popups(await self._tab.screen())
        left = next((p for p in popups if p.layer.handle == popup.layer.handle), None)
        self._actions.append(f"{action}, which {'stayed' if left else 'went away'}")
        return left

    async def _with_framed_controls(self, popup: Popup) -> Popup:
        """Consent services often draw their buttons in a frame from another site."""
        layer, controls = popup.layer, list(popup.layer.controls)
        for frame in self._tab.page.main_frame.child_frames if layer.frames else ():
            for control in await _controls_of(frame):
                if await self._tab.call("isFrameOf", layer.handle, control.x, control.y):
                    controls.append(control)
        return replace(popup, layer=replace(layer, controls=tuple(controls)))


async def _controls_of(frame: Frame) -> list[Control]:
    """Return a frame's controls, with their places on the whole screen."""
    reader = f"(() => {{ {script('tree', 'screen')}; return controlsOfFrame(); }})()"
    # A frame may go away, or never load.
    with suppress(PlaywrightError, ValueError, TimeoutError):
        async with asyncio.timeout(_SECONDS_PER_FRAME):
            box = await (await frame.frame_element()).bounding_box()
            if box and box["width"] and box["y"] < VIEWPORT_HEIGHT:
                found = [load(Control, control) for control in await frame.evaluate(reader)]
                return [replace(c, x=c.x + box["x"], y=c.y + box["y"]) for c in found]
    return []


def _name(popup: Popup) -> str:
    return f"the {popup.topic} {popup.layer.selector}"


def _label(control: Control) -> str:
    words = wording(control)
    return f'"{words}"' if words else "the close button"
