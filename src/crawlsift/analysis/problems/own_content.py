"""What a page with little text has of its own, apart from its site's frame."""

import re
from dataclasses import dataclass
from math import inf

import numpy as np

from crawlsift.analysis.document import Document, Elements, Mask, tag_code, tag_set
from crawlsift.analysis.problems.lexicon import find_cues, words_of
from crawlsift.analysis.problems.skim import IS_PAGE_FRAME, Skim

_MOST_PROSE = 1500
_MOST_LINES = 40
_LONGEST_STOCK_LINE = 500
_MOST_NAMED_ELEMENTS = 1500
_MOST_PICTURES = 60
_FRAME_NAME = re.compile(
    rb"footer|cookie|consent|gdpr|copyright|navbar|navigation|contentinfo|modal|dialog|skip"
)
_LEGAL_LINE = re.compile(r"©|\(c\) ?\d{4}|copyright|rights reserved")
_LONGEST_LEGAL_LINE = 200
_STOCK_CUES = frozenset({"needs_script", "accept", "loading"})
_LONGEST_BUTTON = 30
_ORNAMENT = re.compile(rb"logo|icon|spinner|load(?:er|ing)|pixel|spacer|blank|^tr\?|counter")
_IS_PLAYER = tag_set("video audio canvas object embed iframe frame")
_IS_UNSEEN = tag_set("noscript")
_PIXELS = re.compile(rb"(\d{1,5})(?:\.\d+)?(?:px)?")
_LEAST_SHORT_SIDE, _LEAST_LONG_SIDE = 33, 100


@dataclass(frozen=True, slots=True, kw_only=True)
class OwnContent:
    """Lengths leave out stock lines: on cookies, on copyright, on needing scripts."""

    prose_length: int
    """Outside the frame."""
    link_length: int
    """Outside the frame."""
    text_length: int
    """Anywhere, as some pages put all that they say into their header, or hide it at first."""
    pictures: int
    players: int
    """With frames."""


def read_own_content(document: Document, skim: Skim) -> OwnContent | None:
    """Return None if the page plainly has text of its own."""
    if skim.prose_length > _MOST_PROSE:
        return None
    elements, blocks = document.elements, document.blocks
    in_frame = elements.inherit(_frame_parts(elements, blocks.container[skim.is_prose]))
    length = skim.length * ~_stock_lines(document, skim)
    is_own = skim.is_shown & ~in_frame[blocks.element]
    is_seen = ~(in_frame | elements.hidden | elements.inherit(_IS_UNSEEN[elements.tag]))
    return OwnContent(
        prose_length=int(length @ (is_own & skim.is_prose)),
        link_length=int(blocks.link_length @ (is_own & (length > 0))),
        text_length=int(length @ (skim.is_shown | blocks.hidden)),
        pictures=_count_sizeable(elements, (elements.tag == tag_code("img")) & is_seen),
        players=_count_sizeable(elements, _IS_PLAYER[elements.tag] & is_seen),
    )


def _frame_parts(elements: Elements, prose: np.ndarray) -> Mask:
    """A wrapper of the whole page may be named "has-cookie-bar", but it holds the headline."""
    is_part: Mask = IS_PAGE_FRAME[elements.tag]
    headline = int((elements.tag == tag_code("h1")).argmax())
    for column in map(elements.attribute, ("class", "id", "role") if len(prose) else ()):
        rows = column.rows[:_MOST_NAMED_ELEMENTS]
        for row, names in zip(rows.tolist(), column.values(rows, longest=80), strict=True):
            if elements.depth[row] > 1 and _FRAME_NAME.search(names.lower()):
                is_part[row] |= not row <= headline < elements.end[row]
    return is_part


def _stock_lines(document: Document, skim: Skim) -> Mask:
    texts, tags = document.blocks.text, document.elements.tag[document.blocks.container]
    is_stock = np.zeros(len(texts), dtype=np.bool_)
    rows = range(len(texts)) if len(texts) <= _MOST_LINES else skim.is_prose.nonzero()[0].tolist()
    for row in rows[:_MOST_LINES]:
        is_stock[row] = tags[row] != tag_code("h1") and _is_stock_line(texts[row])
    return is_stock


def _is_stock_line(text: str) -> bool:
    if len(text) > _LONGEST_STOCK_LINE:
        return False
    lower = text.lower()
    if "cookie" in lower or (len(text) <= _LONGEST_LEGAL_LINE and _LEGAL_LINE.search(lower)):
        return True
    if len(text) > _LONGEST_BUTTON and "script" not in lower:
        return False
    words = words_of(text)
    covered = sum(count for cue, count in find_cues(words).items() if cue in _STOCK_CUES)
    return 3 * covered >= len(words)


def _count_sizeable(elements: Elements, is_wanted: Mask) -> int:
    """A shell has its logo, its spinner and its counters."""
    rows = is_wanted.nonzero()[0][:_MOST_PICTURES]
    names = ("src", "class", "width", "height")
    columns = [elements.attribute(name).values(rows, longest=300) for name in names]
    return sum(
        not _ORNAMENT.search(b" ".join((source.rpartition(b"/")[2], classes)).lower())
        and not _is_small(sides)
        for source, classes, *sides in zip(*columns, strict=True)
    )


def _is_small(sides: list[bytes]) -> bool:
    pixels = [int(match[1]) if (match := _PIXELS.fullmatch(side)) else inf for side in sides]
    return min(pixels) < _LEAST_SHORT_SIDE or max(pixels) < _LEAST_LONG_SIDE
