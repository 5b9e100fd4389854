"""Pages that ask for consent in place of their content, not beside it."""

from collections.abc import Iterator

from crawlsift.analysis.problems.lexicon import find_cues, words_of
from crawlsift.analysis.problems.observation import Observation
from crawlsift.analysis.problems.reading import Passage, Place
from crawlsift.page import Kind, Problem, Severity

_LONGEST_WALL = 6000
_MOST_LINKS = 30
_LONGEST_BUTTON = 40
_MOST_OTHER_PROSE = 150


def consent_walls(observation: Observation) -> Iterator[Problem]:
    """A banner on a short page says all that a wall says. But a wall leads with it."""
    reading, document = observation.reading, observation.subject.document
    is_small = reading.prose_length <= _LONGEST_WALL
    if (
        "cookies" not in reading.cues
        or not is_small
        or len(document.references.links) > _MOST_LINKS
    ):
        return
    about_consent = reading.saying("cookies", "consent_gate", "accept")
    headings = [passage for passage in reading.passages if passage.place is Place.HEADING]
    leading = [p for p in about_consent if p.place is Place.TITLE or p in headings[:1]]
    gates = [p for p in about_consent if "consent_gate" in p.cues or "proceed" in p.cues]
    if not (leading or gates) or not (button := _accept_button(observation)):
        return
    other_prose = _other_prose(observation, about_consent)
    if any(passage.place is Place.TITLE for passage in leading):
        # Under such a title, the list of purposes is the wall's own, whatever its words.
        is_wall = bool(gates) or other_prose <= _MOST_OTHER_PROSE
    else:
        has_own_heading = bool(headings) and not leading and "consent_gate" not in reading.cues
        is_wall = other_prose <= min(_MOST_OTHER_PROSE, reading.prose_length / 4)
        is_wall = (is_wall and not has_own_heading) or any(
            p in gates for p in leading if _is_first(p)
        )
    if is_wall:
        quotes = dict.fromkeys(passage.quote() for passage in (*leading, *gates))
        score = 0.9 if leading and gates else 0.7
        yield Problem(Kind.CONSENT_WALL, Severity.MAJOR, score, (*list(quotes)[:2], button))


def _is_first(passage: Passage) -> bool:
    return passage.row <= 3


def _accept_button(observation: Observation) -> str | None:
    document = observation.subject.document
    column = document.elements.attribute("value")
    values = [value.decode(errors="replace") for value in column.values(column.rows[:40])]
    for label in (*document.blocks.text, *values):
        if len(label) <= 2 * _LONGEST_BUTTON and "accept" in find_cues(words_of(label)):
            return f'button: "{" ".join(label.split())}"'
    return None


def _other_prose(observation: Observation, about_consent: list[Passage]) -> int:
    return int(observation.reading.prose_besides(about_consent).sum())
