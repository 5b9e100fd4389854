"""The user's cookies, headers and passwords: each goes to its own host, and nowhere else."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Self
from urllib.parse import quote

from crawlsift.urls import split

REDACTED = b"[redacted]"
# Shorter values would be found by chance in dates and lengths.
_SHORTEST_SOUGHT = 8
_SET_COOKIE_VALUE = re.compile(
    rb"^(set-cookie2?:[^=\r\n]*=)[^;\r\n]*", re.IGNORECASE | re.MULTILINE
)


@dataclass(frozen=True, slots=True)
class Cookie:
    domain: str
    has_subdomains: bool
    line: str = field(repr=False)
    """In the Netscape format, which libcurl reads."""


@dataclass(frozen=True, slots=True)
class HostField:
    """A header field for one host. A name without a port stands for all its ports."""

    host: str
    name: str
    value: str = field(repr=False)
    allows_plain_http: bool = False

    def is_for(self, url: str) -> bool:
        parts = split(url)
        is_safe = parts.scheme == "https" or self.allows_plain_http
        return is_safe and self.host in (parts.host, parts.hostname)


@dataclass(frozen=True, slots=True)
class Secrets:
    cookies: tuple[Cookie, ...] = ()
    fields: tuple[HostField, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.cookies or self.fields)

    def for_seeds(self, urls: Iterable[str]) -> Self:
        """A field goes out unencrypted only to a host whose seed is unencrypted."""
        plain = [split(url) for url in urls if url.startswith("http:")]
        hosts = {name for parts in plain for name in (parts.host, parts.hostname)}
        fields = (
            replace(each, allows_plain_http=each.allows_plain_http or each.host in hosts)
            for each in self.fields
        )
        return replace(self, fields=tuple(fields))

    def fields_for(self, url: str) -> dict[str, str]:
        return {each.name: each.value for each in self.fields if each.is_for(url)}

    def has_any_for(self, url: str) -> bool:
        """Whether any of them is meant for a URL's host."""
        if not self:
            return False
        parts = split(url)
        return any(each.host in (parts.host, parts.hostname) for each in self.fields) or any(
            parts.hostname == cookie.domain
            or (cookie.has_subdomains and parts.hostname.endswith(f".{cookie.domain}"))
            for cookie in self.cookies
        )

    def redact_request(self, head: bytes, url: str) -> bytes:
        names = "|".join(map(re.escape, ["cookie", *self.fields_for(url)])).encode()
        return re.sub(rb"(?im)^(%s):[^\r\n]*" % names, rb"\1: " + REDACTED, head)

    def redact_response(self, head: bytes, url: str) -> bytes:
        """A new cookie is as good as the one that it renews, and some servers echo a header."""
        head = _SET_COOKIE_VALUE.sub(rb"\1" + REDACTED, head)
        for value in self.fields_for(url).values():
            token = value.rpartition(" ")[2]
            if len(token) < _SHORTEST_SOUGHT:
                continue
            for spelling in (token, quote(token, safe="")):
                head = head.replace(spelling.encode(), REDACTED)
        return head
