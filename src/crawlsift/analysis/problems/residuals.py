"""Scores as a model that was trained on corrections changes them."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from math import log, tanh

from crawlsift.analysis.problems.subject import Subject
from crawlsift.analysis.problems.thresholds import default_threshold
from crawlsift.analysis.trained import ResidualModel
from crawlsift.analysis.trained.terms import Terms, profile_of, verdict_terms
from crawlsift.page import Kind, Problem, Severity

# No score is so sure that corrections could not outweigh it.
_LEAST_ODDS, _GREATEST_ODDS = log(1 / 49), log(99)
_MOST_QUOTES = 3


def apply_residuals(
    suspected: list[Problem], subject: Subject, residuals: Mapping[Kind, ResidualModel]
) -> list[Problem]:
    profile = profile_of(subject.document, subject.url)
    applying = {kind: each for kind, each in residuals.items() if each.applies_to(profile)}
    if not applying:
        return suspected
    terms = verdict_terms(subject.document, profile)
    problems = [p for p in suspected if p.severity is Severity.MINOR or p.kind not in applying]
    for kind, residual in applying.items():
        shift = residual.shift(terms)
        odds = log_odds(suspected, kind) + shift + _logit(default_threshold(kind))
        score = round((1 + tanh(odds / 2)) / 2, 3)
        problem = _likeliest(suspected, kind) or Problem(kind, Severity.MAJOR, 0, ())
        if shift > 0 or not problem.evidence:
            problem = replace(problem, evidence=(*problem.evidence, _evidence(residual, terms)))
        problems.append(replace(problem, score=score))
    return problems


def log_odds(suspected: Iterable[Problem], kind: Kind) -> float:
    """What a residual model starts from: above 0 if the default threshold is reached."""
    problem = _likeliest(suspected, kind)
    score = min(problem.score if problem else 0, 0.999) + 1e-4
    return min(max(_logit(score) - _logit(default_threshold(kind)), _LEAST_ODDS), _GREATEST_ODDS)


def _logit(score: float) -> float:
    return log(score / (1 - score))


def _likeliest(suspected: Iterable[Problem], kind: Kind) -> Problem | None:
    major = (p for p in suspected if p.kind is kind and p.severity is Severity.MAJOR)
    return max(major, key=lambda problem: problem.score, default=None)


def _evidence(residual: ResidualModel, terms: Terms) -> str:
    checkable = (term for term in residual.telling(terms) if not term.startswith("size:"))
    quotes = ['{0} "{2}"'.format(*term.partition(":")) for term in checkable][:_MOST_QUOTES]
    return "like pages that a person corrected" + (f": {', '.join(quotes)}" if quotes else "")
