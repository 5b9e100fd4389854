"""Fitting a residual model by logistic regression, and judging it on held-out corrections.

Corrections are mostly mistakes. Alone they would teach "change everything", so what nobody has
spoken of counts as right, but with little weight: the same mistake is among it.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from crawlsift.analysis.trained.model import Profile, ResidualModel
from crawlsift.analysis.trained.terms import Terms

Vector = NDArray[np.float64]
Reach = Callable[[Profile], ResidualModel | None]
"""Returns the residual model that applies to a page."""

_FOLDS = 5
_MOST_EXAMPLES = 60
_LEAST_MARGIN = 1.0
_MOST_SILENCE_PER_SAMPLE = 0.05
_LEAST_WEIGHT = 0.001
_MOST_STEPS = 80


@dataclass(frozen=True, slots=True)
class Regularisation:
    silence: float
    """The weight of all that nobody has spoken of, per mistake."""
    decay: float
    """How strongly the weights are drawn to 0."""


@dataclass(frozen=True, slots=True)
class Sample:
    """One decision: whether a page has a problem, or whether a block is kept."""

    terms: Terms
    log_odds: float
    """The shipped model's; above 0 it says yes."""
    truth: bool | None
    """What a person said, if anything."""
    stake: float = 0
    """If nobody did, how dear it would be to turn it over wrongly. A correction counts 1."""

    @property
    def is_mistake(self) -> bool:
        return self.truth is not None and self.truth != (self.log_odds > 0)

    @property
    def is_confirmed(self) -> bool:
        return self.truth == (self.log_odds > 0)


@dataclass(frozen=True, slots=True)
class TrainingPage:
    """The samples of one page."""

    profile: Profile
    samples: Sequence[Sample]

    @property
    def has_mistake(self) -> bool:
        return any(sample.is_mistake for sample in self.samples)

    @property
    def is_labelled(self) -> bool:
        return any(sample.truth is not None for sample in self.samples)


@dataclass(frozen=True, slots=True)
class Evaluation:
    mistakes: int = 0
    mended: int = 0
    confirmations: int = 0
    broken: int = 0
    others: int = 0
    """Cases that nobody has spoken of."""
    others_changed: int = 0
    risk: float = 0
    """The stakes of those that changed."""

    def __add__(self, other: "Evaluation") -> "Evaluation":
        return Evaluation(*map(sum, zip(astuple(self), astuple(other), strict=True)))

    @property
    def is_better(self) -> bool:
        return self.mended > self.broken + self.risk


def fit(pages: Sequence[TrainingPage], regularisation: Regularisation) -> ResidualModel | None:
    examples = _distinct([page.profile for page in pages if page.has_mistake])
    if not examples:
        return None
    reach = ResidualModel({}, examples)
    samples = [
        sample for page in pages if reach.applies_to(page.profile) for sample in page.samples
    ]
    if not any(sample.is_mistake for sample in samples):
        return None
    first = ResidualModel(_weights(samples, regularisation), examples)
    # What a first fit all but turns over is likely the same mistake, and no counter-example.
    samples = [
        sample for sample in samples if sample.truth is not None or _stands_firm(sample, first)
    ]
    return ResidualModel(_weights(samples, regularisation), examples)


def cross_validate(
    pages: Sequence[TrainingPage], learn: Callable[[Sequence[TrainingPage]], Reach]
) -> Evaluation:
    """Judge each page by a residual model that was fitted without it."""
    ordered = sorted(pages, key=lambda page: (not page.has_mistake, not page.is_labelled))
    total = Evaluation()
    for fold in range(min(_FOLDS, len(ordered))):
        reach = learn([page for n, page in enumerate(ordered) if n % _FOLDS != fold])
        total = sum((tally(reach(page.profile), page) for page in ordered[fold::_FOLDS]), total)
    return total


def tally(applying: ResidualModel | None, page: TrainingPage) -> Evaluation:
    changed = [sample for sample in page.samples if applying and _margin(sample, applying) < 0]
    return Evaluation(
        mistakes=sum(sample.is_mistake for sample in page.samples),
        mended=sum(sample.is_mistake for sample in changed),
        confirmations=sum(sample.is_confirmed for sample in page.samples),
        broken=sum(sample.is_confirmed for sample in changed),
        others=sum(sample.truth is None for sample in page.samples),
        others_changed=sum(sample.truth is None for sample in changed),
        risk=sum(sample.stake for sample in changed if sample.truth is None),
    )


def _distinct(profiles: list[Profile]) -> tuple[Profile, ...]:
    """Every page is compared with each example, so those that add little reach go first."""
    novel: list[Profile] = []
    for profile in profiles:
        if not any(map(profile.resembles, novel)):
            novel.append(profile)
    return tuple(dict.fromkeys([*novel, *profiles]))[: max(_MOST_EXAMPLES, len(novel))]


def _stands_firm(sample: Sample, residual: ResidualModel) -> bool:
    is_dear = sample.stake > _MOST_SILENCE_PER_SAMPLE
    least = 0 if is_dear else min(_LEAST_MARGIN, abs(sample.log_odds) / 2)
    return _margin(sample, residual) >= least


def _margin(sample: Sample, residual: ResidualModel) -> float:
    """Return how far the corrected odds lie on the side of the shipped model's decision."""
    odds = sample.log_odds + residual.shift(sample.terms)
    return odds if sample.log_odds > 0 else -odds


def _weights(samples: Sequence[Sample], regularisation: Regularisation) -> dict[str, float]:
    spreads = _spreads(samples)
    column_of = {term: column for column, term in enumerate(spreads)}
    known = [
        sorted(column_of[term] for term in sample.terms if term in column_of) for sample in samples
    ]
    rows = np.repeat(np.arange(len(samples)), list(map(len, known)))
    columns = np.fromiter(chain.from_iterable(known), np.intp, len(rows))
    spread = np.array(list(spreads.values()))
    base = np.array([sample.log_odds for sample in samples])
    wanted = np.array([(sample.log_odds > 0) != sample.is_mistake for sample in samples])
    is_silent = np.array([sample.truth is None for sample in samples])
    budget = regularisation.silence * sum(sample.is_mistake for sample in samples)
    each = min(budget / max(int(is_silent.sum()), 1), _MOST_SILENCE_PER_SAMPLE)
    importance = np.where(is_silent, np.maximum(each, [sample.stake for sample in samples]), 1.0)

    def loss_and_slope(position: Vector) -> tuple[float, Vector]:
        odds = base + np.bincount(rows, (position * spread)[columns], len(samples))
        loss = importance @ (np.logaddexp(0, odds) - wanted * odds)
        error = importance * ((1 + np.tanh(odds / 2)) / 2 - wanted)
        slope = np.bincount(columns, error[rows], len(spread)) * spread
        return float(
            loss + regularisation.decay * position @ position / 2
        ), slope + regularisation.decay * position

    weights = zip(spreads, (_minimize(loss_and_slope, len(spread)) * spread).tolist(), strict=True)
    return {term: round(weight, 4) for term, weight in weights if abs(weight) >= _LEAST_WEIGHT}


def _spreads(samples: Sequence[Sample]) -> dict[str, float]:
    """Return how far each term's weight is expected to lie from 0.

    A term that many mistakes share, and little else, is their likely cause. Each label gets the
    same say, so that a site's 200 class names do not outvote the three words of a title.
    """
    mistakes = [sample.terms for sample in samples if sample.is_mistake]
    rest = [sample.terms for sample in samples if not sample.is_mistake]
    in_mistakes = Counter(term for terms in mistakes for term in terms)
    in_rest = Counter(term for terms in rest for term in terms)
    variances, says = {}, defaultdict[str, float](float)
    for term in sorted(in_mistakes.keys() | {term for term, n in in_rest.items() if n > 2}):
        wrong, right = in_mistakes[term] / len(mistakes), in_rest[term] / max(len(rest), 1)
        variances[term] = wrong * (1.1 - right) + 0.2 * right * (1 - wrong)
        says[term.partition(":")[0]] += variances[term] * max(wrong, right)
    return {
        term: (variance / (1 + says[term.partition(":")[0]])) ** 0.5
        for term, variance in variances.items()
    }


def _minimize(loss_and_slope: Callable[[Vector], tuple[float, Vector]], size: int) -> Vector:
    """L-BFGS from 0, for a loss that is strictly convex."""
    position = np.zeros(size)
    loss, slope = loss_and_slope(position)
    history: deque[tuple[Vector, Vector]] = deque(maxlen=8)
    for _ in range(_MOST_STEPS):
        if slope @ slope < 1e-7:
            break
        step = -_divided_by_curvature(slope, history)
        while (reached := loss_and_slope(position + step))[0] > loss + 1e-4 * (slope @ step):
            step /= 2
        if step @ (reached[1] - slope) <= 0:  # Only rounding errors are left.
            break
        history.append((step, reached[1] - slope))
        position, (loss, slope) = position + step, reached
    return position


def _divided_by_curvature(slope: Vector, history: deque[tuple[Vector, Vector]]) -> Vector:
    result, shares = slope.copy(), []
    for step, change in reversed(history):
        shares.append((step @ result) / (step @ change))
        result -= shares[-1] * change
    if history:
        step, change = history[-1]
        result *= (step @ change) / (change @ change)
    for (step, change), share in zip(history, reversed(shares), strict=True):
        result += (share - (change @ result) / (step @ change)) * step
    return result
