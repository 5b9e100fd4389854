"""Problems that show in a page's markup and text. docs/problems.md describes each kind."""

from collections.abc import Mapping
from typing import NamedTuple

from crawlsift.analysis.problems.model import shipped_model
from crawlsift.analysis.problems.observation import observe
from crawlsift.analysis.problems.residuals import apply_residuals
from crawlsift.analysis.problems.subject import Subject
from crawlsift.analysis.problems.verdict import merge_problems, reported, suspicions
from crawlsift.analysis.trained import ResidualModel
from crawlsift.page import Kind, Problem

__all__ = ["Detection", "Subject", "detect_problems", "model_version", "suspected_problems"]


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
    residuals: Mapping[Kind, ResidualModel] | None = None,
) -> Detection:
    """Return one problem per kind, the most telling first.

    ``known`` holds what the exchange itself showed, and ``thresholds`` the scores from which
    kinds are reported as major, where they differ from the default.
    """
    suspected = suspected_problems(subject, adult_domains)
    if residuals:
        suspected = apply_residuals(suspected, subject, residuals)
    suspicion = max((p.score for p in suspected if p.makes_junk), default=0)
    return Detection(merge_problems(reported(suspected, thresholds), known), suspicion)


def suspected_problems(
    subject: Subject, adult_domains: frozenset[str] = frozenset()
) -> list[Problem]:
    """Return what the shipped model and the rules find, also below the thresholds."""
    return suspicions(observe(subject), shipped_model(), adult_domains)


def model_version() -> str:
    return shipped_model().version
