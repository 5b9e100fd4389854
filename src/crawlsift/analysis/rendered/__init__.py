"""Problems that show only in a browser, and what a browser adds to the others."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from crawlsift.analysis.rendered import images, layouts
from crawlsift.analysis.rendered.breakage import unless_broken
from crawlsift.analysis.rendered.need import needs_rendering
from crawlsift.page import Kind, Problem, Severity
from crawlsift.rendering import Rendering

__all__ = ["needs_rendering", "rendered_problems", "unless_broken"]

_DEFAULT_THRESHOLD = 0.5


def rendered_problems(
    rendering: Rendering,
    *,
    known: tuple[Problem, ...],
    thresholds: Mapping[Kind, float],
    captcha_logos: tuple[bytes, ...],
) -> tuple[Problem, ...]:
    """Return the final problems, one per kind, given those found in the page's HTML."""
    if rendering.layout is not None:
        known = layouts.revised(known, rendering.layout)
    by_kind = {problem.kind: problem for problem in known}
    for problem in _findings(rendering, known, captcha_logos):
        if problem.score >= thresholds.get(problem.kind, _DEFAULT_THRESHOLD):
            by_kind[problem.kind] = _merged(by_kind.get(problem.kind), problem)
    return tuple(by_kind.values())


def _findings(
    rendering: Rendering, known: tuple[Problem, ...], logos: tuple[bytes, ...]
) -> Iterator[Problem]:
    is_explained = any(problem.makes_junk for problem in known)
    if rendering.layout is not None:
        yield from layouts.findings(rendering.layout, is_explained=is_explained)
    elif screenshot := rendering.screenshot_before or rendering.screenshot:
        yield from images.findings(screenshot, is_explained=is_explained)
    if rendering.screenshot and logos:
        yield from images.logo_findings(rendering.screenshot, logos)


def _merged(earlier: Problem | None, later: Problem) -> Problem:
    if earlier is None:
        return later
    graver = max(earlier, later, key=lambda p: (p.severity is Severity.MAJOR, p.score))
    return replace(graver, evidence=earlier.evidence + later.evidence)
