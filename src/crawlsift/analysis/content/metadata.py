"""What a page states about itself. Nothing is guessed from its prose or its URL."""

import datetime
import html
import json
import re
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate
from typing import Any

from crawlsift.analysis.document import Document, tag_code, tag_set
from crawlsift.urls import web_url

_Item = dict[str, Any]

_AUTHOR_NAMES = (
    *("author", "citation_author", "dc.creator", "dcterms.creator", "article:author"),
    *("parsely-author", "sailthru.author", "byl"),
)
_DATE_NAMES = (
    *("article:published_time", "og:article:published_time", "og:published_time", "datepublished"),
    *("citation_publication_date", "citation_date", "dc.date.issued", "dcterms.issued"),
    *("parsely-pub-date", "sailthru.date", "pubdate", "publishdate", "publish-date"),
    *("dcterms.created", "dc.date", "dcterms.date", "date"),
)
_DESCRIPTION_NAMES = ("description", "og:description", "twitter:description", "dc.description")
_LONGEST_NAME = 200
_LONGEST_DESCRIPTION = 1000
_LARGEST_LINKED_DATA = 200_000
_MOST_CANDIDATES = 20
# Placeholders such as 0001-01-01 stand for "unknown".
_DATE = re.compile(r"\s*((?:1[5-9]|20)\d\d)(?:[-/.](\d\d?)[-/.](\d\d?)(?!\d)|(\d\d)(\d\d))")
_SPELLED_YEAR = re.compile(r" (?:19|20)\d\d\b")
_BY = re.compile(r"^by:? ", re.IGNORECASE)
_IS_ELSEWHERE = tag_set("aside nav")
_ANOTHER_WORK = re.compile(r"(?:^| )(?:comments?|related|sidebar)\b|schema\.org/(?:Comment|Review)")
_DEEPEST_COMMENT = 8


@dataclass(frozen=True, slots=True)
class Metadata:
    author: str | None
    """Several are parted by semicolons."""
    date: str | None
    """The day of publication, as YYYY-MM-DD."""
    canonical: str | None
    description: str | None


def page_metadata(document: Document, base_url: str | None) -> Metadata:
    items = _linked_items(document)
    canonical = document.references.canonical
    description = next(filter(None, map(_tidy, _descriptions(document, items))), "")
    return Metadata(
        author=next(filter(None, map(_joined_names, _authors(document, items))), None),
        date=next(filter(None, map(_iso_date, _dates(document, items))), None),
        canonical=web_url(canonical, base_url) if canonical else None,
        description=description[:_LONGEST_DESCRIPTION] or None,
    )


def _authors(document: Document, items: list[_Item]) -> Iterator[Sequence[object]]:
    for item in items:
        if authors := item.get("author"):
            yield [_name_of(author, items) for author in _as_list(authors)[:_MOST_CANDIDATES]]
    for name in _meta_names(document, _AUTHOR_NAMES):
        yield document.meta_contents(name)
    for row in _rows_with(document, "itemprop", b"author"):
        end = document.elements.end[row]
        names = _rows_with(document, "itemprop", b"name", within=range(row, end))
        yield [_stated_value(document, next(names, row))]
    for row in _rows_with(document, "rel", b"author"):
        yield [_stated_value(document, row)]
    yield [content for name, content in document.item_properties if name == "author"][:1]


def _dates(document: Document, items: list[_Item]) -> Iterator[object]:
    yield from (item.get("datePublished") or item.get("uploadDate") for item in items)
    for name in _meta_names(document, _DATE_NAMES):
        yield from document.meta_contents(name)
    yield from (content for name, content in document.item_properties if name == "datepublished")
    for row in _rows_with(document, "itemprop", b"datePublished"):
        yield _stated_value(document, row)
    elements = document.elements
    times = (elements.tag == tag_code("time")).nonzero()[0]
    # Those before the headline are today's date, or belong to teasers.
    headline = (elements.tag == tag_code("h1")).argmax()
    for rows in (times[times > headline], times):
        own = [row for row in rows[:3].tolist() if not _is_of_another_work(document, row)]
        published = (row for row in own if "publish" in elements.attribute("class").text(row))
        if own:
            yield _stated_value(document, next(published, own[0]))


def _is_of_another_work(document: Document, row: int) -> bool:
    """Whether an element lies in a comment, a teaser or a side bar, apart from the headline."""
    elements = document.elements
    for _ in range(_DEEPEST_COMMENT):
        row = int(elements.parent[row])
        names = (elements.attribute(name).text(row) for name in ("class", "id", "itemtype"))
        if _IS_ELSEWHERE[elements.tag[row]] or _ANOTHER_WORK.search(" ".join(names)):
            return tag_code("h1") not in elements.tag[row : elements.end[row]]
    return False


def _descriptions(document: Document, items: list[_Item]) -> Iterator[object]:
    for name in _meta_names(document, _DESCRIPTION_NAMES):
        yield from document.meta_contents(name)
    yield from (item.get("description") for item in items if "headline" in item)
    yield from (content for name, content in document.item_properties if name == "description")


def _meta_names(document: Document, wanted: tuple[str, ...]) -> Iterator[str]:
    return filter(document.meta_names.__contains__, wanted)


def _linked_items(document: Document) -> list[_Item]:
    """Return the top-level items of the JSON-LD, articles first. Deeper ones are other works."""
    unread: deque[object] = deque()
    for source in document.linked_data:
        try:
            unread.append(json.loads(source[:_LARGEST_LINKED_DATA], strict=False))
        except (ValueError, RecursionError):
            continue
    items = []
    while unread:
        value = unread.popleft()
        if isinstance(value, list):
            unread.extend(value)
        elif isinstance(value, dict):
            unread.extend((value.get("@graph"), value.get("mainEntity")))
            if value.get("@type") not in ("Review", "Comment", "ImageObject"):
                items.append(value)
    return sorted(items, key=lambda item: "headline" not in item)[: 5 * _MOST_CANDIDATES]


def _as_list(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def _name_of(author: object, items: list[_Item]) -> object:
    if not isinstance(author, dict):
        return author
    described = (item for item in items if "@id" in author and item.get("@id") == author["@id"])
    return author.get("name") or next(described, {}).get("name")


def _rows_with(
    document: Document, attribute: str, word: bytes, within: range | None = None
) -> Iterator[int]:
    column = document.elements.attribute(attribute)
    rows = column.rows
    if not len(rows):
        return iter(())
    if within is not None:
        rows = rows[(rows >= within.start) & (rows < within.stop)]
    pairs = zip(rows.tolist(), column.values(rows), strict=True)
    named = [row for row, value in pairs if word in value.split()][:_MOST_CANDIDATES]
    return (row for row in named if not _is_of_another_work(document, row))


def _stated_value(document: Document, row: int) -> str:
    elements = document.elements
    for name in ("content", "datetime"):
        if value := elements.attribute(name).text(row):
            return value
    tags = ((elements.open_after_tag >= row) & (elements.open_after_tag < elements.end[row]))[:-1]
    return " ".join(map(elements.markup.text_after, tags.nonzero()[0][:_MOST_CANDIDATES].tolist()))


def _joined_names(candidates: Sequence[object]) -> str:
    names = (_BY.sub("", _tidy(candidate)) for candidate in candidates)
    usable = (name for name in names if 0 < len(name) <= _LONGEST_NAME and "://" not in name)
    return "; ".join(dict.fromkeys(usable))


def _tidy(value: object) -> str:
    if not isinstance(value, str):
        return ""
    # JSON can spell half of a surrogate pair, which no file or database takes.
    text = value[: 4 * _LONGEST_DESCRIPTION].encode(errors="replace").decode()
    return " ".join(html.unescape(text).split())


def _iso_date(value: object) -> str | None:
    if not isinstance(value, str):
        return None
    with suppress(ValueError):
        if match := _DATE.match(value):
            return datetime.date(*map(int, filter(None, match.groups()))).isoformat()
        # As in mail: "March 1, 2024" or "Fri, 01 Mar 2024 10:00:00 GMT".
        if _SPELLED_YEAR.search(value) and (parts := parsedate(f"{value[:40]} 00:00")):
            return datetime.date(*parts[:3]).isoformat()
    return None
