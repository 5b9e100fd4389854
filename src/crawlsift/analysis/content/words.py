"""Words as numbers: the first bytes of each."""

from enum import IntEnum

import cython
import numpy as np
from numpy.typing import NDArray

from crawlsift.analysis.compiled import native as c

Keys = NDArray[np.uint64]
Indices = NDArray[np.intp]

_STEM = cython.declare(c.Int, 6)
_ALL_BITS = cython.declare(c.Bits, 0xFFFFFFFFFFFFFFFF)
_GOLDEN_RATIO = cython.declare(c.Bits, 0x9E3779B97F4A7C15)
# Letters become small, digits become 0, and anything else in ASCII parts words.
_FOLDED = cython.declare(
    c.Bytes,
    bytes(
        [
            byte if byte > 127 else byte | 32 if chr(byte).isalpha() else 48 * chr(byte).isdigit()
            for byte in range(256)
        ]
    ),
)


class Place(IntEnum):
    """Where a word stands. It is the top byte of the word's key."""

    TEXT = 0
    NAME = 1
    TAG = 2
    PAGE = 3

    def mark(self, keys: Keys) -> Keys:
        return keys | np.uint64(self << 56)


@cython.final
@cython.cclass
class WordList:
    """Gathers words, each with the number of the bag that it belongs to."""

    _keys: c.BitsColumn
    _bags: c.Ints
    _count: c.Int

    def __init__(self) -> None:
        self._keys, self._bags = np.empty(1024, dtype=np.uint64), np.empty(1024, dtype=np.intp)
        self._count = 0

    def columns(self) -> tuple[Keys, Indices]:
        return np.asarray(self._keys)[: self._count], np.asarray(self._bags)[: self._count]

    def add_texts(self, texts: c.Bytes, first_bag: c.Int, place: Place) -> None:
        """A zero byte ends each text, and the next one has the next bag."""
        start: c.Int = 0
        mark: c.Bits = place << 56
        for position in range(len(texts)):
            if not texts[position]:
                self._add_words(texts, start, position, first_bag, mark, False)
                start, first_bag = position + 1, first_bag + 1

    def add_names(
        self, markup: c.Bytes, rows: c.Ints, start: c.Ints, stop: c.Ints, bag: c.Ints
    ) -> None:
        """Add the first words of an attribute, for those of its elements that have a bag."""
        mark: c.Bits = Place.NAME << 56
        for index in range(len(rows)):
            row: c.Int = rows[index]
            if bag[row] >= 0:
                last: c.Int = min(stop[row], start[row] + 100)
                self._add_words(markup, start[row], last, bag[row], mark, True)

    def add_tags(self, tag: c.Ints, bag: c.Ints) -> None:
        mark: c.Bits = Place.TAG << 56
        for row in range(len(tag)):
            if bag[row] >= 0:
                code: c.Bits = int(tag[row])
                self._add(mark | code, bag[row])

    @cython.cfunc
    def _add_words(
        self, data: c.Bytes, start: c.Int, stop: c.Int, bag: c.Int, mark: c.Bits, at_humps: c.Bool
    ) -> c.Int:
        """With ``at_humps``, the capital in "relatedPosts" starts a word."""
        key: c.Bits = 0
        size: c.Int = 0
        position: c.Int
        for position in range(start, stop):
            letter: c.Bits = _FOLDED[data[position]]
            if size and (not letter or (at_humps and _is_hump(data[position - 1], data[position]))):
                self._add(mark | key, bag)
                key = size = 0
            if letter and size < _STEM:
                key |= letter << 8 * size
                size += 1
        return self._add(mark | key, bag) if size else 0

    @cython.cfunc
    def _add(self, key: c.Bits, bag: c.Int) -> c.Int:
        if self._count == len(self._keys):
            keys, bags = self.columns()
            self._keys, self._bags = np.concatenate([keys] * 4), np.concatenate([bags] * 4)
        self._keys[self._count], self._bags[self._count] = key, bag
        self._count += 1
        return 0


@cython.cfunc
def _is_hump(before: c.Int, byte: c.Int) -> c.Bool:
    return before >= ord("a") and ord("A") <= byte <= ord("Z")


def words_of(text: str) -> Keys:
    words = WordList()
    words.add_texts(text.encode(errors="replace") + b"\0", 0, Place.TEXT)
    return words.columns()[0].copy()


def bags_with(wanted: c.BitsColumn, words: c.BitsColumn, bags: c.Ints) -> list[int]:
    """Return each bag that holds one of a few words, once."""
    found = set()
    for index in range(len(words)):
        for choice in range(len(wanted)):
            if words[index] == wanted[choice]:
                found.add(int(bags[index]))
    return sorted(found)


def slots(keys: c.BitsColumn, bits: c.Int) -> Indices:
    """Hash keys into a table of ``2 ** bits`` places."""
    places: c.Ints = np.empty(len(keys), dtype=np.intp)
    for index in range(len(keys)):
        key: c.Bits = int(keys[index])
        places[index] = (key * _GOLDEN_RATIO & _ALL_BITS) >> 64 - bits
    return np.asarray(places)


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
