"""Getting pop-ups out of the way: refuse, close, press Escape, and only then remove."""

from contextlib import suppress
from dataclasses import replace
from time import monotonic

from playwright.async_api import Error as PlaywrightError

from crawlsift.browser.controls import dismissing_controls
from crawlsift.browser.tab import Tab, script
from crawlsift.rendering.layout import (
    VIEWPORT_HEIGHT,
    VIEWPORT_WIDTH,
    Control,
    Layer,
    Screen,
    load,
)
from crawlsift.rendering.popups import Popup, Topic, find_popups

_MOST_POPUPS = 4
_MOST_CLICKS = 2
_SECONDS_TO_FADE = 1.5


class Closer:
    def __init__(self, tab: Tab, actions: list[str], *, until: float) -> None:
        self._tab = tab
        self._actions = actions
        self._until = until
        self._tried: set[int] = set()

    def untried(self, screen: Screen) -> list[Popup]:
        return [popup for popup in find_popups(screen) if popup.layer.handle not in self._tried]

    async def close_all(self, screen: Screen) -> None:
        # A click must not lead away, or reload the page with its pop-up.
        self._tab.traffic.allows_navigation = False
        for _ in range(_MOST_POPUPS):
            popups = self.untried(screen)
            if not popups or monotonic() >= self._until:
                break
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
        current: Popup | None = popup
        while current and len(clicked) < _MOST_CLICKS:
            # Read anew each time: after a click, another button may stand in the same place.
            controls = dismissing_controls(await self._controls(current.layer))
            control = next((c for c in controls if _label(c) not in clicked), None)
            if control is None:
                break
            clicked.add(_label(control))
            await page.mouse.click(control.x, control.y)
            current = await self._after(f"clicked {_label(control)} in {_name(popup)}", popup)
        if current and popup.topic is not Topic.CONSENT:  # Some count Escape as consent.
            await page.keyboard.press("Escape")
            current = await self._after(f"pressed Escape on {_name(popup)}", popup)
        # A prompt to sign in or pay that offers no way out is a wall, and walls are respected.
        if current and popup.topic is not Topic.WALL:
            await self._tab.call("removeLayer", popup.layer.handle)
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

    async def _controls(self, layer: Layer) -> list[Control]:
        """Consent services often draw their buttons in a frame from another site."""
        controls = list(layer.controls)
        reader = f"(() => {{ {script('tree', 'screen')}; return controlsOfFrame(); }})()"
        for frame in self._tab.page.main_frame.child_frames if layer.frames else ():
            with suppress(PlaywrightError, ValueError):
                box = await (await frame.frame_element()).bounding_box()
                for found in await frame.evaluate(reader) if box else ():
                    assert box is not None
                    control = load(Control, found)
                    x, y = control.x + box["x"], control.y + box["y"]
                    is_inside = layer.box.contains(x / VIEWPORT_WIDTH, y / VIEWPORT_HEIGHT)
                    if is_inside and await self._tab.call("isFrameOf", layer.handle, x, y):
                        controls.append(replace(control, x=x, y=y))
        return controls


def _name(popup: Popup) -> str:
    return f"the {popup.topic} {popup.layer.selector}"


def _label(control: Control) -> str:
    words = control.label if len(control.label) > 1 else control.hint or control.label
    return f'"{words}"' if words else "the close button"
