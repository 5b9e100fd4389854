"""Readers of the options that hold secrets. Their errors never quote a value."""

import base64
import re
import time
from collections.abc import Iterator, Mapping

from crawlsift.errors import UsageError
from crawlsift.fetch.cookies import Cookie
from crawlsift.fetch.secrets import HostField
from crawlsift.options.values import file_contents, host_names, several
from crawlsift.urls import EVERY_HOST
from crawlsift.wire.text import decode_typed_text

_HEADER = re.compile(r"([\w!#$%&'*+.^`|~-]+):\s*(\S.*)", re.ASCII)
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f]")
_FRAMING_FIELDS = ("host", "content-length", "transfer-encoding", "connection", "user-agent")
_COOKIE_LINE = re.compile(
    r"""(?:\#HttpOnly_)? (?P<domain>[^\s:]+)(?::\d+)? \s+ (?P<subdomains>true|false) \s+
        (?P<path>/\S*) \s+ (?P<secure>true|false) \s+ (?:(?P<expiry>-?\d{1,20})(?:\.\d*)? \s+)?
        (?P<name>\S+) (?:\s+ (?P<value>[^\x00-\x1f]*))?""",
    re.VERBOSE | re.IGNORECASE,
)


def cookie_file(value: object) -> tuple[Cookie, ...]:
    """Read a cookies.txt, as browser add-ons, curl and wget write it."""
    text = decode_typed_text(file_contents(value)[0])
    if text.lstrip().startswith(("[", "{")):
        raise UsageError(f"{value} is JSON; export the cookies in the Netscape format instead")
    cookies, expired = [], 0
    for number, line in enumerate(map(str.strip, re.split(r"\r\n?|\n", text)), start=1):
        if not line or (line.startswith("#") and not line.startswith("#HttpOnly_")):
            continue
        parts = _COOKIE_LINE.fullmatch(line)
        if parts is None or _CONTROL.search(line):
            raise UsageError(
                f"{value}, line {number}: a cookie has seven fields: domain, TRUE or FALSE, path,"
                " TRUE or FALSE, expiry, name and value"
            )
        if 0 < int(parts["expiry"] or 0) < time.time():
            expired += 1
        else:
            cookies.append(_cookie(parts))
    if not cookies:
        cause = "all its cookies have expired" if expired else "it holds no cookie"
        raise UsageError(f"{value}: {cause}; sign in and export them again")
    return tuple(cookies)


def host_headers(value: object) -> tuple[HostField, ...]:
    fields = []
    for site, text in _by_site(value, "example.org=X-Api-Key: 123"):
        if (header := _HEADER.fullmatch(text.strip())) is None:
            raise UsageError(f"what is given for the host {site} is not like Name: value")
        if header[1].lower() in _FRAMING_FIELDS:
            raise UsageError(f"{header[1]} cannot be set")
        fields.append(_field(site, header[1].lower(), header[2]))
    return tuple(fields)


def host_logins(value: object) -> tuple[HostField, ...]:
    fields = []
    for site, login in _by_site(value, "example.org=user:password"):
        if ":" not in login:
            raise UsageError(f"what is given for the host {site} is not like user:password")
        token = base64.b64encode(login.encode()).decode()
        fields.append(_field(site, "authorization", f"Basic {token}"))
    return tuple(fields)


def _by_site(value: object, example: str) -> Iterator[tuple[str, str]]:
    for text in _as_flags(value) if isinstance(value, Mapping) else map(str, several(value)):
        site, equals, secret = text.partition("=")
        is_site = re.fullmatch(r"(?:https?://)?(?:\[[\da-f:]+\]|[\w.-]+)(?::\d+)?/?", site.strip())
        is_for_all = site.strip() == EVERY_HOST
        if not (equals and (is_site or is_for_all) and secret.isprintable()):
            if text.lower().startswith("from:"):
                example = "*=From: you@example.org"
            raise UsageError(f"name the host first, as in '{example}', all on one line")
        yield site.strip(), secret


def _as_flags(by_site: Mapping[object, object]) -> Iterator[str]:
    """HTTP clients take headers as a mapping and a login as a pair, so programs give them so."""
    for site, secret in by_site.items():
        if isinstance(secret, Mapping):
            yield from (f"{site}={name}: {text}" for name, text in secret.items())
        elif isinstance(secret, tuple):
            yield f"{site}={':'.join(map(str, secret))}"
        else:
            yield f"{site}={secret}"


def _field(site: str, name: str, value: str) -> HostField:
    host = site if site == EVERY_HOST else host_names(site)[0]
    field = HostField(host, name, value, allows_plain_http=site.startswith("http:"))
    if field.is_secret and host == EVERY_HOST:
        raise UsageError("only From can go to every host; name the host first")
    return field


def _cookie(parts: re.Match[str]) -> Cookie:
    has_subdomains, is_secure = (parts[name].lower() == "true" for name in ("subdomains", "secure"))
    domain, value = parts["domain"].lower().lstrip("."), parts["value"] or ""
    return Cookie(domain, has_subdomains, parts["path"], parts["name"], value, is_secure)
