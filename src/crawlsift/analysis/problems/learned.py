"""The kinds that the model scores, and the evidence for its verdicts.

The model weighs what was seen on a page, but cannot accuse it on its general look alone: among
the pages that it learnt from, nearly every odd and short one is junk, and on the web it is not.
"""

from collections.abc import Iterator

from crawlsift.analysis.problems import features
from crawlsift.analysis.problems.model import ProblemModel
from crawlsift.analysis.problems.observation import Observation, markup_words
from crawlsift.analysis.problems.skim import PROSE_OF_A_LONG_PAGE, Place, quote
from crawlsift.page import Kind, Problem, Severity
from crawlsift.units import format_count

_LEAST_SCORE, _SCORE_OF_A_BARE_SHELL, _SIGNATURE_SCORE = 0.01, 0.8, 0.98
# Beside this much prose a notice must be more than a hint, and on a long page it must be clear.
_PROSE_OF_A_SHORT_PAGE = 600
_CLARITY_OF_A_STATEMENT = 0.75
_TEXT_OF_A_LABEL = 20
_SHORTEST_PARAGRAPH, _SHORTEST_ARTICLE, _SHORTEST_HELP_PAGE = 100, 300, 1200
_ODDS_AGAINST_A_STOCK_LINE, _ODDS_AGAINST_A_HINT, _ODDS_AGAINST_A_MENTION = 3, 8, 30
_SIGNS_OF_ERROR = frozenset({"trouble", "stoppage", "status", "apology", "advice"})
_MOST_QUOTES = 3


def learned_problems(observation: Observation, model: ProblemModel) -> Iterator[Problem]:
    """Yield each kind that the page may have as a major problem."""
    scores = dict.fromkeys(model.kinds, 0.0) | _scores(observation, model)
    for kind in observation.signatures:
        scores[kind] = max(scores[kind], _SIGNATURE_SCORE)
    for kind, score in scores.items():
        if score >= _LEAST_SCORE:
            yield Problem(kind, Severity.MAJOR, round(score, 3), _evidence(observation, kind))


def _scores(observation: Observation, model: ProblemModel) -> dict[Kind, float]:
    suspected = [kind for kind in model.kinds if _is_suspected(observation, kind)]
    if not suspected:
        return {}
    markup = markup_words(observation.subject.document)
    measured = features.measure(observation, markup)
    raw = model.scores(measured, features.terms_by_place(observation.skim, markup))
    has_subject = measured["explains_in_title"] or measured["own_words_in_headline"] >= 3
    is_article = has_subject and measured["article_length"] >= _SHORTEST_ARTICLE
    scores = {}
    for kind in suspected:
        if _heads_an_article(observation, measured, kind):
            continue
        odds_against = 1 if _is_stated(observation, kind) else _ODDS_AGAINST_A_HINT
        is_announced = measured[f"{kind}.title_strength"] or measured[f"{kind}.heading_strength"]
        if is_article and not is_announced:
            odds_against = _ODDS_AGAINST_A_MENTION
        elif kind is Kind.UNRENDERED and _is_picture_page(observation, measured):
            odds_against = _ODDS_AGAINST_A_HINT
        elif kind is Kind.UNRENDERED and _is_filled(observation, measured):
            odds_against = _ODDS_AGAINST_A_STOCK_LINE
        scores[kind] = _lowered(raw[kind], odds_against)
    if Kind.UNRENDERED in scores and _has_only_scripts(observation, measured):
        scores[Kind.UNRENDERED] = max(scores[Kind.UNRENDERED], _SCORE_OF_A_BARE_SHELL)
    if scores.get(Kind.PLACEHOLDER, 0) > scores.get(Kind.ERROR, 1):
        # An unfinished site apologises in the words of an error page.
        scores[Kind.ERROR] = _lowered(scores[Kind.ERROR], _ODDS_AGAINST_A_HINT)
    return scores


def _lowered(score: float, odds_against: float) -> float:
    return score / (score + odds_against * (1 - score))


def _heads_an_article(observation: Observation, measured: dict[str, float], kind: Kind) -> bool:
    """A help page takes the message for its title, and goes on at length without apology."""
    if "apology" in observation.skim.cues or observation.faults:
        return False
    goes_on = measured[f"{kind}.prose_after"] >= _PROSE_OF_A_SHORT_PAGE
    return goes_on and measured["article_length"] >= _SHORTEST_HELP_PAGE


def _is_picture_page(observation: Observation, measured: dict[str, float]) -> bool:
    has_sign = observation.notices[Kind.UNRENDERED] or observation.scripts.mount_point
    return bool(measured["photos"]) and not (has_sign or measured["unfilled_share"])


def _is_filled(observation: Observation, measured: dict[str, float]) -> bool:
    """Frameworks ask for JavaScript even where the server has written out the page."""
    scripts = observation.scripts
    is_waiting = scripts.mount_point or scripts.has_empty_main or scripts.unfilled_share
    return measured["article_length"] >= _SHORTEST_PARAGRAPH and not is_waiting


def _has_only_scripts(observation: Observation, measured: dict[str, float]) -> bool:
    """The model doubts these, as most such pages in its data were too empty to be labelled."""
    scripts = observation.scripts
    if measured["photos"] or measured["frames"] or measured["text_fields"]:
        return False
    if scripts.mount_point or scripts.has_empty_main:
        return measured["prose_length"] <= _TEXT_OF_A_LABEL
    if scripts.sources > 1:  # An application has its logo, and a link to skip to the content.
        return not measured["prose_length"] and measured["links"] <= 1
    return not (measured["shown_length"] or measured["links"] or measured["media"])


def _is_suspected(observation: Observation, kind: Kind) -> bool:
    prose_length, notices = observation.skim.prose_length, observation.notices[kind]
    if prose_length >= PROSE_OF_A_LONG_PAGE:
        is_clear = any(notice.clarity >= _CLARITY_OF_A_STATEMENT for notice in notices)
        return is_clear or (kind is Kind.ERROR and bool(observation.faults))
    is_hinted = bool(notices) and prose_length < _PROSE_OF_A_SHORT_PAGE
    return is_hinted or _is_stated(observation, kind)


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
            is_short = skim.prose_length < _PROSE_OF_A_SHORT_PAGE
            return is_short and observation.scripts.count > 0
    return False


def _evidence(observation: Observation, kind: Kind) -> tuple[str, ...]:
    notices = sorted(observation.notices[kind], key=lambda notice: -notice.clarity)
    passages = [notice.passage for notice in notices]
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
