"""How clearly a passage reads as the notice of some kind of problem."""

import re
from dataclasses import dataclass

from crawlsift.analysis.problems.skim import Passage, Place, Skim
from crawlsift.page import Kind

_HOST_NAME = re.compile(
    r"[^\W_]{2}\.(?:com|net|org|info|biz|example|test|[a-z]{2})\b", re.IGNORECASE
)
_PLACEHOLDER_CLAIMS = frozenset({"for_sale", "parked", "soon", "unfinished"})
_PROSE_OF_A_NEW_BLOG = 800


@dataclass(frozen=True, slots=True)
class Wording:
    claims: dict[str, float]
    """Cues that state the problem, with their strength."""
    support: dict[str, float]
    """Cues that strengthen a claim, and mean nothing without one."""


# A strength of 3 leaves no doubt about what a passage says; 1 is a mere word of the field.
WORDINGS = {
    Kind.ERROR: Wording(
        {"missing": 2, "failure": 3, "denied": 3, "outage": 2.5, "unavailable": 1.5}
        | {"trouble": 1, "status": 1, "stoppage": 0.75},
        {"page": 1, "apology": 1, "advice": 1},
    ),
    Kind.CAPTCHA: Wording(
        {"prove_human": 3, "captcha": 1.5, "wait": 0.5}, {"proceed": 1, "needs_script": 0.5}
    ),
    Kind.PLACEHOLDER: Wording(
        {"default_page": 3, "suspended": 3, "unfinished": 1.5, "soon": 1.5, "parked": 1.5}
        | {"starter": 3, "for_sale": 1, "greeting": 1},
        {"domain": 2, "page": 1, "owner": 1},
    ),
    Kind.LOGIN_WALL: Wording(
        {"members_only": 3, "sign_in": 1.5, "credentials": 1}, {"proceed": 1, "page": 0.5}
    ),
    Kind.UNRENDERED: Wording({"needs_script": 3, "loading": 2}, {"wait": 1, "page": 0.5}),
}


@dataclass(frozen=True, slots=True)
class NoticeMatch:
    passage: Passage
    strength: float
    purity: float
    """The share of the words that belong to the notice: 1 in "Error 404", half in "River 404"."""

    @property
    def clarity(self) -> float:
        return self.strength * self.purity

    @property
    def is_firm(self) -> bool:
        """Whether it says more than "Error handling" and "Canoe for sale" do."""
        courtesy = len(self.passage.cues.keys() & {"apology", "advice"})
        return self.strength - courtesy >= 2 or (self.clarity >= 1 and self.purity > 0.6)


def find_notices(skim: Skim, kind: Kind) -> list[NoticeMatch]:
    wording = WORDINGS[kind]
    if skim.cues.isdisjoint(wording.claims):
        return []
    strengths = wording.claims | wording.support
    is_lived_in = skim.prose_length > _PROSE_OF_A_NEW_BLOG
    notices = []
    for passage in skim.saying(*wording.claims.keys() - {"starter" if is_lived_in else ""}):
        if "explainer" in passage.cues and passage.place in (Place.TITLE, Place.HEADING):
            continue
        cues = _with_host_name(passage) if kind is Kind.PLACEHOLDER else passage.cues
        strength = sum(strengths.get(cue, 0) for cue in cues)
        covered = sum(words for cue, words in cues.items() if cue in strengths)
        notices.append(NoticeMatch(passage, strength, min(1, covered / len(passage.words))))
    return notices


def _with_host_name(passage: Passage) -> dict[str, int]:
    """ "Example.org is for sale" names a domain without the word."""
    if _PLACEHOLDER_CLAIMS.isdisjoint(passage.cues) or not _HOST_NAME.search(passage.text[:200]):
        return passage.cues
    return passage.cues | {"domain": passage.cues.get("domain", 0) + 2}
