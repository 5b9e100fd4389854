"""Teasers: the start of an article, and a wall in place of the rest.

Many sites mark every article as not free, and send the whole of it along with a wall for a script
to raise. So it takes two things: a sign of a wall, and a sign that text is missing. Labelled
teasers are too few to learn from, so the weights are set by hand, in log odds.
"""

from collections.abc import Iterator
from math import exp
from typing import NamedTuple

import numpy as np

from crawlsift.analysis.problems.lexicon import words_of
from crawlsift.analysis.problems.observation import Observation
from crawlsift.analysis.problems.paywalls import declarations, wording
from crawlsift.analysis.problems.paywalls.cuts import Cut, Text
from crawlsift.analysis.problems.paywalls.glance import may_be_teaser
from crawlsift.analysis.problems.paywalls.wording import ELLIPSES, Saying
from crawlsift.analysis.problems.skim import quote
from crawlsift.page import Kind, Problem, Severity

_PRIOR = -3.0
_WEIGHT_OF_SAYING = {Saying.OFFER: 1, Saying.SIGN_IN: 2.8, Saying.PAY: 3.2, Saying.REMAINDER: 4.5}
_LENGTHS, _WEIGHT_OF_LENGTH = (400, 1500, 3000, 5000), (1, 0.3, -0.5, -2.5)
_SHARE_OF_A_TEASER, _SHARE_OF_THE_WHOLE = 0.6, 0.85
_LONGEST_EMPTY_PART = 100
_LONGEST_USUAL_TEASER = 2500
_LONGEST_ENDING = 60
_MOST_EVIDENCE = 4


class _Finding(NamedTuple):
    weight: float
    evidence: str = ""
    shows_wall: bool = False
    shows_loss: bool = False


def paywalls(observation: Observation) -> Iterator[Problem]:
    document = observation.subject.document
    declared = declarations.not_free(document)
    if not may_be_teaser(document, observation.skim, is_declared=declared is not None):
        return
    text = Text(document, observation.skim)
    cuts = text.cuts(is_declared=declared is not None)
    problems = filter(None, (_judge(text, cut, declared) for cut in cuts))
    if likeliest := max(problems, key=lambda problem: problem.score, default=None):
        yield likeliest


def _judge(text: Text, cut: Cut, declared: str | None) -> Problem | None:
    findings = [*_words_of_the_wall(text, cut), *_markup_of_the_wall(text, cut)]
    if declared:
        findings += [_Finding(1.2, quote("structured data", declared), shows_wall=True)]
        findings += _paid_part(text, cut)
    if not any(finding.shows_wall for finding in findings):
        return None
    findings += [*_ending(text, cut), *_stated_length(text, cut, is_declared=bool(declared))]
    if not any(finding.shows_loss for finding in findings):
        return None
    by_length = float(np.interp(text.length_until(cut.last), _LENGTHS, _WEIGHT_OF_LENGTH))
    score = 1 / (1 + exp(-_PRIOR - by_length - sum(finding.weight for finding in findings)))
    evidence = [finding.evidence for finding in sorted(findings, reverse=True) if finding.evidence]
    return Problem(
        Kind.PAYWALL, Severity.MAJOR, round(min(score, 0.99), 3), evidence[:_MOST_EVIDENCE]
    )


def _words_of_the_wall(text: Text, cut: Cut) -> Iterator[_Finding]:
    blocks = text.document.blocks
    said = max(cut.sayings, default=Saying.NOTHING)
    # Without a teaser, a request to sign in is a login wall.
    if said and (said is not Saying.SIGN_IN or cut.last != text.headline):
        row = cut.sayings[said]
        is_claim = said is not Saying.OFFER and not blocks.hidden[row]
        weight = _WEIGHT_OF_SAYING[said if is_claim else Saying.OFFER]
        yield _Finding(weight, quote("offer", blocks.text[row]), True, shows_loss=is_claim)
        return
    words, markup = text.following(cut.last)
    if wording.PRICE.search(words.lower()) and wording.WAY_IN.search(markup):
        yield _Finding(_WEIGHT_OF_SAYING[Saying.OFFER], quote("offer", words), shows_wall=True)


def _markup_of_the_wall(text: Text, cut: Cut) -> Iterator[_Finding]:
    if not cut.marks:
        return
    elements = text.document.elements
    of_a_cut = [mark for mark in cut.marks if mark in wording.CUT_MARKS]
    element = cut.marks[(of_a_cut or list(cut.marks))[0]]
    names = " ".join(elements.attribute(name).text(element) for name in ("id", "class"))
    # BLOX hides the text that it has scrambled. A wall that is hidden is not up.
    is_cut = bool(of_a_cut) and (not elements.hidden[element] or b"encrypted-content" in of_a_cut)
    weight = 4 if is_cut else 0.5 if elements.hidden[element] else 1.2
    yield _Finding(weight, quote("markup after the text", names), True, shows_loss=is_cut)


def _paid_part(text: Text, cut: Cut) -> Iterator[_Finding]:
    """Selectors are often copied from an example, so a part that is absent says little."""
    if (part := declarations.paid_part(text.document)) is None:
        return
    selectors, is_named = part
    is_inside = text.document.elements.inherit(is_named)[text.document.blocks.element]
    rows = [row for row in text.paragraphs if row <= cut.last and is_inside[row]]
    length = text.skim.length[rows].sum()
    if length > _LONGEST_USUAL_TEASER:
        yield _Finding(-2)
    elif length <= _LONGEST_EMPTY_PART:
        weight, state = (1.3, "holds no text") if is_named.any() else (1.1, "is absent")
        yield _Finding(weight, quote(f"the paid part {state}", selectors), shows_loss=True)


def _ending(text: Text, cut: Cut) -> Iterator[_Finding]:
    last = text.document.blocks.text[cut.last]
    if last.endswith(ELLIPSES):
        yield _Finding(2.2, quote("the text breaks off", last[-_LONGEST_ENDING:]), shows_loss=True)


def _stated_length(text: Text, cut: Cut, *, is_declared: bool) -> Iterator[_Finding]:
    stated = declarations.word_count(text.document.linked_data)
    if stated is None and is_declared and text.length_until(cut.last) <= _LONGEST_USUAL_TEASER:
        stated = declarations.word_count(text.document.inline_scripts)
    if stated is None:
        return
    whole = " ".join(text.document.blocks.text[row] for row in text.own_rows(cut.last))
    words = len(words_of(whole))
    # Some software counts characters, and calls them words.
    may_be_characters = _SHARE_OF_THE_WHOLE <= len(whole) / stated <= 1 / _SHARE_OF_THE_WHOLE
    if words >= _SHARE_OF_THE_WHOLE * stated:
        yield _Finding(-1.5)
    elif words < _SHARE_OF_A_TEASER * stated:
        evidence = f"the page has {words:,} of the {stated:,} words that its wordCount states"
        yield _Finding(0.5 if may_be_characters else 2.2, evidence, shows_loss=True)
