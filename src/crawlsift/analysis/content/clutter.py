"""What goes however much it looks like content: hidden text, cookie notices and repetitions."""

import re

import cython
import numpy as np

from crawlsift.analysis.compiled import native as c
from crawlsift.analysis.content.candidates import Candidates
from crawlsift.analysis.content.features import Matrix
from crawlsift.analysis.content.posts import is_quoted
from crawlsift.analysis.content.reasons import DropReason
from crawlsift.analysis.content.words import bags_with, words_of
from crawlsift.analysis.document import Mask, tag_code, tag_set

_OFF_SCREEN = re.compile(rb"(?:left|top|indent) ?: ?-\d{4}")
_FAR_AWAY = re.compile(rb"-\d{4}")
_IS_HEADING = tag_set("h2 h3 h4 h5 h6 dt")
_HIDES = re.compile("none|hidden", re.IGNORECASE)
_COOKIE = words_of("cookie")
_COOKIE_NOTICE = re.compile(
    r"""\b(?: we | site | website | accept | wir | webseite | akzeptieren | nous | accepter
            | utilizamos | usamos | sitio | aceptar | utilizziamo | sito | wij | vi | strona
            | używamy | serwis | мы | сайт )\b .{0,50} \bcookie""",
    re.IGNORECASE | re.VERBOSE,
)
_ASKS_CONSENT = re.compile(
    r"accept|agree|consent|experien|polic|privac|akzept|zustimm|stimmen|einverstanden|datenschutz"
    r"|erlebnis|expérien|acept|aceit|accett|esperienz|akkoord|zgod|zgadz|polity|соглас|соглаш",
    re.IGNORECASE,
)
_ABOUT_COOKIES = re.compile("cookie|privac|datenschutz|confidentialit", re.IGNORECASE)
_LONGEST_NOTICE = 600
_MOST_NOTICE_BLOCKS = 3
_SHORTEST_REPEAT = cython.declare(c.Float, 60)
_HIDDEN = cython.declare(c.Int, DropReason.HIDDEN)
_LEAST_REVEALED_BLOCKS = 5


def mark_clutter(page: Candidates, reasons: c.Ints) -> None:
    is_hidden: c.Mask = _hidden(page)
    # A reference manual says the same of many functions, and means it each time.
    if page.page_type != "documentation":
        for row in _repeats(page, is_hidden):
            reasons[row] = DropReason.REPEATED_ON_THE_PAGE
    for row in _cookie_notices(page):
        reasons[row] = DropReason.COOKIE_NOTICE
    for block in range(len(is_hidden)):
        if is_hidden[block]:
            reasons[block] = _HIDDEN


@cython.cfunc
def _hidden(page: Candidates) -> Mask:
    elements, blocks = page.document.elements, page.document.blocks
    is_hidden, style = blocks.hidden, elements.attribute("style")
    styles = style.values(style.rows)
    if _FAR_AWAY.search(b";".join(styles)):
        moved = np.zeros(len(elements), dtype=np.bool_)
        moved[style.rows] = [bool(_OFF_SCREEN.search(value)) for value in styles]
        is_hidden = is_hidden | elements.inherit(moved)[blocks.container]
    if len(elements.attribute("hidden").rows):
        is_hidden = is_hidden & ~_in_closed_panels(page)
    return np.zeros_like(is_hidden) if _is_revealed(page, is_hidden) else is_hidden


@cython.cfunc
def _is_revealed(page: Candidates, is_hidden: c.Mask) -> c.Bool:
    """Some pages hide all their content until a script has run."""
    size: c.Floats = page.features.size
    odds: c.Singles = page.log_odds
    content: c.Float = 0
    hidden_content: c.Float = 0
    hidden_blocks: c.Int = 0
    is_all_hidden: c.Bool = True
    for row in range(len(size)):
        is_all_hidden = is_all_hidden and is_hidden[row]
        if odds[row] > 0:
            content += size[row]
            hidden_content += size[row] * is_hidden[row]
            hidden_blocks += int(is_hidden[row])
    is_most: c.Bool = hidden_content > 0.7 * content and hidden_blocks >= _LEAST_REVEALED_BLOCKS
    return is_most or (is_all_hidden and _is_body_hidden(page))


def _in_closed_panels(page: Candidates) -> Mask:
    """A tab or an accordion's heading shows its panel at a click."""
    elements = page.document.elements
    role, controls, ids = map(elements.attribute, ("role", "aria-controls", "id"))
    closed = elements.attribute("hidden").rows
    openers = controls.rows[_IS_HEADING[elements.tag[elements.parent[controls.rows]]]]
    opened = set(controls.values(openers)) - {b""}
    is_panel = np.zeros(len(elements), dtype=np.bool_)
    described = zip(role.values(closed), ids.values(closed), strict=True)
    is_panel[closed] = [kind == b"tabpanel" or name in opened for kind, name in described]
    return elements.inherit(is_panel)[page.document.blocks.container]


def _is_body_hidden(page: Candidates) -> bool:
    elements = page.document.elements
    body = int((elements.tag == tag_code("body")).argmax())
    styles = elements.attribute("style")
    is_marked = body in elements.attribute("hidden").rows
    return is_marked or bool(_HIDES.search(styles.text(0) + styles.text(body)))


def _cookie_notices(page: Candidates) -> list[int]:
    features, texts = page.features, page.document.blocks.text
    bags = bags_with(_COOKIE, features.words, features.bags)
    if not bags or _ABOUT_COOKIES.search(page.document.title or ""):
        return []
    rows = np.array(bags) - len(texts) - len(features.sections)
    notices = [
        row
        for row in rows[(features.size[rows] < _LONGEST_NOTICE) & ~page.is_part[rows]].tolist()
        if _COOKIE_NOTICE.search(texts[row]) and _ASKS_CONSENT.search(texts[row])
    ]
    is_topic = np.count_nonzero(page.log_odds[rows] > 0) > _MOST_NOTICE_BLOCKS
    return [] if is_topic else notices


def _odds_as_original(page: Candidates) -> Matrix:
    """In a forum, a post outranks the reply that quotes it."""
    if page.page_type != "forum":
        return page.log_odds
    return np.where(is_quoted(page.document), page.log_odds - 100, page.log_odds)


@cython.cfunc
def _repeats(page: Candidates, is_hidden: c.Mask) -> list[int]:
    """Of the paragraphs with one text, all but the likeliest go."""
    texts: list[str] = page.document.blocks.text
    size: c.Floats = page.features.size
    is_part: c.Mask = page.is_part
    odds: c.Singles = _odds_as_original(page)
    best: dict[str, int] = {}
    repeats = []
    for row in range(len(texts)):
        if size[row] < _SHORTEST_REPEAT or is_part[row] or is_hidden[row]:
            continue
        rival: c.Int = best.setdefault(texts[row], row)
        # Among those that are plainly content, the first stays.
        if min(odds[row], 1) > min(odds[rival], 1):
            best[texts[row]] = row
            repeats.append(rival)
        elif rival != row:
            repeats.append(row)
    return repeats
