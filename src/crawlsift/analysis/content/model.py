"""The block model: a vocabulary and the weights of a small network."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from crawlsift.analysis.blas import on_one_thread
from crawlsift.analysis.content.features import Features, Matrix
from crawlsift.analysis.content.network import PAGE_TYPES, Inputs, Pass, Weights
from crawlsift.analysis.content.words import Vocabulary
from crawlsift.analysis.models import load_arrays


@dataclass(frozen=True, slots=True)
class BlockModel:
    version: str
    vocabulary: Vocabulary
    weights: Weights

    def inputs(self, features: Features) -> Inputs:
        words, known = self.vocabulary.look_up(features.words)
        return Inputs(
            features.outline,
            features.blocks,
            features.sections,
            features.size,
            words,
            features.bags[known],
        )

    def predict(self, features: Features) -> tuple[Matrix, str]:
        """Return the log odds that each block is content, and the type of the page."""
        with on_one_thread():
            scores, types = Pass(self.weights, self.inputs(features)).forward()
        return scores, PAGE_TYPES[types.argmax()]

    def save(self, path: Path) -> None:
        halved = {name: array.astype(np.float16) for name, array in self.weights.items()}
        np.savez_compressed(
            path, allow_pickle=False, version=self.version, words=self.vocabulary.keys, **halved
        )


@cache
def shipped_model() -> BlockModel:
    arrays = load_arrays("content")
    version, vocabulary = str(arrays.pop("version")), Vocabulary(arrays.pop("words"))
    return BlockModel(version, vocabulary, {n: a.astype(np.float32) for n, a in arrays.items()})
