"""The problem model: one logistic regression per kind, whose weights explain its verdicts."""

from dataclasses import dataclass
from functools import cache
from itertools import repeat
from math import sqrt

import numpy as np
from numpy.typing import NDArray

from crawlsift.analysis.document import Document
from crawlsift.analysis.models import load_arrays
from crawlsift.analysis.problems.features import PLACES, passage_terms, passages, size_terms
from crawlsift.page import Kind, Problem, Severity

SIZE_TERM_VALUE = 0.3
_LONGEST_QUOTE = 120


@dataclass(frozen=True, slots=True)
class ProblemModel:
    version: str
    kinds: list[Kind]
    vocabulary: dict[str, int]
    weights: NDArray[np.float32]
    """By place, term and kind. Term 0 stands for all unknown ones, and weighs nothing."""
    biases: NDArray[np.float32]
    thresholds: NDArray[np.float32]

    def detect(self, document: Document, text: str) -> list[Problem]:
        quotes = passages(document, text)
        support = {}
        for place, passage in quotes.items():
            terms = passage_terms(place, passage)
            support[place] = self._weights(place, terms).sum(axis=0) * term_value(terms)
        size = self._weights("size", size_terms(document, text)).sum(axis=0) * SIZE_TERM_VALUE
        scores = 1 / (1 + np.exp(-(sum(support.values()) + size + self.biases)))
        problems = []
        for column in np.flatnonzero(scores >= self.thresholds):
            places = sorted(support, key=lambda place: -support[place][column])
            telling = [place for place in places if support[place][column] > 0][:2]
            evidence = tuple(self._quote(place, quotes[place], column) for place in telling)
            score = round(float(scores[column]), 3)
            evidence = evidence or (f"only {len(text)} characters of text",)
            problems.append(Problem(self.kinds[column], Severity.MAJOR, score, evidence))
        return problems

    def _weights(self, place: str, terms: list[str]) -> NDArray[np.float32]:
        rows = np.fromiter(map(self.vocabulary.get, terms, repeat(0)), np.intp, len(terms))
        weights: NDArray[np.float32] = self.weights[PLACES.index(place)].take(rows, axis=0)
        return weights

    def _quote(self, place: str, passage: str, column: np.intp) -> str:
        if place == "markup":
            terms = passage_terms(place, passage)
            strongest = np.argsort(-self._weights(place, terms)[:, column])[:3]
            return "markup names: " + ", ".join(terms[index] for index in strongest)
        return f'{place}: "{" ".join(passage.split())[:_LONGEST_QUOTE]}"'


def term_value(terms: list[str]) -> float:
    """A word says more in a passage of three words than in one of a hundred."""
    return 2 / sqrt(len(terms) + 4)


@cache
def shipped_model() -> ProblemModel:
    arrays = load_arrays("problems")
    terms = arrays["terms"].tobytes().decode().split("\n")
    return ProblemModel(
        version=str(arrays["version"]),
        kinds=[Kind(kind) for kind in arrays["kinds"]],
        vocabulary={term: row for row, term in enumerate(terms, start=1)},
        weights=arrays["weights"],
        biases=arrays["biases"],
        thresholds=arrays["thresholds"],
    )
