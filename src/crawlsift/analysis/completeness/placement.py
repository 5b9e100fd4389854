"""Where on a page a picture or a player stands."""

import re
from functools import cached_property

import numpy as np

from crawlsift.analysis.document import Document, Mask, tag_set

_AROUND_CONTENT = tag_set("nav aside footer dialog")
_H1, _HOLDS_CONTENT = tag_set("h1"), tag_set("article main")
_NOT_SHOWN = tag_set("noscript")
_ADVERT = re.compile(
    rb"(?:^|[\s_-])(?:ads?|adverts?|advertisement|adslot|adunit|adsbygoogle|taboola|outbrain)(?:$|[\s_\d-])",
    re.IGNORECASE,
)
_BESIDE_CONTENT = re.compile(
    rb"related|recommend|sidebar|comment|share|social|newsletter|promo|author|byline|avatar|logo"
    rb"|modal|pop-?up|dropdown|menu|footer|breadcrumb|badge|rating",
    re.IGNORECASE,
)
_HIDING = re.compile(rb"display\s*:\s*none|visibility\s*:\s*hidden")
_SHARE_OF_TEXT = 0.8
_ELEMENTS_OF_A_CAPTION = 12


class Placement:
    def __init__(self, document: Document, kept: Mask) -> None:
        """``kept`` marks the blocks of the main text."""
        self._elements, blocks = document.elements, document.blocks
        self._rows, self._lengths = blocks.element[kept], blocks.length[kept]
        self._names = [self._elements.attribute(name) for name in ("class", "id", "style")]
        self._marks: dict[int, tuple[bool, bool]] = {0: (False, False)}

    def is_unseen(self, row: int) -> bool:
        """Whether it is an advert, or a stand-in for browsers without scripts."""
        return self._marks_of(row)[0]

    def is_in_main_content(self, row: int) -> bool:
        start, end = self._span
        return start <= row < end and not self._marks_of(row)[1]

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
        way = []
        while row not in self._marks:
            way.append(row)
            row = int(self._elements.parent[row])
        is_unseen, is_beside = self._marks[row]
        for row in reversed(way):
            # Wrappers of a whole page carry names such as "has-ads" and "with-sidebar".
            if not self._text_within[row]:
                classes, name, style = (
                    each.markup[each.start[row] : each.stop[row]] for each in self._names
                )
                tag, names = self._elements.tag[row], b"%s %s" % (classes, name)
                is_unseen = is_unseen or bool(_NOT_SHOWN[tag] or _ADVERT.search(names))
                is_beside = is_beside or bool(
                    _AROUND_CONTENT[tag] or _BESIDE_CONTENT.search(names) or _HIDING.search(style)
                )
            self._marks[row] = is_unseen, is_beside
        return is_unseen, is_beside
