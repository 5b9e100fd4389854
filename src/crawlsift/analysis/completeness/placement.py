"""Where on a page a picture or a player stands."""

import re

import cython
import numpy as np

from crawlsift.analysis.compiled import native as c
from crawlsift.analysis.document import Document, tag_code, tag_set
from crawlsift.analysis.literals import Literals

_AROUND_CONTENT = cython.declare(c.Mask, tag_set("nav aside footer dialog button"))
_HOLDS_CONTENT = cython.declare(c.Mask, tag_set("article main"))
_HEADLINE = cython.declare(c.Int, tag_code("h1"))
_NOT_SHOWN = cython.declare(c.Int, tag_code("noscript"))
_ADVERT = re.compile(
    rb"(?<![^\s_-])(?:ads?|adverts?|advertisement|adslot|adunit|adsbygoogle|taboola|outbrain)"
    rb"(?![^\s_\d-])"
)
_SIGNS_OF_AN_ADVERT = Literals((b" ad", b"\nad", b"\tad", b"_ad", b"-ad", b"taboola", b"outbrain"))
_BESIDE_CONTENT = Literals(
    b"""related recommend sidebar comment share social newsletter promo author byline avatar logo
    modal popup pop-up dropdown menu footer breadcrumb badge rating""".split()
)
_LONGEST_NAMES = cython.declare(c.Int, 300)
_SHARE_OF_TEXT = cython.declare(c.Float, 0.8)
_ELEMENTS_OF_A_CAPTION = cython.declare(c.Int, 12)

_JUDGED = cython.declare(c.Int, 1)
_UNSEEN = cython.declare(c.Int, 2)
_BESIDE = cython.declare(c.Int, 4)


@cython.final
@cython.cclass
class Placement:
    _markup: bytes
    _tag: c.Ints
    _parent: c.Ints
    _end: c.Ints
    _is_hidden: c.Mask
    _class_start: c.Ints
    _class_stop: c.Ints
    _id_start: c.Ints
    _id_stop: c.Ints
    _text_within: c.Ints
    _marks: c.Buffer
    """An element has its ancestors' too."""
    _start: c.Int
    _stop: c.Int
    """The main content: the box that holds the main text, from the headline on."""

    def __init__(self, document: Document, kept: c.Mask) -> None:
        """``kept`` marks the blocks of the main text. Without any, all is main content."""
        elements = document.elements
        self._markup, self._is_hidden = elements.markup.data, elements.hidden
        self._tag, self._parent, self._end = elements.tag, elements.parent, elements.end
        self._class_start, self._class_stop = elements.attribute("class")[2:]
        self._id_start, self._id_stop = elements.attribute("id")[2:]
        self._text_within = np.zeros(len(elements), dtype=np.intp)
        self._marks = bytearray(len(elements))
        self._marks[0] = _JUDGED
        self._start, self._stop = 0, len(elements)
        self._locate_text(document.blocks.element, document.blocks.length, kept)

    def of(self, row: c.Int) -> tuple[bool, bool]:
        """Return whether an element is unseen, and whether it is in the main content.

        Unseen is an advert, or a stand-in for browsers without scripts.
        """
        way = []
        element: c.Int = row
        while not self._marks[element]:
            way.append(element)
            element = self._parent[element]
        marks: c.Int = self._marks[element]
        for element in reversed(way):
            # Wrappers of a whole page carry names such as "has-ads" and "with-sidebar".
            if not (marks & _UNSEEN or self._text_within[element]):
                marks |= self._own_marks(element)
            self._marks[element] = marks
        return marks & _UNSEEN > 0, self._start <= row < self._stop and not marks & _BESIDE

    @cython.cfunc
    def _locate_text(self, element: c.Ints, length: c.Ints, kept: c.Mask) -> c.Int:
        first: c.Int = -1
        last: c.Int = 0
        for block in range(len(kept)):
            if kept[block]:
                self._text_within[element[block]] += length[block]
                first, last = element[block] if first < 0 else first, element[block]
        if first < 0:
            return 0
        for row in range(len(self._parent) - 1, 0, -1):
            self._text_within[self._parent[row]] += self._text_within[row]
        box: c.Int = self._box()
        headline: c.Int = first
        while headline and self._tag[headline] != _HEADLINE:
            headline -= 1
        self._start, self._stop = min(box, headline or first), max(self._end[box], last)
        return 0

    @cython.cfunc
    def _box(self) -> c.Int:
        """Return the innermost element around most of the text: an article, if there is one."""
        innermost: c.Int = 0
        article: c.Int = 0
        for row in range(len(self._tag)):
            if self._text_within[row] >= _SHARE_OF_TEXT * self._text_within[0]:
                innermost, article = row, row if _HOLDS_CONTENT[self._tag[row]] else article
        box: c.Int = article or innermost
        is_caption: c.Bool = self._end[box] - box <= _ELEMENTS_OF_A_CAPTION
        return self._parent[self._parent[box]] if is_caption else box

    @cython.cfunc
    def _own_marks(self, row: c.Int) -> c.Int:
        classes = self._value(self._class_start[row], self._class_stop[row])
        names = b" ".join([b"", classes, self._value(self._id_start[row], self._id_stop[row])])
        names = names.lower()
        is_advert: c.Bool = _SIGNS_OF_AN_ADVERT.occur_in(names) and bool(_ADVERT.search(names))
        if is_advert or self._tag[row] == _NOT_SHOWN:
            return _UNSEEN
        is_hidden: c.Bool = self._is_hidden[row] and not self._is_hidden[self._parent[row]]
        if is_hidden or _AROUND_CONTENT[self._tag[row]] or _BESIDE_CONTENT.occur_in(names):
            return _BESIDE
        return 0

    @cython.cfunc
    def _value(self, start: c.Int, stop: c.Int) -> bytes:
        return self._markup[start : min(stop, start + _LONGEST_NAMES)]
