"""Short summaries of a text, by which similar texts find each other."""

from typing import NamedTuple

import cython
import numpy as np

from crawlsift.analysis.compiled import native as c

# Two texts that share 90% of their word triples agree in one of 6 bands of 4 minima with a chance
# of 99.8%, and two that share 40% with one of 14%.
_BANDS = cython.declare(c.Int, 6)
_MINIMA_PER_BAND = cython.declare(c.Int, 4)
_BIN_SIZE = cython.declare(c.Bits, 0xFFFFFFFFFFFFFFFF // 24)
_ENDS_OF_A_LONG_TEXT = 4000
# From here on (CJK), each character counts as a word.
_FIRST_UNSPACED_CHARACTER = cython.declare(c.Bits, 0x2E80)
_IS_ALPHANUMERIC = cython.declare(c.Bytes, bytes([chr(code).isalnum() for code in range(128)]))
_ALL_BITS = cython.declare(c.Bits, 0xFFFFFFFFFFFFFFFF)
_FIRST_ODD = cython.declare(c.Bits, 0x9E3779B97F4A7C15)
_SECOND_ODD = cython.declare(c.Bits, 0xBF58476D1CE4E5B9)
_THIRD_ODD = cython.declare(c.Bits, 0x94D049BB133111EB)


class Sketch(NamedTuple):
    simhash: int
    """64 bits, signed as SQLite stores them. Similar texts differ in few."""
    bands: tuple[int, ...]
    """Of a MinHash. Similar texts very likely share one."""


def fingerprint(text: str) -> int:
    return sketch(text).simhash


def sketch(text: str) -> Sketch:
    if len(text) > 2 * _ENDS_OF_A_LONG_TEXT:
        text = f"{text[:_ENDS_OF_A_LONG_TEXT]} {text[len(text) - _ENDS_OF_A_LONG_TEXT :]}"
    triples = _word_triples(text.lower())
    return Sketch(_simhash(triples), _bands(triples)) if len(triples) else Sketch(0, ())


@cython.cfunc
def _word_triples(text: str) -> np.ndarray:
    """Return the distinct hashes, sorted."""
    words: c.BitsColumn = np.zeros(len(text) + 3, dtype=np.uint64)
    count: c.Int = _hash_words(text, words)
    result = np.empty(max(count - 2, min(count, 1)), dtype=np.uint64)
    triples: c.BitsColumn = result
    for index in range(len(triples)):
        first: c.Bits = int(words[index])
        second: c.Bits = int(words[index + 1])
        third: c.Bits = int(words[index + 2])
        triples[index] = _mix(first * _FIRST_ODD + second * _SECOND_ODD + third & _ALL_BITS)
    result.sort()
    distinct: c.Int = 0
    for index in range(len(triples)):
        if not distinct or triples[index] != triples[distinct - 1]:
            triples[distinct] = triples[index]
            distinct += 1
    return result[:distinct]


@cython.cfunc
def _hash_words(text: str, words: c.BitsColumn) -> c.Int:
    """A word is the sum over its letters, each taken with the one after it. Return their number."""
    count: c.Int = 0
    word: c.Bits = 0
    last: c.Bits = 0
    for character in text + " ":
        letter: c.Bits = ord(character)
        if 0xD800 <= letter <= 0xDFFF or (letter < 128 and not _IS_ALPHANUMERIC[letter]):
            letter = 0
        if last:
            word = word + last * (letter * _FIRST_ODD + _SECOND_ODD) & _ALL_BITS
            if not letter or max(last, letter) >= _FIRST_UNSPACED_CHARACTER:
                words[count], word = _mix(word), 0
                count += 1
        last = letter
    return count


@cython.cfunc
def _simhash(triples: c.BitsColumn) -> int:
    """Each bit is that of the majority."""
    ones: c.Ints = np.zeros(64, dtype=np.intp)
    bit: c.Int
    for index in range(len(triples)):
        triple: c.Bits = int(triples[index])
        for bit in range(64):
            ones[bit] += triple >> bit & 1
    majority: c.Bits = 0
    for bit in range(63, -1, -1):
        majority = 2 * majority + (1 if ones[bit] > len(triples) // 2 else 0)
    return int.from_bytes(int(majority).to_bytes(8, "little"), signed=True)


@cython.cfunc
def _bands(triples: c.BitsColumn) -> tuple[int, ...]:
    """One permutation suffices: the sorted hashes give each bin's minimum, or the next bin's."""
    sums: c.BitsColumn = np.zeros(_BANDS, dtype=np.uint64)
    index: c.Int = 0
    bin_start: c.Bits = 0
    for number in range(_BANDS * _MINIMA_PER_BAND):
        while index < len(triples) and triples[index] < bin_start:
            index += 1
        minimum: c.Bits = int(triples[index % len(triples)])
        total: c.Bits = int(sums[number % _BANDS])
        sums[number % _BANDS] = total + minimum & _ALL_BITS
        bin_start += _BIN_SIZE
    return tuple([_mix(int(sums[band])) >> 17 for band in range(_BANDS)])


@cython.cfunc
def _mix(number: c.Bits) -> c.Bits:
    number = (number ^ number >> 30) * _SECOND_ODD & _ALL_BITS
    number = (number ^ number >> 27) * _THIRD_ODD & _ALL_BITS
    return number ^ number >> 31
