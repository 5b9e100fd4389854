"""What a layer is about, going by its words, names and fields."""

import re
from enum import StrEnum

from crawlsift.rendering.controls import accepts, refuses
from crawlsift.rendering.layout import Layer


class PopupTopic(StrEnum):
    CONSENT = "consent notice"
    AGE = "age check"
    WALL = "sign-in or payment prompt"
    INVITATION = "invitation"
    OTHER = "pop-up"


def _pattern(words: str) -> re.Pattern[str]:
    return re.compile(words, re.IGNORECASE | re.VERBOSE)


_CONSENT = _pattern(r"""
    cookie | \bconsent(?!\w{0,3}\s+to\s+receiv) | gdpr | ccpa | dsgvo | rgpd | einwillig
    | (?:your|ihre|votre|tu|su|uw|tua|sua)\s(?:priva|vie\spriv) | personal\s(?:data|information)
    | (?:données|informations)\spersonnelles | personenbezogen | dat\w+\spersonal
    | dados\spessoais
    | privacy\s(?:settings|preferences|choices|manager) | tracking\stechnolog | traceurs
    | datenschutz-?einstell | témoins | ciastecz | eväste | \bkakor | informasjonskaps
    | çerez | \bsüti | kolačić | slapuk | küpsis | sīkdat | бисквитк | \bкуки | クッキー | 쿠키
    | คุกกี้ | عريف\sالارتباط | עוגיות
""")
_AGE = _pattern(r"""
    \b(?:18|21)\s?(?:\+ | (?:or|and)\s(?:older|over)
                     | (?:years|jahren?|ans|años|anos|anni|jaar|lat|let|år|лет)\b)
    | \b(?:over|under|least|über|ab)\s(?:18|21)\b(?!\s?(?:%|partner))
    | years\s(?:old|of\sage) | legal\s(?:drinking|age) | \bage[\s_-]?(?:gate|verif|check)
    | (?:verify|confirm)\syour\sage | alters(?:prüf|verif|nachweis) | volljährig | âge\slégal
    | êtes(?:-vous)?\smajeur | mayor\sde\sedad | maior\sde\sidade | maggiorenne | meerderjarig
    | pełnoletn | совершеннолет | 年齢確認 | (?:18|19|20)\s?(?:歳|周?岁|歲|세)
""")
_BARS_READING = _pattern(r"""
    paywall | regwall | (?:continue|keep)\sreading | free\sarticles | (?:unlimited|full)\saccess
    | to\s(?:read|unlock)\s(?:this|the\s(?:full|rest)|on\b)
    | subscribe\sto\s(?:read|continue|unlock)
    | (?:subscriber|member)s?[\s-]only | (?:for|to)\s(?:paid\s|paying\s)?subscribers
    | weiter(?:zu)?lesen | für\sabonnenten | aux\sabonnés | lire\sla\ssuite | seguir\sleyendo
    | para\s(?:suscriptores|assinantes) | agli\sabbonati | continuare\sa\sleggere | voor\sabonnees
    | dla\s(?:prenumerator|subskrybent) | для\sподписчиков | по\sподписке
    | 会員限定 | 有料 | 付费 | 유료
""")
_SIGN_IN = _pattern(r"""
    \b(?:sign|log)[\s-]?in\b | create\s(?:an?\s|your\s)?(?:free\s)?account
    | already\sa\s(?:subscriber|member) | anmelden | connectez | inicia\w*\ssesión | войти | войдите
    | ログイン | 登录 | 로그인
""")
_SUBSCRIPTION = _pattern(r"""
    subscri | abonn | \babo\b | suscr[ií] | abbona | \bassin[ae] | prenumer | подпис
    | 订阅 | 購読 | 구독
""")
_PRICE = _pattern(r"[€$£¥₹]\s?\d | \d\s?(?:[€$£₽円元원]|(?:euros?|eur|usd|chf|kr|zł|kč|руб)\b)")
_MAILING = _pattern(r"newsletter | inbox | mailing\slist | \boff\b | discount | coupon | rabatt")
_INVITATION = _pattern(rf"""
    {_SUBSCRIPTION.pattern} | newsletter | sign[\s-]?up | notification | %\s?off | discount | coupon
    | survey | feedback\b.*\? | ad[\s-]?block | iscriviti | rabatt
    | (?:get|open|download|install)\s(?:in\s)?(?:the|our)\sapp
""")
_CONSENT_NAME = _pattern(r"cookie | consent | gdpr | ccpa | \bcmp\b | privacy | sp_message")
_WALL_NAME = _pattern(r"log-?in | sign-?in | (?:pay|reg)-?wall")


def topic_of(layer: Layer) -> PopupTopic:
    wording = " ".join((layer.text, *layer.frames))
    if layer.frames and _CONSENT_NAME.search(f"{layer.names} {wording}"):
        return PopupTopic.CONSENT
    if "password" in layer.fields or _WALL_NAME.search(layer.selector):
        return PopupTopic.WALL
    # The small print of a mailing list speaks of data, age and signing in too.
    if "email" in layer.fields and _MAILING.search(wording) and not _BARS_READING.search(wording):
        return PopupTopic.INVITATION
    if topics := topics_mentioned(wording):
        return topics[0]
    offers_choice = any(map(accepts, layer.controls)) and any(map(refuses, layer.controls))
    return PopupTopic.CONSENT if offers_choice or is_named_for_consent(layer) else PopupTopic.OTHER


def topics_mentioned(text: str) -> list[PopupTopic]:
    """The most telling comes first."""
    sells = _SUBSCRIPTION.search(text) and _PRICE.search(text)
    mentions = {
        PopupTopic.CONSENT: _CONSENT.search(text),
        PopupTopic.AGE: _AGE.search(text),
        PopupTopic.WALL: sells or _BARS_READING.search(text) or _SIGN_IN.search(text),
        PopupTopic.INVITATION: _INVITATION.search(text),
    }
    return [topic for topic, is_mentioned in mentions.items() if is_mentioned]


def is_named_for_consent(layer: Layer) -> bool:
    return _CONSENT_NAME.search(layer.names) is not None
