"""Pages that are not HTML, and the readers that come with crawlsift."""

import re
from contextlib import suppress
from dataclasses import replace
from html import escape

from crawlsift.analysis.directives import robots_directives
from crawlsift.analysis.links import LinkResolver
from crawlsift.analysis.pdf import PdfDocument, PdfReader
from crawlsift.analysis.result import Analysis, Outlinks
from crawlsift.analysis.settings import AnalysisSettings
from crawlsift.capture import Capture
from crawlsift.extensions import Document, Reader
from crawlsift.media import is_binary, may_be_prose
from crawlsift.page import Page, Problem, Role
from crawlsift.wire.text import decode_typed_text

_LONGEST_NOTICE = 300
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f\ufeff\ufffe\ud800-\udfff]")


class PlainTextReader:
    media_types = ("text/plain", "text/markdown")

    def read(self, body: bytes, *, charset: str | None) -> Document:
        if is_binary(body):
            raise ValueError("it is binary")
        with suppress(LookupError, ValueError):
            if charset is not None:
                return Document(body.decode(charset))
        return Document(decode_typed_text(body))


_BUILT_IN: tuple[Reader, ...] = (PlainTextReader(), PdfReader())


def reader_for(
    capture: Capture, media_type: str | None, settings: AnalysisSettings
) -> Reader | None:
    if capture.role not in (None, Role.PAGE, Role.FILE) or (capture.status or 200) != 200:
        return None
    built_in = _BUILT_IN if media_type != "text/plain" or may_be_prose(capture.url) else ()
    return next((r for r in (*settings.readers, *built_in) if media_type in r.media_types), None)


def read_document(
    reader: Reader, capture: Capture, body: bytes, page: Page, settings: AnalysisSettings
) -> Analysis:
    """Make a page of a file, if it has text."""
    from crawlsift.analysis.document import detect_language
    from crawlsift.analysis.fingerprint import sketch

    try:
        document = reader.read(body, charset=capture.headers.charset)
        if not (text := _tidy(document.text)) and not document.links:
            raise ValueError("it holds no text")
    except ValueError as error:
        return Analysis(replace(page, notes=(*page.notes, f"not read: {error}")))
    except Exception as error:
        raise RuntimeError(f"the reader {type(reader).__name__}: {error!r}") from error
    resolver = LinkResolver(capture.url or None, other_schemes=settings.schemes)
    robots = robots_directives(capture.headers.get_all("x-robots-tag"))
    language = detect_language(text, declared=capture.headers.get("content-language"))
    if isinstance(document, PdfDocument):
        page = _with_information(page, document)
    page = replace(
        page,
        role=Role.PAGE,
        title=" ".join(_tidy(document.title or "").split()) or None,
        text=text,
        lang=language.code,
        lang_score=language.score,
        noindex=robots.noindex,
        links=resolver.resolve_all(document.links),
        notes=page.notes + resolver.notes,
    )
    if len(text) <= _LONGEST_NOTICE and "." not in (capture.url or "/").rpartition("/")[2]:
        page = replace(page, problems=_problems_of_a_notice(text, capture, page, settings))
    summary = sketch(text)
    outlinks = Outlinks(invalid=resolver.invalid, nofollow=robots.nofollow)
    return Analysis(page, outlinks, len(text), fingerprint=summary.simhash, bands=summary.bands)


def _with_information(page: Page, document: PdfDocument) -> Page:
    from crawlsift.analysis.metadata.pdf import pdf_metadata

    found = pdf_metadata(document.information, document.text)
    return replace(
        page,
        headline=found.headline,
        author=found.author,
        date=found.date,
        description=found.description,
    )


def _problems_of_a_notice(
    text: str, capture: Capture, page: Page, settings: AnalysisSettings
) -> tuple[Problem, ...]:
    """Rate limiters answer in a line of plain text, and some of them with status 200."""
    from crawlsift.analysis.document import parse_document
    from crawlsift.analysis.problems import Subject, detect_problems

    html = f"<p>{escape(text)}</p>".encode()
    document = parse_document(html, charset="utf-8")
    return detect_problems(
        Subject(document=document, html=html, url=page.url, headers=capture.headers),
        known=page.problems,
        thresholds=settings.thresholds,
        adult_domains=settings.adult_domains,
    ).problems


def _tidy(text: str) -> str:
    return _CONTROLS.sub("", re.sub("\r\n?|\f", "\n", text)).strip()
