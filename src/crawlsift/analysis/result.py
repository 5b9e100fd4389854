"""What an analysis returns."""

from dataclasses import dataclass
from enum import IntEnum

from crawlsift.analysis.settings import Favor
from crawlsift.page import Page


class RenderingNeed(IntEnum):
    NONE = 0
    """It is rendered already, is no page, or is a challenge, which we do not run."""
    POSSIBLE = 1
    LIKELY = 2


@dataclass(frozen=True, slots=True, kw_only=True)
class Outlinks:
    """What a crawl needs to know beyond ``Page.links``."""

    frames: tuple[str, ...] = ()
    assets: tuple[str, ...] = ()
    invalid: int = 0
    """How many references were no URLs."""
    nofollow: bool = False


@dataclass(frozen=True, slots=True)
class Analysis:
    page: Page
    outlinks: Outlinks = Outlinks()
    length: int = 0
    """Of all the page's text, by which it is compared with others of its site."""
    kept_links: tuple[str, ...] = ()
    """Links in the main text that would be adverts if they redirected to another site."""
    fingerprint: int | None = None
    """A SimHash of the main text."""
    bands: tuple[int, ...] = ()
    """Of a MinHash of the main text."""
    suspicion: float = 0
    """The highest score of a kind of junk, even if it stayed under its threshold."""
    favor: Favor | None = None
    rendering_need: RenderingNeed = RenderingNeed.NONE
