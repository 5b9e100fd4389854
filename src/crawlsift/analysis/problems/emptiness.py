"""A page with no text, picture or player of its own is never ok, whatever else is known of it."""

from collections.abc import Iterator

from crawlsift.analysis.document import tag_set
from crawlsift.analysis.problems.observation import Observation
from crawlsift.page import Kind, Problem, Severity
from crawlsift.units import format_count

_SHOWS_SOMETHING = tag_set("img svg math video audio canvas object embed iframe frame")


def empty_pages(observation: Observation) -> Iterator[Problem]:
    """Where no script could add anything, even a logo or a stock line is what the page is for."""
    own, document = observation.own_content, observation.subject.document
    if own is None or own.text_length or own.pictures or own.players:
        return
    if scripts := observation.scripts.count:
        evidence = f"{format_count(scripts, 'script')}, and no text, picture or player of its own"
        yield Problem(Kind.UNRENDERED, Severity.MAJOR, 1.0, (evidence,))
    elif not (len(document.blocks) or _SHOWS_SOMETHING[document.elements.tag].any()):
        yield Problem(Kind.ERROR, Severity.MAJOR, 1.0, ("the page is blank",))
