"""The kinds that the model scores, and the evidence for its verdicts.

The model weighs what a page says and asks for, but cannot accuse it on its general look alone:
among the pages that it learnt from, nearly every odd and short one is junk, unlike on the web.
"""

from collections.abc import Iterator

from crawlsift.analysis.problems import features
from crawlsift.analysis.problems.mentions import is_mention
from crawlsift.analysis.problems.model import ProblemModel
from crawlsift.analysis.problems.observation import Observation, markup_words
from crawlsift.analysis.problems.reading import Reading, read_passages
from crawlsift.analysis.problems.skim import PROSE_OF_A_LONG_PAGE, Place, quote
from crawlsift.page import Kind, Problem, Severity
from crawlsift.units import format_count

_LEAST_SCORE, _SCORE_OF_A_BARE_SHELL, _SIGNATURE_SCORE = 0.01, 0.8, 0.98
# Beside this much prose a notice must be more than a hint, and on a long page it must be clear.
_PROSE_OF_A_SHORT_PAGE = 600
_CLARITY_OF_A_STATEMENT = 0.75
_TEXT_OF_A_LABEL = 20
_HINT, _LIKELY_MEANING, _SURE_MEANING = 0.15, 0.5, 0.9
_SHORTEST_PARAGRAPH = 100
_SCRIPTS_OF_AN_APPLICATION = 4
_SIGNS_OF_ERROR = frozenset({"trouble", "stoppage", "status", "apology", "advice"})
_MOST_QUOTES = 3


def learned_problems(observation: Observation, model: ProblemModel) -> Iterator[Problem]:
    """Yield each kind that the page may have as a major problem."""
    reading = read_passages(observation.skim, model.meanings)
    scores = dict.fromkeys(model.kinds, 0.0) | _scores(observation, reading, model)
    for kind in observation.signatures:
        scores[kind] = max(scores[kind], _SIGNATURE_SCORE)
    for kind, score in scores.items():
        if score >= _LEAST_SCORE:
            evidence = _evidence(observation, reading, kind)
            yield Problem(kind, Severity.MAJOR, round(score, 3), evidence)


def _is_suspected(observation: Observation, reading: Reading, kind: Kind) -> bool:
    """Whether the page has a sign of that kind, which evidence could show."""
    prose_length, notices = observation.skim.prose_length, observation.notices[kind]
    meaning = max(reading.chances[kind], default=0)
    if kind is Kind.UNRENDERED and _is_filled(observation):
        return False
    if prose_length >= PROSE_OF_A_LONG_PAGE:
        is_clear = any(notice.clarity >= _CLARITY_OF_A_STATEMENT for notice in notices)
        return (
            is_clear
            or meaning >= _SURE_MEANING
            or (kind is Kind.ERROR and bool(observation.faults))
        )
    is_hinted = prose_length < _PROSE_OF_A_SHORT_PAGE and (bool(notices) or meaning >= _HINT)
    return is_hinted or meaning >= _LIKELY_MEANING or _is_stated(observation, kind)


def _scores(observation: Observation, reading: Reading, model: ProblemModel) -> dict[Kind, float]:
    suspected = [kind for kind in model.kinds if _is_suspected(observation, reading, kind)]
    if not suspected:
        return {}
    markup = markup_words(observation.subject.document)
    measured = features.measure(observation, reading, markup)
    raw = model.scores(measured, features.terms_by_place(observation.skim, markup))
    scores = {kind: raw[kind] for kind in suspected if not is_mention(observation, measured, kind)}
    if Kind.UNRENDERED in scores and _has_only_scripts(observation, measured):
        scores[Kind.UNRENDERED] = max(scores[Kind.UNRENDERED], _SCORE_OF_A_BARE_SHELL)
    if Kind.ERROR in scores and Kind.PLACEHOLDER in scores:
        # A site that is shut speaks like both. The doubt is which, and not whether, it is junk.
        likelier, other = sorted((Kind.ERROR, Kind.PLACEHOLDER), key=lambda kind: -scores[kind])
        scores[likelier] += (1 - scores[likelier]) * scores[other]
    return scores


def _has_only_scripts(observation: Observation, measured: dict[str, float]) -> bool:
    """The model doubts these, as most such pages in its data were too empty to be labelled."""
    scripts, own = observation.scripts, observation.own_content
    if own is None or own.pictures or own.players or measured["text_fields"]:
        return False
    if measured["photos"] and observation.skim.prose_length:  # All may be named like a frame.
        return False
    if scripts.mount_point or scripts.has_empty_main:
        return own.prose_length <= _TEXT_OF_A_LABEL
    # An application has a link to skip to the content.
    return scripts.sources > 1 and not own.prose_length and own.link_length <= _TEXT_OF_A_LABEL


def _is_filled(observation: Observation) -> bool:
    """Frameworks ask for JavaScript even where the server has written out the page."""
    own = observation.own_content
    has_text = own is None or own.prose_length >= _SHORTEST_PARAGRAPH
    is_said_once = len(observation.notices[Kind.UNRENDERED]) == 1
    is_stock_line = is_said_once and "needs_script" in observation.skim.cues
    return is_stock_line and has_text and not observation.scripts.is_waiting


def _may_be_a_shell(observation: Observation) -> bool:
    """A line or a picture beside a script or two is all that some pages ever show."""
    scripts, own = observation.scripts, observation.own_content
    if own is None or own.prose_length >= _PROSE_OF_A_SHORT_PAGE or not scripts.count:
        return False
    has_own = own.prose_length or own.pictures or own.players
    return scripts.is_waiting or not has_own or scripts.count >= _SCRIPTS_OF_AN_APPLICATION


def _is_stated(observation: Observation, kind: Kind) -> bool:
    skim, forms = observation.skim, observation.forms
    if any(notice.is_firm for notice in observation.notices[kind]):
        return True
    match kind:
        case Kind.ERROR:
            return bool(observation.faults) or len(skim.cues & _SIGNS_OF_ERROR) > 1
        case Kind.CAPTCHA:
            is_check = observation.scripts.reloads_with_cookie and bool(observation.notices[kind])
            return forms.captcha is not None or is_check
        case Kind.LOGIN_WALL:
            return forms.password_fields > 0
        case Kind.UNRENDERED:
            return _may_be_a_shell(observation)
    return False


def _evidence(observation: Observation, reading: Reading, kind: Kind) -> tuple[str, ...]:
    notices = sorted(observation.notices[kind], key=lambda notice: -notice.clarity)
    passages = [notice.passage for notice in notices if notice.is_firm] + reading.meaning(kind)
    passages = passages or [notice.passage for notice in notices] + reading.meaning(kind, _HINT)
    if kind is Kind.ERROR and not passages:
        passages = observation.skim.saying(*_SIGNS_OF_ERROR)
    quotes: dict[tuple[str, ...], str] = {}
    for passage in passages:
        whole_title = quote("title", observation.subject.document.title or "")
        is_title = passage.place is Place.TITLE
        quotes.setdefault(passage.words, whole_title if is_title else passage.quote())
    signature = [observation.signatures[kind]] if kind in observation.signatures else []
    evidence = [*signature, *list(quotes.values())[:_MOST_QUOTES], *_facts(observation, kind)]
    return tuple(dict.fromkeys(evidence)) or (_amount_of_text(observation),)


def _facts(observation: Observation, kind: Kind) -> Iterator[str]:
    forms, scripts = observation.forms, observation.scripts
    match kind:
        case Kind.ERROR:
            yield from (fault.evidence for fault in observation.faults[:1])
        case Kind.CAPTCHA if forms.captcha:
            yield forms.captcha
        case Kind.CAPTCHA if scripts.reloads_with_cookie:
            yield "a script sets a cookie and loads the page again"
        case Kind.LOGIN_WALL if forms.password_fields:
            yield f"a password field, and {_amount_of_text(observation)}"
        case Kind.UNRENDERED:
            if scripts.mount_point or scripts.has_empty_main:
                yield f"left for a script to fill: {scripts.mount_point or '<main>'}"
            if scripts.count:
                yield f"{format_count(scripts.count, 'script')}, and {_amount_of_text(observation)}"


def _amount_of_text(observation: Observation) -> str:
    return f"{observation.skim.shown_length:,} characters of text"
