"""Words as numbers: the first bytes of each, read for a whole page at once."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from crawlsift.analysis.document import Attribute, Indices

Keys = NDArray[np.uint64]
Bytes = NDArray[np.uint8]

_STEM = 6
_STEM_MASKS = np.array([(1 << 8 * size) - 1 for size in range(_STEM + 1)], dtype=np.uint64)
_PADDING = np.zeros(8, dtype=np.uint8)
_LONGEST_VALUE = 100
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
# Letters become small, digits become 0, and anything else in ASCII parts words.
_FOLDED = np.array(
    [
        byte if byte > 127 else byte | 32 if chr(byte).isalpha() else 48 * chr(byte).isdigit()
        for byte in range(256)
    ],
    dtype=np.uint8,
)


class Place(IntEnum):
    """Where a word stands. It is the top byte of the word's key."""

    TEXT = 0
    NAME = 1
    TAG = 2
    PAGE = 3

    def mark(self, keys: Keys) -> Keys:
        return keys | np.uint64(self << 56)


def find_words(data: Bytes, cuts: Indices | None = None) -> tuple[Keys, Indices]:
    """Return each word's key and position. ``cuts`` are further places where a word starts."""
    folded = np.concatenate((_PADDING[:1], _FOLDED.take(data), _PADDING))
    is_letter = folded > 0
    edges = (is_letter[1:] != is_letter[:-1]).nonzero()[0]
    if cuts is not None and len(cuts):
        cuts = cuts[is_letter[cuts]]
        edges = np.sort(np.concatenate((edges, cuts, cuts)), kind="stable")
    start, stop = edges[0::2], edges[1::2]
    words: Keys = np.ndarray(len(data) + 1, "<u8", folded, offset=1, strides=(1,))
    return words[start] & _STEM_MASKS.take(stop - start, mode="clip"), start


def words_of(text: str) -> Keys:
    return find_words(np.frombuffer(text.encode(errors="replace"), dtype=np.uint8))[0]


def attribute_words(columns: list[Attribute], wanted: NDArray[np.bool_]) -> tuple[Keys, Indices]:
    """Return the words in these attributes of the wanted elements, and each word's element."""
    rows = [column.rows[wanted[column.rows]] for column in columns]
    start = np.concatenate([column.start[r] for column, r in zip(columns, rows, strict=True)])
    stop = np.concatenate([column.stop[r] for column, r in zip(columns, rows, strict=True)])
    size = np.minimum(stop - start, _LONGEST_VALUE) + 1
    end = size.cumsum()
    positions = (start - end + size).repeat(size)
    positions += np.arange(len(positions))
    data = np.frombuffer(columns[0].markup, dtype=np.uint8).take(positions)
    data[end - 1] = 0
    # The capital in "relatedPosts" starts a word.
    humps = ((data[:-1] >= ord("a")) & (data[1:] - ord("A") < 26)).nonzero()[0] + 1
    keys, at = find_words(data, humps)
    return keys, np.concatenate(rows).repeat(size)[at]


def slots(keys: Keys, bits: int) -> Indices:
    """Hash keys into a table of ``2 ** bits`` places."""
    return (keys * _GOLDEN_RATIO >> 64 - bits).view(np.intp)


class Vocabulary:
    """Numbers the known keys from 0."""

    _BITS = 18

    def __init__(self, keys: Keys) -> None:
        """Of keys that share a slot only the first is known, so list the common ones first."""
        self.keys = keys[np.sort(np.unique(slots(keys, self._BITS), return_index=True)[1])]
        self._numbers = np.zeros(2**self._BITS, dtype=np.uint16)
        self._numbers[slots(self.keys, self._BITS)] = np.arange(len(self.keys))

    def look_up(self, keys: Keys) -> tuple[Indices, Indices]:
        """Return the numbers of the known keys, and where they stand among the given ones."""
        numbers = self._numbers.take(slots(keys, self._BITS)).astype(np.intp)
        known = (self.keys.take(numbers) == keys).nonzero()[0]
        return numbers[known], known
