"""Which pages to fetch again, after Cho and Garcia-Molina. See docs/methods/freshness.md.

A page's changes are taken to be a Poisson process. Rates are per second.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from crawlsift.summary.counts import Outlook

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

_RATE_OF_THE_UNKNOWN = 1 / (30 * 86400)
# What a page's site and sitemap say counts as much as this many observed changes.
_WEIGHT_OF_THE_PRIOR = 0.5
_WEIGHT_OF_THE_COLLECTION = 1.0
_STRONGEST_HINT = np.log(10)


@dataclass(frozen=True, slots=True, kw_only=True)
class KnownPages:
    """One row per page."""

    site: Indices
    waited: Floats
    """Seconds since its last visit."""
    changes: Floats
    changed_time: Floats
    unchanged_time: Floats
    hinted_rate: Floats
    """What its sitemap or its date of modification suggests, or NaN."""
    is_announced: NDArray[np.bool_]
    """Whether its sitemap says that it has changed."""
    weight: Floats


def choose(pages: KnownPages, policy: str, most: int) -> Indices:
    """Return the rows whose fetch gains most, best first. Those whose weight is NaN come last."""
    gain = pages.weight * pages.waited if policy == "uniform" else _weighted_gain(pages, policy)
    best = np.argpartition(-gain, most)[:most] if most < len(gain) else np.arange(len(gain))
    return best[np.argsort(-gain[best], kind="stable")]


def outlook(pages: KnownPages, counted: NDArray[np.bool_]) -> Outlook:
    rate, waited = change_rates(pages)[counted], pages.waited[counted]
    is_announced = pages.is_announced[counted]
    stale = -np.expm1(-rate * waited)
    age = np.where(is_announced, waited / 2, np.maximum(waited - stale / rate, 0))
    return Outlook(1 - float(np.maximum(stale, is_announced).mean()), float(age.mean()))


def change_rates(pages: KnownPages) -> Floats:
    """Estimate the collection's rate, from it each site's, and from that each page's."""
    evidence = (pages.changes, pages.changed_time, pages.unchanged_time)
    gap = max(float(pages.waited.mean()), 1e-3)
    changes, changed_time, unchanged_time = (np.array([column.sum()]) for column in evidence)
    overall = np.array([_RATE_OF_THE_UNKNOWN])
    if changed_time + unchanged_time > 0:
        overall = _likeliest_rate(changes + 1, changed_time + gap, unchanged_time + gap)
    by_site = [np.bincount(pages.site, column).astype(np.float64) for column in evidence]
    site_rates = _shrunk(*by_site, prior=overall, gap=gap, weight=_WEIGHT_OF_THE_COLLECTION)
    prior = site_rates[pages.site] * _hint_factors(pages, is_measured=by_site[1] + by_site[2] > 0)
    # Young pages change more than the old ones that set their site's rate, and a visit too many
    # costs little. So a page starts halfway, by ratio, between that rate and one change a visit.
    prior = np.maximum(prior, np.sqrt(prior / gap))
    return _shrunk(*evidence, prior=prior, gap=gap, weight=_WEIGHT_OF_THE_PRIOR)


def age_gain(rate: Floats, waited: Floats) -> Floats:
    """The age that one more fetch saves. It grows without bound, so no page starves."""
    expected = rate * waited
    exact = waited**2 / 2 - freshness_gain(rate, waited) / rate
    return np.where(expected < 1e-3, expected * waited**2 / 3, exact)


def freshness_gain(rate: Floats, waited: Floats) -> Floats:
    """The fresh time that one more fetch wins. For a page that never holds still it is small."""
    expected = rate * waited
    exact = (-np.expm1(-expected) - expected * np.exp(-expected)) / rate
    return np.where(expected < 1e-5, expected * waited / 2, exact)


def _weighted_gain(pages: KnownPages, policy: str) -> Floats:
    """A change that is announced is certain, which takes each gain to its limit."""
    rate = change_rates(pages)
    if policy == "freshness":
        gain, limit = freshness_gain(rate, pages.waited), 1 / rate
    else:
        gain, limit = age_gain(rate, pages.waited), pages.waited**2 / 2
    return pages.weight * np.where(pages.is_announced, limit, gain)


def _likeliest_rate(changes: Floats, changed_time: Floats, unchanged_time: Floats) -> Floats:
    """A visit sees at most one change, however many there were; the logarithm makes up for that."""
    return changes / changed_time * np.log1p(changed_time / unchanged_time)


def _shrunk(
    changes: Floats,
    changed_time: Floats,
    unchanged_time: Floats,
    *,
    prior: Floats,
    gap: float,
    weight: float,
) -> Floats:
    """Add made-up visits that on their own would give the prior rate."""
    changed_gap = np.minimum(gap, 1 / prior)
    unchanged_gap = changed_gap / np.expm1(prior * changed_gap)
    return _likeliest_rate(
        changes + weight,
        changed_time + weight * changed_gap,
        unchanged_time + weight * unchanged_gap,
    )


def _hint_factors(pages: KnownPages, is_measured: NDArray[np.bool_]) -> Floats:
    """Hints are half believed. Once a site's rate is measured, they only rank its pages."""
    hint = np.nan_to_num(np.log(pages.hinted_rate / _RATE_OF_THE_UNKNOWN) / 2)
    hint = hint.clip(-_STRONGEST_HINT, _STRONGEST_HINT)
    typical = np.bincount(pages.site, hint) / np.maximum(np.bincount(pages.site), 1)
    factors: Floats = np.exp(hint - (typical * is_measured)[pages.site])
    return factors
