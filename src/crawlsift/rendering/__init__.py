"""What a browser made of a page."""

from dataclasses import dataclass, field

from crawlsift.rendering.layout import Layout

BROKEN_WITHOUT_POST = "its scripts took its text away when requests were blocked, a POST among them"
STOPPED_CLICKING = "stopped clicking"
"""How an action begins that is also worth a note, since content may be missing."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Rendering:
    """A page as a visitor saw it. One found in an archive may have nothing but a screenshot."""

    dom: str = field(default="", repr=False)
    """The HTML after settling. What is not visible, but for folded panels, is ``hidden``."""
    final_url: str | None = None
    """Where the page's scripts left the browser."""
    layout: Layout | None = field(default=None, repr=False)
    screenshot: bytes | None = field(default=None, repr=False)
    """Of the first screen, which is what detectors judge."""
    screenshot_whole: bytes | None = field(default=None, repr=False)
    """Of the page at full length, if it is longer than a screen."""
    screenshot_before: bytes | None = field(default=None, repr=False)
    """From before pop-ups were closed, if any were."""
    actions: tuple[str, ...] = ()
    """What was done to the page, in words."""
    resources: tuple[str, ...] = field(default=(), repr=False)
    """The URLs that the page asked for and got."""
    posts: tuple[str, ...] = field(default=(), repr=False)
    """The keys of the POST requests that it sent and got answered. See ``urls.request_key``."""
    failure: str | None = None
    """Why there is no DOM."""
