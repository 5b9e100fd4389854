"""Keeping a defect that one page sets off from ending a night's work."""

from collections.abc import MutableSequence

from crawlsift.errors import CrawlsiftError
from crawlsift.events import Notice
from crawlsift.store.collection import STORAGE_ERRORS


class contained:  # noqa: N801
    """Let a defect that one page sets off cost only that page, and not every later run too.

    A class, since each page enters eight of these, and ``contextmanager`` takes four times as long.
    """

    def __init__(self, url: str | None, notices: MutableSequence[Notice]) -> None:
        self._url, self._notices = url, notices

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, __: object) -> bool:
        if not isinstance(error, Exception) or isinstance(error, (CrawlsiftError, *STORAGE_ERRORS)):
            return False
        self._notices.append(Notice("defect", f"{self._url} was not fully processed: {error!r}"))
        return True
