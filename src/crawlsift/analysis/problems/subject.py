"""What the detectors are given."""

from dataclasses import dataclass, field

from crawlsift.analysis.document import Document
from crawlsift.wire.head import Headers


@dataclass(frozen=True, slots=True, kw_only=True)
class Subject:
    """A page, and whatever else is known of the exchange that brought it."""

    document: Document
    html: bytes = field(repr=False)
    url: str | None = None
    status: int | None = None
    headers: Headers = field(default_factory=Headers)
    resources: tuple[str, ...] = ()
    """URLs that the page loaded, according to the archive or a browser."""
