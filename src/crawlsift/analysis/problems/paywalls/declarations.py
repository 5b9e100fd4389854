"""What a page tells search engines about its article: that it is not free, and how long it is."""

import re
from functools import reduce

import numpy as np

from crawlsift.analysis.document import Document, Mask

_NOT_FREE = re.compile(r'isAccessibleForFree"\s*:\s*"?(?:https?://schema.org/)?(?:[Ff]alse|FALSE)')
_WORD_COUNT = re.compile(r'"word[Cc]ount"\s*:\s*"?([1-9]\d{0,5})\b')
_SELECTOR = re.compile(r'"cssSelector"\s*:\s*\[?\s*"([^"]{1,200})"')
_LAST_NAME = re.compile(r"([.#])([\w-]+)\s*$")
_TIERS = ("article:content_tier", "og:article:content_tier")
_MOST_SELECTORS = 8


def not_free(document: Document) -> str | None:
    """Return the words in which the page says so."""
    for source in document.linked_data:
        if found := _NOT_FREE.search(source):
            return " ".join(found[0].replace('"', "").split())
    for name, content in document.item_properties:
        if name == "isaccessibleforfree" and content.lower().endswith("false"):
            return f"isAccessibleForFree: {content}"
    is_locked = "locked" in document.meta_contents(*_TIERS)
    return "article:content_tier: locked" if is_locked else None


def word_count(sources: list[str]) -> int | None:
    """Of several counts, some are those of other articles."""
    counts = {count for source in sources for count in _WORD_COUNT.findall(source)}
    return int(counts.pop()) if len(counts) == 1 else None


def paid_part(document: Document) -> tuple[str, Mask] | None:
    """Return the selectors of what is not free, and the elements that they name."""
    sources = (source for source in document.linked_data if _NOT_FREE.search(source))
    selectors = list(dict.fromkeys(s for source in sources for s in _SELECTOR.findall(source)))
    names = [_LAST_NAME.search(selector) for selector in selectors[:_MOST_SELECTORS]]
    if not names or not all(names):
        return None
    named = (_named(document, name[1], name[2].encode()) for name in names if name)
    return ", ".join(selectors), reduce(np.logical_or, named)


def _named(document: Document, sign: str, name: bytes) -> Mask:
    column = document.elements.attribute("class" if sign == "." else "id")
    starts = [found.start() for found in re.finditer(re.escape(name), column.markup)]
    rows = column.rows_at(starts)
    is_named = np.zeros(len(document.elements), dtype=np.bool_)
    is_named[rows] = [name in value.split() for value in column.values(rows)]
    return is_named
