"""A page as a visitor skims it: the title, the headings and the first things that it says."""

import re
from dataclasses import dataclass
from enum import StrEnum
from typing import Self

import cython
import numpy as np

from crawlsift.analysis.compiled import native as c
from crawlsift.analysis.document import Document, tag_set
from crawlsift.analysis.document.markup import Indices, Mask
from crawlsift.analysis.problems.lexicon import UNSPACED, Words, find_cues, words_of

PROSE_OF_A_LONG_PAGE = 2500
IS_PAGE_FRAME = tag_set("nav header footer aside")

_FRAME = cython.declare(c.Int, 1)
_FALLBACK = cython.declare(c.Int, 2)
_QUOTED = cython.declare(c.Int, 4)
_CONTROL = cython.declare(c.Int, 8)
_MAIN = cython.declare(c.Int, 16)
_ROLE_OF_TAG = (
    IS_PAGE_FRAME * _FRAME
    | tag_set("noscript") * _FALLBACK
    | tag_set("pre code blockquote textarea") * _QUOTED
    | tag_set("select") * _CONTROL
    | tag_set("main") * _MAIN
).astype(np.uint8)
_RANK_OF_TAG = cython.declare(c.Ints, tag_set("h1") * 1 + tag_set("h2") * 2 + tag_set("h3") * 3)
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
        return quote("text" if self.place is Place.ASIDE else self.place.value, self.text)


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

    def headlines(self) -> list[Passage]:
        """Return the headings that the title repeats."""
        titles = {passage.words for passage in self.passages if passage.place is Place.TITLE}
        return [p for p in self.passages if p.place is Place.HEADING and p.words in titles]

    def prose_besides(self, passages: list[Passage]) -> Indices:
        """Return each block's length if it is prose and not one of the passages, or else 0."""
        length = self.length * self.is_prose
        for passage in passages:
            if passage.row >= 0:
                length[passage.row] = max(0, length[passage.row] - 2 * _LONGEST_PASSAGE)
        return length


def skim_page(document: Document) -> Skim:
    blocks, elements = document.blocks, document.elements
    role = elements.inherit(_ROLE_OF_TAG[elements.tag])[blocks.element].astype(np.intp)
    if _has_content_for_crawlers(document, role & _FALLBACK > 0):
        role &= ~_FALLBACK
    is_shown, is_statement, is_prose, is_quoted = _classify(document, role)

    prose_length = int(blocks.length @ is_prose)
    is_long = prose_length > _LONG_PROSE
    places = {} if is_long else dict.fromkeys(_asides(role, prose_length), Place.ASIDE)
    # A bare message in <pre> is how several servers and frameworks answer.
    is_read = is_statement if len(blocks) <= _FEW_BLOCKS else is_prose & ~is_quoted
    headings = _headings(elements.tag[blocks.container], is_statement, is_read)
    headings = headings[:3] if is_long else headings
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


@cython.cfunc
def _classify(document: Document, role: c.Ints) -> tuple[Mask, Mask, Mask, Mask]:
    """Tell which blocks are shown, are statements as opposed to links, are prose, are quoted."""
    is_hidden: c.Mask = document.blocks.hidden
    length: c.Ints = document.blocks.length
    link_length: c.Ints = document.blocks.link_length
    masks = np.zeros((4, len(role)), dtype=np.bool_)
    is_shown: c.Mask = masks[0]
    is_statement: c.Mask = masks[1]
    is_prose: c.Mask = masks[2]
    is_quoted: c.Mask = masks[3]
    has_main: c.Bool = False
    for row in range(len(role)):
        is_shown[row] = not (is_hidden[row] or role[row] & (_FALLBACK | _CONTROL))
        is_statement[row] = is_shown[row] and link_length[row] * 2 <= length[row]
        is_prose[row] = is_statement[row] and not role[row] & _FRAME
        is_quoted[row] = role[row] & _QUOTED > 0
        has_main = has_main or (is_prose[row] and role[row] & _MAIN > 0)
    for row in range(len(role) if has_main else 0):
        is_prose[row] = is_prose[row] and role[row] & _MAIN > 0
    return masks[0], masks[1], masks[2], masks[3]


def _has_content_for_crawlers(document: Document, is_fallback: Mask) -> bool:
    """Forum software puts whole threads into ``<noscript>``, and marks them up for search."""
    length = document.blocks.length @ is_fallback
    if not 0 < length <= _LONGEST_SCRIPT_NOTICE:
        return bool(length)
    containers = document.blocks.container[is_fallback]
    around = np.append(containers, document.elements.parent[containers])
    return bool(np.isin(around, document.elements.attribute("itemprop").rows).any())


def _asides(role: Indices, prose_length: int) -> list[int]:
    if len(role) <= _FEW_BLOCKS and prose_length <= _FEW_CHARACTERS:
        return list(range(len(role)))
    rows: list[int] = np.flatnonzero(role & _FALLBACK)[:2].tolist()
    return rows


def _headings(tag: c.Ints, is_statement: c.Mask, is_read: c.Mask) -> list[int]:
    """An article's own ``<header>`` often holds the h1, so that is read wherever it stands."""
    first_rank, lower_ranks = [], []
    for row in range(len(tag)):
        if _RANK_OF_TAG[tag[row]] == 1 and is_statement[row]:
            first_rank.append(row)
        elif _RANK_OF_TAG[tag[row]] > 1 and is_read[row]:
            lower_ranks.append(row)
    return first_rank[:3] + lower_ranks[:5]


@cython.cfunc
def _first_rows(is_read: c.Mask, start: c.Int, most: c.Int) -> list[int]:
    rows: list[int] = []
    for row in range(start, len(is_read)):
        if is_read[row]:
            rows.append(row)
        if len(rows) == most:
            break
    return rows


def _opening(length: c.Ints, is_read: c.Mask, headings: list[int], is_long: bool) -> list[int]:
    """Return what follows the main headings, and then the page's first lines."""
    wanted = [row for heading in headings[:2] for row in _first_rows(is_read, heading + 1, 3)]
    budget = _TEXT_BUDGET_OF_A_LONG_PAGE if is_long else _TEXT_BUDGET
    chosen = []
    for row in dict.fromkeys(wanted + _first_rows(is_read, 0, 24)):
        budget -= min(int(length[row]), _LONGEST_PASSAGE)
        if budget < 0:
            break
        chosen.append(row)
    return chosen


def _is_unspaced(passages: list[Passage]) -> bool:
    last_words = "".join([p.words[len(p.words) - 1][0] for p in passages if p.words])
    return len(_UNSPACED_WORD.findall(last_words)) * 2 > len(last_words)
