"""A lazy associative classifier (LAC), trained without labels by expectation-maximisation.

A row is a pair of sites, as the intervals into which its features fall. Rows that are alike form a
cell and share one score, so the work depends on the number of cells, which is bounded.
"""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_LONGEST_RULE = 3

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Row = tuple[int, ...]


class Classifier:
    def __init__(self, rows: Sequence[Row]) -> None:
        self._cells, cell_of = np.unique(np.array(rows), axis=0, return_inverse=True)
        self.cell_of = cell_of.ravel()
        self._sizes = np.bincount(self.cell_of).astype(np.float64)
        columns = range(self._cells.shape[1])
        # For each set of features that a rule can test, the cells that it cannot tell apart.
        self._groupings = [
            np.unique(self._cells[:, tested], axis=0, return_inverse=True)[1].ravel()
            for length in range(1, _LONGEST_RULE + 1)
            for tested in combinations(columns, length)
        ]

    def count(self, is_member: Flags) -> Floats:
        """Return how many rows of each cell are in the class."""
        return np.bincount(self.cell_of, is_member).astype(np.float64)

    def scores(self, members: Floats) -> Floats:
        """Return for each cell the mean confidence of the rules "its intervals -> the class".

        Only rules that hold for the cell are made, which is the projection of the training rows.
        """
        confidences = [
            (np.bincount(group, members) / np.bincount(group, self._sizes))[group]
            for group in self._groupings
        ]
        scores: Floats = np.mean(confidences, axis=0)
        return scores

    def local_thresholds(self, members: Floats, scores: Floats) -> Floats:
        """Return for each cell the cut of least entropy among the rows that share an interval."""
        order = np.argsort(scores)
        cells, members, sizes, scores = (
            a[order] for a in (self._cells, members, self._sizes, scores)
        )
        projections = ((cells == cell).any(axis=1) for cell in self._cells)
        return np.array([_purest_cut(scores[p], members[p], sizes[p]) for p in projections])


class TrainedClassifier(NamedTuple):
    scores: Floats
    """For each row, how much it looks like the seeds."""
    is_member: Flags


def train(rows: Sequence[Row], is_seed: Flags, threshold: float | None = None) -> TrainedClassifier:
    """Move rows into the seeds' class until none moves. No threshold means local ones."""
    classifier, is_member = Classifier(rows), is_seed
    while True:
        members = classifier.count(is_member)
        scores = classifier.scores(members)
        cut = classifier.local_thresholds(members, scores) if threshold is None else threshold
        # Rows move one way only, so this ends.
        moving = (scores > cut)[classifier.cell_of] & ~is_member
        if not moving.any():
            return TrainedClassifier(scores[classifier.cell_of], is_member)
        is_member = is_member | moving


def pareto_scores(first: Floats, second: Floats) -> Floats:
    """Return the share of the other rows that each dominates: no worse in both, better in one."""
    points, point_of, sizes = np.unique(
        np.column_stack((first, second)), axis=0, return_inverse=True, return_counts=True
    )
    no_better = np.array([sizes[(points <= point).all(axis=1)].sum() for point in points])
    shares: Floats = (no_better - sizes)[point_of.ravel()] / max(len(first) - 1, 1)
    return shares


def _purest_cut(scores: Floats, members: Floats, sizes: Floats) -> float:
    """``scores`` are ascending. Where there is nothing to separate, the majority decides."""
    cuts = np.flatnonzero(np.diff(scores) > 1e-12)
    if not len(cuts) or not members.any():
        return 0.5
    low_members, low_sizes = members.cumsum()[cuts], sizes.cumsum()[cuts]
    entropy = _total_entropy(low_members, low_sizes) + _total_entropy(
        members.sum() - low_members, sizes.sum() - low_sizes
    )
    best = cuts[entropy.argmin()]
    return float(scores[best] + scores[best + 1]) / 2


def _total_entropy(members: Floats, sizes: Floats) -> Floats:
    parts = np.array([members, sizes - members])
    total: Floats = -(parts * np.log(np.maximum(parts, 1) / sizes)).sum(axis=0)
    return total
