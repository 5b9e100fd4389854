"""Adverts and teasers between the paragraphs of the main text, found by their links.

The model weighs the same evidence, but it has seen few adverts and in few languages. These rules
cover the plain cases everywhere. A link within running prose never costs its paragraph.
"""

from itertools import filterfalse

import numpy as np

from crawlsift.analysis.content.candidates import Candidates
from crawlsift.analysis.content.cues import Cue
from crawlsift.analysis.content.links import Signal
from crawlsift.analysis.content.reasons import DropReason
from crawlsift.analysis.document import Indices, Mask
from crawlsift.urls import split, web_url

_LONGEST_LABEL = 45
_LONGEST_PITCH = 160
_LARGEST_BOX = 500
_LONGEST_TEASER_LIST = 10
_PLAINLY_CONTENT = 2.0
_MOST_ADVERTS = 6
_MOST_WATCHED_LINKS = 20
_LEAVES_SITE = Signal.OFF_SITE | Signal.NO_FOLLOW | Signal.NEW_WINDOW
_PAID = Signal.SPONSORED | Signal.AFFILIATE | Signal.BANNER | Signal.REDIRECT


def mark_adverts(page: Candidates, reasons: Indices) -> None:
    cued = page.features.cue.nonzero()[0]
    cues = list(zip(cued.tolist(), page.features.cue[cued].tolist(), strict=True))
    if page.page_type == "article":
        _mark_teasers(page, [row for row, cue in cues if cue == Cue.TEASER], reasons)
    _mark_paid_links(page, reasons)
    _mark_labelled_adverts(page, [row for row, cue in cues if cue == Cue.ADVERT], reasons)


def watched_links(page: Candidates, kept: Mask) -> list[tuple[int, str]]:
    """Return the links, each with its block, that would be adverts if they left the site."""
    is_pitch = kept & _is_pitch(page) & (page.linked > 0.3)
    if page.base_url is None or not is_pitch.any() or not (own := web_url(page.base_url)):
        return []
    links, href = page.links, page.document.elements.attribute("href")
    leads_elsewhere = Signal.OFF_SITE | Signal.WITHIN_PAGE | Signal.NO_PAGE
    chosen = is_pitch[links.block] & (links.signals & leads_elsewhere == 0)
    watched = []
    for link in chosen.nonzero()[0][:_MOST_WATCHED_LINKS].tolist():
        reference = href.text(links.element[link])
        # With a fragment it is a cross-reference.
        url = None if "#" in reference else web_url(reference, own)
        if url and split(url).host == split(own).host:
            watched.append((int(links.block[link]), url))
    return watched


def _is_pitch(page: Candidates) -> Mask:
    """Tell which blocks are there for a link's sake. In lists and headings it names a thing."""
    is_short = page.features.size < _LONGEST_PITCH
    return ((page.linked > 0.6) | is_short & (page.linked > 0)) & ~(page.is_part | page.is_heading)


def _has(page: Candidates, signals: int) -> Mask:
    return page.links.block_signals & signals > 0


def _mark_paid_links(page: Candidates, reasons: Indices) -> None:
    if not ((page.links.signals & _PAID).any()):
        return
    is_pitch = _is_pitch(page)
    is_link = is_pitch & (page.linked > 0.4)
    is_counted = _has(page, Signal.REDIRECT)
    paid = np.zeros_like(reasons)
    paid[is_link & is_counted] = DropReason.CLICK_COUNTING_LINK
    paid[is_link & _has(page, Signal.AFFILIATE)] = DropReason.AFFILIATE_LINK
    paid[_banner_captions(page)] = DropReason.ADVERT_BANNER
    paid[is_pitch & (page.linked > 0.15) & _has(page, Signal.SPONSORED)] = DropReason.SPONSORED_LINK
    # A buying guide consists of such links.
    is_content = page.log_odds > _PLAINLY_CONTENT
    if np.count_nonzero(paid[is_content]) > _MOST_ADVERTS:
        paid[is_content] = DropReason.NONE
    np.copyto(reasons, paid, where=paid > 0)


def _banner_captions(page: Candidates) -> Indices:
    """Return the short blocks that share their element with a linked picture of a banner's size."""
    is_banner = page.links.signals & Signal.BANNER > 0
    rows, link = page.links.block[is_banner], page.links.element[is_banner]
    is_within = link >= page.features.outline.element_of_block[rows]
    is_advert = page.links.signals[is_banner] & (_LEAVES_SITE | Signal.REDIRECT) > 0
    captions: Indices = rows[is_within & is_advert & (page.features.size[rows] < _LONGEST_PITCH)]
    return captions


def _mark_labelled_adverts(page: Candidates, rows: list[int], reasons: Indices) -> None:
    features = page.features
    for row in filterfalse(page.is_part.__getitem__, rows):
        is_bare = features.is_label[row] and features.size[row] <= _LONGEST_LABEL
        is_pitch = page.linked[row] > 0 and features.size[row] < _LARGEST_BOX
        if features.is_label[row] and is_pitch:
            reasons[row] = DropReason.MARKED_AS_ADVERT
        elif is_bare:
            box = _box_opened_by(page, row)
            if (page.links.block_signals[box] & (_LEAVES_SITE | _PAID)).any():
                reasons[box] = DropReason.MARKED_AS_ADVERT
            elif not page.is_heading[row] and ":" not in page.document.blocks.text[row][:-1]:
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
