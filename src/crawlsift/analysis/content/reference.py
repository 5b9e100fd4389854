"""Pages of manuals and references, in which a missing line matters more than a stray one.

The model has learnt from articles that lines of links, signatures and short cells are noise. Here
they are the content, so it only says where the content lies. No rule knows a generator.
"""

import re
from dataclasses import replace

import numpy as np

from crawlsift.analysis.content.authorship import dropped_amid
from crawlsift.analysis.content.candidates import Candidates
from crawlsift.analysis.content.reasons import DropReason
from crawlsift.analysis.document import Indices, Mask, tag_code, tag_set

_IS_CODE = tag_set("code pre")
_IS_BAR = tag_set("table ul ol")
_MAIN, _TOP_HEADING = tag_code("main"), tag_code("h1")
_FOOTNOTE = re.compile(rb'footnote(?<=[" ]footnote)[" ]')
_PAGING_KEYS = frozenset({b"p", b"n", b"u", b"h"})
_LEAST_CODE = _LEAST_RELATIVE_LINKS = 10
_RELATIVE_LINKS_PER_ROOTED, _ABSOLUTE_LINKS_PER_RELATIVE = 50, 4
_LONGEST_FRAME, _LONGEST_BAR = 200, 400
_SHARE_OF_THE_CORE = 0.9
_LONGEST_OPENING = 4


def with_reference_recognised(page: Candidates) -> Candidates:
    """The model takes some API references for articles, many of which have as much code.

    But a generator writes relative links, so that its folder can be served from anywhere.
    """
    elements = page.document.elements
    if page.page_type in ("documentation", "forum"):
        return page
    if np.count_nonzero(_IS_CODE[elements.tag]) < _LEAST_CODE:
        return page
    href = elements.attribute("href")
    starts = [a for a in href.values(href.rows, longest=len("javascript:")) if a[:1] not in b"#?"]
    rooted, absolute = sum(a[:1] == b"/" for a in starts), sum(b":" in a for a in starts)
    least = max(rooted * _RELATIVE_LINKS_PER_ROOTED, absolute / _ABSOLUTE_LINKS_PER_RELATIVE)
    is_movable = len(starts) - rooted - absolute >= max(least, _LEAST_RELATIVE_LINKS)
    return replace(page, page_type="documentation") if is_movable else page


def mark_paging_bars(page: Candidates, reasons: Indices) -> None:
    """A small table or list with keys for "previous", "next", "up" or "home" turns the pages.

    It names the neighbouring chapters, and on a short page the model may take that for content.
    """
    elements = page.document.elements
    keys = elements.attribute("accesskey")
    pairs = zip(keys.rows.tolist(), keys.values(keys.rows), strict=True)
    links = [row for row, key in pairs if key.lower() in _PAGING_KEYS]
    if len(links) < 2:
        return
    bar = elements.nearest(_IS_BAR[elements.tag])
    of_block = bar[page.document.blocks.container]
    is_paging = np.bincount(bar[links], minlength=len(bar))[of_block] >= 2
    is_small = np.bincount(of_block, page.features.size)[of_block] < _LONGEST_BAR
    # A table that lays out a whole short page has a heading.
    has_heading = np.bincount(of_block, page.is_heading)[of_block] > 0
    reasons[(of_block > 0) & is_paging & is_small & ~has_heading] = DropReason.NAVIGATION


def whole_reference(page: Candidates, kept: Mask, *, is_sure: Mask, is_plain: Mask) -> Mask:
    """Nobody puts noise into the middle of a manual's page. A few lines around it are its frame.

    ``is_plain``: the block's markup does not call it navigation or a control.
    """
    in_body, in_core = _body_and_core(page, is_sure)
    is_stray = kept & ~in_body & ~page.is_heading
    if page.features.size @ is_stray < _LONGEST_FRAME:
        kept = kept & ~is_stray
    content = kept | (in_core | dropped_amid(kept) & in_body) & is_plain
    whole: Mask = content | _opening(page, content & in_body, is_plain) | _footnotes(page)
    return whole


def _body_and_core(page: Candidates, is_sure: Mask) -> tuple[Mask, Mask]:
    """Return two sections below the page, as masks of blocks.

    The body is the outermost that holds most of the sure text, or else all. The core is the
    innermost that holds nearly all of it, with the page's main part.
    """
    outline = page.features.outline
    before = np.append(0, (page.features.size * is_sure).cumsum())
    held, total = before[outline.stop] - before[outline.start], before[-1]
    in_body, in_core = np.ones_like(is_sure), np.zeros_like(is_sure)
    for body in (2 * held > total).nonzero()[0][1:2]:
        in_body[: outline.start[body]] = in_body[outline.stop[body] :] = False
    for core in (held > _SHARE_OF_THE_CORE * total).nonzero()[0][1:][-1:]:
        in_core[outline.start[core] : outline.stop[core]] = True
        in_core |= _main_part(page, in_core)
    return in_body, in_core


def _main_part(page: Candidates, in_core: Mask) -> Mask:
    """What the page calls its main part, from the headline on, if the core starts in it."""
    elements = page.document.elements
    role, is_main = elements.attribute("role"), elements.tag == _MAIN
    is_main[role.rows] |= np.array([name == b"main" for name in role.values(role.rows)], np.bool_)
    main = elements.nearest(is_main)[page.document.blocks.container]
    in_main = (main > 0) & (main == main[in_core.argmax()])
    under_headline: Mask = in_main & ((in_main & (page.tag == _TOP_HEADING)).cumsum() > 0)
    return under_headline


def _opening(page: Candidates, content: Mask, is_plain: Mask) -> Mask:
    """The page's headline, if that stands just before the content, and the lines between them."""
    first, opening = int(content.argmax()), np.zeros_like(content)
    for row in range(first, max(first - _LONGEST_OPENING, -1), -1):
        if page.tag[row] == _TOP_HEADING or row == page.features.headline:
            opening[row:first] = is_plain[row:first]
            break
    return opening


def _footnotes(page: Candidates) -> Mask:
    """They stand apart and in an ``<aside>``, as noise does."""
    elements = page.document.elements
    classes = elements.attribute("class")
    is_note = np.zeros(len(elements), dtype=np.bool_)
    is_note[classes.rows_at([found.start() for found in _FOOTNOTE.finditer(classes.markup)])] = True
    return elements.inherit(is_note)[page.document.blocks.container]
