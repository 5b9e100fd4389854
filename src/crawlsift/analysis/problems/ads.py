"""Pages that are mostly advertising: many slots for it, and next to nothing of their own."""

import re
from collections.abc import Iterator

import numpy as np

from crawlsift.analysis.document import Elements, tag_code
from crawlsift.analysis.document.markup import Mask
from crawlsift.analysis.literals import Literals
from crawlsift.analysis.problems.observation import Observation
from crawlsift.page import Kind, Problem, Severity

_FEWEST_SLOTS = 4
_MOST_TEXT = 1000
# A news page has a slot for every few hundred characters; these have a label and little more.
_MOST_TEXT_PER_SLOT = 60
_HEIGHT_OF_A_PICTURE = 300
_HINTS = Literals(
    (b'"ad', b" ad", b"-ad", b"/ad", b"sponsor", b"taboola", b"doubleclick", b"syndication")
)
_SLOT_NAME = re.compile(
    rb"(?:^|\s)(?:adsbygoogle|div-gpt-ad\S*|(?:taboola|yandex_rtb)[-_]\S+|OUTBRAIN|sponsored\S*"
    rb"|ads?|advert(?:isement)?|ad[-_]?(?:slot|unit|banner|box|container|block|\d)\S*|banner-ad)(?:\s|$)"
)
_AD_ADDRESS = re.compile(
    rb"doubleclick\.net|googlesyndication\.com|googleadservices\.com|adnxs\.com|taboola\.com"
    rb"|outbrain\.com|amazon-adsystem\.com|criteo\.|mgid\.com|revcontent\.com|popads\.net"
    rb"|exoclick\.com|propellerads\.com|adsterra\.com|//(?:ads?|adserver)\."
)
_OWN_PAGE = re.compile(rb"/(?!/|go\b|out\b|click|ads?\b|redir)")
_SLOT_PATTERNS = {
    "class": _SLOT_NAME,
    "id": _SLOT_NAME,
    "src": _AD_ADDRESS,
    "href": _AD_ADDRESS,
    "rel": re.compile(rb"\bsponsored\b"),
}


def ad_pages(observation: Observation) -> Iterator[Problem]:
    skim, document = observation.skim, observation.subject.document
    if skim.prose_length > _MOST_TEXT or not _could_have_slots(document.elements):
        return
    is_slot = _slots(document.elements)
    slots = int(np.count_nonzero(is_slot))
    if slots < _FEWEST_SLOTS:
        return
    is_inside = document.elements.inherit(is_slot)
    if _has_own_picture(document.elements, is_inside):
        return
    is_advert = is_inside[document.blocks.element]
    own_text = int(skim.length @ (skim.is_shown & ~is_advert))
    if own_text <= _MOST_TEXT_PER_SLOT * slots:
        score = round(0.9 - 0.4 * own_text / (_MOST_TEXT_PER_SLOT * slots), 3)
        evidence = f"{slots} advertising slots or links, and {own_text:,} characters of other text"
        yield Problem(Kind.ADS, Severity.MAJOR, score, (evidence,))


def _has_own_picture(elements: Elements, is_advert: Mask) -> bool:
    """A comic or a photograph is content, and is taller than a logo or a banner."""
    heights = elements.attribute("height")
    rows = heights.rows[(elements.tag[heights.rows] == tag_code("img")) & ~is_advert[heights.rows]]
    values = heights.values(rows, longest=5)
    return any(value.isdigit() and int(value) >= _HEIGHT_OF_A_PICTURE for value in values)


def _could_have_slots(elements: Elements) -> bool:
    return len(_HINTS.find_all(elements.markup.data)) >= _FEWEST_SLOTS


def _slots(elements: Elements) -> Mask:
    """Return the innermost elements that are marked as advertising."""
    is_marked = np.zeros(len(elements), dtype=np.bool_)
    for name, pattern in _SLOT_PATTERNS.items():
        column = elements.attribute(name)
        rows = column.rows[:600]
        values = column.values(rows)
        if pattern.search(b" ".join(values)):
            is_marked[rows] |= [pattern.search(value) is not None for value in values]
    # An "ad" that links to a page of the site is a classified.
    href = elements.attribute("href")
    inner = href.rows[[bool(_OWN_PAGE.match(value)) for value in href.values(href.rows, longest=9)]]
    is_marked &= elements.subtree_sums(inner, np.ones_like(inner)) == 0
    marked = np.flatnonzero(is_marked)
    is_marked[marked[:-1][marked[1:] < elements.end[marked[:-1]]]] = False
    return is_marked
