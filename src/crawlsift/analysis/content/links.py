"""Link analysis: what a link's address and attributes say about why it is there.

No list of advertising servers is involved. An advert has to tell the advertiser who sent the
visitor and has to count the click, and both show in the link.
"""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from crawlsift.analysis.document import Document, Elements, Indices, tag_code

Signals = NDArray[np.uint64]


class Signal:
    """Bits. They are plain numbers, because an operation on an enum's flag is slow."""

    LINK = 1 << 0
    WITHIN_PAGE = 1 << 1
    OFF_SITE = 1 << 2
    QUERY = 1 << 3
    CAMPAIGN = 1 << 4
    AFFILIATE = 1 << 5
    REDIRECT = 1 << 6
    NO_PAGE = 1 << 7
    HEADLINE = 1 << 8
    """The address is that of an article on this site."""
    SPONSORED = 1 << 9
    NO_FOLLOW = 1 << 10
    NEW_WINDOW = 1 << 11
    IMAGE = 1 << 12
    BANNER = 1 << 13


SIGNAL_COUNT = Signal.BANNER.bit_length()


_LONGEST_ADDRESS = 500
_HOST = re.compile(rb"(?:https?:)?//(?:www\.)?([^/?#:]*)", re.IGNORECASE)
_AFFILIATE_PARAMETER = re.compile(
    rb"""[?&;](?: aff(?:il\w*|_?(?:id|sub\d?|code))? | a_aid | partner_?id | (?:asc)?subtag
                | sub_?id\d? | (?:ir)?click_?(?:id|ref) | awin\w+ | campid | a8mat
                | pub(?:lisher)?_?id
                | (?:ad|banner|zone)_?id | ref(?:erral)?_?(?:id|code) | tag(?==[\w-]+-2\d\b)
                | utm_medium(?==(?:affil|cpc|banner|display|paid|sponsor))
             )=""",
    re.IGNORECASE | re.VERBOSE,
)
_URL_IN_QUERY = re.compile(rb"[=?](?:https?(?::|%3A|%253A)|aHR0c)", re.IGNORECASE)
_COUNTING_PATH = re.compile(rb"/(?:out|goto|recommends|aff|redirect|adclick|clk|aclk)[/.?]")
_ARTICLE_NUMBER = re.compile(rb"[0-9][0-9]{4}")
# The common sizes of the Interactive Advertising Bureau, and those that blogs use.
_BANNER_SIZES = frozenset(
    tuple(size.split(b"x"))
    for size in b"""728x90 468x60 234x60 300x250 336x280 160x600 120x600 300x600 320x50 320x100
    970x90 970x250 125x125 120x60 88x31""".split()
)


@dataclass(frozen=True, slots=True)
class Links:
    """One row per link."""

    element: Indices
    signals: Signals
    block: Indices
    """The block that holds the link or, if the link has no text, the next one."""
    block_signals: Signals
    """For each block, the signals of the links in its text."""
    picture_signals: Signals
    """For each block, the signals of the linked pictures just before it."""


def read_links(document: Document, base_url: str | None) -> Links:
    elements, blocks = document.elements, document.blocks
    rows = elements.attribute("href").rows
    rows = rows[elements.tag[rows] == tag_code("a")]
    signals = np.zeros(len(elements), dtype=np.uint64)
    signals[rows] = _address_signals(elements, rows, base_url or document.references.canonical)
    _add_attribute_signals(signals, elements)
    enclosing = elements.nearest(signals > 0)
    _add_image_signals(signals, elements, enclosing)

    start_tag = elements.markup.start_tags[rows]
    block = np.minimum(blocks.last_tag.searchsorted(start_tag), len(blocks) - 1)
    is_in_text = start_tag >= blocks.first_tag[block]
    of_blocks = np.zeros(2 * len(blocks), dtype=np.uint64)
    of_blocks[len(blocks) :] = signals[enclosing[blocks.element]]
    np.bitwise_or.at(of_blocks, block + len(blocks) * is_in_text, signals[rows])
    before, inside = of_blocks.reshape(2, -1)
    return Links(rows, signals[rows], block, inside, before * (before & Signal.IMAGE > 0))


def _address_signals(elements: Elements, rows: Indices, page_url: str | None) -> Signals:
    host = _HOST.match((page_url or "").encode(errors="replace"))
    site = _site(host[1]) if host else b""
    addresses = elements.attribute("href").values(rows, longest=_LONGEST_ADDRESS)
    return np.fromiter(map(_signals_of, addresses, repeat(site)), np.uint64, len(addresses))


@lru_cache(maxsize=2**11)
def _signals_of(address: bytes, site: bytes) -> int:
    if address.startswith(b"#"):
        return Signal.LINK | Signal.WITHIN_PAGE
    host = _HOST.match(address)
    if host is None and address.startswith((b"javascript:", b"mailto:", b"tel:", b"whatsapp:")):
        return Signal.LINK | Signal.NO_PAGE
    found = Signal.LINK
    if host and host[1] != site and _site(host[1]) != site:
        found |= Signal.OFF_SITE
    elif address.count(b"-") > 2 or _ARTICLE_NUMBER.search(address):
        found |= Signal.HEADLINE
    if _COUNTING_PATH.search(address):
        found |= Signal.REDIRECT
    if b"?" in address:
        found |= Signal.QUERY | Signal.CAMPAIGN * (b"utm_" in address)
        found |= Signal.AFFILIATE * bool(_AFFILIATE_PARAMETER.search(address))
        found |= Signal.REDIRECT * bool(_URL_IN_QUERY.search(address))
    return found


@lru_cache(maxsize=2**10)
def _site(host: bytes) -> bytes:
    """Near enough to the registered domain, without loading the list of public suffixes."""
    labels = host.lower().split(b".")
    is_under_country = len(labels) > 2 and len(labels[-1]) == 2 and len(labels[-2]) <= 3
    return b".".join(labels[-3 if is_under_country else -2 :])


def _add_attribute_signals(signals: Signals, elements: Elements) -> None:
    rows = elements.attribute("target").rows
    signals[rows[signals[rows] > 0]] |= Signal.NEW_WINDOW
    relation = elements.attribute("rel")
    rows = relation.rows[signals[relation.rows] > 0]
    signals[rows] |= np.fromiter(map(_relation_signals, relation.values(rows)), np.uint64)


@lru_cache(maxsize=2**8)
def _relation_signals(relation: bytes) -> int:
    words = relation.lower().split()
    return Signal.SPONSORED * (b"sponsored" in words) | Signal.NO_FOLLOW * (b"nofollow" in words)


def _add_image_signals(signals: Signals, elements: Elements, enclosing: Indices) -> None:
    images = ((elements.tag == tag_code("img")) & (enclosing > 0)).nonzero()[0]
    if len(images):
        signals[enclosing[images]] |= Signal.IMAGE
        widths, heights = (elements.attribute(name).values(images) for name in ("width", "height"))
        is_banner = [size in _BANNER_SIZES for size in zip(widths, heights, strict=True)]
        signals[enclosing[images[is_banner]]] |= Signal.BANNER
