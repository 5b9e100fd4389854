"""From the model's scores to the blocks that are kept."""

import cython
import numpy as np

from crawlsift.analysis.compiled import native as c
from crawlsift.analysis.content.adverts import mark_adverts
from crawlsift.analysis.content.authorship import authored, dropped_amid, stated_body
from crawlsift.analysis.content.candidates import Candidates
from crawlsift.analysis.content.clutter import mark_clutter
from crawlsift.analysis.content.comments import comment_threads
from crawlsift.analysis.content.features import Column
from crawlsift.analysis.content.reasons import DropReason
from crawlsift.analysis.content.reference import mark_paging_bars, whole_reference
from crawlsift.analysis.document import Indices, Mask, tag_code, tag_set
from crawlsift.analysis.settings import Favor

_SHIFT_OF_ODDS = {"precision": -1.5, None: 0.0, "recall": 2.0}
# On listings, shops and forums that it has not seen, the model drops more than its odds say.
_DOUBT, _DOUBT_IN_ODDS = 0.2, 0.3
_LEAST_ODDS = cython.declare(c.Float, -3.0)
_SURE_ODDS = cython.declare(c.Float, 1.5)
_LEAST_HEADING_ODDS = cython.declare(c.Float, -2.5)
_SHORTEST_TEXT = 200
_TABLE = cython.declare(c.Int, tag_code("table"))
_LISTING = cython.declare(c.Int, tag_code("pre"))
_IS_WHOLE = tag_set("table ul ol dl pre")
_IS_BOILERPLATE = tag_set("nav footer aside button select label noscript dialog")
_LARGEST_PLAIN_PAGE = 12
_STRAY_LINK = 20
_LEAST_CELLS = 4
_LONGEST_CELL = cython.declare(c.Float, 200)


def rule_out(page: Candidates, favor: Favor | None) -> Indices:
    """Return for each block the reason why a rule drops it, if one does."""
    reasons = np.zeros(len(page.log_odds), dtype=np.intp)
    if favor != "recall":
        reasons[comment_threads(page)] = DropReason.COMMENTS
    mark_adverts(page, reasons)
    mark_paging_bars(page, reasons)
    mark_clutter(page, reasons)
    # If a notice or an advert is all there is, then that is what the page says.
    return reasons * (reasons == DropReason.HIDDEN) if reasons.all() else reasons


def chances(page: Candidates, favor: Favor | None) -> Column:
    shift = _SHIFT_OF_ODDS[favor] + _DOUBT_IN_ODDS * (page.page_type != "article")
    chance: Column = (1 + np.tanh((page.log_odds + shift) / 2, dtype=float)) / 2
    return chance


def select_blocks(page: Candidates, allowed: Mask, favor: Favor | None) -> Mask:
    """Choose among the allowed blocks, and at least one."""
    if not allowed.any():
        return allowed
    kept = _best_cut(page, allowed, favor)
    _drop_ticker(page, kept)
    # A post of one line looks less like an article than its side bar does.
    if page.log_odds[kept].max() < _SURE_ODDS and (body := stated_body(page) & allowed).any():
        kept = body | kept & ~_is_boilerplate(page)
    if len(kept) <= _LARGEST_PLAIN_PAGE:
        kept |= _plain_text(page, kept) & allowed
    if _is_only_headings(page, kept):
        # What the heading announces is all there is: a list of links, mostly.
        kept |= (kept.cumsum() > 0) & ~_is_boilerplate(page) & allowed
    if favor != "precision":
        kept |= authored(page, kept) & allowed
    if page.page_type == "documentation":
        is_sure, is_plain = kept & (page.log_odds > _SURE_ODDS), ~_is_boilerplate(page)
        kept = whole_reference(page, kept, is_sure=is_sure, is_plain=is_plain) & allowed
    kept |= (_rest_of_wholes(page, kept) | _enclosed_tables(page, kept)) & allowed
    return kept | _headings(page, kept) & allowed


def _best_cut(page: Candidates, allowed: Mask, favor: Favor | None) -> Mask:
    """Cut where the expected F1 is highest: the less sure the model is, the more stays."""
    rows = allowed.nonzero()[0]
    ranking: c.Ints = rows[(-page.log_odds[rows]).argsort(kind="stable")]
    chance: c.Floats = chances(page, favor)
    size: c.Floats = page.features.size
    doubt: c.Float = _DOUBT * (page.page_type != "article")
    content: c.Float = 0
    for rank in range(len(ranking)):
        content += chance[ranking[rank]] * size[ranking[rank]]
    right: c.Float = 0
    chosen: c.Float = 0
    best: c.Float = -1
    last: c.Int = 0
    for rank in range(len(ranking)):
        row: c.Int = ranking[rank]
        right += (chance[row] + doubt * (1 - chance[row])) * size[row]
        chosen += size[row]
        if right / (chosen + content) > best:
            best, last = right / (chosen + content), row
    least = min(_LEAST_ODDS, float(page.log_odds[ranking[0]]) - 1)
    kept: Mask = allowed & (page.log_odds >= max(float(page.log_odds[last]), least))
    return kept


def _drop_ticker(page: Candidates, kept: c.Mask) -> None:
    """Where the sure text follows the headline, the doubtful text before it is a ticker."""
    odds: c.Singles = page.log_odds
    size: c.Floats = page.features.size
    headline: c.Int = page.features.headline or 0
    before: c.Float = 0
    after: c.Float = 0
    for row in range(len(kept)):
        if kept[row] and odds[row] > _SURE_ODDS:
            before += size[row] if row < headline else 0
            after += 0 if row < headline else size[row]
    if after > max(_SHORTEST_TEXT, 4 * before):
        for row in range(headline):
            kept[row] = kept[row] and odds[row] > _SURE_ODDS


def _is_only_headings(page: Candidates, kept: c.Mask) -> bool:
    """A stray link beside them does not count."""
    is_heading: c.Mask = page.is_heading
    linked: c.Floats = page.linked
    size: c.Floats = page.features.size
    beside: c.Float = 0
    for row in range(len(kept)):
        if kept[row] and not is_heading[row]:
            beside += size[row]
            if not linked[row] or beside >= _STRAY_LINK:
                return False
    return True


def _is_boilerplate(page: Candidates) -> Mask:
    elements = page.document.elements
    return elements.inherit(_IS_BOILERPLATE[elements.tag])[page.document.blocks.element]


def _plain_text(page: Candidates, kept: Mask) -> Mask:
    """A page of a few blocks has no template to speak of, unless its markup says so."""
    is_plain = ~_is_boilerplate(page)
    is_text = is_plain & (page.linked < 0.5) & (page.log_odds > _LEAST_ODDS)
    if (kept & is_text).any():
        return is_text
    return is_plain if is_plain.any() else ~is_plain


def _enclosed_tables(page: Candidates, kept: Mask) -> Mask:
    """The model has learnt from gold texts, many of which leave out an article's tables."""
    elements, blocks = page.document.elements, page.document.blocks
    is_missing = dropped_amid(kept) & page.is_part
    if not is_missing.any() or not (is_table := elements.tag == _TABLE).any():
        return np.zeros_like(kept)
    table = elements.nearest(is_table)[blocks.container]
    cells = np.bincount(table)[table]
    is_data = (cells >= _LEAST_CELLS) & (np.bincount(table, page.linked)[table] < 0.3 * cells)
    is_near_text = np.convolve(kept, np.ones(5))[2 : len(kept) + 2] > 0
    is_enclosed = np.bincount(table, is_near_text)[table] >= 2
    enclosed: Mask = is_missing & (table > 0) & is_data & is_enclosed
    return enclosed


def _rest_of_wholes(page: Candidates, kept: c.Mask) -> Mask:
    """A table or a list with holes says something else than the page did."""
    elements = page.document.elements
    whole: c.Ints = elements.nearest(_IS_WHOLE[elements.tag])[page.document.blocks.container]
    tag: c.Ints = elements.tag
    is_part: c.Mask = page.is_part
    odds: c.Singles = page.log_odds
    size: c.Floats = page.features.size
    linked: c.Floats = page.linked
    balance: c.Floats = np.zeros(len(tag))
    for row in range(len(kept)):
        if is_part[row]:
            balance[whole[row]] += min(size[row], _LONGEST_CELL) * (1 if kept[row] else -1)
    result = np.zeros(len(kept), dtype=np.bool_)
    is_rest: c.Mask = result
    for row in range(len(kept)):
        if is_part[row] and size[row] < _LONGEST_CELL and balance[whole[row]] > 0:
            is_plain_cell: c.Bool = tag[whole[row]] == _TABLE and not linked[row]
            is_rest[row] = is_plain_cell or odds[row] > _LEAST_ODDS
    return result


def _headings(page: Candidates, kept: c.Mask) -> Mask:
    """A heading stays with the text under it, and a listing with the text above it."""
    tag: c.Ints = page.tag
    is_heading: c.Mask = page.is_heading
    odds: c.Singles = page.log_odds
    linked: c.Floats = page.linked
    is_manual: c.Bool = page.page_type == "documentation"
    result = np.zeros(len(kept), dtype=np.bool_)
    stays: c.Mask = result
    for row in range(len(kept)):
        if is_heading[row] and linked[row] < 0.5 and row + 1 < len(kept) and kept[row + 1]:
            stays[row] = is_manual or odds[row] > _LEAST_HEADING_ODDS
        elif tag[row] == _LISTING and row > 0:
            stays[row] = kept[row - 1]
    return result
