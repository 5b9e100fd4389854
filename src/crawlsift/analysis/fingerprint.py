"""Short summaries of a text, by which similar texts find each other."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.uint64]

# Two texts that share 90% of their word triples agree in one of 6 bands of 4 minima with a chance
# of 99.8%, and two that share 40% with one of 14%.
_BANDS, _MINIMA_PER_BAND = 6, 4
_BIN_STARTS = np.arange(_BANDS * _MINIMA_PER_BAND, dtype=np.uint64) * np.uint64(
    2**64 // (_BANDS * _MINIMA_PER_BAND)
)
_ENDS_OF_A_LONG_TEXT = 4000
_FIRST_UNSPACED_CHARACTER = 0x2E80  # From here on (CJK), each character counts as a word.
_IS_WORD_CHARACTER = np.array([chr(code).isalnum() or code == 128 for code in range(129)])
_ODD = [np.uint64(n) for n in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB)]


class Sketch(NamedTuple):
    simhash: int
    """64 bits, signed as SQLite stores them. Similar texts differ in few."""
    bands: tuple[int, ...]
    """Of a MinHash. Similar texts very likely share one."""


def fingerprint(text: str) -> int:
    return sketch(text).simhash


def sketch(text: str) -> Sketch:
    if len(text) > 2 * _ENDS_OF_A_LONG_TEXT:
        text = f"{text[:_ENDS_OF_A_LONG_TEXT]} {text[-_ENDS_OF_A_LONG_TEXT:]}"
    triples = _word_triples(text)
    if not len(triples):
        return Sketch(0, ())
    bits = np.unpackbits(triples.astype("<u8").view(np.uint8)).reshape(-1, 64)
    simhash = np.packbits(bits.sum(axis=0, dtype=np.uint16) > len(triples) // 2)
    # One permutation suffices: the sorted hashes give each bin's minimum, or the next bin's.
    minima = triples[triples.searchsorted(_BIN_STARTS) % len(triples)]
    bands = _mix(minima.reshape(_MINIMA_PER_BAND, _BANDS).sum(axis=0)) >> np.uint64(17)
    return Sketch(int.from_bytes(simhash.tobytes(), signed=True), tuple(bands.tolist()))


def _word_triples(text: str) -> Hashes:
    """Return the distinct hashes, sorted."""
    codes = np.frombuffer(f" {text.lower()} ".encode("utf-32-le", "replace"), dtype="<u4")
    in_word = _IS_WORD_CHARACTER[np.minimum(codes, 128)]
    letters = (codes * in_word).astype(np.uint64)
    is_unspaced = codes >= _FIRST_UNSPACED_CHARACTER
    starts = np.flatnonzero(in_word[1:] & (~in_word[:-1] | is_unspaced[1:] | is_unspaced[:-1]))
    if not len(starts):
        return np.zeros(0, dtype=np.uint64)
    # A word is the sum over its letters, each taken with the one after it.
    words = np.add.reduceat(letters[1:-1] * (letters[2:] * _ODD[0] + _ODD[1]), starts)
    words = np.append(_mix(words), np.zeros(max(0, 3 - len(words)), dtype=np.uint64))
    triples = np.sort(_mix(words[:-2] * _ODD[0] + words[1:-1] * _ODD[1] + words[2:]))
    distinct: Hashes = triples[np.append(True, triples[1:] != triples[:-1])]
    return distinct


def _mix(numbers: Hashes) -> Hashes:
    numbers = (numbers ^ numbers >> np.uint64(30)) * _ODD[1]
    numbers = (numbers ^ numbers >> np.uint64(27)) * _ODD[2]
    return numbers ^ numbers >> np.uint64(31)
