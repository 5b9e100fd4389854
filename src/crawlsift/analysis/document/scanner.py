"""One pass over serialised HTML fills the tables of tags, elements, attributes and blocks.

A Python call per node costs several times the parse. So the tree is serialised, which the parser
does in C, and read back here. That is simple because serialised HTML is regular: every element
is closed, every attribute is written ``name="value"``, ``>`` stands only at the end of a tag, and
text has five escapes.
"""

import re

import cython
import numpy as np

from crawlsift.analysis.compiled import native as c
from crawlsift.analysis.document.tags import IS_BLOCK_LEVEL, IS_VOID, TAG_CODES, tag_code, tag_set

_HIDDEN_STYLE = re.compile(rb"display\s*:\s*none|visibility\s*:\s*hidden")
_SPACE_AROUND_LINE_END = re.compile(r" ?\n[ \n]*")
# Documentation tools end each heading with a pilcrow that links to it.
_PADDING = " \u2002\u2003\u2009\u200b\u3000\ufeff¶"

_LINK = cython.declare(c.Int, 1)
_EMPHASIS = cython.declare(c.Int, 2)
_PREFORMATTED = cython.declare(c.Int, 4)
_HIDDEN = cython.declare(c.Int, 8)
_STYLE_OF_TAG = cython.declare(
    c.Ints,
    tag_set("a") * _LINK
    | tag_set("b strong em i") * _EMPHASIS
    | tag_set("pre listing textarea") * _PREFORMATTED,
)
_IS_BLOCK_LEVEL = cython.declare(c.Mask, IS_BLOCK_LEVEL)
_IS_VOID = cython.declare(c.Mask, IS_VOID)
_BREAK = cython.declare(c.Int, tag_code("br"))
_BUCKETS = cython.declare(c.Int, 256)


def _spell_tags() -> tuple[np.ndarray, np.ndarray]:
    """Return a trie of the known names: the state after each state and byte, and its tag code.

    State 0 is that of every unknown name, and state 1 the start.
    """
    starts = sorted({name[:size] for name in TAG_CODES for size in range(len(name) + 1)})
    states = {start: state for state, start in enumerate(starts, 1)}
    steps = np.zeros((len(starts) + 1) * 128, dtype=np.intp)
    for start in starts[1:]:
        steps[states[start[: len(start) - 1]] * 128 + ord(start[len(start) - 1])] = states[start]
    return steps, np.array([0, *[TAG_CODES.get(start, 0) for start in starts]], dtype=np.intp)


_NEXT_STATE = cython.declare(c.Ints, _spell_tags()[0])
_CODE_OF_STATE = cython.declare(c.Ints, _spell_tags()[1])


@cython.cfunc
def _count(html: bytes, byte: c.Int) -> c.Int:
    """Several times as fast as ``bytes.count``."""
    return int(np.count_nonzero(np.frombuffer(html, dtype=np.uint8) == byte))


@cython.final
@cython.cclass
class AttributeTable:
    """One row per attribute. Those whose names share a bucket are chained, the last first."""

    _html: bytes
    _count: c.Int
    _element: c.Ints
    _name_start: c.Ints
    _value_start: c.Ints
    _value_stop: c.Ints
    _previous: c.Ints
    _last_in_bucket: c.Ints

    def __init__(self, html: bytes) -> None:
        self._html, self._count = html, 0
        columns = np.empty((5, _count(html, ord('"')) // 2), dtype=np.intp)
        self._element, self._name_start, self._value_start = columns[:3]
        self._value_stop, self._previous = columns[3:]
        self._last_in_bucket = np.full(_BUCKETS, -1, dtype=np.intp)

    @cython.cfunc
    def add(self, element: c.Int, name: c.Int, start: c.Int, stop: c.Int, total: c.Int) -> c.Int:
        """``total`` is the sum of the name's bytes, which chooses the bucket."""
        row: c.Int = self._count
        self._element[row], self._name_start[row] = element, name
        self._value_start[row], self._value_stop[row] = start, stop
        self._previous[row] = self._last_in_bucket[total % _BUCKETS]
        self._last_in_bucket[total % _BUCKETS] = row
        self._count += 1
        return row

    def find(self, name: bytes, elements: c.Int) -> tuple[np.ndarray, ...] | None:
        """Return the elements with this attribute, and for all elements its start and stop."""
        total: c.Int = sum(name)
        row: c.Int = self._named(name, self._last_in_bucket[total % _BUCKETS])
        if row < 0:
            return None
        result = np.zeros(3 * elements, dtype=np.intp)
        columns: c.Ints = result
        first: c.Int = elements
        while row >= 0:
            element: c.Int = self._element[row]
            # In SVG and MathML, two names of the source can be serialised as one.
            if not columns[elements + element]:
                first -= 1
                columns[first] = element
                columns[elements + element] = self._value_start[row]
                columns[2 * elements + element] = self._value_stop[row]
            row = self._named(name, self._previous[row])
        return result[first:elements], result[elements : 2 * elements], result[2 * elements :]

    @cython.cfunc
    def _named(self, name: bytes, row: c.Int) -> c.Int:
        """Follow a chain to its first row of this name."""
        while row >= 0:
            start: c.Int = self._name_start[row]
            is_as_long: c.Bool = self._value_start[row] - start == len(name) + len('="')
            if is_as_long and self._html.startswith(name, start):
                break
            row = self._previous[row]
        return row


@cython.final
@cython.cclass
class _BlockWriter:
    """Gathers the text that follows each tag into blocks, spaced as a browser would."""

    texts: list[str]
    _html: c.Bytes
    _text: bytearray
    _out: c.Buffer
    _size: c.Int
    _after_space: c.Bool
    _is_open: c.Bool
    """Whether a block has had text since the last boundary."""
    _boundary: c.Int
    _after_boundary: c.Int
    _start: c.Int
    """Of the text of the latest block; -1 before the first."""
    _keeps_spacing: c.Bool
    _element: c.Ints
    _length: c.Ints
    _link_length: c.Ints
    _emphasis_length: c.Ints
    _first_tag: c.Ints
    _last_tag: c.Ints
    _columns: object

    def __init__(self, html: bytes, tags: c.Int) -> None:
        self.texts, self._html, self._text = [], html, bytearray(len(html))
        self._out, self._start = self._text, -1
        self._size = self._boundary = self._after_boundary = 0
        self._after_space = self._is_open = self._keeps_spacing = False
        self._columns = columns = np.empty((6, tags), dtype=np.intp)
        self._element, self._length, self._link_length = columns[:3]
        self._emphasis_length, self._first_tag, self._last_tag = columns[3:]

    @cython.cfunc
    def mark(self, is_boundary: c.Bool, is_break: c.Bool) -> c.Int:
        """Take note of a tag."""
        if is_boundary:
            self._boundary, self._is_open, self._after_space = self._size, False, False
        if is_break:
            self._out[self._size], self._after_space = ord("\n"), False
            self._size += 1
        if is_boundary:
            self._after_boundary = self._size
        return 0

    @cython.cfunc
    def write(self, start: c.Int, stop: c.Int, keeps_spacing: c.Bool) -> c.Int:
        """Copy text, and return its length: in characters as serialised, without white space."""
        html: c.Bytes = self._html
        out: c.Buffer = self._out
        size: c.Int = self._size
        length: c.Int = 0
        after_space: c.Bool = self._after_space
        while start < stop:
            byte: c.Int = html[start]
            start += 1
            if byte > ord(" "):
                length += byte & 0xC0 != 0x80
                after_space = False
                if byte == ord("&"):
                    byte = _unescaped(html[start])
                    while html[start - 1] != ord(";"):
                        start, length = start + 1, length + 1
            elif keeps_spacing and (byte < 14 or byte == ord(" ")) and byte != ord("\v"):
                byte, after_space = byte if byte >= ord("\t") else ord(" "), False
            elif after_space:
                continue
            else:
                byte, after_space = ord(" "), True
            out[size] = byte
            size += 1
        self._size, self._after_space = size, after_space
        return length

    @cython.cfunc
    def count(self, tag: c.Int, element: c.Int, style: c.Int, length: c.Int) -> c.Int:
        """Add text that has been written to the open block, or open one with it."""
        if not self._is_open:
            self._close(self._boundary)
        row: c.Int = len(self.texts)
        if not self._is_open:
            self._is_open, self._start = True, self._after_boundary
            self._keeps_spacing = style & _PREFORMATTED > 0
            self._element[row], self._first_tag[row] = element, tag
            self._length[row] = self._link_length[row] = self._emphasis_length[row] = 0
        self._length[row] += length
        self._link_length[row] += length if style & _LINK else 0
        self._emphasis_length[row] += length if style & _EMPHASIS else 0
        self._last_tag[row] = tag
        return row

    @cython.cfunc
    def _close(self, stop: c.Int) -> c.Int:
        if self._start < 0:
            return 0
        text: str = self._text[self._start : stop].decode("utf-8")
        if self._keeps_spacing:
            text = text.rstrip().lstrip("\n")
        elif "\n" in text:
            text = _SPACE_AROUND_LINE_END.sub("\n", text).strip()
        else:
            text = text.strip(_PADDING)
        # A block of nothing but no-break spaces has a length by now, but no text.
        if text:
            self.texts.append(text)
        return 0

    def finish(self) -> np.ndarray:
        self._close(self._size)
        return np.asarray(self._columns)[:, : len(self.texts)].copy()


@cython.cfunc
def _unescaped(letter: c.Int) -> c.Int:
    """Of ``&amp;``, ``&lt;``, ``&gt;``, ``&nbsp;`` and ``&#13;``, the last two are spaces."""
    if letter == ord("a"):
        return ord("&")
    return ord("<") if letter == ord("l") else ord(">") if letter == ord("g") else ord(" ")


@cython.final
@cython.cclass
class Scanner:
    """Reads a page when it is made. Its methods hand out the columns."""

    _source: bytes
    _html: c.Bytes
    _position: c.Int
    _attributes: AttributeTable
    _blocks: _BlockWriter
    _tags: c.Int
    _tag_first: c.Ints
    _tag_last: c.Ints
    _of_tag: c.Ints
    _open_after_tag: c.Ints
    _elements: c.Int
    _code: c.Ints
    _parent: c.Ints
    _end: c.Ints
    _depth: c.Ints
    _start_tag: c.Ints
    _container: c.Ints
    _style: c.Ints
    _columns: object

    def __init__(self, html: bytes) -> None:
        most_tags = _count(html, ord(">"))
        self._source, self._html = html, html
        self._position = self._tags = self._elements = 0
        self._attributes, self._blocks = AttributeTable(html), _BlockWriter(html, most_tags)
        self._columns = columns = np.empty((11, most_tags), dtype=np.intp)
        self._tag_first, self._tag_last, self._of_tag, self._open_after_tag = columns[:4]
        self._code, self._parent, self._end, self._depth, self._start_tag = columns[4:9]
        self._container, self._style = columns[9:]
        self._scan()

    def tags(self) -> np.ndarray:
        """Return each tag's first and last byte, its element, and the element open after it."""
        return np.asarray(self._columns)[:4, : self._tags]

    def elements(self) -> np.ndarray:
        """Return each element's tag code, parent, end, depth and start tag."""
        return np.asarray(self._columns)[4:9, : self._elements]

    def attributes(self) -> AttributeTable:
        return self._attributes

    def blocks(self) -> tuple[list[str], np.ndarray]:
        """Return the texts, and each block's element, three lengths, and first and last tag."""
        return self._blocks.texts, self._blocks.finish()

    def utf8(self) -> bytes:
        return bytes(self._blocks._text[: self._blocks._size])

    def containers(self) -> np.ndarray:
        """Return for each element the innermost block-level one, be it itself."""
        return np.asarray(self._columns)[9, : self._elements]

    def hidden(self) -> np.ndarray:
        return np.asarray(np.asarray(self._columns)[10, : self._elements] & _HIDDEN, dtype=np.bool_)

    @cython.cfunc
    def _scan(self) -> c.Int:
        open_element: c.Int = 0
        after_break: c.Bool = False
        while self._position < len(self._html):
            tag: c.Int = self._tags
            self._tags += 1
            self._tag_first[tag] = self._position
            if self._html[self._position + 1] == ord("/"):
                element: c.Int = open_element
                self._end[element], open_element = self._elements, self._parent[element]
                self._position = self._next(ord(">"), self._position)
            else:
                element = self._read_start_tag(tag, open_element)
                open_element = open_element if _IS_VOID[self._code[element]] else element
            self._tag_last[tag] = self._position
            self._of_tag[tag], self._open_after_tag[tag] = element, open_element

            is_break: c.Bool = self._code[element] == _BREAK
            is_boundary: c.Bool = _IS_BLOCK_LEVEL[self._code[element]] or (is_break and after_break)
            self._blocks.mark(is_boundary, is_break)
            after_break = self._read_text(tag, open_element) == 0 and is_break
        return 0

    @cython.cfunc
    def _next(self, byte: c.Int, position: c.Int) -> c.Int:
        """Return where the byte next stands, or else the end."""
        while position < len(self._html) and self._html[position] != byte:
            position += 1
        return position

    @cython.cfunc
    def _read_start_tag(self, tag: c.Int, parent: c.Int) -> c.Int:
        row: c.Int = self._elements
        self._elements += 1
        state: c.Int = 1
        position: c.Int = self._position + 1
        while self._html[position] != ord(" ") and self._html[position] != ord(">"):
            state = _NEXT_STATE[state * 128 + min(self._html[position], 127)]
            position += 1
        self._position = position
        code: c.Int = _CODE_OF_STATE[state]
        style: c.Int = _STYLE_OF_TAG[code] | (self._style[parent] if row else 0)
        while self._html[self._position] == ord(" "):
            style |= self._read_attribute(row)
        self._code[row], self._parent[row], self._end[row] = code, parent, row + 1
        self._depth[row] = self._depth[parent] + 1 if row else 0
        self._container[row] = row if _IS_BLOCK_LEVEL[code] or not row else self._container[parent]
        self._start_tag[row], self._style[row] = tag, style
        return row

    @cython.cfunc
    def _read_attribute(self, element: c.Int) -> c.Int:
        """Return the style that it gives the element."""
        name: c.Int = self._position + 1
        total: c.Int = self._html[name]  # A broken name may start with "=".
        position: c.Int = name + 1
        while self._html[position] != ord("="):
            total += self._html[position]
            position += 1
        start: c.Int = position + 2
        stop: c.Int = self._next(ord('"'), start)
        self._attributes.add(element, name, start, stop, total)
        self._position = stop + 1
        if self._html[name] == ord("s") and self._source.startswith(b'style="', name):
            return _HIDDEN if _HIDDEN_STYLE.search(self._source[start:stop].lower()) else 0
        if self._html[name + 1] == ord("i") and self._source.startswith(b'hidden="', name):
            return 0 if self._source[start:stop] == b"until-found" else _HIDDEN
        return 0

    @cython.cfunc
    def _read_text(self, tag: c.Int, element: c.Int) -> c.Int:
        """Read up to the next tag, and return the length of what counts."""
        start: c.Int = self._position + 1
        self._position = self._next(ord("<"), start)
        style: c.Int = self._style[element]
        # A hidden block is flagged, since scripts reveal many; hidden words in a line are dropped.
        if start == self._position or style & ~self._style[self._container[element]] & _HIDDEN:
            return 0
        length: c.Int = self._blocks.write(start, self._position, style & _PREFORMATTED > 0)
        if length:
            self._blocks.count(tag, element, style, length)
        return length
