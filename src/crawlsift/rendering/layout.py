"""Measurements of a rendered page. They are facts only, so an audit can judge them anew."""

from dataclasses import dataclass, fields, is_dataclass
from types import UnionType
from typing import Any, TypeVar, cast, get_args, get_origin

VIEWPORT_WIDTH, VIEWPORT_HEIGHT = 1366, 768
LONGEST_TEXT = 600
"""Where screen.js cuts off the text of a layer."""

_Value = TypeVar("_Value")


@dataclass(frozen=True, slots=True)
class Box:
    """A part of the screen, in shares of its width and height."""

    left: float = 0
    top: float = 0
    right: float = 0
    bottom: float = 0

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def area(self) -> float:
        return self.width * self.height

    def contains(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.top <= y <= self.bottom


@dataclass(frozen=True, slots=True, kw_only=True)
class Control:
    """Something that can be clicked, and is not covered."""

    label: str = ""
    """Its visible text."""
    hint: str = ""
    """Its aria-label, title or alt text."""
    names: str = ""
    leaves_page: bool = False
    x: float = 0
    y: float = 0
    """Its middle, in pixels."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Layer:
    """An element that floats above the page or calls itself a dialog or notice."""

    handle: int = 0
    """Identifies the element while the page is open."""
    selector: str = ""
    names: str = ""
    """Its id, classes and label, and those of its first descendants."""
    position: str = "static"
    box: Box = Box()
    """Around what it paints, without a backdrop."""
    text: str = ""
    text_share: float = 0
    """Of the whole page's visible text."""
    controls: tuple[Control, ...] = ()
    link_count: int = 0
    fields: tuple[str, ...] = ()
    """The types of its input fields."""
    frames: tuple[str, ...] = ()
    """The titles and sources of its frames."""
    is_dialog: bool = False
    is_navigation: bool = False
    has_captcha: bool = False
    covers_content: bool = False
    is_in_content: bool = False
    """It stands in the page's main part, as opposed to before or after it."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Screen:
    """The first screen of a page at one moment."""

    layers: tuple[Layer, ...] = ()
    backdrop: str | None = None
    """The element that dims or blurs the page."""
    is_scroll_locked: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Layout:
    screen: Screen = Screen()
    screen_before: Screen | None = None
    """From before pop-ups were closed, if any were."""
    text_length: int = 0
    """Visible characters on the whole page, without white space."""
    prose_length: int = 0
    """Those of them that are no heading, link, header, footer or caption of a spinner."""
    clipped_length: int = 0
    """Those that one box cuts off, with no way to scroll there."""
    picture_share: float = 0
    """How much of the first screen images, videos, canvases and frames take."""
    advert_share: float = 0
    fields: tuple[str, ...] = ()
    """The type of each visible field to type in."""
    captcha: str | None = None
    """A visible CAPTCHA widget."""
    spinner: str | None = None
    """A loading indicator on the first screen."""
    unanswered: int = 0
    """Requests that were still open when time ran out."""
    blocked: int = 0
    """Requests for scripts, style sheets or data that were refused or failed."""
    blocked_posts: int = 0
    """Those of them that only ``--browser-post`` lets out."""


def load(kind: type[_Value], value: object) -> _Value:
    """Build a value from JSON, which may come from any archive. Raise ValueError on a misfit."""
    return cast("_Value", _load(kind, value))


def _load(kind: Any, value: object) -> object:
    if isinstance(kind, UnionType):
        return None if value is None else _load(get_args(kind)[0], value)
    if get_origin(kind) is tuple and isinstance(value, list | tuple):
        return tuple(_load(get_args(kind)[0], member) for member in value)
    if isinstance(kind, type) and is_dataclass(kind) and isinstance(value, dict):
        given = (entry for entry in fields(kind) if entry.name in value)
        return kind(**{entry.name: _load(entry.type, value[entry.name]) for entry in given})
    if kind is str and isinstance(value, str):
        return value.encode(errors="replace").decode()  # JSON can hold half a surrogate pair.
    if kind in (int, float) and isinstance(value, int | float) and abs(value) < 2**53:
        return kind(value)
    if kind is bool and isinstance(value, bool):
        return value
    raise ValueError(f"expected {kind}, not {value!r:.50}")
