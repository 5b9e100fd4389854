"""Where on a page a picture or a player stands."""

import re
from functools import cached_property, lru_cache

import numpy as np

from crawlsift.analysis.document import Document, Mask, tag_set
from crawlsift.analysis.document.markup import Attribute

_AROUND_CONTENT = tag_set("nav aside footer dialog button")
_H1, _HOLDS_CONTENT = tag_set("h1"), tag_set("article main")
_NOT_SHOWN = tag_set("noscript")
_ADVERT = re.compile(
    rb"(?:^|[\s_-])(?:ads?|adverts?|advertisement|adslot|adunit|adsbygoogle|taboola|outbrain)(?:$|[\s_\d-])",
)
_BESIDE_CONTENT = re.compile(
    rb"related|recommend|sidebar|comment|share|social|newsletter|promo|author|byline|avatar|logo"
    rb"|modal|pop-?up|dropdown|menu|footer|breadcrumb|badge|rating",
)
_HIDING = re.compile(rb"display\s*:\s*none|visibility\s*:\s*hidden")
_LONGEST_NAMES = 300
_SHARE_OF_TEXT = 0.8
_ELEMENTS_OF_A_CAPTION = 12


class Placement:
    def __init__(self, document: Document, kept: Mask) -> None:
        """``kept`` marks the blocks of the main text."""
        self._elements, blocks = document.elements, document.blocks
        self._rows, self._lengths = blocks.element[kept], blocks.length[kept]
        self._marks: dict[int, tuple[bool, bool]] = {0: (False, False)}

    def of(self, row: int) -> tuple[bool, bool]:
        """Return whether an element is unseen, and whether it is in the main content.

        Unseen is an advert, or a stand-in for browsers without scripts.
        """
        (is_unseen, is_beside), (start, end) = self._marks_of(row), self._span
        return is_unseen, start <= row < end and not is_beside

    @cached_property
    def _text_within(self) -> np.ndarray:
        return self._elements.subtree_sums(self._rows, self._lengths)

    @cached_property
    def _span(self) -> tuple[int, int]:
        """The box that holds the main text, from the headline on. Without a text, all."""
        elements, total = self._elements, self._lengths.sum()
        if not total:
            return 0, len(elements)
        is_around = self._text_within >= _SHARE_OF_TEXT * total
        named = np.flatnonzero(is_around & _HOLDS_CONTENT[elements.tag])
        box = int(named[-1] if len(named) else np.flatnonzero(is_around)[-1])
        if (
            elements.end[box] - box <= _ELEMENTS_OF_A_CAPTION
        ):  # It is a caption, and its picture beside it.
            box = int(elements.parent[elements.parent[box]])
        headlines = np.flatnonzero(_H1[elements.tag][: self._rows[0] + 1])
        start = min(box, self._rows[0], *headlines[-1:])
        return int(start), int(max(elements.end[box], self._rows[-1]))

    def _marks_of(self, row: int) -> tuple[bool, bool]:
        """Return whether it is unseen, and whether it is beside the content. Both are inherited."""
        way, parent = [], self._elements.parent.item
        while row not in self._marks:
            way.append(row)
            row = parent(row)
        is_unseen, is_beside = self._marks[row]
        for row in reversed(way):
            # Wrappers of a whole page carry names such as "has-ads" and "with-sidebar".
            if not (is_unseen or self._text_within.item(row)):
                texts = (c.markup[c.start.item(row) : c.stop.item(row)] for c in self._columns)
                unseen, beside = _own_marks(self._elements.tag.item(row), *texts)
                is_unseen, is_beside = unseen, is_beside or beside
            self._marks[row] = is_unseen, is_beside
        return is_unseen, is_beside

    @cached_property
    def _columns(self) -> list[Attribute]:
        return [self._elements.attribute(name) for name in ("class", "id", "style")]


def _own_marks(tag: int, classes: bytes, name: bytes, style: bytes) -> tuple[bool, bool]:
    is_advert, is_beside = _marks_by_name(classes[:_LONGEST_NAMES] + b" " + name[:_LONGEST_NAMES])
    is_hidden = bool(style) and _HIDING.search(style) is not None
    return is_advert or _NOT_SHOWN.item(tag), is_beside or is_hidden or _AROUND_CONTENT.item(tag)


@lru_cache(maxsize=4096)
def _marks_by_name(names: bytes) -> tuple[bool, bool]:
    names = names.lower()
    return _ADVERT.search(names) is not None, _BESIDE_CONTENT.search(names) is not None
