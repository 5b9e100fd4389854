"""Which layers of a screen are pop-ups. The verdict and the closer share this one judgement."""

import re
import unicodedata
from dataclasses import dataclass

from crawlsift.page import Severity
from crawlsift.rendering.controls import (
    accepts,
    dismissing_controls,
    enrols,
    refuses,
    speaks_of_agreeing,
)
from crawlsift.rendering.layout import LONGEST_TEXT, Layer, Screen
from crawlsift.rendering.topics import PopupTopic, is_named_for_consent, topic_of, topics_mentioned

_POPUP_NAME = re.compile(r"modal|pop-?up|dialog|lightbox|interstitial|slide-?in|fly-?in", re.I)
_CHAT_NAME = re.compile(r"chat|messenger|intercom|drift|zendesk|launcher", re.IGNORECASE)

# Shares of the screen. A chat button takes 0.4%, a one-line bar 4%.
_SMALLEST_BANNER = 0.012
_SMALLEST_DIALOG = 0.03
_SHORTEST_NOTICE = 30
_LONGEST_PITCH = 500
_FEWEST_ENTRIES, _MOST_LINKS = 3, 12


@dataclass(frozen=True, slots=True)
class Popup:
    layer: Layer
    topic: PopupTopic
    severity: Severity
    signs: tuple[str, ...]
    """What speaks for it, in words."""

    @property
    def is_safe_to_close(self) -> bool:
        """Many notices count closing as consent, so it must be plain that this is none of them."""
        text = self.layer.text
        is_read_whole = len(text) < LONGEST_TEXT and not self.layer.frames
        asks = speaks_of_agreeing(text) or PopupTopic.CONSENT in topics_mentioned(text)
        return self.topic in (PopupTopic.INVITATION, PopupTopic.WALL) and is_read_whole and not asks

    @property
    def is_wall(self) -> bool:
        """Whether the site lets only some visitors past it: by account, payment or age."""
        controls = self.layer.controls
        if self.topic is PopupTopic.CONSENT and not any(map(refuses, controls)):
            # As in "Accept or subscribe", and where an age check names cookies in passing.
            return any(map(enrols, controls)) or PopupTopic.AGE in topics_mentioned(self.layer.text)
        return self.topic in (PopupTopic.WALL, PopupTopic.AGE)


def find_popups(screen: Screen) -> list[Popup]:
    """Return the pop-ups, the most obstructive first. Nested layers may each be one."""
    found = [popup for layer in screen.layers if (popup := _judge(layer, screen))]
    return sorted(found, key=lambda p: (p.severity is Severity.MINOR, -len(p.signs)))


def _judge(layer: Layer, screen: Screen) -> Popup | None:
    topic = topic_of(layer)
    if layer.box.area < _SMALLEST_BANNER or _is_the_page_itself(layer, topic):
        return None
    is_banner = _is_banner(layer, topic)
    dims = screen.backdrop and (is_banner or _stands_on_backdrop(layer))
    obstructs = _is_in_the_middle(layer) and (is_banner or _is_window(layer, topic, screen))
    if dims or obstructs:
        severity = Severity.MAJOR
    elif is_banner:
        severity = Severity.MINOR
    else:
        return None
    signs = {
        "is a dialog": layer.is_dialog,
        "covers the middle": _is_in_the_middle(layer),
        "dims the page": screen.backdrop is not None,
        "locks scrolling": screen.is_scroll_locked,
        "floats above the page": layer.position == "fixed",
    }
    return Popup(layer, topic, severity, tuple(sign for sign, holds in signs.items() if holds))


def _is_the_page_itself(layer: Layer, topic: PopupTopic) -> bool:
    """Applications often live in one fixed box, and some show the linked item as a dialog."""
    is_substantial = len(layer.text) > _LONGEST_PITCH or layer.box.area > 0.9
    if topic is PopupTopic.OTHER and layer.text_share > 0.6 and is_substantial:
        return True
    return layer.box.area > 0.6 and layer.text_share > 0.9 and not layer.covers_content


def _is_banner(layer: Layer, topic: PopupTopic) -> bool:
    if _width(layer.text) < _SHORTEST_NOTICE and not layer.frames:
        return False
    if topic is PopupTopic.CONSENT:
        return _is_consent_banner(layer)
    if not _floats(layer) or _is_boilerplate(layer) or _is_announcement_bar(layer):
        return False
    if layer.is_dialog:
        return True
    asks = (
        topic is not PopupTopic.OTHER or "email" in layer.fields or _POPUP_NAME.search(layer.names)
    )
    return bool(asks) and layer.position == "fixed" and _can_be_closed(layer)


def _is_consent_banner(layer: Layer) -> bool:
    is_named = is_named_for_consent(layer)
    if layer.is_navigation or (_is_boilerplate(layer) and not is_named):
        return False
    asks = any(accepts(control) or refuses(control) for control in layer.controls)
    if _floats(layer):
        return is_named or asks or (_has_button(layer) and not _is_menu(layer))
    # In the flow of the page, it may as well be a privacy policy, a recipe or a map's stand-in.
    is_apart = layer.box.height < 0.5 and not layer.is_in_content
    return is_apart and (asks or (is_named and _can_be_closed(layer)))


def _stands_on_backdrop(layer: Layer) -> bool:
    is_bar = layer.box.width > 0.9 and layer.box.top < 0.02 and layer.box.height < 0.25
    is_dialog = layer.is_dialog or _POPUP_NAME.search(layer.names)
    return _floats(layer) and not is_bar and bool(is_dialog or not layer.is_navigation)


def _is_window(layer: Layer, topic: PopupTopic, screen: Screen) -> bool:
    if layer.is_dialog:
        return True
    if _is_boilerplate(layer):
        return False
    is_named = _POPUP_NAME.search(layer.names) is not None
    if layer.position != "fixed":
        return is_named and _can_be_closed(layer)
    blocks = screen.is_scroll_locked and topic is not PopupTopic.OTHER
    return is_named or blocks or _can_be_closed(layer)


def _is_in_the_middle(layer: Layer) -> bool:
    is_large = layer.box.area >= _SMALLEST_DIALOG
    covers = layer.covers_content or (layer.is_dialog and layer.text_share < 0.9)
    return is_large and _floats(layer) and covers and layer.box.contains(0.5, 0.5)


def _floats(layer: Layer) -> bool:
    if layer.position in ("fixed", "sticky"):
        return True
    if layer.position == "absolute":
        return layer.covers_content or layer.is_dialog
    # Without its style sheet, a closed dialog shows in the flow of the page.
    return layer.covers_content and layer.is_dialog


def _is_boilerplate(layer: Layer) -> bool:
    """Navigation and chat belong to the page, however they float."""
    is_chat = _CHAT_NAME.search(" ".join((layer.names, *layer.frames))) is not None
    return layer.is_navigation or layer.link_count > _MOST_LINKS or is_chat


def _is_menu(layer: Layer) -> bool:
    """A notice says something, whereas a menu is little but its entries."""
    entries = sum(len(control.label) for control in layer.controls)
    return layer.link_count >= _FEWEST_ENTRIES and entries > 2 / 3 * len(layer.text)


def _is_announcement_bar(layer: Layer) -> bool:
    return layer.box.width > 0.9 and layer.box.top < 0.1 and layer.box.height < 0.2


def _has_button(layer: Layer) -> bool:
    return bool(layer.frames) or any(not control.leaves_page for control in layer.controls)


def _can_be_closed(layer: Layer) -> bool:
    return bool(dismissing_controls(layer.controls))


def _width(text: str) -> int:
    """A Chinese, Japanese or Korean character says as much as two Latin ones."""
    return len(text) + sum(unicodedata.east_asian_width(character) == "W" for character in text)
