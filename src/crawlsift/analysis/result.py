"""What an analysis returns."""

from dataclasses import dataclass

from crawlsift.page import Page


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
