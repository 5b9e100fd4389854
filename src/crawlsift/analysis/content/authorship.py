"""What an author put between the paragraphs, as opposed to what a template or an advertiser did.

The model has learnt from gold texts, many of which leave out quotations, boxes and tables.
"""

import re

import numpy as np

from crawlsift.analysis.content.candidates import Candidates
from crawlsift.analysis.content.cues import Cue
from crawlsift.analysis.content.links import Signal
from crawlsift.analysis.document import Indices, Mask, tag_code, tag_set

_IS_PROSE = tag_set("p ul ol dl blockquote")
_IS_LIST = tag_set("ul ol")
_IS_EXHIBIT = tag_set("table pre details")
_COMMERCIAL = Signal.CAMPAIGN | Signal.AFFILIATE | Signal.SPONSORED
_CITATION_TEST = Signal.OFF_SITE | _COMMERCIAL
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
    is_amid[rows[0] : rows[-1]] = True
    return is_amid & ~kept


def authored(page: Candidates, kept: Mask) -> Mask:
    """Judge the siblings of the main paragraphs. What a template puts there has its own class."""
    elements, blocks = page.document.elements, page.document.blocks
    main = np.bincount(elements.parent[blocks.container], page.features.size * kept).argmax()
    child = elements.nearest(elements.parent == main)[blocks.container]
    is_bare = (elements.attribute("class").start + elements.attribute("id").start)[child] == 0
    tag, signals = elements.tag[child], page.links.block_signals
    is_amid, is_below = dropped_amid(kept), (kept.cumsum() > 0) & (child > 0)
    is_inserted = _inserted(page, child, is_below & ~kept)
    is_placed = is_bare & (is_amid & _IS_PROSE[tag] | is_below & _IS_EXHIBIT[tag]) | is_inserted
    is_worded = 3 * np.bincount(child, blocks.link_length) < np.bincount(child, blocks.length)
    is_citation = (signals & _CITATION_TEST == Signal.OFF_SITE) & (page.linked < 0.95)
    is_text = is_placed & (is_worded[child] | is_amid & is_citation)
    is_index = is_below & (is_bare | is_inserted) & _announced_links(page, child, kept)
    is_index &= signals & _COMMERCIAL == 0
    is_cued = (page.features.cue > Cue.NONE) & (page.features.cue != Cue.CREDIT)
    result: Mask = (is_text | is_index) & ~is_cued
    return result


def stated_body(page: Candidates) -> Mask:
    """Return the blocks of the one element that a blog's theme marks as the post, if any."""
    elements = page.document.elements
    classes = elements.attribute("class")
    rows = classes.rows_at([found.start() for found in _BODY_CLASS.finditer(elements.markup.data)])
    start, stop = (rows[0], elements.end[rows[0]]) if len(rows) == 1 else (0, 0)
    container = page.document.blocks.container
    is_inside: Mask = (start <= container) & (container < stop) & (page.linked < 0.5)
    return is_inside


def _inserted(page: Candidates, child: Indices, is_in_question: Mask) -> Mask:
    elements = page.document.elements
    children = np.unique(child[is_in_question])
    is_inserted = np.zeros(len(elements), dtype=np.bool_)
    classes = elements.attribute("class").values(children, longest=200)
    is_inserted[children] = [bool(_INSERTED.search(names)) for names in classes]
    return is_inserted[child]


def _announced_links(page: Candidates, child: Indices, kept: Mask) -> Mask:
    """Links are content in a table with headers, and in a list that a sentence introduces."""
    elements, texts = page.document.elements, page.document.blocks.text
    is_announced = np.zeros(len(elements), dtype=np.bool_)
    is_announced[child[page.tag == tag_code("th")]] = True
    is_announced &= elements.tag == tag_code("table")
    opens_list = _IS_LIST[elements.tag[child[1:]]] & (child[1:] != child[:-1])
    is_sentence = kept & ~page.is_heading & (page.features.size >= _SHORTEST_INTRODUCTION)
    for row in (opens_list & is_sentence[:-1]).nonzero()[0].tolist():
        is_teaser = page.features.cue[row] == Cue.TEASER
        is_announced[child[row + 1]] = texts[row].endswith((":", "：")) and not is_teaser
    return is_announced[child]
