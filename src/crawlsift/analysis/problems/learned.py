"""The kinds that the model scores, and the evidence for its verdicts."""

from collections.abc import Iterator, Mapping

from crawlsift.analysis.problems import features
from crawlsift.analysis.problems.model import ProblemModel
from crawlsift.analysis.problems.observation import Observation, markup_words
from crawlsift.analysis.problems.reading import Passage, Place, quote
from crawlsift.page import Kind, Problem, Severity

_SIGNATURE_SCORE = 0.98
# A page with this much prose is taken for a notice only if it clearly says that it is one.
_PROSE_OF_A_REAL_PAGE = 2500
_CLARITY_OF_A_STATEMENT = 0.75
# Odd short pages are far commoner among real ones than in the data, where nearly all are junk.
_ODDS_AGAINST_A_HUNCH = 8
_SHORTEST_ARTICLE = 300
_SIGNS_OF_ERROR = frozenset({"trouble", "status", "apology", "advice"})
_MOST_QUOTES = 3


def learned_problems(
    observation: Observation, model: ProblemModel, thresholds: Mapping[Kind, float]
) -> Iterator[Problem]:
    """Yield each kind whose score as a major problem reaches its threshold."""
    scores = dict.fromkeys(model.kinds, 0.0)
    if _could_be_notice(observation):
        scores = _scores(observation, model)
    for kind in observation.signatures:
        scores[kind] = max(scores[kind], _SIGNATURE_SCORE)
    for kind, score in scores.items():
        if score >= thresholds[kind]:
            shown = observation.reading.shown_length
            evidence = _evidence(observation, kind, model) or (f"{shown:,} characters of text",)
            yield Problem(kind, Severity.MAJOR, round(score, 3), evidence)


def _scores(observation: Observation, model: ProblemModel) -> dict[Kind, float]:
    markup = markup_words(observation.subject.document)
    measured = features.measure(observation, markup)
    scores = model.scores(measured, features.terms_by_place(observation.reading, markup))
    has_subject = measured["explains_in_title"] or measured["has_own_headline"]
    is_article = has_subject and measured["article_length"] >= _SHORTEST_ARTICLE
    for kind, score in scores.items():
        is_announced = measured[f"{kind}.title_strength"] or measured[f"{kind}.heading_strength"]
        if not _is_stated(observation, kind) or (is_article and not is_announced):
            scores[kind] = score / (score + _ODDS_AGAINST_A_HUNCH * (1 - score))
    return scores


def _could_be_notice(observation: Observation) -> bool:
    notices = (notice for of_kind in observation.notices.values() for notice in of_kind)
    return observation.reading.prose_length < _PROSE_OF_A_REAL_PAGE or any(
        notice.clarity >= _CLARITY_OF_A_STATEMENT for notice in notices
    )


def _is_stated(observation: Observation, kind: Kind) -> bool:
    """Whether the score rests on something definite, as opposed to the page's general look."""
    sightings = {
        Kind.ERROR: observation.faults or len(observation.reading.cues & _SIGNS_OF_ERROR) > 1,
        Kind.CAPTCHA: observation.forms.captcha,
        Kind.LOGIN_WALL: observation.forms.password_fields,
        Kind.UNRENDERED: True,
    }
    return bool(sightings.get(kind)) or any(notice.is_firm for notice in observation.notices[kind])


def _evidence(observation: Observation, kind: Kind, model: ProblemModel) -> tuple[str, ...]:
    notices = sorted(observation.notices[kind], key=lambda notice: -notice.clarity)
    passages = [notice.passage for notice in notices]
    if not (passages or _is_stated(observation, kind) or kind in observation.signatures):
        passages = _most_telling(observation.reading.passages, kind, model)
    quotes = {passage.words: _quote(passage, observation) for passage in reversed(passages)}
    signature = [observation.signatures[kind]] if kind in observation.signatures else []
    quoted = [quotes[words] for words in dict.fromkeys(passage.words for passage in passages)]
    return tuple(dict.fromkeys([*signature, *quoted[:_MOST_QUOTES], *_facts(observation, kind)]))


def _quote(passage: Passage, observation: Observation) -> str:
    if passage.place is Place.TITLE:
        return quote("title", observation.subject.document.title or "")
    return passage.quote()


def _most_telling(passages: list[Passage], kind: Kind, model: ProblemModel) -> list[Passage]:
    """Where the lexicon knows no phrase, return the passage whose words weigh most."""
    column = model.kinds.index(kind)

    def weight(passage: Passage) -> float:
        place = Place.TEXT if passage.place is Place.ASIDE else passage.place
        terms = features.passage_terms(passage)
        return float(model.terms.of(features.TERM_PLACES.index(place), terms)[:, column].sum())

    return [passage for passage in sorted(passages, key=weight)[-1:] if weight(passage) > 0]


def _facts(observation: Observation, kind: Kind) -> Iterator[str]:
    document, forms = observation.subject.document, observation.forms
    shown = observation.reading.shown_length
    match kind:
        case Kind.ERROR:
            yield from (fault.evidence for fault in observation.faults[:1])
        case Kind.CAPTCHA if forms.captcha:
            yield forms.captcha
        case Kind.LOGIN_WALL if forms.password_fields:
            yield f"a password field, and {shown:,} characters of text"
        case Kind.UNRENDERED:
            if mount_point := features.mount_point(document):
                yield f"left for a script to fill: {mount_point}"
            if scripts := observation.subject.html.lower().count(b"<script"):
                yield f"{scripts} script{'s' * (scripts > 1)}, and {shown:,} characters of text"
