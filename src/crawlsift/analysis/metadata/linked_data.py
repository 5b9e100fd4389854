"""What a page's JSON-LD says about the page itself."""

import json
import re
from collections import deque
from collections.abc import Iterator
from typing import Any

from crawlsift.analysis.metadata.wording import plain, unescaped

Item = dict[str, Any]

_LARGEST_SOURCE = 500_000
_MOST_SOURCES = 20
_MOST_ITEMS = 100
_MOST_STATEMENTS = 4
_MOST_VALUES = 50
_OPENING = re.compile(r'\{\s*["&]|(?<!CDATA)\[\s*\{')
_GAP = re.compile(r"[\s,;]*")
# A string is matched too, so that nothing inside of one is taken for a fault.
_STRING = r'("(?:[^"\\]|\\.)*+"?)'
_COMMENT = re.compile(rf"{_STRING}|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_LAST_COMMA = re.compile(rf"{_STRING}|,(?=\s*+[]}}])", re.DOTALL)
_ESCAPE = re.compile(r'(\\["\\/bfnrtu])|\\')
_ARTICLES = ("Article", "Posting", "Report", "Recipe", "Question", "HowTo", "Episode", "Thesis")
_OTHER_WORKS = ("Comment", "ImageObject", "Answer", "BreadcrumbList", "ItemList", "Book", "Movie")
_KINDS = ("article", "page", "other", "video", "site", "organization", "person")
_decode = json.JSONDecoder(strict=False).raw_decode


class LinkedData:
    """The top-level items, articles first. Deeper ones are other works, such as teasers."""

    def __init__(self, sources: list[str]) -> None:
        items = list(_items(sources)) if sources else []
        self.is_unread = not items
        self._by_id: dict[str, Item] = {}
        for item in items:
            if isinstance(identifier := item.get("@id"), str):
                self._by_id[identifier] = item | self._by_id.get(identifier, {})
        kinded = [(kind, item) for item in items if (kind := _kind(item))]
        self._items = sorted(kinded, key=lambda pair: _KINDS.index(pair[0]))
        self.kinds = [kind for kind, _ in self._items]

    def stated(
        self, name: str, *, of: str | None = None, key: str = "name"
    ) -> Iterator[tuple[str, list[str]]]:
        """Yield the kind of each item with this property, and the values. Of things, their key."""
        having = [pair for pair in self._items if name in pair[1] and of in (None, pair[0])]
        for kind, item in having[:_MOST_STATEMENTS]:
            if texts := list(self._texts(item[name], key)):
                yield kind, texts

    def _texts(self, values: object, key: str) -> Iterator[str]:
        for value in _as_list(values)[:_MOST_VALUES]:
            if isinstance(value, str) and key == "name":
                value = self._by_id.get(value, value)
            if isinstance(value, dict):
                value = self._of_thing(value, key)
            if type(value) in (str, int) and (text := plain(str(value))):
                yield text

    def _of_thing(self, thing: Item, key: str) -> object:
        identifier = thing.get("@id")
        if isinstance(identifier, str):
            thing = self._by_id.get(identifier, {}) | thing
        value = thing.get(key) or thing.get("@value") or (identifier if key == "url" else None)
        value = _as_list(value)[0] if value else None
        if value is None and "familyName" in thing:
            parts = (thing.get("givenName"), thing["familyName"])
            return " ".join(part for part in parts if isinstance(part, str))
        return value.get("@value") if isinstance(value, dict) else value


def _items(sources: list[str]) -> Iterator[Item]:
    unread = deque(value for source in sources[:_MOST_SOURCES] for value in _values(source))
    count = 0
    while unread and count < _MOST_ITEMS:
        value = unread.popleft()
        if isinstance(value, list):
            unread.extend(value)
        elif isinstance(value, dict):
            item = _without_prefixes(value)
            unread.extend(filter(None, (item.get("@graph"), item.get("mainEntity"))))
            count += 1
            yield item


def _without_prefixes(item: Item) -> Item:
    """Turn "schema:author" and "http://schema.org/author" into "author"."""
    if ":" not in "".join(item):
        return item
    return {name.rpartition(":")[2].rpartition("/")[2]: value for name, value in item.items()}


def _values(source: str) -> Iterator[object]:
    """Scripts hold several values in a row, and wrap them in CDATA or comments."""
    opening = _OPENING.search(source) if len(source) <= _LARGEST_SOURCE else None
    if opening is None:
        return
    position, is_mended = opening.start(), False
    for _ in range(_MOST_SOURCES):
        try:
            value, position = _decode(source, position)
        except (ValueError, RecursionError):
            if is_mended:
                return
            source, position, is_mended = _mended(source[position:]), 0, True
            continue
        yield value
        position = gap.end() if (gap := _GAP.match(source, position)) else position
        if not source.startswith(("{", "["), position):
            return


def _mended(source: str) -> str:
    """Templates escape JSON as HTML or as JavaScript, and leave comments and last commas in it."""
    if '"' not in source:
        source = unescaped(source)
    return _LAST_COMMA.sub(r"\1", _COMMENT.sub(r"\1", _ESCAPE.sub(r"\1", source)))


def _kind(item: Item) -> str | None:
    types = [name for name in _as_list(item.get("@type")) if isinstance(name, str)]
    name = types[0].rpartition("/")[2].rpartition(":")[2] if types else ""
    if any(each.endswith(_ARTICLES) for each in types):
        return "article"
    if name in _OTHER_WORKS or (name == "Review" and "headline" not in item):
        return None
    if name.endswith("Page"):
        return "page"
    if name.endswith(("Organization", "Corporation")):
        return "organization"
    kind = {"WebSite": "site", "Person": "person", "VideoObject": "video"}.get(name)
    return kind or ("article" if "headline" in item else "other")


def _as_list(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]
