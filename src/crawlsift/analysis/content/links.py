"""Link analysis: what a link's address and attributes say about why it is there.

No list of advertising servers is involved. An advert has to tell the advertiser who sent the
visitor and has to count the click, and both show in the link.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

import cython
import numpy as np

from crawlsift.analysis.compiled import native as c
from crawlsift.analysis.document import Document, Elements, Indices, tag_code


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


_LONGEST_ADDRESS = cython.declare(c.Int, 500)
_ANCHOR = cython.declare(c.Int, tag_code("a"))
_PICTURE = cython.declare(c.Int, tag_code("img"))
_HEADLINE = cython.declare(c.Int, Signal.HEADLINE)
_LINK = cython.declare(c.Int, Signal.LINK)
_NEW_WINDOW = cython.declare(c.Int, Signal.NEW_WINDOW)
_OFF_SITE = cython.declare(c.Int, Signal.OFF_SITE)
_QUERY = cython.declare(c.Int, Signal.QUERY)
_WITHIN_PAGE = cython.declare(c.Int, Signal.WITHIN_PAGE)
_IMAGE = cython.declare(c.Int, Signal.IMAGE)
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
_COUNTING_STEPS = frozenset(b"out goto recommends aff redirect adclick clk aclk".split())
_STARTS_COUNTING_STEP = cython.declare(
    c.Bytes, bytes([byte in [step[0] for step in _COUNTING_STEPS] for byte in range(256)])
)
_NO_PAGES = (b"javascript:", b"mailto:", b"tel:", b"whatsapp:")
# The common sizes of the Interactive Advertising Bureau, and those that blogs use.
_BANNER_SIZES = frozenset(
    b"""728x90 468x60 234x60 300x250 336x280 160x600 120x600 300x600 320x50 320x100
    970x90 970x250 125x125 120x60 88x31""".split()
)


@dataclass(frozen=True, slots=True)
class Links:
    """One row per link."""

    element: Indices
    signals: Indices
    block: Indices
    """The block that holds the link or, if the link has no text, the next one."""
    block_signals: Indices
    """For each block, the signals of the links in its text."""
    picture_signals: Indices
    """For each block, the signals of the linked pictures just before it."""


def read_links(document: Document, base_url: str | None) -> Links:
    elements, blocks = document.elements, document.blocks
    rows = elements.attribute("href").rows
    rows = rows[elements.tag[rows] == _ANCHOR]
    signals = np.zeros(len(elements), dtype=np.intp)
    _add_address_signals(signals, elements, rows, base_url or document.references.canonical)
    _add_attribute_signals(signals, elements)
    enclosing = elements.nearest(signals > 0)
    _add_image_signals(signals, elements, enclosing)

    of_links, inside = signals[rows], signals[enclosing[blocks.element]]
    block, before = _place(document, elements.markup.start_tags[rows], of_links, inside)
    return Links(rows, of_links, block, inside, before)


@cython.cfunc
def _place(
    document: Document, start_tag: c.Ints, signals: c.Ints, inside: c.Ints
) -> tuple[Indices, Indices]:
    """Add to ``inside``. Return each link's block, and the signals before each block."""
    first_tag: c.Ints = document.blocks.first_tag
    last_tag: c.Ints = document.blocks.last_tag
    block: c.Ints = np.empty(len(start_tag), dtype=np.intp)
    before: c.Ints = np.zeros(len(inside), dtype=np.intp)
    row: c.Int = 0
    for link in range(len(start_tag)):
        while row < len(inside) - 1 and last_tag[row] < start_tag[link]:
            row += 1
        block[link] = row
        if start_tag[link] >= first_tag[row]:
            inside[row] |= signals[link]
        else:
            before[row] |= signals[link]
    for row in range(len(before)):
        if not before[row] & _IMAGE:
            before[row] = 0
    return np.asarray(block), np.asarray(before)


@cython.cfunc
def _add_address_signals(
    signals: c.Ints, elements: Elements, rows: c.Ints, page_url: str | None
) -> c.Int:
    host = _HOST.match((page_url or "").encode(errors="replace"))
    site: bytes = _site(host[1]) if host else b""
    href = elements.attribute("href")
    markup: bytes = href.markup
    start: c.Ints = href.start
    stop: c.Ints = href.stop
    origin = b""
    is_off_site: c.Bool = False
    for link in range(len(rows)):
        first: c.Int = start[rows[link]]
        last: c.Int = min(stop[rows[link]], first + _LONGEST_ADDRESS)
        found: c.Int = _address_signals(markup, first, last)
        size: c.Int = _end_of_origin(markup, first, last) - first
        # Most links have the origin of the one before.
        if size and (size != len(origin) or not markup.startswith(origin, first)):
            origin = markup[first : first + size]
            is_off_site = _is_off_site(origin, site)
        signals[rows[link]] = found & ~_HEADLINE | _OFF_SITE if size and is_off_site else found
    return 0


@cython.cfunc
def _address_signals(markup: bytes, start: c.Int, stop: c.Int) -> c.Int:
    first: c.Int = markup[start]
    if first == ord("#"):
        return _LINK | _WITHIN_PAGE
    if first != ord("/") and first != ord("h") and markup.startswith(_NO_PAGES, start, stop):
        return _LINK | Signal.NO_PAGE
    found: c.Int = _LINK | _path_signals(markup, start, stop)
    if found & _QUERY:
        address = markup[start:stop]
        found |= Signal.CAMPAIGN * (b"utm_" in address)
        found |= Signal.AFFILIATE * bool(_AFFILIATE_PARAMETER.search(address))
        found |= Signal.REDIRECT * bool(_URL_IN_QUERY.search(address))
    return found


@cython.cfunc
def _end_of_origin(markup: bytes, start: c.Int, stop: c.Int) -> c.Int:
    """Return the third slash, if the first two stand together near the start; else the start."""
    slashes: c.Int = 0
    for position in range(start, stop):
        if markup[position] == ord("/"):
            slashes += 1
            if slashes == 3:
                return position
        elif slashes == 1 or (slashes == 0 and position - start > len("https:")):
            return start
    return stop if slashes == 2 else start


@lru_cache(maxsize=2**10)
def _is_off_site(origin: bytes, site: bytes) -> bool:
    host = _HOST.match(origin)
    return host is not None and site not in (host[1], _site(host[1]))


@cython.cfunc
def _path_signals(markup: bytes, start: c.Int, stop: c.Int) -> c.Int:
    """An article's address has several dashes or a long number. A step like /out/ counts clicks."""
    found: c.Int = 0
    dashes: c.Int = 0
    digits: c.Int = 0
    step: c.Int = -1
    for position in range(start, stop):
        byte: c.Int = markup[position]
        if byte > ord("?"):
            digits = 0
            continue
        dashes += byte == ord("-")
        digits = digits + 1 if ord("0") <= byte <= ord("9") else 0
        if digits == 5:
            found |= _HEADLINE
        if byte == ord("/") or byte == ord(".") or byte == ord("?"):
            may_count: c.Bool = step >= 0 and _STARTS_COUNTING_STEP[markup[step]] > 0
            if may_count and markup[step:position] in _COUNTING_STEPS:
                found |= Signal.REDIRECT
            if byte == ord("?"):
                found |= _QUERY
            step = position + 1 if byte == ord("/") else -1
    return found | _HEADLINE if dashes > 2 else found


@lru_cache(maxsize=2**10)
def _site(host: bytes) -> bytes:
    """Near enough to the registered domain, without loading the list of public suffixes."""
    labels = host.lower().split(b".")
    is_under_country = len(labels) > 2 and len(labels[-1]) == 2 and len(labels[-2]) <= 3
    return b".".join(labels[-3 if is_under_country else -2 :])


@cython.cfunc
def _add_attribute_signals(signals: c.Ints, elements: Elements) -> c.Int:
    rows: c.Ints = elements.attribute("target").rows
    for index in range(len(rows)):
        if signals[rows[index]]:
            signals[rows[index]] |= _NEW_WINDOW
    relation = elements.attribute("rel")
    rows, relations = relation.rows, relation.values(relation.rows)
    for index in range(len(rows)):
        if signals[rows[index]]:
            signals[rows[index]] |= _relation_signals(relations[index])
    return 0


@lru_cache(maxsize=2**8)
def _relation_signals(relation: bytes) -> int:
    words = relation.lower().split()
    return Signal.SPONSORED * (b"sponsored" in words) | Signal.NO_FOLLOW * (b"nofollow" in words)


@cython.cfunc
def _add_image_signals(signals: c.Ints, elements: Elements, enclosing: c.Ints) -> c.Int:
    tag: c.Ints = elements.tag
    images = []
    for row in range(len(tag)):
        if tag[row] == _PICTURE and enclosing[row]:
            signals[enclosing[row]] |= _IMAGE
            images.append(row)
    if images:
        rows = np.array(images, dtype=np.intp)
        widths, heights = [elements.attribute(name).values(rows) for name in ("width", "height")]
        for row, width, height in zip(images, widths, heights, strict=True):
            if width + b"x" + height in _BANNER_SIZES:
                signals[enclosing[row]] |= Signal.BANNER
    return 0
