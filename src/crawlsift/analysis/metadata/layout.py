"""Where things stand on a page, and what their markup calls them."""

import re
from bisect import bisect_left
from functools import lru_cache

from crawlsift.analysis.document import Document, Mask
from crawlsift.analysis.literals import Literals
from crawlsift.analysis.metadata.wording import tidy, unescaped

_NAMES = Literals(
    b"""author autor auteur byline writer creator user member profil name vcard avatar -bio date datum
    time publish posted created modif update meta info header headline head title titel titre entry
    post article story content main hero comment kommentar reply review related recent teaser card
    widget sidebar side footer menu navi caption credit photo image source quelle event logo site
    brand categor kicker share social item list hidden modal cookie copyright today current
    question answer signat itemprop edit <aside <footer <header <nav <time <article <figure
    <blockquote <address <button <form
    """.split()
)
_LONGEST_TAG = 200
_LONGEST_ELEMENT = 6000
_NEAR, _FAR = 2, 9
_TAG = re.compile(r"<[^>]*>")
_BREAKING_TAG = re.compile(r"<(?:br|/?(?:div|p|li|td|dd|dt|h\d))\b[^>]*>")
_STEPS = (-40, -13, -6, -3, -2, -1, 0, 1, 2, 3, 5, 8, 14, 40)
_LONG_BLOCK = 120


class Layout:
    def __init__(self, document: Document, main_text: Mask) -> None:
        self.document, self.main_text = document, main_text
        self.texts = document.blocks.text
        rows = main_text.nonzero()[0]
        prose = rows[document.blocks.length[rows] > _LONG_BLOCK]
        self.paragraphs = len(prose)
        self.first: int = prose.item(0) if len(prose) else rows.item(0) if len(rows) else 0
        """The first paragraph of the main text."""
        self.last: int = rows.item(-1) if len(rows) else 0
        self.headline = self.first
        """Its block, once it is chosen."""
        self._elements = document.elements
        self._markup = document.elements.markup

    def place_headline(self, block: int | None) -> None:
        self.headline = max(self.first - 1, 0) if block is None else block

    def block_of(self, row: int) -> int:
        """Return the first block that ends inside or after an element."""
        found = self.document.blocks.last_tag.searchsorted(self._markup.start_tags[row])
        return min(int(found), len(self.texts) - 1)

    def inner_markup(self, row: int) -> str:
        """Return nothing for an element that is too large to be a byline or a headline."""
        elements, markup = self._elements, self._markup
        after, depth = elements.end.item(row), elements.depth
        # Between two start tags lie the end tags of all that closes there.
        if after < len(depth):
            end_tag = markup.start_tags.item(after) - 1 - (depth.item(row) - depth.item(after))
        else:
            end_tag = len(markup.tag_first) - 1 - depth.item(row)
        start = markup.tag_last.item(markup.start_tags.item(row)) + 1
        stop = markup.tag_first.item(end_tag)
        return markup.data[start:stop].decode() if stop - start < _LONGEST_ELEMENT else ""

    def text_of(self, row: int, line_break: str = " ") -> str:
        markup = self.inner_markup(row)
        if "<" in markup:
            markup = _TAG.sub("", _BREAKING_TAG.sub(line_break, markup))
        return tidy(unescaped(markup))

    def pieces(self, block: int) -> list[tuple[str, int]]:
        """Return a block's runs of text between tags, each with the element around it."""
        blocks, markup = self.document.blocks, self._markup
        first, last = blocks.first_tag.item(block), blocks.last_tag.item(block)
        if first == last:
            return [(self.texts[block], blocks.element.item(block))]
        start, stop = markup.tag_last.item(first) + 1, markup.tag_first.item(last + 1)
        runs = _TAG.split(markup.data[start:stop].decode())
        owners = self._elements.open_after_tag[first : last + 1].tolist()
        pairs = zip(map(str.strip, runs), owners, strict=True)
        return [(text, row) for run, row in pairs if run and (text := tidy(unescaped(run)))]

    def position(self, block: int) -> list[str]:
        return [
            f"headline{bisect_left(_STEPS, block - self.headline)}",
            f"first{bisect_left(_STEPS, block - self.first)}",
            f"last{bisect_left(_STEPS, block - self.last)}",
            "in main text" if self.main_text[block] else "outside main text",
            "between" if self.headline < block < self.first else "not between",
        ]

    def surroundings(self, row: int) -> list[str]:
        """Name an element's markup, and that around it up to what also holds the headline."""
        elements = self._elements
        parent, end = elements.parent.item, elements.end.item
        anchor = self.document.blocks.element.item(self.headline) if self.texts else 0
        features = ["hidden"] if elements.hidden[row] else []
        features += _names_in(self.start_tag(row), "own")
        level = 0
        while level < _FAR and not (row := parent(row)) <= anchor < end(row):
            features += _names_in(self.start_tag(row), "near" if level < _NEAR else "far")
            level += 1
        features.append(f"levels{level}")
        return features

    def start_tag(self, row: int) -> bytes:
        markup = self._markup
        tag = markup.start_tags.item(row)
        start = markup.tag_first.item(tag)
        return markup.data[start : min(markup.tag_last.item(tag), start + _LONGEST_TAG)]


@lru_cache(maxsize=2048)
def _names_in(tag: bytes, distance: str) -> tuple[str, ...]:
    names = [name.decode() for _, name in _NAMES.find_all(tag.lower())]
    if distance == "far":
        return tuple(f"around {name}" for name in names)
    element = tag[1:12].partition(b" ")[0].decode(errors="replace")
    return (
        f"{distance} <{element}>",
        *(f"{distance} {name}" for name in names),
        *(f"around {name}" for name in names),
    )
