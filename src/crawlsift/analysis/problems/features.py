"""What the problem model sees: the terms of a page, by where they stand."""

import re
from itertools import pairwise
from math import log2

import numpy as np

from crawlsift.analysis.document import Document, tag_set

PLACES = ("title", "heading", "text", "markup", "size")

_IS_HEADING = tag_set("h1 h2")
_TEXT_LENGTH = 300
_MOST_HEADINGS = 3
_MOST_NAMES = 60
_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# Scripts without spaces are cut into characters, whose pairs then stand in for words.
_WORD = re.compile(rf"[{_CJK}]|[^\W_{_CJK}]+")
_NAME_WORD = re.compile(r"[a-z]{3,}|[45]0\d")


def passages(document: Document, text: str) -> dict[str, str]:
    """Return the places where a page says what it is."""
    blocks = document.blocks
    headings = np.flatnonzero(_IS_HEADING[document.elements.tag[blocks.container]] & ~blocks.hidden)
    return {
        "title": (document.title or "")[:_TEXT_LENGTH],
        "heading": " / ".join(blocks.text[row][:100] for row in headings[:_MOST_HEADINGS]),
        "text": text[:_TEXT_LENGTH],
        "markup": _markup_names(document),
    }


def passage_terms(place: str, passage: str) -> list[str]:
    """Return a passage's distinct words and, if it is prose, its word pairs."""
    if place == "markup":
        return list(dict.fromkeys(_NAME_WORD.findall(passage.lower())))
    words = _WORD.findall(passage.lower())
    return list(dict.fromkeys([*words, *map(" ".join, pairwise(words))]))


def size_terms(document: Document, text: str) -> list[str]:
    """Return a term for each power of two that a size reaches, which lets a line bend."""
    sizes = {
        "text": len(text),
        "blocks": len(document.blocks),
        "links": len(document.references.links),
    }
    return [f"{name}>{n}" for name, size in sizes.items() for n in range(int(log2(size + 1)))]


def _markup_names(document: Document) -> str:
    columns = map(document.elements.attribute, ("id", "class"))
    names = (name for column in columns for name in column.values(column.rows[:_MOST_NAMES]))
    sources = (*document.script_sources[:10], *document.references.frames[:5])
    joined = b" ".join(dict.fromkeys(names))[:2000].decode(errors="ignore")
    return " ".join([joined, *(source[:100] for source in sources)])
