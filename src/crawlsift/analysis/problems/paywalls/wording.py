"""What a paywall says, and how its markup is named.

A wall has two things to say, in endless wordings: that there is more to read, and what it takes.
So wording.toml lists the two apart, and they count where they meet in one short block.
"""

import re
import tomllib
from collections.abc import Container, Iterator
from enum import IntEnum
from functools import cache
from itertools import product
from pathlib import Path

from crawlsift.analysis.literals import Literals

LONGEST_CLAIM = 400
ELLIPSES = ("…", "...", "…]", "...]", "…)", "...)")
PRICE = re.compile(r"[$€£¥₹₽₩₺]\ ?\d|\d\ ?(?:[$€£₽₺円元원]|(?:kr|zł|kč|ft|chf|eur|lei|руб)\b)")
WAY_IN = re.compile(
    rb'href="[^"]{0,200}?(?:subscri(?:be|ption)|/abo\b|abonn|abbona|suscri|assin[ae]|prenumer'
    rb"|/tilaa|checkout|/plans|/offers?\b|/pricing|/membership)"
)
BESIDE_THE_ARTICLE = re.compile(rb"[ck]omment(?!ary)|cookie|consent|footer|author|related", re.I)

# Publishing software sends these only to a reader from whom it withholds the rest.
CUT_MARKS = (
    b"paywall-title",  # Substack
    b"gh-post-upgrade-cta",  # Ghost
    b"jetpack-subscriber-paywall",
    b"pmpro_content_message",  # Paid Memberships Pro
    b"mepr-unauthorized-",  # MemberPress
    b"wc-memberships-restriction-message",
    b"leaky_paywall_message",
    b"rcp_restricted",  # Restrict Content
    b"swpm-more-tag-",  # Simple Membership
    b"memberful-global-teaser",
    b"optimistic-truncator",
    b"encrypted-content",  # BLOX
)
# These are also sent with the whole text, for a script to switch on.
WALL_MARKS = (
    *(b"paywall", b"Paywall", b"payWall", b"PayWall", b"pay-wall", b"regwall", b"piano-offer"),
    *(b"piano-inline", b"tp-container", b"poool-widget", b"plenigo", b"laterpay", b"pelcro-"),
    *(b"restricted-content", b"content-restricted", b"subscriber-only", b"subscribers-only"),
    *(b"members-only", b"content-gate", b"article-gate", b"locked-content", b"content-locked"),
    *(b"subscription-wall", b"premium-wall", b"inline-gate"),
)
MARKS_OF_A_CUT = Literals(CUT_MARKS)
MARKS = Literals((*CUT_MARKS, *WALL_MARKS))


_ALTERNATIVES = re.compile(r"\((.*?)\)")
_REMAINDER = re.compile(r"\d ?(?:%|文?字)")
_LONGEST_LINE = 50
_OPENING_CUES = ("paying", "entering", "offer", "share")


class Saying(IntEnum):
    NOTHING = 0
    OFFER = 1
    """It addresses subscribers, as it may under a whole article."""
    SIGN_IN = 2
    """The rest takes an account."""
    PAY = 3
    REMAINDER = 4
    """It tells how much is withheld."""


class _Cues:
    def __init__(self, phrases: dict[str, str]) -> None:
        self._of_phrase: dict[bytes, set[str]] = {}
        for cue, patterns in phrases.items():
            for phrase in _expand(patterns):
                self._of_phrase.setdefault(phrase.encode(), set()).add(cue)
        self.literals = Literals(self._of_phrase)

    def of(self, text: str) -> set[str]:
        spaced = f" {' '.join(text.lower().split())} "
        found = self.literals.find_all(spaced.encode(errors="replace"))
        return {cue for _, phrase in found for cue in self._of_phrase[phrase]}


def sayings(texts: list[str], links: Container[int] = ()) -> Iterator[tuple[int, Saying]]:
    """Yield the index of each text that a wall might say, and what it says.

    A claim may begin in a line above its button, unless that line is one of the ``links``.
    """
    joined = "\0".join(texts).lower().encode(errors="replace")
    starts = (start for start, _ in _cues(_OPENING_CUES).literals.find_all(joined))
    index, counted, last = 0, 0, -1
    for start in starts:
        index, counted = index + joined.count(b"\0", counted, start), start
        if index == last:
            continue
        last, both = index, texts[index - 1 : index + 1]
        if said := _saying(texts[index]):
            yield index, said
        elif index - 1 not in links and _is_one_claim(both):
            yield index - 1, Saying.PAY


def is_small_print(text: str) -> bool:
    """Whether a paragraph may be part of an offer."""
    return bool(_cues(("paying",)).of(text))


def _is_one_claim(lines: list[str]) -> bool:
    if len(lines) < 2 or " " not in lines[0] or max(map(len, lines)) > _LONGEST_LINE:
        return False
    return _saying(" ".join(lines)) is Saying.PAY and not _saying(lines[0])


def _saying(text: str) -> Saying:
    cues = _cues().of(text) if len(text) <= LONGEST_CLAIM else set()
    if (
        "share" in cues
        and _REMAINDER.search(text)
        and ("paying" in cues or len(text) <= _LONGEST_LINE)
    ):
        return Saying.REMAINDER
    is_reserved = {"this_text", "reserved"} <= cues
    is_other_matter = "pitch" in cues or ("replying" in cues and not is_reserved)
    if (is_reserved or "more_to_read" in cues) and not is_other_matter:
        if "paying" in cues:
            return Saying.PAY
        if "entering" in cues:
            return Saying.SIGN_IN
    return Saying.OFFER if "offer" in cues else Saying.NOTHING


@cache
def _cues(names: tuple[str, ...] = ()) -> _Cues:
    phrases = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return _Cues({name: phrases[name] for name in names or phrases})


def _expand(patterns: str) -> Iterator[str]:
    for pattern in patterns.split(","):
        choices = (part.split("|") for part in _ALTERNATIVES.split(pattern.strip()))
        yield from ("".join(parts).replace("_", " ") for parts in product(*choices))
