"""Working pages that hold the words of a notice. The model has seen too few of them to be sure."""

import re

from crawlsift.analysis.problems.observation import Observation
from crawlsift.analysis.problems.skim import Place
from crawlsift.page import Kind

_SHORTEST_ARTICLE, _SHORTEST_HELP_PAGE, _PROSE_OF_AN_ANSWER = 300, 1200, 600
_HEADINGS_OF_A_HOME_PAGE = 4
_FIELDS_OF_TWO_FORMS = 3
_IDENTIFIER = re.compile(r"\w::\w|\w\(\)|[a-z]_[a-z]")


def is_mention(observation: Observation, measured: dict[str, float], kind: Kind) -> bool:
    if observation.faults:
        return False
    is_announced = measured[f"{kind}.title_strength"] or measured[f"{kind}.heading_strength"]
    if not is_announced and _has_another_subject(observation, measured, kind):
        return True
    # A help page takes the message for its title, and goes on at length without apology.
    goes_on = measured[f"{kind}.prose_after"] >= _PROSE_OF_AN_ANSWER
    is_long = goes_on and measured["article_length"] >= _SHORTEST_HELP_PAGE
    return is_long and "apology" not in observation.skim.cues


def _has_another_subject(observation: Observation, measured: dict[str, float], kind: Kind) -> bool:
    """An explanation, a function's reference with the ways that it fails, or a bannered page."""
    if measured["explains_in_title"] and measured["article_length"] >= _SHORTEST_ARTICLE:
        return True
    if kind is Kind.LOGIN_WALL:
        return _is_another_form(observation, measured)
    if kind is not Kind.ERROR:
        return False
    headings = (p.text for p in observation.skim.passages if p.place is Place.HEADING)
    if measured["quoted_length"] and _IDENTIFIER.search(next(headings, "")):
        return True
    is_subject = measured["error.title_meaning"] > 0.5
    has_sections = measured["headings"] >= _HEADINGS_OF_A_HOME_PAGE
    return bool(measured["error.is_banner"]) and has_sections and not is_subject


def _is_another_form(observation: Observation, measured: dict[str, float]) -> bool:
    """A forum has its box to sign in on every page, and its search page has little else."""
    is_named = bool(observation.skim.headlines())
    is_asked = "members_only" in observation.skim.cues or any(
        measured[f"login_wall.{place}_meaning"] > 0.5 for place in (Place.TITLE, Place.HEADING)
    )
    return is_named and not is_asked and measured["text_fields"] >= _FIELDS_OF_TWO_FORMS
