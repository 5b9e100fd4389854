"""Adverts and teasers between the paragraphs of the main text, found by their links.

The model weighs the same evidence, but it has seen few adverts and in few languages. These rules
cover the plain cases everywhere. A link within running prose never costs its paragraph.
"""

from itertools import filterfalse

import cython
import numpy as np

from crawlsift.analysis.compiled import native as c
from crawlsift.analysis.content.candidates import Candidates
from crawlsift.analysis.content.cues import Cue
from crawlsift.analysis.content.links import Signal
from crawlsift.analysis.content.reasons import DropReason
from crawlsift.analysis.document import Indices
from crawlsift.urls import split, web_url

_LONGEST_LABEL = 45
_LONGEST_PITCH = cython.declare(c.Float, 160)
_LARGEST_BOX = 500
_LONGEST_TEASER_LIST = 10
_PLAINLY_CONTENT = 2.0
_MOST_ADVERTS = 6
_MOST_WATCHED_LINKS = 20
_LEAVES_SITE = Signal.OFF_SITE | Signal.NO_FOLLOW | Signal.NEW_WINDOW
_PAID = cython.declare(c.Int, Signal.SPONSORED | Signal.AFFILIATE | Signal.BANNER | Signal.REDIRECT)
_ELSEWHERE = cython.declare(c.Int, Signal.OFF_SITE | Signal.WITHIN_PAGE | Signal.NO_PAGE)
_BANNER = cython.declare(c.Int, Signal.BANNER)


def mark_adverts(page: Candidates, reasons: Indices) -> None:
    if page.page_type == "article":
        _mark_teasers(page, _rows_with(page.features.cue, Cue.TEASER), reasons)
    _mark_paid_links(page, reasons)
    _mark_labelled_adverts(page, _rows_with(page.features.cue, Cue.ADVERT), reasons)


def watched_links(page: Candidates, kept: c.Mask) -> list[tuple[int, str]]:
    """Return the links, each with its block, that would be adverts if they left the site."""
    block: c.Ints = page.links.block
    signals: c.Ints = page.links.signals
    linked: c.Floats = page.linked
    is_pitch: c.Mask = _pitches(page)
    chosen = []
    for link in range(len(block)):
        row: c.Int = block[link]
        if kept[row] and is_pitch[row] and linked[row] > 0.3 and not signals[link] & _ELSEWHERE:
            chosen.append((int(row), page.links.element[link]))
    if not (chosen and (own := web_url(page.base_url or ""))):
        return []
    href, watched = page.document.elements.attribute("href"), []
    for row, element in chosen[:_MOST_WATCHED_LINKS]:
        reference = href.text(element)
        # With a fragment it is a cross-reference.
        url = None if "#" in reference else web_url(reference, own)
        if url and split(url).host == split(own).host:
            watched.append((row, url))
    return watched


@cython.cfunc
def _rows_with(column: c.Ints, value: c.Int) -> list[int]:
    return [row for row in range(len(column)) if column[row] == value]


@cython.cfunc
def _pitches(page: Candidates) -> c.Mask:
    """Tell which blocks are there for a link's sake. In lists and headings it names a thing."""
    size: c.Floats = page.features.size
    linked: c.Floats = page.linked
    is_part: c.Mask = page.is_part
    is_heading: c.Mask = page.is_heading
    is_pitch: c.Mask = np.zeros(len(size), dtype=np.bool_)
    for row in range(len(size)):
        if not (is_part[row] or is_heading[row]):
            is_pitch[row] = linked[row] > (0 if size[row] < _LONGEST_PITCH else 0.6)
    return is_pitch


@cython.cfunc
def _mark_paid_links(page: Candidates, reasons: c.Ints) -> c.Int:
    paid, odds = _paid_links(page), page.log_odds
    # A buying guide consists of such links.
    is_guide = len([row for row in paid if odds[row] > _PLAINLY_CONTENT]) > _MOST_ADVERTS
    for row, reason in paid.items():
        if not (is_guide and odds[row] > _PLAINLY_CONTENT):
            reasons[row] = reason
    return 0


@cython.cfunc
def _paid_links(page: Candidates) -> dict[int, DropReason]:
    signals: c.Ints = page.links.block_signals
    linked: c.Floats = page.linked
    is_pitch: c.Mask = _pitches(page)
    paid = dict.fromkeys(_banner_captions(page), DropReason.ADVERT_BANNER)
    for row in range(len(signals)):
        if not (is_pitch[row] and signals[row] & _PAID):
            continue
        if linked[row] > 0.15 and signals[row] & Signal.SPONSORED:
            paid[row] = DropReason.SPONSORED_LINK
        elif linked[row] > 0.4 and signals[row] & Signal.AFFILIATE:
            paid.setdefault(row, DropReason.AFFILIATE_LINK)
        elif linked[row] > 0.4 and signals[row] & Signal.REDIRECT:
            paid.setdefault(row, DropReason.CLICK_COUNTING_LINK)
    return paid


@cython.cfunc
def _banner_captions(page: Candidates) -> list[int]:
    """Return the short blocks that share their element with a linked picture of a banner's size."""
    signals: c.Ints = page.links.signals
    captions = []
    for link in range(len(signals)):
        if signals[link] & _BANNER and signals[link] & (_LEAVES_SITE | Signal.REDIRECT):
            row = int(page.links.block[link])
            is_within = page.links.element[link] >= page.features.outline.element_of_block[row]
            if is_within and page.features.size[row] < _LONGEST_PITCH:
                captions.append(row)
    return captions


def _mark_labelled_adverts(page: Candidates, rows: list[int], reasons: Indices) -> None:
    features, texts = page.features, page.document.blocks.text
    for row in filterfalse(page.is_part.__getitem__, rows):
        is_bare = features.is_label[row] and features.size[row] <= _LONGEST_LABEL
        is_pitch = page.linked[row] > 0 and features.size[row] < _LARGEST_BOX
        if features.is_label[row] and is_pitch:
            reasons[row] = DropReason.MARKED_AS_ADVERT
        elif is_bare:
            box = _box_opened_by(page, row)
            if (page.links.block_signals[box] & (_LEAVES_SITE | _PAID)).any():
                reasons[box] = DropReason.MARKED_AS_ADVERT
            elif not page.is_heading[row] and ":" not in texts[row].removesuffix(":"):
                reasons[row] = DropReason.MARKED_AS_ADVERT


def _mark_teasers(page: Candidates, rows: list[int], reasons: Indices) -> None:
    features = page.features
    for row in filter(features.is_label.__getitem__, rows):
        if page.linked[row] > 0.4:
            reasons[row] = DropReason.TEASER
        elif features.size[row] <= _LONGEST_LABEL:
            box = _box_opened_by(page, row)
            signals = page.links.block_signals[box]
            # "See also" above links to other sites is a list of references.
            if signals.any() and not (signals & Signal.OFF_SITE).any():
                reasons[box] = DropReason.TEASER


def _box_opened_by(page: Candidates, label: int) -> slice:
    """Return a label with what it labels: the small section that it opens, or the next links."""
    outline, size = page.features.outline, page.features.size
    section = outline.section_of_block[label]
    start, stop = outline.start[section], outline.stop[section]
    is_small = stop - start <= _LONGEST_TEASER_LIST and size[start:stop].sum() < _LARGEST_BOX
    if start == label and section > 0 and is_small and page.linked[start:stop].max() > 0.3:
        return slice(start, stop)
    following = page.linked[label + 1 : min(stop, label + 1 + _LONGEST_TEASER_LIST)] > 0.5
    return slice(label, label + 1 + int(np.append(following, False).argmin()))
