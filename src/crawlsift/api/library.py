"""The functions that crawlsift offers to Python programs."""

import logging
import os
from collections.abc import AsyncIterator, Generator, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Unpack, overload

from crawlsift.analysis.reading import with_reading
from crawlsift.analysis.response import with_response
from crawlsift.analysis.safety import analyze_safely
from crawlsift.analysis.settings import AnalysisSettings, Favor
from crawlsift.api.arguments import (
    AuditArguments,
    CrawlArguments,
    ExportArguments,
    PathArgument,
    RecrawlArguments,
)
from crawlsift.capture import Capture, content_id
from crawlsift.errors import CallbackError, CrawlsiftError, UsageError
from crawlsift.events import Event
from crawlsift.extensions import Extension, installed
from crawlsift.page import Page, Role
from crawlsift.terminal import printable
from crawlsift.wire.head import Headers

if TYPE_CHECKING:
    from crawlsift.api.job import Job
    from crawlsift.options.declarations import Options

HeadersArgument = Mapping[Any, Any] | Iterable[tuple[str | bytes, str | bytes]]
_Collections = PathArgument | Iterable[PathArgument]

_log = logging.getLogger("crawlsift")
# HTTP clients hand over a decoded body, but leave these standing.
_CODING_FIELDS = ("content-encoding", "transfer-encoding")
_OF_FILES = ("format", "shard_size", "rejects", "since", "no_links", "no_pictures")
_FOR_ONE_PAGE = AnalysisSettings(with_sketch=False)


class Pages:
    """The pages of a crawl or an audit, for one ``for`` or ``async for`` loop.

    Work is done only while the loop asks for pages, and stops when the loop is left.
    """

    def __init__(self, job: "Job") -> None:
        self._job = job
        self._was_started = False

    @property
    def summary(self) -> dict[str, Any] | None:
        """What ``--json`` prints, once the loop has run to its end."""
        return self._job.summary.to_dict() if self._job.summary else None

    def __iter__(self) -> Generator[Page, None, None]:
        if self._was_started:
            raise UsageError("these pages were looped over already; call crawl() or audit() again")
        self._was_started = True
        return self._pages()

    async def __aiter__(self) -> AsyncIterator[Page]:
        import asyncio

        pages = iter(self)
        self._job.loop = asyncio.get_running_loop()
        with ThreadPoolExecutor(1, "crawlsift") as thread:
            try:
                while page := await asyncio.wrap_future(thread.submit(next, pages, None)):
                    yield page
            finally:
                # After a cancellation the thread is still looking for the next page.
                self._job.interrupt()
                thread.submit(pages.close).result()

    def _pages(self) -> Generator[Page, None, None]:
        has_yielded = False
        with closing(self._job.events()) as events:
            for event in _with_callers_errors(events):
                if isinstance(event, Page):
                    has_yielded = True
                    yield event
                else:
                    _log.warning("%s: %s", event.topic, printable(event.message))
        # A dead seed has told its story as a page. An unreadable file has no such way.
        summary = self._job.summary
        if summary and summary.unfinished:
            raise CrawlsiftError(summary.failure)
        if summary and summary.failure and summary.damage and not has_yielded:
            raise CrawlsiftError(f"{summary.failure}: {summary.damage[0]}")


def analyze(
    html: str | bytes,
    *,
    url: str | None = None,
    status: int | None = None,
    headers: HeadersArgument | None = None,
    threshold: Mapping[str, float] | None = None,
    favor: Favor | None = None,
    model: PathArgument | None = None,
    extensions: Iterable[Extension] = (),
) -> Page:
    """Return the verdict and main text of one page. Pure: no network, no files, no state.

    ``html`` is the body as an HTTP client hands it over, without compression. Bytes are decoded
    as a browser would decode them. Without ``url``, relative links stay relative. ``model``
    names the result of ``crawlsift train``, and is the one file that is read.
    """
    _check_types(html, url, status, headers)
    given = Headers.from_pairs(_header_pairs(headers or {}))
    media_type = given.media_type or "text/html"
    charset = "utf-8" if isinstance(html, str) else given.charset
    is_as_sent = not isinstance(html, str) and not any(map(given.get, _CODING_FIELDS))
    stale = () if is_as_sent else (*_CODING_FIELDS, "content-length")
    fields = [field for field in given.fields if field[0] not in stale]
    fields.append(("content-type", f"{media_type}; charset={charset}" if charset else media_type))
    body = html.encode(errors="replace") if isinstance(html, str) else bytes(html)
    capture = Capture(
        record_id=content_id(body),
        url=str(url or ""),
        role=Role.PAGE,
        status=None if status is None else int(status),
        headers=Headers(tuple(fields)),
        body=body,
    )
    settings = _FOR_ONE_PAGE
    given_options = {
        "threshold": threshold,
        "favor": favor,
        "model": model,
        "extensions": list(_flatten([extensions or ()])),
    }
    if any(given_options.values()) or installed():
        from crawlsift.options.parsing import parse_options
        from crawlsift.options.settings import analysis_settings

        settings = replace(
            analysis_settings(parse_options(given_options, "audit")), with_sketch=False
        )
    analysis = analyze_safely(capture, settings)
    return with_reading(with_response(analysis.page, capture, given), capture, settings)


def crawl(*urls: str | Iterable[str], **options: Unpack[CrawlArguments]) -> Pages:
    """Crawl from some seeds, and yield each page as it is judged: junk and failures too.

    Options are the command's flags, as in ``page_limit=500`` and ``size_limit="2GB"``. Nothing
    lasting is written unless ``collection`` names a folder. Without seeds, that collection's last
    crawl continues.
    """
    from crawlsift.api.crawl import crawl_job
    from crawlsift.options.config import with_config
    from crawlsift.options.crawl_order import order_to_continue, order_with_seeds

    config = with_config(options, "crawl")
    seed_file, listed = config.options.pop("seed_file", None), config.options.pop("seeds", None)
    if urls or seed_file is not None or listed is not None:
        texts = map(_seed_text, _flatten(urls or [listed or ()]))
        files = map(Path, _flatten([seed_file or ()]))
        order = order_with_seeds(config.options, texts, files, config.seed_settings)
    else:
        order = order_to_continue(config.options)
    return Pages(crawl_job(replace(order, options=_anchored(order.options))))


def recrawl(collection: PathArgument, **options: Unpack[RecrawlArguments]) -> Pages:
    """Fetch a collection's pages again, and yield each with its new verdict, changed or not."""
    from crawlsift.api.crawl import recrawl_job
    from crawlsift.options.config import with_config
    from crawlsift.options.parsing import parse_options

    config = with_config({**options, "collection": collection}, "recrawl")
    return Pages(recrawl_job(_anchored(parse_options(config.options, "recrawl"))))


def audit(
    *paths: PathArgument | IO[bytes] | Iterable[PathArgument | IO[bytes]],
    **options: Unpack[AuditArguments],
) -> Pages:
    """Yield the pages of WARC, ARC, WACZ and HTML files, of folders, or of a collection.

    An archive may also be a URL or an open binary file, or be named in a list of paths. Damage is
    logged as a warning and listed in the summary; reading goes on past it. A download that breaks
    for good raises CrawlsiftError, once the other sources are read.
    """
    from crawlsift.api.audit import audit_job
    from crawlsift.options.config import with_config
    from crawlsift.options.parsing import parse_options

    config = with_config(options, "audit")
    listed = config.options.pop("paths", ())
    inputs = list(_flatten(paths or [listed]))
    return Pages(audit_job(inputs, _anchored(parse_options(config.options, "audit"))))


@overload
def export(
    collection: _Collections, output: None = None, **options: Unpack[ExportArguments]
) -> Generator[Page, None, None]: ...
@overload
def export(
    collection: _Collections, output: PathArgument, **options: Unpack[ExportArguments]
) -> dict[str, Any]: ...
def export(
    collection: _Collections, output: PathArgument | None = None, **options: Unpack[ExportArguments]
) -> Generator[Page, None, None] | dict[str, Any]:
    """Write the pages of one collection or several to ``output``, and return the counts.

    Options are the command's flags, as in ``lang="en"`` and ``drop="opt-out"``. Without
    ``output``, the same pages are yielded instead.
    """
    from crawlsift.api.export import ExportOrder

    def warn(message: str) -> None:
        _log.warning("export: %s", printable(message))

    if output is None and (names := [name for name in _OF_FILES if options.get(name)]):
        raise UsageError(f"{names[0]}= is about written files; give output=, or '-' for stdout")
    order = ExportOrder.parse(collection, output, options)
    return order.pages(warn) if output is None else order.write(warn).to_dict()


def _with_callers_errors(events: Iterable[Event]) -> Iterator[Event]:
    try:
        yield from events
        return
    except CallbackError as wrapped:
        (error,) = wrapped.args
    raise error


def _anchored(options: "Options") -> "Options":
    """The program may change its working directory while it loops."""
    return replace(options, collection=options.collection and options.collection.absolute())


def _check_types(html: object, url: object, status: object, headers: object) -> None:
    for name, value, is_right, expected in (
        ("html", html, isinstance(html, str | bytes | bytearray | memoryview), "str or bytes"),
        ("url", url, not isinstance(url, bytes), "str"),
        ("status", status, status is None or hasattr(status, "__index__"), "int"),
        ("headers", headers, not isinstance(headers, str | bytes), "a mapping or pairs"),
    ):
        if not is_right:
            raise TypeError(f"{name} must be {expected}, not {type(value).__name__}")


def _seed_text(url: object) -> str:
    """The URL classes of HTTP clients are as good as text."""
    if isinstance(url, os.PathLike):
        raise UsageError(f"{url} is a path and no URL; give a list as seed_file=")
    if isinstance(url, bytes | int):
        raise TypeError(f"a seed must be str, not {type(url).__name__}; options go by name")
    return str(url)


def _flatten(arguments: Iterable[Any]) -> Iterator[Any]:
    for argument in arguments:
        is_several = isinstance(argument, Iterable) and not isinstance(argument, str | bytes)
        yield from argument if is_several and not hasattr(argument, "read") else [argument]


def _header_pairs(headers: HeadersArgument) -> Iterator[tuple[str | bytes, str | bytes]]:
    """Scrapy keeps a list of values under each name; others repeat the name."""
    for name, values in headers.items() if hasattr(headers, "items") else headers:
        for value in values if isinstance(values, list | tuple) else [values]:
            yield name, value if isinstance(value, bytes) else str(value)
