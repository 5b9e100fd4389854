"""Text as pieces of words: at each place, the longest one that is known."""

from collections.abc import Sequence

import cython
import numpy as np
from numpy.typing import NDArray

from crawlsift.analysis.compiled import native as c
from crawlsift.analysis.problems.lexicon.words import readable

LONGEST_PIECE = 16

_LONGEST_PIECE = cython.declare(c.Int, LONGEST_PIECE)
_MOST_PIECES = cython.declare(c.Int, 40)
_LONGEST_TEXT = 200
_SLOT_BITS = cython.declare(c.Int, 19)
_ALL_BITS = cython.declare(c.Bits, 0xFFFFFFFFFFFFFFFF)
_ODD = cython.declare(c.Bits, 0x9E3779B97F4A7C15)


def piece_key(piece: str) -> int:
    """A piece that starts a word starts with a space."""
    key: c.Bits = 0
    for position in range(len(piece)):
        key = _extended(key, ord(piece[position]))
    return key


@cython.cfunc
def _extended(key: c.Bits, letter: c.Bits) -> c.Bits:
    return ((key >> 32 ^ key) + letter) * _ODD & _ALL_BITS


@cython.final
@cython.cclass
class Pieces:
    """Numbers the pieces from 0. A table of their keys loads far faster than a dictionary."""

    _keys: c.BitsColumn
    _slots: c.Numbers
    """One more than the number of the piece, or 0. A key lies in the first free slot."""

    def __init__(self, keys: NDArray[np.uint64]) -> None:
        self._keys, self._slots = keys, np.zeros(1 << _SLOT_BITS, dtype=np.int32)
        for number in range(len(self._keys)):
            self._slots[self._slot(int(self._keys[number]))] = number + 1

    def split(self, texts: Sequence[str]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Return the numbers of the first pieces of all texts, and where each text's end."""
        result = np.empty(len(texts) * _MOST_PIECES, dtype=np.intp)
        ends = np.empty(len(texts), dtype=np.intp)
        count: c.Int = 0
        for index in range(len(texts)):
            text = " ".join(["", *readable(texts[index][:_LONGEST_TEXT]).split()])
            ends[index] = count = self._add(text, result, count)
        return result[:count], ends

    @cython.cfunc
    def _add(self, text: str, numbers: c.Ints, count: c.Int) -> c.Int:
        last: c.Int = count + _MOST_PIECES
        start: c.Int = 0
        while start < len(text) and count < last:
            key: c.Bits = 0
            longest: c.Int = 0
            for position in range(start, min(start + _LONGEST_PIECE, len(text))):
                if position > start and text[position] == " ":
                    break
                key = _extended(key, ord(text[position]))
                number: c.Int = self._slots[self._slot(key)]
                if number:
                    numbers[count], longest = number - 1, position + 1 - start
            start, count = start + max(longest, 1), count + (longest > 0)
        return count

    @cython.cfunc
    def _slot(self, key: c.Bits) -> c.Int:
        slot: c.Int = key >> 64 - _SLOT_BITS
        while self._slots[slot] and self._keys[self._slots[slot] - 1] != key:
            slot = (slot + 1) % len(self._slots)
        return slot
