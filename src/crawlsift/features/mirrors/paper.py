"""Two classifiers from automatic seeds, and their Pareto aggregation, after Carvalho et al.

PU starts from pairs that are surely replicas, NU from pairs that surely are not.
"""

import random
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from crawlsift.features.mirrors.features import PairFeatures, Population, are_named_alike
from crawlsift.features.mirrors.learning import Flags, Floats, pareto_scores, train
from crawlsift.features.mirrors.sites import Site

PAPER_FEATURES: tuple[str, ...] = ("ndist", "nmatch", "ip4", "ip3", "fullpath")
# Names define the seeds, so with features of names EM learns that definition and moves nothing.
CONTENT_FEATURES: tuple[str, ...] = ("fullpath", "agreement")


class Examples(NamedTuple):
    candidates: list[PairFeatures]
    is_named_alike: Flags
    unsuspected: list[PairFeatures]
    """Of random pairs that are no candidates."""


class Ranking(NamedTuple):
    """One value for each candidate."""

    scores: Floats
    is_replica: Flags


def gather_examples(sites: Sequence[Site], agreement: dict[tuple[int, int], float]) -> Examples:
    """``agreement`` holds the candidates, as ascending positions in ``sites``."""
    population, chance = Population(sites), random.Random(0)
    draws = (sorted(chance.sample(range(len(sites)), 2)) for _ in range(len(agreement)))
    unsuspected = sorted({(one, other) for one, other in draws} - agreement.keys())
    return Examples(
        [population.features(sites[a], sites[b], score) for (a, b), score in agreement.items()],
        np.array([are_named_alike(sites[a].hostname, sites[b].hostname) for a, b in agreement]),
        [population.features(sites[a], sites[b], 0) for a, b in unsuspected],
    )


def rank_by_pu(examples: Examples, names: Sequence[str], threshold: float | None) -> Ranking:
    rows = [features.intervals(names) for features in examples.candidates]
    return Ranking(*train(rows, examples.is_named_alike, threshold))


def rank_by_nu(examples: Examples, names: Sequence[str], threshold: float | None) -> Ranking:
    rows = [features.intervals(names) for features in examples.candidates + examples.unsuspected]
    count = len(examples.candidates)
    scores, is_unrelated = train(rows, np.arange(len(rows)) >= count, threshold)
    return Ranking(1 - scores[:count], ~is_unrelated[:count])


def rank_by_both(examples: Examples, names: Sequence[str], threshold: float | None) -> Ranking:
    pu, nu = rank_by_pu(examples, names, threshold), rank_by_nu(examples, names, threshold)
    return Ranking(pareto_scores(pu.scores, nu.scores), pu.is_replica & nu.is_replica)
