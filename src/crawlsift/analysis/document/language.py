"""The language of a page's text, by py3langid.

Its model takes half a second and 75 MB to load. So a process does without it for as long as its
pages are plainly English, or in the language that they declare.
"""

import re
from collections import defaultdict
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
_LENGTH_TO_OVERRULE = 80
_SCORE_TO_OVERRULE = 0.7
_FEWEST_BYTES_OF_LETTERS = 12
_SCORE_TO_GUESS = 0.4
_SCORE_IF_ONLY_DECLARED = 0.5
_SCORE_IF_PLAIN = 0.99
_PLAIN_WORD = re.compile(r"\W?[^\W\d_][^\W\d_A-Z]*(?:['’-][^\W\d_]+)*[^\w(]{0,2}")
_PLAIN_SHARE = 0.6
_WORDS_PER_LINE = 4
# English prose has a "the" or an "and" in about every 80 characters.
_LETTERS_PER_THE = 200
_PRIMARY_SUBTAG = re.compile(r"\s*([a-z]{2,3})\b", re.IGNORECASE)
_NO_LANGUAGE = ("und", "zxx", "mul")
# Outdated codes, and varieties for which the model often takes the standard language.
_SAME_AS = {
    "nb": "no",
    "iw": "he",
    "in": "id",
    "fil": "tl",
    "kik": "ki",
    "gug": "gn",
    "fuv": "ff",
    "wuu": "zh",
    "yue": "zh",
    "ary": "ar",
    "arz": "ar",
    "pcm": "en",
    "hbo": "he",
    "uzs": "uz",
}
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
    subtag = _PRIMARY_SUBTAG.match((declared or "").replace("_", "-"))
    stated = subtag[1].lower() if subtag and subtag[1].lower() not in _NO_LANGUAGE else None
    start = max(0, min(len(text) // 8, len(text) - _WINDOW))
    window = text[start : start + _WINDOW]
    if stated in ("en", None) and _is_plainly_english(window):
        return Language("en", _SCORE_IF_PLAIN)
    # The longest lines are sentences, where a page has any.
    lines = sorted(window.split("\n"), key=len, reverse=True)
    sample = "\n".join(lines[:_SAMPLE_LINES])[:_SAMPLE_LENGTH]
    if stated is not None:
        return _checked(_CONFIRMABLE.get(stated, stated), sample)
    if len("".join(filter(str.isalpha, sample)).encode()) < _FEWEST_BYTES_OF_LETTERS:
        return Language()
    code, score = _likeliest(sample)
    least = _SCORE_TO_GUESS if code == "en" or _is_prose(sample) else _SCORE_TO_OVERRULE
    return Language(code, score) if score >= least and code not in _NO_LANGUAGE else Language()


def _checked(stated: str, sample: str) -> Language:
    standard = _SAME_AS.get(stated, stated)
    match = detect.detect_language(sample)
    if _CONFIRMABLE.get(match.language or "") == standard:
        score = min(round(match.confidence, 2), _SCORE_IF_PLAIN)
        return Language(stated, max(score, _SCORE_IF_ONLY_DECLARED))
    if len(sample.encode(errors="replace")) >= _LENGTH_TO_OVERRULE and _is_prose(sample):
        code, score = _likeliest(sample)
        if code == standard:
            return Language(stated, max(score, _SCORE_IF_ONLY_DECLARED))
        # A language that the model does not know is taken for a relative, and with confidence.
        least = _SCORE_TO_GUESS if stated == "en" else _SCORE_TO_OVERRULE
        if score >= least and code not in _NO_LANGUAGE and standard in _identifier().labels:
            return Language(code, score)
    return Language(stated, _SCORE_IF_ONLY_DECLARED)


def _likeliest(sample: str) -> tuple[str, float]:
    scores: defaultdict[str, float] = defaultdict(float)
    for code, score in _identifier().rank(sample)[:5]:
        scores[_SAME_AS.get(code, code)] += score
    code = max(scores, key=scores.__getitem__)
    return code, round(min(scores[code], 1.0), 2)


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
