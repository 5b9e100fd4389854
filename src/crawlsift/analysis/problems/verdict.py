"""From what each detector found to a page's list of problems."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from crawlsift.analysis.problems.ads import ad_pages
from crawlsift.analysis.problems.adult import adult_problems
from crawlsift.analysis.problems.consent import consent_walls
from crawlsift.analysis.problems.emptiness import empty_pages
from crawlsift.analysis.problems.endings import broken_endings
from crawlsift.analysis.problems.learned import learned_problems
from crawlsift.analysis.problems.model import ProblemModel
from crawlsift.analysis.problems.observation import Observation
from crawlsift.analysis.problems.paywalls import paywalls
from crawlsift.analysis.problems.popups import open_dialogs
from crawlsift.analysis.problems.thresholds import default_threshold
from crawlsift.page import Kind, Problem, Severity

# A challenge is sent with status 403, and a parked domain with 404: the first word says more.
_MOST_TELLING_FIRST = (
    *(Kind.CAPTCHA, Kind.CONSENT_WALL, Kind.PLACEHOLDER, Kind.PAYWALL, Kind.LOGIN_WALL),
    *(Kind.ERROR, Kind.TRUNCATED, Kind.ADS, Kind.UNRENDERED, Kind.ADULT, Kind.POPUP),
)
# What a kind explains: every challenge asks for scripts, and every parked domain has adverts.
_EXPLAINS = {
    Kind.CAPTCHA: {Kind.ERROR, Kind.PLACEHOLDER, Kind.LOGIN_WALL, Kind.UNRENDERED},
    Kind.CONSENT_WALL: {Kind.LOGIN_WALL, Kind.UNRENDERED, Kind.POPUP},
    Kind.PLACEHOLDER: {Kind.LOGIN_WALL, Kind.UNRENDERED, Kind.ADS},
    Kind.PAYWALL: {Kind.LOGIN_WALL, Kind.UNRENDERED, Kind.ADS},
    Kind.LOGIN_WALL: {Kind.UNRENDERED},
    Kind.ERROR: {Kind.UNRENDERED, Kind.ADS},
    Kind.TRUNCATED: {Kind.UNRENDERED},
}
_SCORE_OF_A_SIGHTING = 0.9


def suspicions(
    observation: Observation, model: ProblemModel, adult_domains: frozenset[str]
) -> list[Problem]:
    """Return what each detector finds, however low its score."""
    found = [
        *learned_problems(observation, model),
        *consent_walls(observation),
        *paywalls(observation),
        *broken_endings(observation.subject),
        *ad_pages(observation),
        *adult_problems(observation, adult_domains),
        *open_dialogs(observation),
        *_beside_the_content(observation),
    ]
    is_junk = any(problem.makes_junk for problem in reported(found, {}))
    # A page of junk may well be blank, and is then no error besides.
    return found + [p for p in empty_pages(observation) if not is_junk or p.kind is not Kind.ERROR]


def reported(suspected: list[Problem], thresholds: Mapping[Kind, float]) -> list[Problem]:
    """Thresholds apply to major problems."""
    return [
        problem
        for problem in suspected
        if problem.severity is Severity.MINOR
        or problem.score >= thresholds.get(problem.kind, default_threshold(problem.kind))
    ]


def explained_by(kinds: Iterable[Kind]) -> set[Kind]:
    """Return the kinds that are not reported beside these major problems."""
    return {other for kind in kinds for other in _EXPLAINS.get(kind, ())}


def merge_problems(found: list[Problem], known: tuple[Problem, ...]) -> tuple[Problem, ...]:
    """Return one problem per kind, the most telling first."""
    explained = explained_by(p.kind for p in found if p.severity is Severity.MAJOR)
    by_kind: dict[Kind, Problem] = {}
    for problem in (*known, *(problem for problem in found if problem.kind not in explained)):
        by_kind[problem.kind] = _merge(by_kind.get(problem.kind), problem)
    return _in_order(by_kind.values())


def _merge(earlier: Problem | None, later: Problem) -> Problem:
    if earlier is None:
        return later
    if earlier.severity is not later.severity:
        return earlier if earlier.severity is Severity.MAJOR else later
    evidence = tuple(dict.fromkeys(earlier.evidence + later.evidence))
    return replace(earlier, score=max(earlier.score, later.score), evidence=evidence)


def _in_order(problems: Iterable[Problem]) -> tuple[Problem, ...]:
    def rank(problem: Problem) -> tuple[bool, int]:
        return problem.severity is Severity.MINOR, _MOST_TELLING_FIRST.index(problem.kind)

    return tuple(sorted(problems, key=rank))


def _beside_the_content(observation: Observation) -> Iterator[Problem]:
    if faults := observation.faults:
        evidence = tuple(dict.fromkeys(fault.evidence for fault in faults))[:2]
        yield Problem(Kind.ERROR, Severity.MINOR, _SCORE_OF_A_SIGHTING, evidence)
    if widget := observation.forms.captcha:
        yield Problem(Kind.CAPTCHA, Severity.MINOR, _SCORE_OF_A_SIGHTING, (widget,))
