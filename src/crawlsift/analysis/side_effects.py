"""Words that show that a link or a form does something, where it should only show something."""

import re
from urllib.parse import unquote

from crawlsift.media import guess_role
from crawlsift.page import Role
from crawlsift.urls import split

_LOG_OUT = r"""
    (?:log|sign)\W?(?:out|off)|abmeld(?:en|ung)|ausloggen|(?:se\W)?d[eé]connect?(?:er|xion)
    |d[eé]connexion|cerrar\Wsesi[oó]n|(?:terminar|encerrar)\Wsess[aã]o|sair|esci|disconnetti
    |uitloggen|afmelden|wyloguj(?:\Wsię)?|выйти|выход|ログアウト|退出登录|登出|注销"""
_LOG_IN = r"""(?:log|sign)\W?(?:in|on)|anmeld(?:en|ung)|einloggen|connexion|iniciar\Wses\w+|acceder
    |accedi|inloggen|zaloguj|войти|ログイン|登录"""
_DESTROY = r"""delete|remove|destroy|erase|trash|purge|revoke|unsubscribe|deactivate|l[oö]e?schen
    |entfernen|supprimer|eliminar?|borrar|excluir|apagar|verwijder(?:en)?|usu[nń]|удалить|削除|删除"""
_BUY = r"""buy|purchase|checkout|check\Wout|pay|cart|basket|donate|bid|(?:place|submit)\Worder
    |(?:order|book|reserve)\Wnow|kaufen|bestellen|warenkorb|acheter|commander|panier|comprar|carrito
    |carrinho|acquista|carrello|kopen|winkelwagen|kup|koszyka?|купить|корзин\w|購入|カート|购买|购物车"""
_OTHER_ACTS = r"""sign\W?up|register|subscribe|newsletter|vote|send|confirm|cancel|save|upload
    |password|registrieren|abonnieren|speichern|envoyer|enviar|invia"""

_FLAGS = re.VERBOSE | re.IGNORECASE
_ACTION = re.compile(
    rf"(?<![a-z])(?:{_LOG_OUT}|{_LOG_IN}|{_DESTROY}|{_BUY}|{_OTHER_ACTS})(?![a-z])", _FLAGS
)
_UNSAFE_TARGET = re.compile(
    rf"(?<![a-z])(?:{_LOG_OUT})(?![a-z])|[/=?&](?:{_DESTROY})(?:\.(?:php|aspx?|jsp))?(?:[/?&=]|$)",
    _FLAGS,
)
_UNSAFE_ANCHOR = re.compile(rf"\W*(?:{_LOG_OUT}|{_DESTROY})(?![a-z]).{{0,30}}", _FLAGS)
_SIGN_IN_TARGET = re.compile(
    rf"(?<![a-z])(?:{_LOG_IN}|sso|oauth2?|authorize|auth)(?![a-z])", _FLAGS
)
_CHECKPOINT = re.compile(
    r"captcha|challenge|authwall|checkpoint|/sorry/|\b(?:consent|verify|validate|blocked)\b", _FLAGS
)
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|_")


def names_an_action(label: str) -> bool:
    return _ACTION.search(_spaced(label)) is not None


def is_unsafe_link(url: str, anchor_text: str = "") -> bool:
    """Whether it may end a session, or delete something, for somebody who is signed in."""
    if guess_role(url) is Role.ASSET:  # Such as the icon logout.svg.
        return False
    target = _spaced(split(url).target)
    return bool(_UNSAFE_TARGET.search(target) or _UNSAFE_ANCHOR.fullmatch(anchor_text))


def is_sign_in_url(url: str) -> bool:
    parts = split(url)
    return _SIGN_IN_TARGET.search(_spaced(parts.hostname + parts.target)) is not None


def is_gate_url(url: str) -> bool:
    """Whether it is named like a page that sites send visitors to before they let them in."""
    parts = split(url)
    return is_sign_in_url(url) or _CHECKPOINT.search(parts.hostname + parts.path) is not None


def _spaced(label: str) -> str:
    return _HUMP.sub(" ", unquote(label))
