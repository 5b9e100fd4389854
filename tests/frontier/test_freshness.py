from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawlsift.features.recrawl import freshness
from crawlsift.features.recrawl.queries import RecrawlCandidates
from crawlsift.features.recrawl.shortlist import Shortlist
from crawlsift.store.history import ChangeRecord

DAY = 86400


def known(evidence, waited, **columns):
    count = len(evidence)
    defaults = {
        "site": np.zeros(count, dtype=int),
        "hinted_rate": np.full(count, np.nan),
        "is_announced": np.zeros(count, dtype=bool),
        "weight": np.ones(count),
    }
    changes, changed_time, unchanged_time = np.array(evidence, dtype=float).T
    return freshness.KnownPages(
        waited=np.broadcast_to(np.array(waited, dtype=float), count),
        changes=changes,
        changed_time=changed_time,
        unchanged_time=unchanged_time,
        **defaults | {name: np.array(column) for name, column in columns.items()},
    )


def change_rates(pages):
    return freshness.Survey.of(pages).change_rates(pages)


def choose(pages, policy, most):
    return freshness.best(freshness.Survey.of(pages).gains(pages, policy), most)


def steady_frequencies(gain, rates, budget):
    """Those at which fetching the page with the highest gain settles: all gains are equal."""
    intervals = np.geomspace(1e-3, 1e5, 20_000)
    curves = [np.maximum.accumulate(gain(np.full_like(intervals, r), intervals)) for r in rates]
    low, high = 1e-9, 1e9
    for _ in range(80):
        level = (low * high) ** 0.5
        frequencies = np.array([1 / np.interp(level, curve, intervals) for curve in curves])
        low, high = (level, high) if frequencies @ budget[1] > budget[0] else (low, level)
    return frequencies


@pytest.mark.parametrize(
    ("gain", "expected"),
    [
        (freshness.freshness_gain, [1.15, 1.36, 1.35, 1.14, 0]),
        (freshness.age_gain, [0.83, 0.97, 1.03, 1.07, 1.09]),
    ],
)
def test_the_optimum_of_cho_and_garcia_molina(gain, expected):
    frequencies = steady_frequencies(gain, range(1, 6), (5, np.ones(5)))
    assert frequencies == pytest.approx(expected, abs=0.011)


def test_the_table_for_a_monthly_recrawl():
    rates, shares = 1 / np.array([1, 7, 30, 120, 365]), np.array([23, 15, 16, 16, 30]) / 100

    def means(frequencies):
        x = rates / frequencies
        fresh = -np.expm1(-x) / x
        return fresh @ shares, (1 / 2 - 1 / x + fresh / x) / frequencies @ shares

    budget = (1 / 30, shares)
    assert means(np.full(5, 1 / 30)) == pytest.approx((0.573, 5.61), rel=0.002)
    assert means(steady_frequencies(freshness.age_gain, rates, budget))[1] == pytest.approx(
        4.3, 0.005
    )
    best = means(steady_frequencies(freshness.freshness_gain, rates, budget))[0]
    assert best == pytest.approx(0.616, abs=0.002)


@pytest.mark.parametrize("changes_a_day", [0.2, 1, 2])
def test_a_rate_is_recovered_although_visits_miss_changes(changes_a_day):
    chance, histories = np.random.default_rng(0), []
    for _ in range(100):
        evidence = ChangeRecord()
        for changes in chance.poisson(changes_a_day, 60):
            evidence = evidence.after(DAY, has_changed=bool(changes))
        histories.append(evidence)
    rates = change_rates(known(histories, DAY)) * DAY
    assert np.median(rates) == pytest.approx(changes_a_day, rel=0.1)


def test_a_new_page_starts_from_its_site_and_its_sitemap():
    busy, quiet, new = (9, 9 * DAY, DAY), (0, 0, 300 * DAY), (0, 0, 0)
    hints = [np.nan] * 4 + [1 / DAY]
    pages = known([busy, quiet, new, new, new], DAY, site=[0, 1, 0, 1, 1], hinted_rate=hints)
    *_, on_busy, on_quiet, hinted = change_rates(pages)
    assert on_busy > hinted > on_quiet


def test_only_the_freshness_policy_gives_up_on_a_restless_page():
    pages = known([(30, 30 * DAY, 0), (2, 20 * DAY, 40 * DAY)], 20 * DAY)
    assert choose(pages, "age", 1).tolist() == [0]
    assert choose(pages, "freshness", 1).tolist() == [1]


@given(st.lists(st.lists(st.tuples(st.floats(0, 1e9), st.booleans()), max_size=5), min_size=1))
def test_any_history_gives_a_positive_rate(visits_by_page):
    histories = []
    for visits in visits_by_page:
        evidence = ChangeRecord()
        for gap, has_changed in visits:
            evidence = evidence.after(gap, has_changed=has_changed)
        histories.append(evidence)
    rates = change_rates(known(histories, 0))
    assert (np.isfinite(rates) & (rates > 0)).all()


@pytest.mark.parametrize("policy", ["age", "freshness", "uniform"])
def test_choosing_batch_by_batch_is_choosing_among_all(policy):
    chance, count = np.random.default_rng(0), 500
    pages = known(
        chance.uniform((0, DAY, DAY), (3, 9 * DAY, 90 * DAY), (count, 3)),
        chance.uniform(0, 30 * DAY, count),
        site=chance.integers(0, 7, count),
        hinted_rate=1 / chance.uniform(DAY, 99 * DAY, count),
    )
    batches = {
        tuple(ids): freshness.KnownPages(**{n: column[ids] for n, column in asdict(pages).items()})
        for ids in np.array_split(np.arange(count), 13)
    }
    survey, shortlist = freshness.Survey(7), Shortlist(20)
    for batch in batches.values():
        survey.add(batch)
    for ids, batch in batches.items():
        ones = np.ones(len(ids))
        candidates = RecrawlCandidates(np.array(ids), batch, ones, ones, ones)
        shortlist.offer(candidates, survey.gains(batch, policy), ones == 1)
    assert shortlist.best_first()["id"].tolist() == choose(pages, policy, 20).tolist()
