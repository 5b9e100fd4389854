"""Pages that ask for consent in place of their content, not beside it."""

from collections.abc import Iterator

from crawlsift.analysis.document import Document
from crawlsift.analysis.problems.lexicon import find_cues, words_of
from crawlsift.analysis.problems.observation import Observation
from crawlsift.analysis.problems.skim import Passage, Place, Skim, quote
from crawlsift.page import Kind, Problem, Severity

_LONGEST_WALL = 6000
_MOST_LINKS = 30
_LONGEST_BUTTON = 80
_MOST_OTHER_PROSE = 150
_LAST_OPENING_ROW = 3


def consent_walls(observation: Observation) -> Iterator[Problem]:
    """A banner on a short page says all that a wall says. But a wall leads with it."""
    skim, document = observation.skim, observation.subject.document
    is_small = skim.prose_length <= _LONGEST_WALL and len(document.references.links) <= _MOST_LINKS
    if not is_small or not _is_about_cookies(skim, document):
        return
    about_consent = skim.saying("cookies", "consent_gate", "accept")
    headings = [passage for passage in skim.passages if passage.place is Place.HEADING]
    if any("policy" in passage.cues for passage in headings[:1]):
        return
    leading = [p for p in about_consent if p.place is Place.TITLE or p in headings[:1]]
    gates = [p for p in about_consent if "consent_gate" in p.cues or "proceed" in p.cues]
    if not (leading or gates) or not (button := _accept_button(document)):
        return
    is_about_something_else = bool(headings) and not leading and "consent_gate" not in skim.cues
    other_prose = skim.prose_besides(about_consent).sum()
    has_little_else = other_prose <= min(_MOST_OTHER_PROSE, skim.prose_length / 4)
    if _opens_with_a_gate(leading, gates) or (has_little_else and not is_about_something_else):
        quotes = list(dict.fromkeys(passage.quote() for passage in (*leading, *gates)))
        score = 0.9 if leading and gates else 0.7
        yield Problem(Kind.CONSENT_WALL, Severity.MAJOR, score, (*quotes[:2], button))


def _is_about_cookies(skim: Skim, document: Document) -> bool:
    if "consent_gate" in skim.cues and "cookie" in " ".join(document.blocks.text).lower():
        return True
    return "cookies" in skim.cues


def _opens_with_a_gate(leading: list[Passage], gates: list[Passage]) -> bool:
    """Under such a title, the long list of purposes is the wall's own, whatever its words.

    A heading is not enough: "We value your privacy" also opens the banners of real pages.
    """
    is_titled = any(passage.place is Place.TITLE for passage in leading)
    return is_titled and any(passage.row <= _LAST_OPENING_ROW for passage in gates)


def _accept_button(document: Document) -> str | None:
    column = document.elements.attribute("value")
    values = [value.decode(errors="replace") for value in column.values(column.rows[:40])]
    for label in (*values, *reversed(document.blocks.text)):
        if len(label) <= _LONGEST_BUTTON and "accept" in find_cues(words_of(label)):
            return quote("button", label)
    return None
