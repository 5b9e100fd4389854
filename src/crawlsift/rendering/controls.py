"""What the controls of a pop-up do, going by their words. In doubt, a control is not safe."""

import re
from collections.abc import Sequence

from crawlsift.rendering.layout import Control


def _pattern(words: str) -> re.Pattern[str]:
    return re.compile(words, re.IGNORECASE | re.VERBOSE)


# These hold a word of agreement, and still refuse.
_REFUSES_IN_OTHER_WORDS = _pattern(r"""
    \b(?:without|do\snot|don['’]t)\s(?:accept|agree|consent|allow) | sans\saccepter | sin\saceptar
    | senza\saccettare | sem\saceitar | ohne\s(?:zustimm|einwillig|zu\sakzept) | no\sacepto
    | nicht\s(?:zustimmen|akzeptieren|einverstanden) | niet\s(?:akkoord|accepteren) | nie\szgadzam
    | ^liever\sniet$
    | (?<!not\s)(?<!nicht\s)
      \b(?:only|nur|solo|sólo|alleen|apenas|endast|bara|bare|kun|vain|tylko|pouze|только)\b.*
      (?:necess|necesari|essen[tz]|esencial|required|notwendig|erforderlich|noodzakelijk|nödvändig
        |nødvendig|välttämät|niezbędn|nezbytn|необходим)
    | (?:necessary|essential|required|nécessaires|essentiels)\b.*\b(?:only|uniquement|seulement)\b
    | ^(?:accept|allow|use)\s(?:strictly\s)?(?:necessary|essential|required)(?:\scookies)?$
    | 同意しない | 不同意 | [仅僅].{0,3}必要 | 必[要須].{0,8}のみ
""")
_REFUSES = _pattern(r"""
    \b(?:reject|decline|deny|refuse|disagree|disallow|ablehnen|verweigern|refuser|rejeter|rechaz\w+
      |denegar|rifiut\w+|nega|recusar|rejeitar|weiger\w*|afwijzen|odrzuć|odmów|odmítnout|avvisa|neka
      |avböj|afvis|avvis|avslå|hylkää|kieltäydy|reddet|respinge\w*|elutasít\w*|отклонить|отказаться
      |відхилити|απόρριψη)\b | ^opt[\s-]out(?:\sof\sall)?$ | ^disable\sall\b
    | 拒否 | 拒绝 | 拒絕 | 거부
""")
# A label that joins two things, as "Fine, close" does, may mean anything by the other.
_CLOSES = _pattern(r"""
    ^(?:[×✕✖✗⨯╳✘❌x]\s*)?
    (?: (?:close|dismiss|hide|schlie(?:ß|ss)en|fermer|cerrar|chiudi|fechar|sluiten|zamknij|zavřít
          |stäng|luk|lukk|sulje|kapat|закрыть|закрити)
        (?:\s(?!(?:and|und|et|y|e|en|i|a|och|og|ja|ve|и|і|та)\b)[\w'’-]+){0,4}
        (?:\s?[×✕✖]|\s\(esc\))?
      | (?:[\w-]+\s)?(?:schlie(?:ß|ss)en|sluiten)
      | (?:no|nein|non|nee|não),?\s(?:thanks?|danke|merci|gracias|grazie|bedankt|obrigad)\b.*
      | not\s(?:now|interested|today) | (?:maybe\s|remind\sme\s)?later | skip | cancel | abbrechen
      | später | plus\stard | annuler | ahora\sno | cancelar | continue\sto\s(?:the\s)?(?:web)?site
      | 閉じる | 关闭 | 關閉 | 닫기 | [×✕✖✗⨯╳✘❌x]
    )[.!]?$
""")
_ACCEPTS = _pattern(r"""
    accep\w*|\bagree\w*|\ballow|\bok(?:ay)?\b|got\sit|understand|akzept\w*|zustimm\w*|verstanden
    |erlaub\w*|acept\w*|accett\w*|aceit\w*|akkoord|akcept\w*|zgadzam|godk[äe]n\w*|принять|соглас|同意
    |annehm|zulass|einwillig|\bstimm\w+\s(?:sie|du|ich)|toesta|toestem|\bzgod[ęay]|(?:ac)?consent[io]\b
    |souhlas|samty[ck]k|kabul|принима|동의
""")
_ENROLS = _pattern(r"""
    subscri|sign.?(?:up|in)|log.?in|\bpay|\bbuy|purchase|\bjoin|anmeld|abonn|\babo\b|suscr|abbona
    |\bassin|подпис|[€$£]
""")
_COMMITS = _pattern(rf"""
    {_ENROLS.pattern}|\bsave|confirm|speicher|\b(?:account|konto|compte|cuenta|ticket|issue|order)\b
""")
_NAMED_CLOSE = _pattern(r"close(?!d)|dismiss")
_LONGEST_LABEL = 60


def refusing_controls(controls: Sequence[Control]) -> list[Control]:
    return [control for control in controls if refuses(control) and not control.leaves_page]


def dismissing_controls(controls: Sequence[Control]) -> list[Control]:
    """Return the controls that refuse, and then those that close."""
    closing = [control for control in controls if _closes(control) and not control.leaves_page]
    return refusing_controls(controls) + closing


def refuses(control: Control) -> bool:
    words = wording(control)
    if len(words) > _LONGEST_LABEL or _COMMITS.search(words):  # As in "Reject and subscribe".
        return False
    is_plain_refusal = _REFUSES.search(words) and not _ACCEPTS.search(words)
    return bool(is_plain_refusal or _REFUSES_IN_OTHER_WORDS.search(words))


def accepts(control: Control) -> bool:
    return bool(_ACCEPTS.search(wording(control))) and not refuses(control)


def enrols(control: Control) -> bool:
    """Whether it leads to signing in, subscribing or paying."""
    return _ENROLS.search(wording(control)) is not None


def speaks_of_agreeing(text: str) -> bool:
    return _ACCEPTS.search(text) is not None


def wording(control: Control) -> str:
    # A cross is an "x", or some character of an icon font.
    has_words = sum(map(str.isalpha, control.label)) > 1
    return control.label if has_words else control.hint or control.label


def _closes(control: Control) -> bool:
    words = wording(control)
    if any(pattern.search(f"{words} {control.hint}") for pattern in (_ACCEPTS, _COMMITS)):
        return False
    if _ACCEPTS.search(control.names):  # Some crosses are the consent button in disguise.
        return False
    is_mute = sum(map(str.isalpha, words)) < 2
    return bool(_CLOSES.search(words) or (is_mute and _NAMED_CLOSE.search(control.names)))
