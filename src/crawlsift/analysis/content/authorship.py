"""What an author put between the paragraphs, as opposed to what a template or an advertiser did.

The model has learnt from gold texts, many of which leave out quotations, boxes and tables.
"""

import re

import cython
import numpy as np

from crawlsift.analysis.compiled import native as c
from crawlsift.analysis.content.candidates import Candidates
from crawlsift.analysis.content.cues import Cue
from crawlsift.analysis.content.links import Signal
from crawlsift.analysis.document import Mask, tag_code, tag_set

_IS_PROSE = cython.declare(c.Mask, tag_set("p ul ol dl blockquote"))
_IS_LIST = cython.declare(c.Mask, tag_set("ul ol"))
_IS_EXHIBIT = cython.declare(c.Mask, tag_set("table pre details"))
_TABLE = cython.declare(c.Int, tag_code("table"))
_HEADER_CELL = cython.declare(c.Int, tag_code("th"))
_COMMERCIAL = cython.declare(c.Int, Signal.CAMPAIGN | Signal.AFFILIATE | Signal.SPONSORED)
_OFF_SITE = cython.declare(c.Int, Signal.OFF_SITE)
_CREDIT = cython.declare(c.Int, Cue.CREDIT)
# The classes that editors and documentation tools give to what an author inserts.
_INSERTED = re.compile(
    rb"""(?:^|[ _-])(?: wp-block-(?:quote|list|table|code|details|verse) | wikitable
        | admonition | alert-(?:warning|danger|info) | starlight-aside | notecard | warning
        | caution | accordion | faq | tabs-container | tab-content | table-(?:responsive|wrapper)
        | footnotes
    )(?:$|[ _-])""",
    re.VERBOSE,
)
_BODY_CLASS = re.compile(rb'entry-content[ "]')
_SHORTEST_INTRODUCTION = 20


def dropped_amid(kept: Mask) -> Mask:
    rows = kept.nonzero()[0]
    is_amid = np.zeros_like(kept)
    is_amid[rows[0] : rows[len(rows) - 1]] = True
    return is_amid & ~kept


def authored(page: Candidates, kept: Mask) -> Mask:
    """Judge the siblings of the main paragraphs. What a template puts there has its own class."""
    elements, blocks = page.document.elements, page.document.blocks
    main = np.bincount(elements.parent[blocks.container], page.features.size * kept).argmax()
    sibling: c.Ints = elements.nearest(elements.parent == main)[blocks.container]
    judge = _Judge(page, kept)
    start: c.Int = 0
    for row in range(1, len(sibling) + 1):
        if row == len(sibling) or sibling[row] != sibling[start]:
            if sibling[start]:
                judge.consider(sibling[start], start, row)
            start = row
    return judge.result()


@cython.final
@cython.cclass
class _Judge:
    _page: Candidates
    _kept: c.Mask
    _first_kept: c.Int
    _last_kept: c.Int
    _tag: c.Ints
    _container_tag: c.Ints
    _length: c.Ints
    _link_length: c.Ints
    _signals: c.Ints
    _cue: c.Ints
    _is_authored: c.Mask

    def __init__(self, page: Candidates, kept: Mask) -> None:
        rows, blocks = kept.nonzero()[0], page.document.blocks
        self._page, self._kept, self._is_authored = page, kept, np.zeros(len(kept), dtype=np.bool_)
        self._first_kept, self._last_kept = rows[0], rows[len(rows) - 1]
        self._tag, self._container_tag = page.document.elements.tag, page.tag
        self._length, self._link_length = blocks.length, blocks.link_length
        self._signals, self._cue = page.links.block_signals, page.features.cue

    def result(self) -> Mask:
        return np.asarray(self._is_authored).astype(np.bool_)

    @cython.cfunc
    def consider(self, element: c.Int, start: c.Int, stop: c.Int) -> c.Int:
        """Judge one sibling, which holds the blocks from start to stop."""
        length: c.Int = 0
        link_length: c.Int = 0
        is_in_question: c.Bool = False
        for row in range(start, stop):
            length += self._length[row]
            link_length += self._link_length[row]
            is_in_question = is_in_question or (row > self._first_kept and not self._kept[row])
        if not is_in_question:
            return 0
        classes, ids = map(self._page.document.elements.attribute, ("class", "id"))
        is_bare: c.Bool = not (classes.start[element] or ids.start[element])
        names = classes.markup[classes.start[element] : classes.stop[element]][:200]
        is_inserted: c.Bool = _INSERTED.search(names) is not None
        if not (is_bare or is_inserted):
            return 0
        tag: c.Int = self._tag[element]
        is_index: c.Bool = self._announces_links(tag, start, stop)
        for row in range(max(start, self._first_kept), stop):
            is_amid: c.Bool = row < self._last_kept
            is_placed: c.Bool = is_inserted or _IS_EXHIBIT[tag] or (is_amid and _IS_PROSE[tag])
            is_worded: c.Bool = 3 * link_length < length or (is_amid and self._is_citation(row))
            if self._cue[row] == 0 or self._cue[row] == _CREDIT:
                is_listed: c.Bool = is_index and not self._signals[row] & _COMMERCIAL
                self._is_authored[row] = is_listed or (is_placed and is_worded)
        return 0

    @cython.cfunc
    def _is_citation(self, row: c.Int) -> c.Bool:
        leads_away: c.Bool = self._signals[row] & (_OFF_SITE | _COMMERCIAL) == _OFF_SITE
        return leads_away and self._link_length[row] / self._length[row] < 0.95

    @cython.cfunc
    def _announces_links(self, tag: c.Int, start: c.Int, stop: c.Int) -> c.Bool:
        """Links are content in a table with headers, and in a list that a sentence introduces."""
        if tag == _TABLE:
            return _HEADER_CELL in np.asarray(self._container_tag)[start:stop]
        if not (_IS_LIST[tag] and start and self._kept[start - 1]):
            return False
        page, before = self._page, start - 1
        return (
            not page.is_heading[before]
            and page.features.size[before] >= _SHORTEST_INTRODUCTION
            and self._cue[before] != Cue.TEASER
            and page.document.blocks.text[before].endswith((":", "："))
        )


def stated_body(page: Candidates) -> Mask:
    """Return the blocks of the one element that a blog's theme marks as the post, if any."""
    elements = page.document.elements
    classes = elements.attribute("class")
    rows = classes.rows_at([found.start() for found in _BODY_CLASS.finditer(elements.markup.data)])
    start, stop = (rows[0], elements.end[rows[0]]) if len(rows) == 1 else (0, 0)
    container = page.document.blocks.container
    is_inside: Mask = (start <= container) & (container < stop) & (page.linked < 0.5)
    return is_inside
