"""The language of a page's text."""

import re

from turbohtml import detect

_SAMPLE_LENGTH = 300
# Trigram statistics need a few sentences before they may overrule what the page says of itself,
# which is often just its template's default.
_LENGTH_TO_OVERRULE = 200
_CONFIDENCE_TO_OVERRULE = 0.95
_CONFIDENCE_TO_GUESS = 0.2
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
    start = max(0, min(len(text) // 4, len(text) - _SAMPLE_LENGTH))
    match = detect.detect_language(text[start : start + _SAMPLE_LENGTH])
    if match.language is None:
        return stated
    detected = _TWO_LETTER_CODES.get(match.language, match.language)
    if stated is None:
        return detected if match.confidence >= _CONFIDENCE_TO_GUESS else None
    # The detector mistakes a language that it does not know for a relative, and is sure of it.
    can_overrule = stated in _DETECTABLE and len(text) >= _LENGTH_TO_OVERRULE
    return detected if can_overrule and match.confidence >= _CONFIDENCE_TO_OVERRULE else stated
