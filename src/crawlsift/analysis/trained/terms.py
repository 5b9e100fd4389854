"""What residual models see of a page and of a block.

Each term is a label, a colon and a value. Models that users have trained hold these spellings, so
terms may be added, but never changed.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np

from crawlsift.analysis.document import Document, Elements
from crawlsift.analysis.document.tags import TAG_CODES
from crawlsift.analysis.trained.model import Profile
from crawlsift.urls import split, web_url, without_www

Terms = frozenset[str]

# Thai, Japanese, Chinese and Korean are read by the character.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = re.compile(rf"[^\W_{_UNSPACED}]+|[{_UNSPACED}]")
_NUMBER = re.compile(r"\d+")
_TAG_NAMES = ("other", *TAG_CODES)
_OPENING_OF_A_LINE, _OPENING_OF_A_BLOCK = 120, 40
_FIRST_LINES, _LAST_LINES = 20, 10
_OUTER_LINKS = 15
_MOST_NAMES, _LONGEST_NAMES = 3000, 200
_MOST_NAMES_AROUND = 16


def profile_of(document: Document, url: str | None) -> Profile:
    address = web_url(url) if url else None
    host = without_www(split(address).host) if address else None
    return Profile(host, frozenset(_template(document)), frozenset(_wording(document)))


def verdict_terms(document: Document, profile: Profile) -> Terms:
    blocks = document.blocks
    sizes = {"text": (blocks.length - blocks.link_length).sum(), "links": blocks.link_length.sum()}
    magnitudes = (f"size:{name} {int(size).bit_length()}" for name, size in sizes.items())
    return profile.template.union(profile.wording, magnitudes)


def block_terms(document: Document) -> Iterator[Terms]:
    elements, blocks = document.elements, document.blocks
    around, tags = _names_around(elements), elements.tag.tolist()
    parents, depths = elements.parent.tolist(), elements.depth.tolist()
    openings = [_words(text[:_OPENING_OF_A_BLOCK]) for text in blocks.text]
    columns = (blocks.element, blocks.container, blocks.length, blocks.link_length, blocks.hidden)
    for row, values in enumerate(zip(*(column.tolist() for column in columns), strict=True)):
        element, container, length, linked, hidden = values
        path = (parents[container], container, element)
        form = " ".join(_TAG_NAMES[tags[step]] for step in path)
        nearest = "".join(around[container][:1])
        yield frozenset(
            (
                *(f"within:{name}" for name in around[element]),
                f"place:{nearest}",
                f"place:{nearest} {form}",
                f"place:{nearest} {depths[container]}",
                f"form:{form}",
                f"form:size {length.bit_length()}",
                f"form:linked {round(2 * linked / length)}",
                f"form:hidden {hidden}",
                f"form:ends {_NUMBER.sub('0', blocks.text[row][-1])}",
                *_phrases("words", openings[row]),
                *(f"after:{' '.join(words[:3])}" for words in openings[max(row - 1, 0) : row]),
                *(f"before:{' '.join(words[:3])}" for words in openings[row + 1 : row + 2]),
            )
        )


def _template(document: Document) -> Iterator[str]:
    for column in map(document.elements.attribute, ("id", "class")):
        values = column.values(column.rows[:_MOST_NAMES], longest=_LONGEST_NAMES)
        yield from (f"name:{name}" for name in _names(b" ".join(set(values))))
    links = document.references.links
    for address in (*links[:_OUTER_LINKS], *links[-_OUTER_LINKS:], *document.script_sources[:10]):
        if len(address) > 1:
            yield f"link:{_NUMBER.sub('0', address[:80].partition('?')[0])}"


def _wording(document: Document) -> Iterator[str]:
    blocks = document.blocks
    yield from _phrases("title", _words((document.title or "")[:_OPENING_OF_A_LINE]))
    rows = np.flatnonzero(~blocks.hidden & (2 * blocks.link_length <= blocks.length)).tolist()
    for row in {*rows[:_FIRST_LINES], *rows[-_LAST_LINES:]}:
        yield from _phrases("text", _words(blocks.text[row][:_OPENING_OF_A_LINE]))


def _names_around(elements: Elements) -> list[tuple[str, ...]]:
    """Return for each element its own ids and classes, and then those of its ancestors."""
    own: dict[int, list[str]] = {}
    for column in map(elements.attribute, ("id", "class")):
        values = column.values(column.rows, longest=_LONGEST_NAMES)
        for row, value in zip(column.rows.tolist(), values, strict=True):
            own.setdefault(row, []).extend(_names(value)[:4])
    # The classes of <html> and <body> say nothing of any one block.
    around: list[tuple[str, ...]] = [(), ()]
    for row, parent in enumerate(elements.parent.tolist()[2:], start=2):
        outer = around[parent]
        around.append((*own[row], *outer)[:_MOST_NAMES_AROUND] if row in own else outer)
    return around


def _names(value: bytes) -> list[str]:
    return _NUMBER.sub("0", value.decode(errors="ignore")).split()


def _words(text: str) -> list[str]:
    return _WORD.findall(_NUMBER.sub("0", text.lower()))


def _phrases(label: str, words: list[str]) -> Iterable[str]:
    return (f"{label}:{phrase}" for phrase in (*words, *map(" ".join, pairwise(words))))
