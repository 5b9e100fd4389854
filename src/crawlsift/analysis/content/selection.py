"""From the model's scores to the blocks that are kept."""

import numpy as np

from crawlsift.analysis.content.adverts import mark_adverts
from crawlsift.analysis.content.authorship import authored, dropped_amid, stated_body
from crawlsift.analysis.content.candidates import Candidates
from crawlsift.analysis.content.clutter import mark_clutter
from crawlsift.analysis.content.comments import comment_threads
from crawlsift.analysis.content.features import Column
from crawlsift.analysis.content.reasons import DropReason
from crawlsift.analysis.document import Indices, Mask, tag_code, tag_set
from crawlsift.analysis.settings import Favor

_SHIFT_OF_ODDS = {"precision": -1.5, None: 0.0, "recall": 2.0}
# On listings, shops and forums that it has not seen, the model drops more than its odds say.
_DOUBT, _DOUBT_IN_ODDS = 0.2, 0.3
_LEAST_ODDS = -3.0
_SURE_ODDS, _SHORTEST_TEXT = 1.5, 200
_LEAST_HEADING_ODDS = -2.5
_IS_WHOLE = tag_set("table ul ol dl pre")
_IS_BOILERPLATE = tag_set("nav footer aside button select label noscript dialog")
_LARGEST_PLAIN_PAGE = 12
_STRAY_LINK = 20
_LEAST_CELLS = 4
_LONGEST_CELL = 200


def rule_out(page: Candidates, favor: Favor | None) -> Indices:
    """Return for each block the reason why a rule drops it, if one does."""
    reasons = np.zeros(len(page.log_odds), dtype=np.intp)
    if favor != "recall":
        reasons[comment_threads(page)] = DropReason.COMMENTS
    mark_adverts(page, reasons)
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
    kept &= ~_above_the_headline(page, kept)
    # A post of one line looks less like an article than its side bar does.
    if page.log_odds[kept].max() < _SURE_ODDS and (body := stated_body(page) & allowed).any():
        kept = body | kept & ~_is_boilerplate(page)
    if len(kept) <= _LARGEST_PLAIN_PAGE:
        kept |= _plain_text(page, kept) & allowed
    beside_headings = kept & ~page.is_heading
    if page.features.size @ beside_headings < _STRAY_LINK and page.linked[beside_headings].all():
        # What the heading announces is all there is: a list of links, mostly.
        kept |= (kept.cumsum() > 0) & ~_is_boilerplate(page) & allowed
    if favor != "precision":
        kept |= authored(page, kept) & allowed
    if page.page_type == "documentation":
        kept |= _gaps(page, kept) & allowed
    kept |= (_rest_of_wholes(page, kept) | _enclosed_tables(page, kept)) & allowed
    return kept | _headings(page, kept) & allowed


def _best_cut(page: Candidates, allowed: Mask, favor: Favor | None) -> Mask:
    """Cut where the expected F1 is highest: the less sure the model is, the more stays."""
    rows = allowed.nonzero()[0]
    rows = rows[np.argsort(-page.log_odds[rows], kind="stable")]
    chance, size = chances(page, favor)[rows], page.features.size[rows]
    doubt = _DOUBT * (page.page_type != "article")
    right = ((chance + doubt * (1 - chance)) * size).cumsum()
    last = rows[(right / (size.cumsum() + chance @ size)).argmax()]
    least = min(_LEAST_ODDS, page.log_odds[rows[0]] - 1)
    kept: Mask = allowed & (page.log_odds >= max(page.log_odds[last], least))
    return kept


def _above_the_headline(page: Candidates, kept: Mask) -> Mask:
    """Where the sure text follows the headline, the doubtful text before it is a ticker."""
    is_sure, headline = page.log_odds > _SURE_ODDS, page.features.headline or 0
    sure_text = page.features.size * (kept & is_sure)
    is_article = sure_text[headline:].sum() > max(_SHORTEST_TEXT, 4 * sure_text[:headline].sum())
    above: Mask = ~is_sure & (np.arange(len(kept)) < headline * is_article)
    return above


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
    if not is_missing.any() or not (is_table := elements.tag == tag_code("table")).any():
        return np.zeros_like(kept)
    table = elements.nearest(is_table)[blocks.container]
    cells = np.bincount(table)[table]
    is_data = (cells >= _LEAST_CELLS) & (np.bincount(table, page.linked)[table] < 0.3 * cells)
    is_near_text = np.convolve(kept, np.ones(5))[2:-2] > 0
    is_enclosed = np.bincount(table, is_near_text)[table] >= 2
    enclosed: Mask = is_missing & (table > 0) & is_data & is_enclosed
    return enclosed


def _gaps(page: Candidates, kept: Mask) -> Mask:
    """Nobody puts noise into the middle of a manual's page."""
    is_amid = dropped_amid(kept) & (page.log_odds > _LEAST_ODDS)
    return is_amid & ~_is_boilerplate(page) if is_amid.any() else is_amid


def _rest_of_wholes(page: Candidates, kept: Mask) -> Mask:
    """A table or a list with holes says something else than the page did."""
    is_missing = page.is_part & ~kept & (page.features.size < _LONGEST_CELL)
    if not is_missing.any():
        return is_missing
    elements, size = page.document.elements, page.features.size
    whole = elements.nearest(_IS_WHOLE[elements.tag])[page.document.blocks.container]
    balance = np.bincount(whole, page.is_part * np.minimum(size, _LONGEST_CELL) * (2 * kept - 1))
    is_cell = elements.tag[whole] == tag_code("table")
    rest: Mask = (
        is_missing
        & (balance[whole] > 0)
        & ((page.log_odds > _LEAST_ODDS) | is_cell & (page.linked == 0))
    )
    return rest


def _headings(page: Candidates, kept: Mask) -> Mask:
    """A heading stays with the text under it, and a listing with the text above it."""
    leads_on: Mask = page.is_heading & (page.linked < 0.5) & np.append(kept[1:], False)
    if page.page_type != "documentation":
        leads_on &= page.log_odds > _LEAST_HEADING_ODDS
    goes_on: Mask = (page.tag == tag_code("pre")) & np.append(False, kept[:-1])
    return leads_on | goes_on
