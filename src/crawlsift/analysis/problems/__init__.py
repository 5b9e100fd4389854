"""Problems that show in a page's markup and text. docs/problems.md describes each kind."""

from collections.abc import Mapping
from typing import NamedTuple

from crawlsift.analysis.problems.model import shipped_model
from crawlsift.analysis.problems.observation import observe
from crawlsift.analysis.problems.subject import Subject
from crawlsift.analysis.problems.verdict import DEFAULT_THRESHOLDS, findings, settle
from crawlsift.page import Kind, Problem, Severity

__all__ = ["Detection", "Subject", "detect_problems", "model_version"]

_LEAST_SUSPICION = 0.025


class Detection(NamedTuple):
    problems: tuple[Problem, ...]
    suspicion: float
    """The highest score of a kind of junk, even if it stayed under its threshold."""


def detect_problems(
    subject: Subject,
    *,
    known: tuple[Problem, ...],
    thresholds: Mapping[Kind, float],
    adult_domains: frozenset[str],
) -> Detection:
    """Return one problem per kind, the most telling first.

    ``known`` holds what the exchange itself showed, and ``thresholds`` the scores from which
    kinds are reported as major, where they differ from the default.
    """
    thresholds = {**DEFAULT_THRESHOLDS, **thresholds}
    lenient = {kind: min(least, _LEAST_SUSPICION) for kind, least in thresholds.items()}
    suspected = findings(observe(subject), shipped_model(), lenient, adult_domains)
    found = [p for p in suspected if p.severity is Severity.MINOR or p.score >= thresholds[p.kind]]
    suspicion = max((p.score for p in suspected if p.makes_junk), default=0)
    return Detection(settle(found, known), suspicion)


def model_version() -> str:
    return shipped_model().version
