"""The learned part: for each kind, boosted trees over the features and one score of the terms."""

from dataclasses import dataclass
from functools import cache
from itertools import repeat
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from crawlsift.analysis.models import load_arrays
from crawlsift.analysis.problems.features import term_value
from crawlsift.analysis.problems.forest import Forest
from crawlsift.analysis.problems.meaning import MeaningModel
from crawlsift.page import Kind

Floats = NDArray[np.float32]


@dataclass(frozen=True, slots=True)
class TermWeights:
    """A linear model of words: it knows what the lexicon lacks, in the languages of its data."""

    rows: dict[str, int]
    weights: Floats
    """By place, term and kind. Term 0 stands for all unknown ones, and weighs nothing."""

    def scores(self, terms_by_place: list[list[str]]) -> Floats:
        scores = np.zeros(self.weights.shape[2], dtype=np.float32)
        for place, terms in enumerate(terms_by_place):
            rows = np.fromiter(map(self.rows.get, terms, repeat(0)), np.intp, len(terms))
            scores += self.weights[place].take(rows, axis=0).sum(axis=0) * term_value(terms)
        return scores


@dataclass(frozen=True, slots=True)
class ProblemModel:
    version: str
    kinds: list[Kind]
    meanings: MeaningModel
    terms: TermWeights
    forest: Forest
    calibration: Floats
    """The slope and the offset that turn the trees' log odds into those of a real crawl."""

    @classmethod
    def from_arrays(cls, arrays: dict[str, NDArray[Any]]) -> Self:
        terms = arrays["terms"].tobytes().decode().split("\n")
        rows = {term: row for row, term in enumerate(terms, start=1)}
        return cls(
            version=str(arrays["version"]),
            kinds=[Kind(kind) for kind in arrays["kinds"]],
            meanings=MeaningModel.from_arrays(arrays),
            terms=TermWeights(rows, arrays["weights"].astype(np.float32)),
            forest=Forest(
                roots=arrays["roots"].astype(np.intp),
                feature=arrays["feature"].astype(np.intp),
                threshold=arrays["threshold"],
                children=arrays["children"].astype(np.intp),
                value=arrays["value"],
            ),
            calibration=arrays["calibration"],
        )

    def scores(self, features: dict[str, float], terms: list[list[str]]) -> dict[Kind, float]:
        """Return for each kind the probability that the page has it as a major problem."""
        row = np.array([*features.values(), *self.terms.scores(terms)], dtype=np.float32)
        slope, offset = self.calibration
        probabilities = 1 / (1 + np.exp(-(slope * self.forest.log_odds(row) + offset)))
        return dict(zip(self.kinds, probabilities.tolist(), strict=True))


@cache
def shipped_model() -> ProblemModel:
    return ProblemModel.from_arrays(load_arrays("problems"))
