"""How people's word outranks the model's, and where it is needed most."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from crawlsift.labels import Correction, name_blocks
from crawlsift.page import Kind, Page, Problem, Severity
from crawlsift.units import format_count

if TYPE_CHECKING:
    from crawlsift.analysis.content import Extraction

_LONGEST_PITCH = 160
# Stand-ins for a score, on pages that no detector suspects.
_DOUBT_OF_NO_TEXT, _DOUBT_OF_A_MINOR_ERROR, _DOUBT_OF_A_SHORT_TEXT = 0.3, 0.2, 0.1
SHORT_TEXT = 200
LEAST_DOUBT = 0.05


def corrected(page: Page, correction: Correction, text: str | None = None, astray: int = 0) -> Page:
    """``text`` is the main text under the correction's blocks and links, if that is known.

    ``astray`` is how many of those the page does not have.
    """
    if correction.problems is not None:
        page = _with_verdict(page, correction.problems)
    if not correction.changes_text:
        return page
    if text is None:
        note = "a person corrected the text, but the capture was not at hand to apply that"
        return replace(page, notes=(*page.notes, note))
    note = "text corrected by a person"
    if astray:
        note += f", but for {format_count(astray, 'label')} whose block or link the page lacks"
    return replace(page, text=text, notes=(*page.notes, note))


def major_kinds(page: Page) -> frozenset[Kind]:
    return frozenset(p.kind for p in page.problems if p.severity is Severity.MAJOR)


def block_choices(extraction: "Extraction", correction: Correction) -> dict[int, bool]:
    """Return, by row, whether each block that people have spoken of is kept.

    A link takes its block along, but one within running prose never costs its paragraph. What was
    said of the block itself outranks that.
    """
    texts = [block.text for block in extraction.blocks()]
    choices: dict[int, bool] = {}
    for link in extraction.links() if correction.links else ():
        kept, text = correction.links.get(link.url), texts[link.block]
        if kept:
            choices[link.block] = True
        elif kept is not None and len(text) <= max(_LONGEST_PITCH, 2 * len(link.text)):
            choices.setdefault(link.block, False)
    for row, name in enumerate(name_blocks(texts)):
        if name in correction.blocks:
            choices[row] = correction.blocks[name]
    return choices


def count_astray(extraction: "Extraction", correction: Correction) -> int:
    blocks = correction.blocks.keys() - name_blocks(block.text for block in extraction.blocks())
    return len(blocks) + len(correction.links.keys() - {link.url for link in extraction.links()})


def overrule(extraction: "Extraction", correction: Correction) -> "Extraction":
    if not correction.changes_text:
        return extraction
    unlinked = frozenset(url for url, kept in correction.links.items() if not kept)
    return extraction.overruled(block_choices(extraction, correction), unlinked)


def certainty(page: Page, suspicion: float = 0) -> int | None:
    """Return how far a verdict is from a toss-up, from 0 to 100, or None if it is beyond doubt."""
    doubt = max(_doubts(page, suspicion), default=0)
    return round(100 * (1 - doubt)) if doubt >= LEAST_DOUBT else None


def _doubts(page: Page, suspicion: float) -> Iterator[float]:
    junk = max((problem.score for problem in page.problems if problem.makes_junk), default=0)
    others = (p.score for p in page.problems if p.severity is Severity.MAJOR and not p.makes_junk)
    yield from (2 * min(score, 1 - score) for score in (junk or suspicion, *others))
    if page.ok and page.text is not None:
        if len(page.text) < SHORT_TEXT:
            yield _DOUBT_OF_A_SHORT_TEXT if page.text else _DOUBT_OF_NO_TEXT
        if any(problem.kind is Kind.ERROR for problem in page.problems):
            yield _DOUBT_OF_A_MINOR_ERROR


def _with_verdict(page: Page, kinds: frozenset[Kind]) -> Page:
    # What the archive lacks is a fact, on which no label has a say.
    facts = [problem for problem in page.problems if problem.kind is Kind.INCOMPLETE]
    judged, kinds = [p for p in page.problems if p not in facts], kinds - {Kind.INCOMPLETE}
    found = {p.kind: p.evidence for p in judged if p.severity is Severity.MAJOR}
    problems = [
        Problem(kind, Severity.MAJOR, 1.0, _evidence(found.get(kind)))
        for kind in dict.fromkeys((*found, *Kind))
        if kind in kinds
    ]
    problems += (p for p in judged if p.severity is Severity.MINOR and p.kind not in kinds)
    note = "verdict confirmed by a person"
    if found.keys() != kinds:
        note = f"verdict corrected by a person; the model said {', '.join(found) or 'ok'}"
    ok = page.has_content and not any(problem.makes_junk for problem in problems)
    return replace(page, ok=ok, problems=(*problems, *facts), notes=(*page.notes, note))


def _evidence(of_the_model: tuple[str, ...] | None) -> tuple[str, ...]:
    if of_the_model is None:
        return ("corrected by a person",)
    return ("confirmed by a person", *of_the_model)
