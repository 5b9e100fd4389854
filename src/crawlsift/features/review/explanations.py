"""What a record does not say in words: why its verdict is in doubt, and why it is not exported."""

from collections.abc import Iterator

from crawlsift.analysis.corrections import LEAST_DOUBT, SHORT_TEXT
from crawlsift.analysis.reading import Reading
from crawlsift.page import Kind, Problem
from crawlsift.store.collection import Collection
from crawlsift.store.rows import Row
from crawlsift.store.selection import RejectReason
from crawlsift.units import format_count

_NOT_EXPORTED = {
    RejectReason.NOT_OK: "It lacks the page's real content.",
    RejectReason.SUPERSEDED: "A later good capture of this URL is exported in its place.",
    RejectReason.GONE: "The URL has since answered 404 or 410.",
    RejectReason.MIRROR: "Its site has turned out to be a mirror of another.",
    RejectReason.NOINDEX: "The page asks not to be indexed (noindex). `export --latest` has it.",
    RejectReason.DUPLICATE: "Another page has the same text, and is exported in its place.",
}


def why_not_exported(collection: Collection, row: Row) -> str | None:
    """The store may not have the latest label yet, so the row has the last word on ``ok``."""
    reason = collection.selections.reject_reason(row) if row.page.ok else RejectReason.NOT_OK
    if row.page.ok and reason is RejectReason.NOT_OK:
        reason = RejectReason.NOINDEX if row.page.noindex else None
    return _NOT_EXPORTED.get(reason) if reason else None


def doubts(row: Row, reading: Reading | None) -> Iterator[str]:
    """Say why an ok page that nobody has judged is among the least certain."""
    page = row.uncorrected
    if row.certainty is None or not page.ok or row.correction.problems is not None:
        return
    said = list(_doubts_of_the_record(row))
    yield from said
    suspicion = _nearest_miss(reading) if reading else None
    if suspicion is not None:
        yield f"It scored {suspicion.score:.2f} as {suspicion.kind}, which is under the threshold:"
        yield from suspicion.evidence
    elif not said:
        yield f"A detector gave it {(100 - row.certainty) / 200:.2f} as junk, too little to count."


def _nearest_miss(reading: Reading) -> Problem | None:
    """A record keeps only the problems that passed their thresholds, so the page is read again."""
    from crawlsift.analysis.problems import suspected_problems
    from crawlsift.analysis.problems.residuals import apply_residuals

    subject = reading.html_page().subject()
    suspected = suspected_problems(subject)
    if reading.model.verdicts:
        suspected = apply_residuals(suspected, subject, reading.model.verdicts)
    near = (p for p in suspected if p.makes_junk and 2 * p.score >= LEAST_DOUBT)
    return max(near, key=lambda problem: problem.score, default=None)


def _doubts_of_the_record(row: Row) -> Iterator[str]:
    page = row.uncorrected
    if page.text == "":
        yield "No main text was found."
    elif page.text is not None and len(page.text) < SHORT_TEXT:
        yield f"Its main text has only {format_count(len(page.text), 'character')}."
    for problem in page.problems:
        if problem.kind is Kind.ERROR:
            yield "An error message stands beside its content."
        elif problem.kind in (Kind.POPUP, Kind.ADULT) and problem.score < 1:
            yield f"Its score as {problem.kind} is only {problem.score:.2f}."
