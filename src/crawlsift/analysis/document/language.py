"""The language of a page's text."""

import re

from turbohtml import detect

_WINDOW = 3000
_SAMPLE_LINES = 8
_SAMPLE_LENGTH = 300
# Trigram statistics need a few sentences before they may overrule what the page says of itself,
# which is often just its template's default.
_LENGTH_TO_OVERRULE = 200
_CONFIDENCE_TO_OVERRULE = 0.95
_CONFIDENCE_TO_GUESS = 0.2
_PLAIN_WORD = re.compile(r"\W?[^\W\d_][^\W\d_A-Z]*(?:['’-][^\W\d_]+)*[^\w(]{0,2}")
_PLAIN_SHARE = 0.7
_WORDS_PER_LINE = 5
# About a fifth of English prose is these words, which are rare in any other language.
_ONLY_ENGLISH = frozenset(
    "the and with from that this which are not you can be by or it if when of".split()  # noqa: SIM905
)
_SURELY_ENGLISH = 0.08
_LIKELY_ENGLISH = 0.01
# English prose has a "the" or an "and" in about every 80 characters.
_LETTERS_PER_THE = 160
_PRIMARY_SUBTAG = re.compile(r"\s*([a-z]{2,3})\b", re.IGNORECASE)

_TWO_LETTER_CODES = dict(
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
_DETECTABLE = frozenset(_TWO_LETTER_CODES.values())


def detect_language(text: str, *, declared: str | None) -> str | None:
    """Return an ISO 639-1 code where there is one, or None if nothing tells."""
    subtag = _PRIMARY_SUBTAG.match((declared or "").replace("_", "-"))
    stated = subtag[1].lower() if subtag else None
    if stated in ("en", None) and _is_plainly_english(text):
        return "en"
    sample = _sample(text)
    match = detect.detect_language(sample)
    if match.language is None:
        return stated
    detected = _TWO_LETTER_CODES.get(match.language, match.language)
    if detected == stated:
        return stated
    if match.script == "Latin" and detected != "en":
        english = _english_share(text)
        if english >= _SURELY_ENGLISH:
            return stated or "en"
        if not _is_prose(sample):
            return stated or ("en" if english >= _LIKELY_ENGLISH else None)
    if stated is None:
        return detected if match.confidence >= _CONFIDENCE_TO_GUESS else None
    # The detector mistakes a language that it does not know for a relative, and is sure of it.
    can_overrule = stated in _DETECTABLE and len(text) >= _LENGTH_TO_OVERRULE
    can_overrule = can_overrule and (match.script != "Latin" or _is_prose(sample))
    return detected if can_overrule and match.confidence >= _CONFIDENCE_TO_OVERRULE else stated


def _is_plainly_english(text: str) -> bool:
    """Counting two words takes a twentieth of the detector's time."""
    window = _window(text)
    return (window.count(" the ") + window.count(" and ")) * _LETTERS_PER_THE > len(window)


def _window(text: str) -> str:
    start = max(0, min(len(text) // 8, len(text) - _WINDOW))
    return text[start : start + _WINDOW]


def _sample(text: str) -> str:
    """Return the start of the longest lines, which are sentences where a page has any."""
    lines = sorted(_window(text).split("\n"), key=len, reverse=True)
    return "\n".join(lines[:_SAMPLE_LINES])[:_SAMPLE_LENGTH]


def _is_prose(sample: str) -> bool:
    """Trigrams find Latin, French or Danish in code and in lists of English terms, and are sure."""
    words = sample.split()
    is_worded = sum(map(bool, map(_PLAIN_WORD.fullmatch, words))) >= _PLAIN_SHARE * len(words)
    lines = sample.count("\n") + 1
    has_sentences = len(words) >= _WORDS_PER_LINE * lines or not sample.isascii()
    return is_worded and has_sentences


def _english_share(text: str) -> float:
    words = text[:_WINDOW].lower().split()
    return sum(map(_ONLY_ENGLISH.__contains__, words)) / max(len(words), 1)
