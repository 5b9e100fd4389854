"""What a passage means, in any of some fifty languages and in words that no list holds.

Each piece of a word has a vector, taken from a multilingual sentence encoder and then trained for
this task. One layer reads three pieces at a time, so that "not" can change "found", and a second
sums the passage up.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from crawlsift.analysis.blas import on_one_thread
from crawlsift.analysis.problems.meaning.pieces import Pieces
from crawlsift.analysis.problems.meaning.windows import pool, windows
from crawlsift.page import Kind

Matrix = NDArray[np.float32]

MEANINGS = (
    *(Kind.ERROR, Kind.CAPTCHA, Kind.PLACEHOLDER, Kind.LOGIN_WALL, Kind.UNRENDERED),
    *(Kind.CONSENT_WALL, None),
)
"""A passage is the notice of one of these kinds, or of none."""
LAYERS = ("window", "passage", "meaning")


@dataclass(frozen=True, slots=True)
class MeaningModel:
    pieces: Pieces
    vectors: NDArray[np.int8]
    weights: Mapping[str, Matrix]

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Self:
        names = (*LAYERS, *(f"{layer}_bias" for layer in LAYERS))
        weights = {name: arrays[name].astype(np.float32) for name in names}
        return cls(Pieces(arrays["pieces"]), arrays["vectors"], weights)

    def chances(self, texts: Sequence[str]) -> Matrix:
        """Return a row for each text, with the probability of each of the meanings."""
        pieces, ends = self.pieces.split(texts)
        weights = self.weights
        with on_one_thread():
            seen = windows(self.vectors, pieces, ends) @ weights["window"]
            state = pool(seen, weights["window_bias"], ends) @ weights["passage"]
            state = np.maximum(state + weights["passage_bias"], 0)
            odds = np.exp((state @ weights["meaning"] + weights["meaning_bias"]).clip(-40, 40))
        chances: Matrix = odds / odds.sum(axis=1, keepdims=True)
        return chances
