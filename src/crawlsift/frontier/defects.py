"""Keeping a defect that one page sets off from ending a night's work."""

from collections.abc import Iterator, MutableSequence
from contextlib import contextmanager

from crawlsift.errors import CrawlsiftError
from crawlsift.events import Notice
from crawlsift.store.collection import STORAGE_ERRORS


@contextmanager
def contained(url: str | None, notices: MutableSequence[Notice]) -> Iterator[None]:
    """Let a defect that one page sets off cost only that page, and not every later run too."""
    try:
        yield
    except (CrawlsiftError, *STORAGE_ERRORS):
        raise
    except Exception as error:  # noqa: BLE001
        notices.append(Notice("defect", f"{url} was not fully processed: {error!r}"))
