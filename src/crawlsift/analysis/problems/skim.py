"""A page as a visitor skims it: the title, the headings and the first things that it says."""

import re
from dataclasses import dataclass
from enum import StrEnum
from typing import Self

import numpy as np
from numpy.typing import NDArray

from crawlsift.analysis.document import Document, tag_set
from crawlsift.analysis.document.markup import Indices, Mask
from crawlsift.analysis.problems.lexicon import UNSPACED, Words, find_cues, words_of

PROSE_OF_A_LONG_PAGE = 2500
IS_PAGE_FRAME = tag_set("nav header footer aside")

_FRAME, _FALLBACK, _QUOTED, _CONTROL, _MAIN = 1, 2, 4, 8, 16
_ROLE_OF_TAG = (
    IS_PAGE_FRAME * _FRAME
    | tag_set("noscript") * _FALLBACK
    | tag_set("pre code blockquote textarea") * _QUOTED
    | tag_set("select") * _CONTROL
    | tag_set("main") * _MAIN
).astype(np.uint8)
_RANK_OF_TAG = tag_set("h1") * 1 + tag_set("h2") * 2 + tag_set("h3") * 3
_TITLE_SEPARATOR = re.compile(r"\s[-–—/>~:]+\s|\s*(?:[|｜·•»«›‹]|::)\s*")
# Words in quotation marks are mentioned, not meant.
_QUOTATION = re.compile('["“„«「‘][^"“”«»「」‘’]{3,80}["”“»」’]')
_UNSPACED_WORD = re.compile(f"[{UNSPACED}]")
_LONGEST_PASSAGE = 240
_LONGEST_QUOTE = 120
_LONGEST_SCRIPT_NOTICE = 600
# Reading costs more than parsing, and a long page that is a notice says so at once.
_LONG_PROSE = 1200
_TEXT_BUDGET, _TEXT_BUDGET_OF_A_LONG_PAGE = 1200, 240
# On a page this small, even links and hidden lines may be the message.
_FEW_BLOCKS, _FEW_CHARACTERS = 12, 100
# Roughly what one Chinese or Japanese character says, in Latin ones.
_UNSPACED_WEIGHT = 2


class Place(StrEnum):
    TITLE = "title"
    HEADING = "heading"
    TEXT = "text"
    ASIDE = "aside"
    """Hidden, in a link or in ``<noscript>``."""


@dataclass(frozen=True, slots=True)
class Passage:
    place: Place
    text: str
    row: int
    """Among the document's blocks; -1 for a part of the title."""
    words: Words
    cues: dict[str, int]
    """How many of the words each cue covers."""

    @classmethod
    def read(cls, place: Place, text: str, row: int = -1) -> Self:
        start = text[:_LONGEST_PASSAGE]
        words = words_of(_QUOTATION.sub(" ", start)) or words_of(start)
        return cls(place, text, row, words, find_cues(words))

    def quote(self) -> str:
        return quote("text" if self.place is Place.ASIDE else self.place, self.text)


@dataclass(frozen=True, slots=True)
class Skim:
    passages: list[Passage]
    """The parts of the title, then blocks in document order."""
    cues: frozenset[str]
    length: Indices
    """Of each block, in Latin characters."""
    is_shown: Mask
    is_prose: Mask
    """Shown, no link, outside the header, footer and menus, and in ``<main>`` if there is one."""
    is_quoted: Mask
    """Code or a quotation: a message there is mentioned, not meant."""
    shown_length: int
    prose_length: int

    def saying(self, *cues: str) -> list[Passage]:
        return [passage for passage in self.passages if not passage.cues.keys().isdisjoint(cues)]

    def prose_besides(self, passages: list[Passage]) -> Indices:
        """Return each block's length if it is prose and not one of the passages, or else 0."""
        length = self.length * self.is_prose
        for passage in passages:
            if passage.row >= 0:
                length[passage.row] = max(0, length[passage.row] - 2 * _LONGEST_PASSAGE)
        return length


def skim_page(document: Document) -> Skim:
    blocks, elements = document.blocks, document.elements
    role = elements.inherit(_ROLE_OF_TAG[elements.tag])[blocks.element]
    if _has_content_for_crawlers(document, role & _FALLBACK > 0):
        role &= ~np.uint8(_FALLBACK)
    rank = _RANK_OF_TAG[elements.tag[blocks.container]]
    is_shown = ~blocks.hidden & (role & (_FALLBACK | _CONTROL) == 0)
    is_statement = is_shown & (blocks.link_length * 2 <= blocks.length)
    is_prose = is_statement & (role & _FRAME == 0)
    if (is_main := is_prose & (role & _MAIN > 0)).any():
        is_prose = is_main
    is_quoted = role & _QUOTED > 0

    prose_length = int(blocks.length @ is_prose)
    is_long = prose_length > _LONG_PROSE
    places = {} if is_long else dict.fromkeys(_asides(role, prose_length), Place.ASIDE)
    # A bare message in <pre> is how several servers and frameworks answer.
    is_read = is_statement if len(blocks) <= _FEW_BLOCKS else is_prose & ~is_quoted
    headings = _headings(rank, is_statement, is_read)[: 3 if is_long else None]
    places |= dict.fromkeys(_opening(blocks.length, is_read, headings, is_long), Place.TEXT)
    places |= dict.fromkeys(headings, Place.HEADING)
    title_parts = _TITLE_SEPARATOR.split(document.title or "")[:6]
    passages = [Passage.read(Place.TITLE, part) for part in title_parts if part]
    passages += [Passage.read(places[row], blocks.text[row], row) for row in sorted(places)]

    length = blocks.length * (_UNSPACED_WEIGHT if _is_unspaced(passages) else 1)
    return Skim(
        passages=passages,
        cues=frozenset(cue for passage in passages for cue in passage.cues),
        length=length,
        is_shown=is_shown,
        is_prose=is_prose,
        is_quoted=is_quoted,
        shown_length=int(length @ is_shown),
        prose_length=int(length @ is_prose),
    )


def quote(label: str, text: str) -> str:
    """Return a piece of evidence: where something stands, and its words."""
    line = " ".join(text[: 4 * _LONGEST_QUOTE].split())
    return f'{label}: "{line[:_LONGEST_QUOTE]}{"…" * (len(line) > _LONGEST_QUOTE)}"'


def _has_content_for_crawlers(document: Document, is_fallback: Mask) -> bool:
    """Forum software puts whole threads into ``<noscript>``, and marks them up for search."""
    length = document.blocks.length @ is_fallback
    if not 0 < length <= _LONGEST_SCRIPT_NOTICE:
        return bool(length)
    containers = document.blocks.container[is_fallback]
    around = np.append(containers, document.elements.parent[containers])
    return bool(np.isin(around, document.elements.attribute("itemprop").rows).any())


def _asides(role: NDArray[np.uint8], prose_length: int) -> list[int]:
    if len(role) <= _FEW_BLOCKS and prose_length <= _FEW_CHARACTERS:
        return list(range(len(role)))
    rows: list[int] = np.flatnonzero(role & _FALLBACK)[:2].tolist()
    return rows


def _headings(rank: Indices, is_statement: Mask, is_read: Mask) -> list[int]:
    """An article's own ``<header>`` often holds the h1, so that is read wherever it stands."""
    first_rank = np.flatnonzero(is_statement & (rank == 1))[:3]
    lower_ranks = np.flatnonzero(is_read & (rank > 1))[:5]
    return [*first_rank.tolist(), *lower_ranks.tolist()]


def _opening(length: Indices, is_read: Mask, headings: list[int], is_long: bool) -> list[int]:
    """Return what follows the main headings, and then the page's first lines."""
    rows = np.flatnonzero(is_read)
    starts = rows.searchsorted(headings[:2], side="right").tolist()
    wanted = [*(rows[start : start + 3] for start in starts), rows[:24]]
    budget = _TEXT_BUDGET_OF_A_LONG_PAGE if is_long else _TEXT_BUDGET
    chosen = []
    for row in dict.fromkeys(row for part in wanted for row in part.tolist()):
        budget -= min(int(length[row]), _LONGEST_PASSAGE)
        if budget < 0:
            break
        chosen.append(row)
    return chosen


def _is_unspaced(passages: list[Passage]) -> bool:
    last_words = "".join(passage.words[-1][0] for passage in passages if passage.words)
    return len(_UNSPACED_WORD.findall(last_words)) * 2 > len(last_words)
