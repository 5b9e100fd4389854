"""The block model: a small neural network, run with numpy."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from crawlsift.analysis.content.features import Matrix, block_features
from crawlsift.analysis.document import Document
from crawlsift.analysis.models import load_arrays


@dataclass(frozen=True, slots=True)
class BlockModel:
    version: str
    weights: list[Matrix]
    biases: list[Matrix]

    def select(self, document: Document) -> NDArray[np.bool_]:
        """Return which blocks are main content. A page that shows text keeps some."""
        blocks = document.blocks
        if not len(blocks):
            return np.zeros(0, dtype=np.bool_)
        activations = block_features(document)
        for weights, biases in zip(self.weights[:-1], self.biases[:-1], strict=True):
            activations = np.maximum(activations @ weights + biases, 0)
        log_odds: Matrix = (activations @ self.weights[-1] + self.biases[-1])[:, 0]
        return log_odds > min(0.0, log_odds.max() - 1)


@cache
def shipped_model() -> BlockModel:
    arrays = load_arrays("content")
    layers = range(sum(name.startswith("weights") for name in arrays))
    return BlockModel(
        str(arrays["version"]),
        [arrays[f"weights{layer}"] for layer in layers],
        [arrays[f"biases{layer}"] for layer in layers],
    )
