"""Problems that show in a page's markup and text. docs/problems.md describes each kind."""

from collections.abc import Mapping

from crawlsift.analysis.problems.model import shipped_model
from crawlsift.analysis.problems.observation import observe
from crawlsift.analysis.problems.subject import Subject
from crawlsift.analysis.problems.verdict import findings, settle
from crawlsift.page import Kind, Problem

__all__ = ["Subject", "detect_problems", "model_version"]


def detect_problems(
    subject: Subject,
    *,
    known: tuple[Problem, ...],
    thresholds: Mapping[Kind, float],
    adult_domains: frozenset[str],
) -> tuple[Problem, ...]:
    """Return one problem per kind, the most telling first.

    ``known`` holds what the exchange itself showed, and ``thresholds`` the scores from which
    kinds are reported as major, where they differ from the default.
    """
    return settle(findings(observe(subject), shipped_model(), thresholds, adult_domains), known)


def model_version() -> str:
    return shipped_model().version
