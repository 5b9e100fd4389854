"""Precision, recall, false alarms and calibration of the whole detector, rules included."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from crawlsift.analysis.problems.model import ProblemModel
from crawlsift.analysis.problems.notices import WORDINGS
from crawlsift.analysis.problems.observation import Observation
from crawlsift.analysis.problems.verdict import merge_problems, reported, suspicions
from crawlsift.page import Problem
from training.problems.corpus import LABELLED_KINDS, Sample, crawl_shares

_GOOD_SOURCES = ("good pages", "manuals", "hard negatives")
_SETS = {"notices": ("labelled", "hard negatives"), "linked to": ("linked",)}
_FEWEST_PER_LANGUAGE = 5
_SCORE_BANDS = ((0.05, 0.25), (0.25, 0.75), (0.75, 1.01))
_WORDED_KINDS = ("error", "captcha", "placeholder", "login_wall")


@dataclass(frozen=True)
class Verdict:
    sample: Sample
    problems: tuple[Problem, ...]
    suspected: list[Problem]
    """Also what stayed below its threshold."""
    has_text: bool = True
    has_firm_phrase: bool = False

    @property
    def highest_score(self) -> float:
        junk = (problem for problem in self.suspected if problem.makes_junk)
        return max((problem.score for problem in junk if problem.kind in WORDINGS), default=0)

    @property
    def junk_kinds(self) -> list[str]:
        return [problem.kind for problem in self.problems if problem.makes_junk]

    def severity(self, kind: str) -> str:
        return next((p.severity.value for p in self.problems if p.kind == kind), "none")


@dataclass(frozen=True)
class Tally:
    hits: int
    false_alarms: int
    misses: int

    @classmethod
    def of(cls, truths, predictions) -> "Tally":
        counts = Counter(zip(map(bool, truths), map(bool, predictions), strict=True))
        return cls(counts[True, True], counts[False, True], counts[True, False])

    @property
    def pages(self) -> int:
        return self.hits + self.misses

    @property
    def f1(self) -> float:
        return 2 * self.hits / max(1, 2 * self.hits + self.false_alarms + self.misses)

    def __str__(self) -> str:
        precision = self.hits / max(1, self.hits + self.false_alarms)
        recall = self.hits / max(1, self.pages)
        return f"P {precision:.3f}  R {recall:.3f}  F1 {self.f1:.3f}  of {self.pages:4}"


def judge(sample: Sample, observation: Observation, model: ProblemModel) -> Verdict:
    suspected = suspicions(observation, model, frozenset())
    problems = merge_problems(reported(suspected, {}), ())
    is_firm = any(each.is_firm for kind in _WORDED_KINDS for each in observation.notices[kind])
    return Verdict(sample, problems, suspected, observation.skim.shown_length > 0, is_firm)


def tally(verdicts: list[Verdict], kind: str, severity: str) -> Tally:
    known = [verdict for verdict in verdicts if verdict.sample.labels.get(kind)]
    return Tally.of(
        [verdict.sample.labels[kind] == severity for verdict in known],
        [verdict.severity(kind) == severity for verdict in known],
    )


def report(verdicts: list[Verdict]) -> Iterator[str]:
    labelled = [v for v in verdicts if v.sample.source not in ("good pages", "manuals")]
    yield from by_kind([verdict for verdict in labelled if verdict.sample.source != "linked"])
    yield "\n  Ok or not"
    for name, sources in _SETS.items():
        own = [verdict for verdict in verdicts if verdict.sample.source in sources]
        yield f"  {name:20}{ok_or_not(own)}"
    yield "\n  Major problems of all kinds, by language"
    yield from _by_language(labelled)
    yield "\n  Not ok, though good"
    yield from false_alarms(verdicts)
    yield _without_phrase(verdicts)
    yield "\n  The model's highest score, weighted as in a crawl"
    yield from _calibration(verdicts)


def ok_or_not(verdicts: list[Verdict]) -> Tally:
    """A page that is no known junk is left out if it is accused of a kind without a label."""
    known = [
        verdict
        for verdict in verdicts
        if verdict.sample.is_junk or all(map(verdict.sample.labels.get, verdict.junk_kinds))
    ]
    return Tally.of([v.sample.is_junk for v in known], [v.junk_kinds for v in known])


def by_kind(verdicts: list[Verdict]) -> Iterator[str]:
    for kind in dict.fromkeys(kind for verdict in verdicts for kind in verdict.sample.labels):
        for severity in ("major", "minor"):
            if (counts := tally(verdicts, kind, severity)).pages:
                yield f"  {kind:13}{severity:7}{counts}"


def _by_language(verdicts: list[Verdict]) -> Iterator[str]:
    for language, _ in Counter(verdict.sample.language for verdict in verdicts).most_common():
        own = [verdict for verdict in verdicts if verdict.sample.language == language]
        tallies = {kind: tally(own, kind, "major") for kind in LABELLED_KINDS}
        total = Tally(*map(sum, zip(*(vars(t).values() for t in tallies.values()), strict=True)))
        if total.pages >= _FEWEST_PER_LANGUAGE:
            frequent = ((k, t) for k, t in tallies.items() if t.pages >= _FEWEST_PER_LANGUAGE)
            details = ", ".join(f"{kind} {counts.f1:.2f}" for kind, counts in frequent)
            yield f"  {language or 'unknown':20}{total}  {details}"


def false_alarms(verdicts: list[Verdict]) -> Iterator[str]:
    """The sets of main text hold some teasers, and some pages that were saved without any text."""
    for source in _GOOD_SOURCES:
        if own := [verdict for verdict in verdicts if verdict.sample.source == source]:
            causes = Counter(_cause(v) for v in own if v.junk_kinds)
            adult = sum(verdict.severity("adult") == "major" for verdict in own)
            yield f"  {source:20}{causes.total()} of {len(own)}: {dict(causes)}; adult: {adult}"


def _cause(verdict: Verdict) -> str:
    return verdict.junk_kinds[0].value if verdict.has_text else "no text"


def _without_phrase(verdicts: list[Verdict]) -> str:
    notices = [
        verdict
        for verdict in verdicts
        if "major" in map(verdict.sample.labels.get, _WORDED_KINDS) and not verdict.has_firm_phrase
    ]
    found = sum(bool(verdict.junk_kinds) for verdict in notices)
    return f"  Notices without a firm phrase of the lexicon: {found} of {len(notices)} found"


def _calibration(verdicts: list[Verdict]) -> Iterator[str]:
    """A page without text is left out, as a rule decides on it."""
    shares = crawl_shares([verdict.sample for verdict in verdicts])
    scores = np.array([verdict.highest_score * verdict.has_text for verdict in verdicts])
    is_junk = np.array([verdict.sample.is_junk for verdict in verdicts])
    for low, high in _SCORE_BANDS:
        if (band := (low <= scores) & (scores < high)).any():
            mean, share = (np.average(of[band], weights=shares[band]) for of in (scores, is_junk))
            yield f"  from {low:<15.2f}mean {mean:.2f}, junk {share:.2f} of {band.sum()}"
