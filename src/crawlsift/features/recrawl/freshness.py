"""Which pages to fetch again, after Cho and Garcia-Molina. See docs/methods/freshness.md.

A page's changes are taken to be a Poisson process. Rates are per second.
"""

from dataclasses import dataclass
from typing import Self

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


class Survey:
    """The sums over all pages that each page's estimate needs. They are added a batch at a time."""

    def __init__(self, sites: int) -> None:
        self._by_site = np.zeros((5, sites))
        self._waited = 0.0

    @classmethod
    def of(cls, pages: KnownPages) -> Self:
        survey = cls(int(pages.site.max()) + 1)
        survey.add(pages)
        return survey

    def add(self, pages: KnownPages) -> None:
        self._waited += float(pages.waited.sum())
        evidence = (pages.changes, pages.changed_time, pages.unchanged_time)
        for sums, column in zip(self._by_site, (*evidence, _hints(pages), None), strict=True):
            sums += np.bincount(pages.site, column, len(sums))

    @property
    def pages(self) -> int:
        return int(self._by_site[-1].sum())

    @property
    def sites(self) -> int:
        return int(self._by_site.shape[1])

    def change_rates(self, pages: KnownPages) -> Floats:
        """Estimate the collection's rate, from it each site's, and from that each page's."""
        gap = max(self._waited / self.pages, 1e-3)
        changes, changed_time, unchanged_time = self._by_site[:3].sum(axis=1, keepdims=True)
        overall = np.array([_RATE_OF_THE_UNKNOWN])
        if changed_time + unchanged_time > 0:
            overall = _likeliest_rate(changes + 1, changed_time + gap, unchanged_time + gap)
        *of_site, hints, size = self._by_site[:, pages.site]
        site_rates = _shrunk(*of_site, prior=overall, gap=gap, weight=_WEIGHT_OF_THE_COLLECTION)
        # Once a site's rate is measured, hints only rank its pages.
        typical_hint = hints / np.maximum(size, 1) * (of_site[1] + of_site[2] > 0)
        prior = site_rates * np.exp(_hints(pages) - typical_hint)
        # Young pages change more than the old ones that set their site's rate, and a visit too
        # many costs little. So a page starts halfway, by ratio, between that and one a visit.
        prior = np.maximum(prior, np.sqrt(prior / gap))
        evidence = (pages.changes, pages.changed_time, pages.unchanged_time)
        return _shrunk(*evidence, prior=prior, gap=gap, weight=_WEIGHT_OF_THE_PRIOR)

    def gains(self, pages: KnownPages, policy: str) -> Floats:
        """A change that is announced is certain, which takes each gain to its limit."""
        if policy == "uniform":
            return pages.weight * pages.waited
        rate = self.change_rates(pages)
        if policy == "freshness":
            gain, limit = freshness_gain(rate, pages.waited), 1 / rate
        else:
            gain, limit = age_gain(rate, pages.waited), pages.waited**2 / 2
        return pages.weight * np.where(pages.is_announced, limit, gain)


def best(gains: Floats, most: int) -> Indices:
    """Return the rows whose fetch gains most, best first; of equal ones, the earlier."""
    return np.argsort(-gains, kind="stable")[:most]


def outlook(pages: KnownPages, counted: NDArray[np.bool_]) -> Outlook:
    rate, waited = Survey.of(pages).change_rates(pages)[counted], pages.waited[counted]
    is_announced = pages.is_announced[counted]
    stale = -np.expm1(-rate * waited)
    age = np.where(is_announced, waited / 2, np.maximum(waited - stale / rate, 0))
    return Outlook(1 - float(np.maximum(stale, is_announced).mean()), float(age.mean()))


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


def _hints(pages: KnownPages) -> Floats:
    """Return the logarithm of the factor by which each hint moves a rate. It is half believed."""
    hints: Floats = np.nan_to_num(np.log(pages.hinted_rate / _RATE_OF_THE_UNKNOWN) / 2)
    return hints.clip(-_STRONGEST_HINT, _STRONGEST_HINT)
