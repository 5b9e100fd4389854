"""The choice among candidates: a conditional logit, in which "none of them" competes too."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from itertools import repeat
from math import exp
from pathlib import Path
from typing import Self

import numpy as np

from crawlsift.analysis.models import load_arrays

Weights = dict[str, float]


@dataclass(slots=True)
class Candidate:
    value: str
    features: set[str] = field(default_factory=set)
    """Of all its mentions together."""
    block: int | None = None
    """Where a reader first sees it."""
    is_declared: bool = False
    """Whether markup says in so many words that this is the page's own."""


class Ballot:
    """The candidates for one field, by a key that their spellings share."""

    def __init__(self) -> None:
        self.candidates: dict[str, Candidate] = {}
        self.none = {"none"}
        """The features of the page, which speak for or against its having a value at all."""
        self.is_settled = False

    def settled_on(self, candidate: Candidate) -> Self:
        """Most articles leave no doubt, which saves the search for other candidates."""
        self.candidates, self.is_settled = {candidate.value: candidate}, True
        return self

    def add(
        self, key: str, value: str, features: Iterable[str], block: int | None = None
    ) -> Candidate:
        candidate = self.candidates.get(key) or self.candidates.setdefault(key, Candidate(value))
        candidate.features.update(features)
        if candidate.block is None:
            candidate.block = block
        return candidate


@dataclass(frozen=True, slots=True)
class Ranker:
    weights: Weights
    threshold: float
    """The least probability at which a value is given."""

    def choose(self, ballot: Ballot) -> Candidate | None:
        """Where the model is unsure, the likeliest of the declared values stands."""
        candidates = list(ballot.candidates.values())
        if not candidates or ballot.is_settled:
            return candidates[0] if candidates else None
        scores = [self._score(candidate.features) for candidate in candidates]
        none = self._score(ballot.none)
        top = max(none, *scores)
        total = sum(exp(score - top) for score in (none, *scores))
        eligible = [
            (score, -index)
            for index, score in enumerate(scores)
            if exp(score - top) >= self.threshold * total or candidates[index].is_declared
        ]
        return candidates[-max(eligible)[1]] if eligible else None

    def _score(self, features: set[str]) -> float:
        # The weights are half floats, so their sum is exact in whatever order a set gives them.
        return sum(map(self.weights.get, features, repeat(0.0)))


@dataclass(frozen=True, slots=True)
class MetadataModel:
    headline: Ranker
    date: Ranker
    author: Ranker

    def save(self, path: Path) -> None:
        arrays = {}
        for name in FIELDS:
            ranker: Ranker = getattr(self, name)
            arrays[f"{name}_features"] = np.frombuffer("\n".join(ranker.weights).encode(), np.uint8)
            arrays[f"{name}_weights"] = np.array([*ranker.weights.values()], dtype=np.float16)
            arrays[f"{name}_threshold"] = np.array(ranker.threshold)
        np.savez_compressed(path, allow_pickle=False, **arrays)

    @classmethod
    def load(cls) -> Self:
        arrays = load_arrays("metadata")

        def ranker(name: str) -> Ranker:
            features = arrays[f"{name}_features"].tobytes().decode().split("\n")
            weights = dict(zip(features, arrays[f"{name}_weights"].tolist(), strict=True))
            return Ranker(weights, float(arrays[f"{name}_threshold"]))

        return cls(*map(ranker, FIELDS))


FIELDS = ("headline", "date", "author")
shipped_model = cache(MetadataModel.load)
