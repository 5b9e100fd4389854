"""The counting shortcuts against the definitions, written out."""

import math
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawlsift.features.mirrors.features import Population, are_named_alike, edit_distance
from crawlsift.features.mirrors.learning import Classifier, pareto_scores, train
from crawlsift.features.mirrors.sites import Site

rows = st.tuples(*[st.integers(0, 2)] * 4)
examples = st.lists(st.tuples(rows, st.booleans()), min_size=1, max_size=15)


def entropy(labels):
    shares = (labels.count(label) / len(labels) for label in set(labels))
    return -sum(share * math.log(share) for share in shares)


@given(examples)
def test_a_score_is_the_mean_confidence_of_the_rules_that_apply(examples):
    classifier = Classifier([row for row, _ in examples])
    scores = classifier.scores(classifier.count(np.array([label for _, label in examples])))
    row = examples[0][0]
    confidences = [
        np.mean([label for other, label in examples if all(other[n] == row[n] for n in tested)])
        for length in (1, 2, 3)
        for tested in combinations(range(4), length)
    ]
    assert scores[classifier.cell_of[0]] == pytest.approx(np.mean(confidences))


@given(examples)
def test_a_local_threshold_has_the_least_entropy_among_the_projected_rows(examples):
    classifier = Classifier([row for row, _ in examples])
    members = classifier.count(np.array([label for _, label in examples]))
    scores = classifier.scores(members)
    projected = [
        (scores[cell], label)
        for (row, label), cell in zip(examples, classifier.cell_of, strict=True)
        if any(np.equal(row, examples[0][0]))
    ]

    def impurity(cut):
        sides = ([label for s, label in projected if (s > cut) == high] for high in (False, True))
        return sum(len(side) * entropy(side) for side in sides)

    threshold = classifier.local_thresholds(members, scores)[classifier.cell_of[0]]
    assert impurity(threshold) == pytest.approx(min(impurity(s + 1e-9) for s, _ in projected))


@pytest.mark.parametrize(("threshold", "moved"), [(None, 2), (0.5, 2), (0.9, 0)])
def test_training_moves_the_rows_that_look_like_seeds(threshold, moved):
    trained = train([(1, 1)] * 8 + [(0, 0)] * 20, np.arange(28) < 6, threshold)
    assert trained.is_member.tolist() == [number < 6 + moved for number in range(28)]


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=2))
def test_pareto_scores_count_the_dominated(points):
    counts = [sum(p != q and p[0] >= q[0] and p[1] >= q[1] for q in points) for p in points]
    assert pareto_scores(*np.array(points).T) * (len(points) - 1) == pytest.approx(counts)


def test_the_five_features():
    sites = [
        Site("http://www.a.test", {"/": 1, "/x": 2}, "192.0.2.1"),
        Site("http://a.test", {"/": 1, "/x": 2}, "192.0.2.1"),
        Site("http://b.test", {"/": 1, "/y": 2}, "192.0.2.2"),
        Site("http://c.example", {}),
        Site("http://d.example", {}),
    ]
    population = Population(sites)
    twins, neighbours, unknown = (
        population.features(sites[a], sites[b], 0) for a, b in ((0, 1), (1, 2), (3, 4))
    )
    assert (twins.ndist, twins.ip4, twins.ip3, twins.fullpath) == (4, 1, 0.5, pytest.approx(1))
    assert (neighbours.ip4, neighbours.ip3, unknown.ip4, unknown.fullpath) == (0, 0.5, 0, 0)
    assert neighbours.fullpath == pytest.approx(
        1 / math.hypot(1, 1 + math.log(3 / 2)) / math.hypot(1, 1 + math.log(3))
    )
    assert twins.nmatch > neighbours.nmatch > 0
    assert edit_distance("kitten", "sitting") == 3


@pytest.mark.parametrize(
    ("one", "other", "alike"),
    [
        ("www.example.com", "example.com", True),
        ("example.gov.br", "www.example.br", True),
        ("a.example.com", "b.example.com", False),
        ("example.com", "example.com", False),
        ("127.0.0.2", "127.0.0.3", False),
    ],
)
def test_seeds_differ_by_www_or_suffix(one, other, alike):
    assert are_named_alike(one, other) is alike
