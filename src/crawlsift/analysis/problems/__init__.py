"""Problems that show in a page's markup and text."""

from collections.abc import Mapping
from dataclasses import replace

from crawlsift.analysis.document import Document
from crawlsift.analysis.problems.model import shipped_model
from crawlsift.analysis.problems.subject import Subject
from crawlsift.page import Kind, Problem, Severity

__all__ = ["Subject", "detect_problems", "find_problems", "model_version"]


def detect_problems(
    subject: Subject,
    *,
    known: tuple[Problem, ...],
    thresholds: Mapping[Kind, float],
    adult_domains: frozenset[str],
) -> tuple[Problem, ...]:
    """Return one problem per kind, adding to those known from the exchange."""
    text = "\n\n".join(subject.document.blocks.text)
    return find_problems(subject.document, text, known=known)


def find_problems(
    document: Document, text: str, *, known: tuple[Problem, ...]
) -> tuple[Problem, ...]:
    """Return one problem per kind, adding to those known from the exchange."""
    by_kind = {problem.kind: problem for problem in known}
    for problem in (*_blank_page(document), *shipped_model().detect(document, text)):
        if earlier := by_kind.get(problem.kind):
            problem = replace(earlier, evidence=earlier.evidence + problem.evidence)
        by_kind[problem.kind] = problem
    return tuple(by_kind.values())


def model_version() -> str:
    return shipped_model().version


def _blank_page(document: Document) -> list[Problem]:
    """The parser supplies the root and the body even for no input at all."""
    if len(document.blocks) or len(document.elements) > 2 or document.script_sources:
        return []
    return [Problem(Kind.ERROR, Severity.MAJOR, 1.0, ("the page is blank",))]
