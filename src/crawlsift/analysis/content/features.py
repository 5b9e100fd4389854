"""What the block model sees: one row of numbers per block."""

import re
from functools import lru_cache, reduce
from operator import or_

import numpy as np
from numpy.typing import NDArray

from crawlsift.analysis.document import Blocks, Document, Elements, tag_set

Matrix = NDArray[np.float32]

_CONTAINER_TAGS = ("p", "h1", "h2 h3 h4 h5 h6", "li", "td th", "pre", "dd dt", "div", "option")
_ANCESTOR_TAGS = (
    *("nav", "footer", "header", "aside", "article", "main", "form", "ul ol", "table", "dl"),
    *("figure", "blockquote", "button label select", "noscript dialog", "time", "section"),
)
_NAME_HINTS = (
    r"nav|menu|breadcrumb|\btoc\b|pagina|pager|skip",
    r"foot|copyright|colophon|legal",
    r"header|masthead|topbar|banner",
    r"sidebar|aside|widget|\brail\b",
    r"comment|disqus|respond",
    r"related|recommend|popular|trending|teaser|\bmore|latest|recent",
    r"share|sharing|social|follow",
    r"\bads?\b|advert|sponsor|promo|\bcta\b",
    r"cookie|consent|gdpr|modal|popup|overlay",
    r"newsletter|subscri|signup|login|search",
    r"author|byline|\bmeta|\bdate|\btags?\b|categor",
    r"caption|credit|gallery|slide",
    r"hidden|\bsr\b|\bscreen|\bhide",
    r"article|story|entry|\bpost",
    r"content|\bmain|\bbody|\btext|prose|\bdoc",
    r"product|description|message|answer|question",
)
_ANCESTOR_LEVELS = 5
_NEIGHBOUR_DISTANCES = (-2, -1, 1, 2)
_SENTENCE_ENDS = (".", "!", "?", ":", "。", "！", "？", "”", '"', "।")

_NAME_WORD = re.compile(rb"[a-z]+")
_HINT_PATTERNS = [re.compile(hint) for hint in _NAME_HINTS]
_CONTAINER_COLUMNS = np.column_stack([tag_set(names) for names in _CONTAINER_TAGS])
_ANCESTOR_BITS = sum(tag_set(names) << bit for bit, names in enumerate(_ANCESTOR_TAGS))
_IS_ROOT = tag_set("html body")


def block_features(document: Document) -> Matrix:
    elements, blocks = document.elements, document.blocks
    own = _text_features(blocks, document.title or "")
    return np.hstack(
        (
            own,
            *(_shifted(own[:, :3], distance) for distance in _NEIGHBOUR_DISTANCES),
            _CONTAINER_COLUMNS[elements.tag[blocks.container]],
            _context_flags(elements, blocks),
            _ancestor_features(elements, blocks),
        ),
        dtype=np.float32,
    )


def _text_features(blocks: Blocks, title: str) -> NDArray[np.float64]:
    length = blocks.length
    prose = np.cumsum(length - blocks.link_length)
    return np.column_stack(
        (
            np.log1p(length) / 4,
            blocks.link_length / length,
            [text.endswith(_SENTENCE_ENDS) for text in blocks.text],
            [len(text) > 8 and text in title for text in blocks.text],
            blocks.emphasis_length / length,
            blocks.hidden,
            np.arange(len(blocks)) / len(blocks),
            prose / (prose[-1] + 1),
            np.full(len(blocks), np.log1p(prose[-1]) / 8),
            np.full(len(blocks), np.log1p(len(blocks)) / 5),
        )
    )


def _shifted(columns: NDArray[np.float64], distance: int) -> NDArray[np.float64]:
    shifted = np.zeros_like(columns)
    if distance > 0:
        shifted[:-distance] = columns[distance:]
    else:
        shifted[-distance:] = columns[:distance]
    return shifted


def _context_flags(elements: Elements, blocks: Blocks) -> NDArray[np.uint8]:
    """Which telling tags and names lie above each block."""
    text_below = elements.subtree_sums(blocks.element, blocks.length)
    # An element inside a line says little about the line, unless the line begins with it.
    matters = elements.subtree_sums(blocks.container, blocks.length) > 0
    matters[blocks.element] = True
    matters &= ~_IS_ROOT[elements.tag]
    hints = np.zeros(len(elements), dtype=np.uint64)
    for names in (elements.attribute("class"), elements.attribute("id")):
        rows = names.rows[matters[names.rows]]
        hints[rows] |= np.fromiter(map(_hint_bits, names.values(rows)), np.uint64, len(rows))
    # A wrapper of nearly everything is often named after a part: "has-sidebar".
    is_wrapper = text_below > 0.8 * text_below[0]
    flags = hints << np.where(is_wrapper, 16, 0).astype(np.uint64)
    flags |= np.asarray(_ANCESTOR_BITS, dtype=np.uint64)[elements.tag] << np.uint64(32)
    inherited = elements.inherit(flags)[blocks.element].astype("<u8")
    return np.unpackbits(inherited.view(np.uint8).reshape(-1, 8)[:, :6], axis=1)


def _ancestor_features(elements: Elements, blocks: Blocks) -> NDArray[np.float64]:
    """How much of the page, and what kind of text, the enclosing elements hold."""
    total = elements.subtree_sums(blocks.element, blocks.length) + 1
    linked = elements.subtree_sums(blocks.element, blocks.link_length)
    count = elements.subtree_sums(blocks.element, np.ones_like(blocks.length)) + 1e-3
    prose = total - linked
    described = np.column_stack((prose / prose[0], linked / total, np.log1p(total / count) / 4))
    # Wrappers that add no text are passed over, so that a level means the same on every site.
    larger = elements.parent[elements.nearest(count[elements.parent] > count)]
    levels = [larger[blocks.container]]
    while len(levels) < _ANCESTOR_LEVELS:
        levels.append(larger[levels[-1]])
    return np.hstack([described[level] for level in levels])


@lru_cache(maxsize=2**14)
def _hint_bits(names: bytes) -> int:
    return reduce(or_, map(_word_hint_bits, _NAME_WORD.findall(names[:200].lower())), 0)


@lru_cache(maxsize=2**14)
def _word_hint_bits(word: bytes) -> int:
    text = word.decode()
    return sum(1 << bit for bit, pattern in enumerate(_HINT_PATTERNS) if pattern.search(text))
