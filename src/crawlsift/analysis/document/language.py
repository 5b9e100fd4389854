"""The language of a page's text, by py3langid.

Its model takes half a second and 75 MB to load. So a process does without it for as long as its
pages are plainly English, or in the language that they declare.
"""

import re
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from turbohtml import detect

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

_WINDOW = 3000
_SAMPLE_LINES = 8
_SAMPLE_LENGTH = 400
# What a page says of itself is often just its template's default, but it takes a few sentences to
# know better.
_LENGTH_TO_OVERRULE = 100
_SCORE_TO_OVERRULE = 0.7
_SCORE_TO_GUESS = 0.3
_SCORE_TO_CONFIRM = 0.9
_SCORE_IF_ONLY_DECLARED = 0.5
_SCORE_IF_PLAINLY_ENGLISH = 0.99
_PLAIN_WORD = re.compile(r"\W?[^\W\d_][^\W\d_A-Z]*(?:['’-][^\W\d_]+)*[^\w(]{0,2}")
_PLAIN_SHARE = 0.6
_WORDS_PER_LINE = 4
# English prose has a "the" or an "and" in about every 80 characters.
_LETTERS_PER_THE = 200
_PRIMARY_SUBTAG = re.compile(r"\s*([a-z]{2,3})\b", re.IGNORECASE)
_NO_LANGUAGE = ("und", "zxx", "mul")
_ALIASES = {"nb": "no", "iw": "he", "in": "id", "fil": "tl"}
# The parser's own detector knows these, by three letters. It takes any other for a relative.
_CONFIRMABLE = dict(
    pair.split(":")
    for pair in """
    afr:af aka:ak amh:am ara:ar aze:az bel:be ben:bn bul:bg cat:ca ces:cs cmn:zh cym:cy dan:da
    deu:de ell:el eng:en epo:eo est:et fin:fi fra:fr guj:gu heb:he hin:hi hrv:hr hun:hu hye:hy
    ind:id ita:it jav:jv jpn:ja kan:kn kat:ka khm:km kor:ko lat:la lav:lv lit:lt mal:ml mar:mr
    mkd:mk mya:my nep:ne nld:nl nob:no ori:or pan:pa pes:fa pol:pl por:pt ron:ro rus:ru sin:si
    slk:sk slv:sl sna:sn spa:es srp:sr swe:sv tam:ta tel:te tgl:tl tha:th tuk:tk tur:tr ukr:uk
    urd:ur uzb:uz vie:vi yid:yi zul:zu
    """.split()  # noqa: SIM905
)


class Language(NamedTuple):
    code: str | None = None
    """Of ISO 639-1 where there is one, else of ISO 639-3. None if nothing tells."""
    score: float | None = None


def detect_language(text: str, *, declared: str | None) -> Language:
    stated = _primary_subtag(declared or "")
    start = max(0, min(len(text) // 8, len(text) - _WINDOW))
    window = text[start : start + _WINDOW]
    if stated in ("en", None) and _is_plainly_english(window):
        return Language("en", _SCORE_IF_PLAINLY_ENGLISH)
    # The longest lines are sentences, where a page has any.
    lines = sorted(window.split("\n"), key=len, reverse=True)
    sample = "\n".join(lines[:_SAMPLE_LINES])[:_SAMPLE_LENGTH]
    if not stated:
        found = _identify(sample) if sample else Language()
        least = _SCORE_TO_GUESS if found.code == "en" or _is_prose(sample) else _SCORE_TO_OVERRULE
        return found if (found.score or 0) >= least else Language()
    match = detect.detect_language(sample)
    if _CONFIRMABLE.get(match.language or "") == stated:
        return Language(stated, round(max(min(match.confidence, 0.99), _SCORE_IF_ONLY_DECLARED), 2))
    if len(sample) >= _LENGTH_TO_OVERRULE and _is_prose(sample):
        found = _identify(sample)
        is_sure = (found.score or 0) >= _SCORE_TO_OVERRULE
        if is_sure and stated in _identifier().labels:
            return found
    return Language(stated, _SCORE_IF_ONLY_DECLARED)


def _primary_subtag(tag: str) -> str | None:
    subtag = _PRIMARY_SUBTAG.match(tag.replace("_", "-"))
    code = subtag[1].lower() if subtag else None
    if code is None or code in _NO_LANGUAGE:
        return None
    return _ALIASES.get(code) or _CONFIRMABLE.get(code, code)


def _identify(sample: str) -> Language:
    code, score = _identifier().classify(sample)
    return Language() if code in _NO_LANGUAGE else Language(code, round(min(score, 1.0), 2))


@cache
def _identifier() -> "LanguageIdentifier":
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def _is_plainly_english(window: str) -> bool:
    return (window.count(" the ") + window.count(" and ")) * _LETTERS_PER_THE > len(window)


def _is_prose(sample: str) -> bool:
    """Detectors find Latin, French or Danish in code and in lists of English terms."""
    if 4 * len(sample.encode("ascii", "ignore")) < 3 * len(sample):
        return True
    words = sample.split()
    is_worded = sum(map(bool, map(_PLAIN_WORD.fullmatch, words))) >= _PLAIN_SHARE * len(words)
    return is_worded and len(words) >= _WORDS_PER_LINE * (sample.count("\n") + 1)
