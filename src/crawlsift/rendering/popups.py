"""Which layers of a screen are pop-ups. The verdict and the closer share this one judgement."""

import re
from dataclasses import dataclass
from enum import StrEnum

from crawlsift.page import Severity
from crawlsift.rendering.controls import accepts, dismissing_controls, refuses, speaks_of_agreeing
from crawlsift.rendering.layout import LONGEST_TEXT, Layer, Screen


class Topic(StrEnum):
    CONSENT = "consent notice"
    WALL = "sign-in or payment prompt"
    INVITATION = "invitation"
    OTHER = "pop-up"


_WORDS = {
    Topic.CONSENT: r"""
        cookie | \bconsent(?!\w{0,3}\s+to\s+receiv) | gdpr | ccpa | dsgvo | rgpd | einwillig
        | (?:your|ihre|votre|tu|su|uw|tua|sua)\s(?:priva|vie\spriv) | personal\s(?:data|information)
        | (?:données|informations)\spersonnelles | personenbezogen | dat\w+\spersonal
        | dados\spessoais
        | privacy\s(?:settings|preferences|choices|manager) | tracking\stechnolog | traceurs
        | datenschutz-?einstell | témoins | ciastecz | eväste | \bkakor | informasjonskaps
        | çerez | \bsüti | kolačić | slapuk | küpsis | sīkdat | бисквитк | \bкуки | クッキー | 쿠키
        | คุกกี้ | عريف\sالارتباط | עוגיות""",
    Topic.WALL: r"""
        \b(?:sign|log)[\s-]?in\b | create\s(?:an?\s|your\s)?(?:free\s)?account | paywall | regwall
        | (?:continue|keep)\sreading | free\sarticles | already\sa\s(?:subscriber|member)
        | anmelden | connectez | inicia\w*\ssesión | войти | войдите | ログイン | 登录 | 로그인
        | years\s(?:old|of\sage) | legal\sdrinking | age[\s_-]?(?:gate|verif)""",
    Topic.INVITATION: r"""
        newsletter | subscri | sign[\s-]?up | notification | %\s?off | discount | coupon | survey
        | feedback\b.*\? | ad[\s-]?block | (?:get|open|download|install)\s(?:in\s)?(?:the|our)\sapp
        | abonn | suscr[ií]b | iscriviti | rabatt | подпис | 订阅 | 購読 | 구독""",
}
_TOPICS = {topic: re.compile(words, re.IGNORECASE | re.VERBOSE) for topic, words in _WORDS.items()}
_CONSENT_NAME = re.compile(r"cookie|consent|gdpr|ccpa|\bcmp\b|privacy|sp_message", re.IGNORECASE)
_POPUP_NAME = re.compile(r"modal|pop-?up|dialog|lightbox|interstitial|slide-?in|fly-?in", re.I)
_CHAT_NAME = re.compile(r"chat|messenger|intercom|drift|zendesk|launcher", re.IGNORECASE)
_WALL_NAME = re.compile(r"log-?in|sign-?in|(?:pay|reg)-?wall", re.IGNORECASE)

# Shares of the screen. A chat button takes 0.4%, a one-line bar 4%.
_SMALLEST_BANNER = 0.012
_SMALLEST_DIALOG = 0.03
_SHORTEST_NOTICE = 30
_LONGEST_PITCH = 500
_MOST_LINKS = 12


@dataclass(frozen=True, slots=True)
class Popup:
    layer: Layer
    topic: Topic
    severity: Severity
    signs: tuple[str, ...]
    """What speaks for it, in words."""

    @property
    def is_safe_to_close(self) -> bool:
        """Many notices count closing as consent, so it must be plain that this is none of them."""
        text = self.layer.text
        is_read_whole = len(text) < LONGEST_TEXT and not self.layer.frames
        asks = speaks_of_agreeing(text) or _TOPICS[Topic.CONSENT].search(text)
        return self.topic in (Topic.INVITATION, Topic.WALL) and is_read_whole and not asks


def find_popups(screen: Screen) -> list[Popup]:
    """Return the pop-ups, the most obstructive first. Nested layers may each be one."""
    found = [popup for layer in screen.layers if (popup := _judge(layer, screen))]
    return sorted(found, key=lambda p: (p.severity is Severity.MINOR, -len(p.signs)))


def _judge(layer: Layer, screen: Screen) -> Popup | None:
    topic = _topic(layer)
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


def _topic(layer: Layer) -> Topic:
    wording = " ".join((layer.text, *layer.frames))
    if layer.frames and _CONSENT_NAME.search(f"{layer.names} {wording}"):
        return Topic.CONSENT
    if "password" in layer.fields or _WALL_NAME.search(layer.selector):
        return Topic.WALL
    topic = next((topic for topic, words in _TOPICS.items() if words.search(wording)), Topic.OTHER)
    offers_choice = any(map(accepts, layer.controls)) and any(map(refuses, layer.controls))
    if topic is Topic.OTHER and (offers_choice or _CONSENT_NAME.search(layer.names)):
        return Topic.CONSENT
    return topic


def _is_the_page_itself(layer: Layer, topic: Topic) -> bool:
    """Applications often live in one fixed box, and some show the linked item as a dialog."""
    if topic is Topic.OTHER and layer.text_share > 0.6 and len(layer.text) > _LONGEST_PITCH:
        return True
    return layer.box.area > 0.6 and layer.text_share > 0.9 and not layer.covers_content


def _is_banner(layer: Layer, topic: Topic) -> bool:
    if len(layer.text) < _SHORTEST_NOTICE and not layer.frames:
        return False
    if topic is Topic.CONSENT:
        return _is_consent_banner(layer)
    if not _floats(layer) or _is_furniture(layer) or _is_announcement_bar(layer):
        return False
    if layer.is_dialog:
        return True
    asks = topic is not Topic.OTHER or "email" in layer.fields or _POPUP_NAME.search(layer.names)
    return bool(asks) and layer.position == "fixed" and _can_be_closed(layer)


def _is_consent_banner(layer: Layer) -> bool:
    is_named = _CONSENT_NAME.search(layer.names) is not None
    if layer.is_navigation or (_is_furniture(layer) and not is_named):
        return False
    if _floats(layer):
        return is_named or _has_button(layer)
    # In the flow of the page, it may as well be a privacy policy or a recipe.
    asks = any(accepts(control) or refuses(control) for control in layer.controls)
    return layer.box.height < 0.5 and (asks or (is_named and _can_be_closed(layer)))


def _stands_on_backdrop(layer: Layer) -> bool:
    is_bar = layer.box.width > 0.9 and layer.box.top < 0.02 and layer.box.height < 0.25
    is_dialog = layer.is_dialog or _POPUP_NAME.search(layer.names)
    return _floats(layer) and not is_bar and bool(is_dialog or not layer.is_navigation)


def _is_window(layer: Layer, topic: Topic, screen: Screen) -> bool:
    if layer.is_dialog:
        return True
    if _is_furniture(layer):
        return False
    is_named = _POPUP_NAME.search(layer.names) is not None
    if layer.position != "fixed":
        return is_named and _can_be_closed(layer)
    blocks = screen.is_scroll_locked and topic is not Topic.OTHER
    return is_named or blocks or _can_be_closed(layer)


def _is_in_the_middle(layer: Layer) -> bool:
    is_large = layer.box.area >= _SMALLEST_DIALOG
    covers = layer.covers_content or (layer.is_dialog and layer.text_share < 0.9)
    return is_large and _floats(layer) and covers and layer.box.contains(0.5, 0.5)


def _floats(layer: Layer) -> bool:
    return (
        layer.position in ("fixed", "sticky")
        or (layer.position == "absolute" and layer.covers_content)
        or layer.is_dialog
    )


def _is_furniture(layer: Layer) -> bool:
    """Navigation and chat belong to the page, however they float."""
    is_chat = _CHAT_NAME.search(" ".join((layer.names, *layer.frames))) is not None
    return layer.is_navigation or layer.link_count > _MOST_LINKS or is_chat


def _is_announcement_bar(layer: Layer) -> bool:
    return layer.box.width > 0.9 and layer.box.top < 0.1 and layer.box.height < 0.2


def _has_button(layer: Layer) -> bool:
    return bool(layer.frames) or any(not control.leaves_page for control in layer.controls)


def _can_be_closed(layer: Layer) -> bool:
    return bool(dismissing_controls(layer.controls))
