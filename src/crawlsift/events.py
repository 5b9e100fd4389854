"""What a job tells while it runs."""

from dataclasses import dataclass

from crawlsift.page import Page


@dataclass(frozen=True, slots=True)
class Notice:
    """Something that the user should hear at once, and that is not a page."""

    topic: str
    """Notices of one topic can be grouped."""
    message: str


Event = Page | Notice
