"""Where things stand on a page, and what their markup calls them."""

import re
from bisect import bisect_left
from collections.abc import Iterable

import cython

from crawlsift.analysis.compiled import native as c
from crawlsift.analysis.document import Document, Mask
from crawlsift.analysis.literals import Literals
from crawlsift.analysis.metadata.wording import tidy, unescaped

_WORDS = b"""
    author autor auteur byline writer creator user member profil name vcard avatar -bio date datum
    time publish posted created modif update meta info header headline head title titel titre entry
    post article story content main hero comment kommentar reply review related recent teaser card
    widget sidebar side footer menu navi caption credit photo image source quelle event logo site
    brand categor kicker share social item list hidden modal cookie copyright today current button
    question answer signat itemprop edit owner <aside <footer <header <nav <time <article <figure
    <blockquote <address <form
"""
_NAMES = Literals(_WORDS.split())
_OWN, _NEAR, _AROUND = (
    {word: f"{distance} {word.decode()}" for word in _WORDS.split()}
    for distance in ("own", "near", "around")
)
_LONGEST_TAG = cython.declare(c.Int, 160)
_LONGEST_ELEMENT = cython.declare(c.Int, 6000)
_LONGEST_STRETCH = cython.declare(c.Int, 20_000)
_NEAR_LEVELS = cython.declare(c.Int, 2)
_MOST_LEVELS = cython.declare(c.Int, 8)
_MOST_RUNS = cython.declare(c.Int, 60)
_LONG_BLOCK = 120
_TAG = re.compile(r"<[^>]*>")
_BREAKING_TAG = re.compile(r"<(?:br|/?(?:div|p|li|td|dd|dt|h\d))\b[^>]*>")
_STEPS = (-40, -13, -6, -3, -2, -1, 0, 1, 2, 3, 5, 8, 14, 40)


@cython.final
@cython.cclass
class Layout:
    texts = cython.declare(list[str], visibility="readonly")
    paragraphs = cython.declare(c.Int, visibility="readonly")
    first = cython.declare(c.Int, visibility="readonly")
    """The block of the main text's first paragraph."""
    last = cython.declare(c.Int, visibility="readonly")
    headline = cython.declare(c.Int, visibility="readonly")
    """Its block, once it is chosen."""
    _markup: bytes
    _is_main: c.Mask
    _is_hidden: c.Mask
    _parent: c.Ints
    _end: c.Ints
    _depth: c.Ints
    _start_tag: c.Ints
    _tag_first: c.Ints
    _tag_last: c.Ints
    _open_after_tag: c.Ints
    _element: c.Ints
    _first_tag: c.Ints
    _last_tag: c.Ints

    def __init__(self, document: Document, main_text: Mask) -> None:
        elements, blocks, markup = document.elements, document.blocks, document.elements.markup
        self.texts, self._markup, self._is_main = blocks.text, markup.data, main_text
        self._parent, self._end, self._depth = elements.parent, elements.end, elements.depth
        self._is_hidden, self._open_after_tag = elements.hidden, elements.open_after_tag
        self._start_tag = markup.start_tags
        self._tag_first, self._tag_last = markup.tag_first, markup.tag_last
        self._element = blocks.element
        self._first_tag, self._last_tag = blocks.first_tag, blocks.last_tag
        rows = main_text.nonzero()[0]
        prose = rows[blocks.length[rows] > _LONG_BLOCK]
        self.paragraphs = len(prose)
        self.first = prose.item(0) if len(prose) else rows.item(0) if len(rows) else 0
        self.last = rows.item(-1) if len(rows) else 0
        self.headline = self.first

    def place_headline(self, block: int | None) -> None:
        self.headline = max(self.first - 1, 0) if block is None else block

    def blocks_in(self, spans: Iterable[Iterable[int]]) -> list[int]:
        """Return those that the page has, each once and in the order given."""
        count: c.Int = len(self.texts)
        return list({block: None for span in spans for block in span if 0 <= block < count})

    def block_of(self, row: c.Int) -> c.Int:
        """Return the first block that ends inside or after an element."""
        return self._block_after(self._start_tag[row])

    @cython.cfunc
    def _block_after(self, tag: c.Int) -> c.Int:
        return min(_first_from(self._last_tag, tag), len(self.texts) - 1)

    def blocks_marked(self, marks: Literals, first: c.Int, last: c.Int) -> list[int]:
        """Return the blocks from first to last that follow a tag with one of the marks in it."""
        first, last = max(first, 0), min(last, len(self.texts) - 1)
        start: c.Int = self._tag_first[self._last_tag[first - 1]] if first else 0
        stop: c.Int = min(self._tag_last[self._last_tag[last]], start + _LONGEST_STRETCH)
        blocks = []
        for offset, _ in marks.find_all(self._markup[start:stop]):
            tag: c.Int = _first_from(self._tag_last, start + offset)
            if self._tag_first[tag] < start + offset:
                blocks.append(self._block_after(tag))
        return blocks

    def text_of(self, row: c.Int) -> str:
        """Return nothing for an element that is too large to be a headline."""
        # Between two start tags lie the end tags of all that closes there.
        after: c.Int = self._end[row]
        end_tag: c.Int = len(self._tag_first) - 1 - self._depth[row]
        if after < len(self._depth):
            end_tag = self._start_tag[after] - 1 - (self._depth[row] - self._depth[after])
        start: c.Int = self._tag_last[self._start_tag[row]] + 1
        stop: c.Int = self._tag_first[end_tag]
        markup = self._markup[start:stop].decode() if stop - start < _LONGEST_ELEMENT else ""
        if "<" in markup:
            markup = _TAG.sub("", _BREAKING_TAG.sub(" ", markup))
        return tidy(unescaped(markup))

    def pieces(self, block: c.Int) -> list[tuple[str, int]]:
        """Return a block's first runs of text between tags, each with the element around it."""
        first: c.Int = self._first_tag[block]
        pieces = []
        for tag in range(first, min(self._last_tag[block] + 1, first + _MOST_RUNS)):
            start: c.Int = self._tag_last[tag] + 1
            stop: c.Int = min(self._tag_first[tag + 1], start + _LONGEST_ELEMENT)
            if run := self._markup[start:stop].strip():
                text = tidy(unescaped(run.decode("utf-8", "ignore")))
                if text:
                    pieces.append((text, self._open_after_tag[tag]))
        return pieces

    def position(self, block: c.Int) -> list[str]:
        return [
            f"headline{bisect_left(_STEPS, block - self.headline)}",
            f"first{bisect_left(_STEPS, block - self.first)}",
            f"last{bisect_left(_STEPS, block - self.last)}",
            "in main text" if self._is_main[block] else "outside main text",
            "between" if self.headline < block < self.first else "not between",
        ]

    def surroundings(self, row: c.Int) -> list[str]:
        """Name an element's markup, and that around it up to what also holds the headline."""
        anchor: c.Int = self._element[self.headline]
        own = self.start_tag(row)
        features = [f"own {own[:12].partition(b' ')[0].decode('ascii', 'ignore')}>"]
        if self._is_hidden[row]:
            features.append("hidden")
        tags: list[bytes] = [own]
        near: c.Int = len(own)
        row = self._parent[row]
        while len(tags) <= _MOST_LEVELS and not row <= anchor < self._end[row]:
            tag = self.start_tag(row)
            near += len(tag) * (len(tags) <= _NEAR_LEVELS)
            tags.append(tag)
            row = self._parent[row]
        offset: c.Int
        for offset, name in _NAMES.find_all(b"".join(tags).lower()):
            features.append(_AROUND[name])
            if offset < near:
                features.append(_OWN[name] if offset < len(own) else _NEAR[name])
        features.append(f"levels{len(tags)}")
        return features

    @cython.ccall
    def start_tag(self, row: c.Int) -> bytes:
        start: c.Int = self._tag_first[self._start_tag[row]]
        return self._markup[start : min(self._tag_last[self._start_tag[row]], start + _LONGEST_TAG)]


@cython.cfunc
def _first_from(ascending: c.Ints, least: c.Int) -> c.Int:
    low: c.Int = 0
    high: c.Int = len(ascending)
    while low < high:
        middle: c.Int = (low + high) // 2
        if ascending[middle] < least:
            low = middle + 1
        else:
            high = middle
    return low
