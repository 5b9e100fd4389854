"""Each public set's own measure of an extracted text."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from statistics import fmean
from typing import NamedTuple

from training.data import Record

_WORD = re.compile(r"\w+")


class Score(NamedTuple):
    precision: float
    recall: float
    f1: float


def letters(text: str) -> str:
    return "".join(_WORD.findall(unicodedata.normalize("NFKC", text).lower()))


def word_bag(text: str) -> Counter:
    return Counter(_WORD.findall(text.lower()))


def word_runs(text: str) -> Counter:
    return _runs(tuple(_WORD.findall(text)), 4)


def letter_runs(text: str) -> Counter:
    return _runs(letters(text), 5)


def _runs(items: Sequence, length: int) -> Counter:
    starts = range(max(len(items) - length, 0) + 1) if items else ()
    return Counter(items[start : start + length] for start in starts)


def _score(precision: float, recall: float) -> Score:
    return Score(precision, recall, 2 * precision * recall / (precision + recall or 1))


@cache
def page_score(gold: str, text: str, units: Callable[[str], Counter]) -> Score:
    wanted, found = units(gold), units(text)
    if not wanted and not found:
        return Score(1, 1, 1)
    right = (wanted & found).total()
    return _score(right / (found.total() or 1), right / (wanted.total() or 1))


def set_score(name: str, records: Sequence[Record], texts: Sequence[str]) -> Score:
    pairs = list(zip(records, texts, strict=True))
    if name == "trafilatura":
        return _snippet_score(pairs)
    units = {"wcxb-dev": word_bag, "news424": word_runs, "zyte": word_runs}.get(name, letter_runs)
    scores = [page_score(record["text"] or "", text, units) for record, text in pairs]
    if units is not word_runs:
        return Score(*map(fmean, zip(*scores, strict=True)))
    # Here each mean leaves out the pages on which it would divide by zero.
    scored = list(zip(scores, pairs, strict=True))
    return _score(
        fmean(score.precision for score, (_, text) in scored if _WORD.search(text)),
        fmean(score.recall for score, (record, _) in scored if _WORD.search(record["text"])),
    )


def _snippet_score(pairs: list[tuple[Record, str]]) -> Score:
    found = Counter()
    for record, text in pairs:
        spaced = " ".join(text.split())
        for side in ("with", "without"):
            found.update((side, " ".join(s.split()) in spaced) for s in record[side] or ())
    right = found["with", True]
    return _score(
        right / (right + found["without", True] or 1), right / (right + found["with", False])
    )
