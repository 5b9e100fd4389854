"""The three ways to extend crawlsift. An extension is an object that has one or more of them."""

import pickle
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Protocol, runtime_checkable

from crawlsift.errors import CrawlsiftError, UsageError
from crawlsift.page import Page, Problem

ENTRY_POINT_GROUP = "crawlsift.extensions"


@dataclass(frozen=True, slots=True)
class Resource:
    """What a :class:`Fetcher` got."""

    body: bytes
    media_type: str
    """May have parameters, as in ``text/plain; charset=utf-8``."""


@dataclass(frozen=True, slots=True)
class Document:
    """What a :class:`Reader` found in a file."""

    text: str
    title: str | None = None
    links: Sequence[str] = ()
    """They may be relative."""


@runtime_checkable
class Fetcher(Protocol):
    """Gets URLs of other schemes than HTTP. It is called on threads, once at a time per host."""

    @property
    def schemes(self) -> Sequence[str]: ...

    def fetch(self, url: str, *, timeout: float, max_size: int) -> Resource:
        """Raise ``OSError`` if the URL cannot be had."""


@runtime_checkable
class Reader(Protocol):
    """Makes pages of files that are not HTML."""

    @property
    def media_types(self) -> Sequence[str]: ...

    def read(self, body: bytes, *, charset: str | None) -> Document:
        """Raise ``ValueError`` if the file cannot be read. It then stays a file, with a note."""


@runtime_checkable
class Detector(Protocol):
    """Finds further problems in a page that crawlsift has analysed."""

    def detect(self, page: Page, body: bytes) -> Iterable[Problem]:
        """``body`` is the page's source without content coding, or its DOM if it was rendered."""


Extension = Fetcher | Reader | Detector


def checked(extension: object) -> Extension:
    if isinstance(extension, type):
        extension = extension()
    if not isinstance(extension, Extension):
        raise UsageError(
            f"{extension!r} is no extension: it needs `schemes` and `fetch`, or `media_types` and"
            " `read`, or `detect`"
        )
    if isinstance(extension, Reader) and "text/html" in extension.media_types:
        raise UsageError(f"{extension!r} cannot read HTML: crawlsift does that itself")
    for name in ("schemes", "media_types"):
        if isinstance(getattr(extension, name, None), str):
            raise UsageError(f"{extension!r}: `{name}` must be a list, and not one string")
    return extension


@cache
def installed() -> tuple[Extension, ...]:
    from importlib.metadata import entry_points

    extensions = []
    for entry in sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda entry: entry.name):
        try:
            extensions.append(checked(entry.load()))
        except Exception as error:
            raise CrawlsiftError(
                f"cannot load the extension {entry.name} ({entry.value}): {error}; fix or"
                " uninstall it"
            ) from error
    return tuple(extensions)


def can_travel(extension: object) -> bool:
    """Whether another process can rebuild it. None can import a script or a notebook."""
    package = type(extension).__module__.partition(".")[0]
    try:
        # Not `importlib.util.find_spec`, which is content with a module loaded by its file's name.
        is_found = any(finder.find_spec(package, None) for finder in sys.meta_path)
        return is_found and b"__main__" not in pickle.dumps(extension)
    except (pickle.PicklingError, AttributeError, TypeError):
        return False
