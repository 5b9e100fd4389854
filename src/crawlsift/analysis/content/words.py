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
    _columns: tuple[Keys, Indices]

    def __init__(self, expected: c.Int) -> None:
        self._count = 0
        self._use(np.empty(expected + 1, dtype=np.uint64), np.empty(expected + 1, dtype=np.intp))

    def columns(self) -> tuple[Keys, Indices]:
        return self._columns[0][: self._count], self._columns[1][: self._count]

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
            self._use(np.tile(self._columns[0], 2), np.tile(self._columns[1], 2))
        self._keys[self._count], self._bags[self._count] = key, bag
        self._count += 1
        return 0

    @cython.cfunc
    def _use(self, keys: Keys, bags: Indices) -> c.Int:
        self._columns, self._keys, self._bags = (keys, bags), keys, bags
        return 0


@cython.cfunc
def _is_hump(before: c.Int, byte: c.Int) -> c.Bool:
    return before >= ord("a") and ord("A") <= byte <= ord("Z")


def words_of(text: str) -> Keys:
    words = WordList(len(text))
    words.add_texts(text.encode(errors="replace") + b"\0", 0, Place.TEXT)
    return words.columns()[0]


def bags_with(wanted: c.BitsColumn, words: c.BitsColumn, bags: c.Ints) -> list[int]:
    """Return each bag that holds one of a few words, once."""
    found = set()
    for choice in range(len(wanted)):
        for index in range(len(words)):
            if words[index] == wanted[choice]:
                found.add(int(bags[index]))
    return sorted(found)


def slots(keys: c.BitsColumn, bits: c.Int) -> Indices:
    """Hash keys into a table of ``2 ** bits`` places."""
    result = np.empty(len(keys), dtype=np.intp)
    places: c.Ints = result
    for index in range(len(keys)):
        places[index] = _slot(int(keys[index]), bits)
    return result


@cython.cfunc
def _slot(key: c.Bits, bits: c.Int) -> c.Int:
    return (key * _GOLDEN_RATIO & _ALL_BITS) >> 64 - bits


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
        return _look_up(keys, self.keys, self._numbers, self._BITS)


@cython.cfunc
def _look_up(
    keys: c.BitsColumn, known: c.BitsColumn, number_of_slot: c.Shorts, bits: c.Int
) -> tuple[Indices, Indices]:
    found = np.empty((2, len(keys)), dtype=np.intp)
    numbers: c.Ints = found[0]
    places: c.Ints = found[1]
    count: c.Int = 0
    for place in range(len(keys)):
        numbers[count], places[count] = number_of_slot[_slot(int(keys[place]), bits)], place
        count += known[numbers[count]] == keys[place]
    return found[0, :count], found[1, :count]
