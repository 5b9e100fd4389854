"""Which control of a pop-up may be clicked: one that refuses or closes, and agrees to nothing."""

import re
from collections.abc import Iterable

from crawlsift.rendering.layout import Control


def _pattern(words: str) -> re.Pattern[str]:
    return re.compile(words, re.IGNORECASE | re.VERBOSE)


# These hold a word of agreement, and still refuse.
_REFUSES_IN_OTHER_WORDS = _pattern(r"""
    \b(?:without|do\snot|don['’]t)\s(?:accept|agree|consent|allow) | sans\saccepter | sin\saceptar
    | senza\saccettare | sem\saceitar | ohne\s(?:zustimm|einwillig|zu\sakzept) | no\sacepto
    | nicht\s(?:zustimmen|akzeptieren|einverstanden) | niet\s(?:akkoord|accepteren) | nie\szgadzam
    | \b(?:only|nur|solo|sólo|alleen|apenas|endast|kun|vain|tylko|pouze|только)\b.*
      (?:necess|necesari|essen[tz]|esencial|required|notwendig|erforderlich|noodzakelijk|nödvändig
        |nødvendig|välttämät|niezbędn|nezbytn|необходим)
    | (?:necessary|essential|required|nécessaires|essentiels)\b.*\b(?:only|uniquement|seulement)\b
    | ^(?:accept|allow|use)\s(?:strictly\s)?(?:necessary|essential|required)(?:\scookies)?$
    | 同意しない | 不同意
""")
_REFUSES = _pattern(r"""
    \b(?:reject|decline|deny|refuse|disagree|disallow|ablehnen|verweigern|refuser|rejeter|rechaz\w+
      |denegar|rifiut\w+|nega|recusar|rejeitar|weiger\w*|afwijzen|odrzuć|odmów|odmítnout|avvisa|neka
      |avböj|afvis|avvis|avslå|hylkää|kieltäydy|reddet|respinge\w*|elutasít\w*|отклонить|отказаться
      |відхилити|απόρριψη)\b | 拒否 | 拒绝 | 拒絕 | 거부
""")
_CLOSES = _pattern(r"""
    ^(?:[×✕✖✗⨯╳✘❌x]\s*)?
    (?: (?:close|dismiss|hide|schlie(?:ß|ss)en|fermer|cerrar|chiudi|fechar|sluiten|zamknij|zavřít
          |stäng|luk|lukk|sulje|kapat|закрыть|закрити)\b
        (?!.*\b(?:account|konto|compte|cuenta|ticket|issue|order)\b).{0,30}
      | .{0,25}\b(?:schlie(?:ß|ss)en|sluiten)
      | (?:no|nein|non|nee|não),?\s(?:thanks?|danke|merci|gracias|grazie|bedankt|obrigad)\b.*
      | not\s(?:now|interested|today) | (?:maybe\s|remind\sme\s)?later | skip | cancel | abbrechen
      | später | plus\stard | annuler | ahora\sno | cancelar | continue\sto\s(?:the\s)?(?:web)?site
      | 閉じる | 关闭 | 關閉 | 닫기 | [×✕✖✗⨯╳✘❌x]
    )[.!]?$
""")
_AGREES = _pattern(r"""
    accept|\bagree|\ballow|\bok(?:ay)?\b|got\sit|understand|\bsave|confirm|subscri|sign.?(?:up|in)
    |log.?in|\bpay|\bbuy|purchase|\bjoin|akzept|zustimm|einverstanden|erlaub|speicher|abonn|\babo\b
    |acept|suscr|accett|abbona|aceit|assin|akkoord|akcept|zgadzam|godkänn|принять|соглас|同意|[€$£]
""")
_NAMED_CLOSE = _pattern(r"close(?!d)|dismiss")
_LONGEST_LABEL = 60


def dismissing_controls(controls: Iterable[Control]) -> list[Control]:
    """Return the controls that refuse, and then those that close."""
    ranked = [(rank, control) for control in controls if (rank := _rank(control)) is not None]
    return [control for _, control in sorted(ranked, key=lambda pair: pair[0])]


def _rank(control: Control) -> int | None:
    # An icon font draws its cross from a character that is no letter.
    has_words = sum(map(str.isalpha, control.label)) > 1
    words = control.label if has_words else control.hint or control.label
    if control.leaves_page or len(words) > _LONGEST_LABEL:
        return None
    rest, refusals = _REFUSES_IN_OTHER_WORDS.subn("", words)
    if _AGREES.search(rest) and not (refusals and _is_limited_consent(rest)):
        return None
    if refusals or _REFUSES.search(words):
        return 0
    if not has_words and _AGREES.search(control.names):
        return None
    if _CLOSES.search(words):
        return 1
    return 2 if not has_words and not control.hint and _NAMED_CLOSE.search(control.names) else None


def _is_limited_consent(rest: str) -> bool:
    """Tell "Accept only necessary cookies" from "Continue without accepting and subscribe"."""
    return not _AGREES.search(re.sub(r"(?i)a[ck]+[ez]?[ep]+t\w*|allow|erlaub\w*", "", rest))
