"""Reading serialised HTML with whole-array operations.

A Python call per node costs several times the parse. So the tree is serialised, which the parser
does in C, and read back here. That is simple because serialised HTML is regular: every element
is closed, every attribute is written ``name="value"``, and ``>`` stands only at the end of a tag.
"""

from dataclasses import dataclass

import numpy as np
import turbohtml
from numpy.typing import NDArray

from crawlsift.analysis.document.tags import TAG_CODES

Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

_WORD = 8
_EACH_BYTE = np.uint64(0x0101010101010101)


@dataclass(frozen=True, slots=True)
class Attribute:
    """One attribute of all elements. Values are UTF-8, with ``& " < >`` still escaped."""

    markup: bytes
    rows: Indices
    """The elements that have the attribute."""
    start: Indices
    stop: Indices

    def values(self, rows: Indices, *, longest: int | None = None) -> list[bytes]:
        if not len(rows):
            return []
        markup, starts, stops = self.markup, self.start[rows], self.stop[rows]
        if longest is not None:
            stops = np.minimum(stops, starts + longest)
        spans = zip(starts.tolist(), stops.tolist(), strict=True)
        return [markup[start:stop] for start, stop in spans]

    def rows_at(self, positions: list[int]) -> Indices:
        """Return the elements whose value holds one of these sorted positions of the markup."""
        first, last = np.searchsorted(positions, (self.start[self.rows], self.stop[self.rows]))
        holding: Indices = self.rows[first < last]
        return holding

    def text(self, row: int) -> str:
        """Return one element's value as the page meant it; empty if it has none."""
        value = self.markup[self.start[row] : self.stop[row]].decode()
        return turbohtml.unescape(value) if "&" in value else value


class Markup:
    """The tags of a serialised page. The n-th start tag belongs to the element in row n."""

    def __init__(self, html: bytes) -> None:
        self.data = html
        """One search in this can rule out a look at every element."""
        self.bytes = np.frombuffer(self.data, dtype=np.uint8)
        # The eight bytes from each position on, as one number: a short name is one comparison.
        self._words = np.ndarray(len(self.data) - _WORD + 1, "<u8", self.data, strides=(1,))

        self.tag_last: Indices = (self.bytes == ord(">")).nonzero()[0]
        self.tag_first: Indices = (self.bytes == ord("<")).nonzero()[0]
        if len(self.tag_first) != len(self.tag_last):  # A broken name may hold a "<".
            after_previous = np.searchsorted(self.tag_first, np.append(0, self.tag_last[:-1]))
            self.tag_first = self.tag_first[after_previous]
        is_end = self.bytes[self.tag_first + 1] == ord("/")
        self.start_tags: Indices = (~is_end).nonzero()[0]
        self.end_tags: Indices = is_end.nonzero()[0]

        quotes = (self.bytes == ord('"')).nonzero()[0]
        opening = (self.bytes[quotes[:-1] - 1] == ord("=")).nonzero()[0]
        position = quotes[opening] + 1
        row = self.tag_first[self.start_tags].searchsorted(position) - 1
        in_tag = position < self.tag_last[self.start_tags[row]]  # As opposed to in the text.
        self._value_row, self._value_start = row[in_tag], position[in_tag]
        self._value_stop = quotes[opening[in_tag] + 1]
        self._before_value = self._words[np.maximum(self._value_start - _WORD, 0)]
        self._attributes: dict[str, Attribute] = {}
        nowhere = np.zeros(len(self.start_tags), dtype=np.intp)
        self._absent = Attribute(self.data, nowhere[:0], nowhere, nowhere)

    def tag_codes(self) -> Indices:
        names = _cut_at_name_end(self._words[self.tag_first[self.start_tags] + 1])
        place = np.searchsorted(_KNOWN_NAMES, names) % len(_KNOWN_NAMES)
        return np.where(_KNOWN_NAMES[place] == names, _KNOWN_CODES[place], 0)

    def text_after(self, tag: int) -> str:
        """Return the text, still escaped, between a tag and the next."""
        return self.data[self.tag_last[tag] + 1 : self.tag_first[tag + 1]].decode()

    def attribute(self, name: str) -> Attribute:
        if name not in self._attributes:
            self._attributes[name] = self._find_attribute(f' {name}="'.encode())
        return self._attributes[name]

    def _find_attribute(self, prefix: bytes) -> Attribute:
        head, tail = prefix[:-_WORD], prefix[-_WORD:]
        before = self._before_value >> 8 * (_WORD - len(tail))
        found = (before == int.from_bytes(tail, "little")).nonzero()[0]
        if not len(found):
            return self._absent
        for distance, byte in enumerate(reversed(head), start=_WORD + 1):
            found = found[self.bytes[self._value_start[found] - distance] == byte]
        rows = self._value_row[found]
        start, stop = self._absent.start.copy(), self._absent.stop.copy()
        start[rows], stop[rows] = self._value_start[found], self._value_stop[found]
        return Attribute(self.data, rows, start, stop)


def _cut_at_name_end(words: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Clear each word from its first space or ``>`` on."""
    ends = _zero_bytes(words ^ _EACH_BYTE * ord(" ")) | _zero_bytes(words ^ _EACH_BYTE * ord(">"))
    first_end = ends & (~ends + 1)
    names: NDArray[np.uint64] = words & ((first_end >> 7) - 1)
    return names


def _zero_bytes(words: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Set the top bit of each word's lowest zero byte, and of no byte below it."""
    flags: NDArray[np.uint64] = (words - _EACH_BYTE) & ~words & _EACH_BYTE * 0x80
    return flags


_NUMBERED = sorted(
    (int.from_bytes(name.encode()[:_WORD], "little"), code) for name, code in TAG_CODES.items()
)
_KNOWN_NAMES = np.array([number for number, _ in _NUMBERED], dtype=np.uint64)
_KNOWN_CODES = np.array([code for _, code in _NUMBERED])
