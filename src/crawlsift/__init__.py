"""A polite web crawler and web-archive auditor that knows which pages are worth keeping.

The names in ``__all__`` are the public interface. Each is loaded when it is first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from crawlsift.errors import CollectionError, CrawlsiftError, UsageError
from crawlsift.version import __version__

if TYPE_CHECKING:
    from crawlsift.api.library import Pages, analyze, audit, crawl, export, recrawl
    from crawlsift.extensions import Detector, Document, Fetcher, Reader, Resource
    from crawlsift.page import Page, Problem

__all__ = [
    "CollectionError",
    "CrawlsiftError",
    "Detector",
    "Document",
    "Fetcher",
    "Page",
    "Pages",
    "Problem",
    "Reader",
    "Resource",
    "UsageError",
    "__version__",
    "analyze",
    "audit",
    "crawl",
    "export",
    "recrawl",
]
_MODULES = {
    **dict.fromkeys(("Page", "Problem"), "page"),
    **dict.fromkeys(("Detector", "Document", "Fetcher", "Reader", "Resource"), "extensions"),
}


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = _MODULES.get(name, "api.library")
    return getattr(import_module(f"{__name__}.{module}"), name)


def __dir__() -> list[str]:
    return __all__
