"""Boosted trees, with the nodes of all of them in one table."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from crawlsift.analysis.compiled import native as c


@dataclass(frozen=True, slots=True)
class Forest:
    roots: NDArray[np.intp]
    """By kind and tree."""
    feature: NDArray[np.intp]
    threshold: NDArray[np.float32]
    children: NDArray[np.intp]
    """Two for each node. A leaf is its own child."""
    value: NDArray[np.float32]

    def log_odds(self, features: c.Singles) -> NDArray[np.float32]:
        roots: c.Ints = self.roots.ravel()
        feature: c.Ints = self.feature
        threshold: c.Singles = self.threshold
        children: c.Ints = self.children
        leaves: c.Ints = np.empty(len(roots), dtype=np.intp)
        for tree in range(len(roots)):
            node: c.Int = roots[tree]
            while children[2 * node] != node:
                node = children[2 * node + (1 if features[feature[node]] > threshold[node] else 0)]
            leaves[tree] = node
        sums: NDArray[np.float32] = self.value.take(leaves).reshape(self.roots.shape).sum(axis=1)
        return sums
