"""The user's cookies, headers and passwords: each goes to its own host, and nowhere else."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Self
from urllib.parse import quote

from crawlsift.fetch.cookies import Cookie
from crawlsift.urls import EVERY_HOST, is_on, split

REDACTED = b"[redacted]"
# Shorter values would be found by chance in dates and lengths.
_SHORTEST_SOUGHT = 8
_SET_COOKIE_VALUE = re.compile(
    rb"^(set-cookie2?:[^=\r\n]*=)[^;\r\n]*", re.IGNORECASE | re.MULTILINE
)


@dataclass(frozen=True, slots=True)
class HostField:
    """A header field for one host. A name without a port stands for all its ports."""

    host: str
    name: str
    value: str = field(repr=False)
    allows_plain_http: bool = False

    @property
    def is_secret(self) -> bool:
        """From tells a site whom to write to (RFC 9110, section 10.1.2)."""
        return self.name != "from"

    def is_for(self, url: str) -> bool:
        is_safe = url.startswith("https:") or self.allows_plain_http or not self.is_secret
        return is_safe and is_on(url, [self.host])


@dataclass(frozen=True, slots=True)
class Secrets:
    cookies: tuple[Cookie, ...] = ()
    fields: tuple[HostField, ...] = ()
    withheld_from: tuple[str, ...] = ()
    """Hosts for which anyone could pose, since their certificates are not verified."""

    def __bool__(self) -> bool:
        return bool(self.cookies) or any(each.is_secret for each in self.fields)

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
        """What is given for one host wins over what is given for all."""
        fields = sorted(self.fields, key=lambda each: each.host != EVERY_HOST)
        fields = [each for each in fields if not (each.is_secret and self.are_withheld_from(url))]
        return {each.name: each.value for each in fields if each.is_for(url)}

    def are_withheld_from(self, url: str) -> bool:
        return bool(self.withheld_from) and is_on(url, self.withheld_from)

    def has_any_for(self, url: str) -> bool:
        """Whether any of them may go to a URL's host."""
        return self.name_host_of(url) and not self.are_withheld_from(url)

    def name_host_of(self, url: str) -> bool:
        if not self:
            return False
        hosts = [each.host for each in self.fields if each.is_secret]
        return is_on(url, hosts) or any(c.is_for(split(url).hostname) for c in self.cookies)

    def could_be_displaced_by(self, cookie: Cookie) -> bool:
        return any(
            own.name == cookie.name and (own.is_for(cookie.domain) or cookie.is_for(own.domain))
            for own in self.cookies
        )

    def redact_request(self, head: bytes, url: str) -> bytes:
        names = "|".join(map(re.escape, ["cookie", *self._secret_fields_for(url)])).encode()
        return re.sub(rb"(?im)^(%s):[^\r\n]*" % names, rb"\1: " + REDACTED, head)

    def redact_response(self, head: bytes, url: str) -> bytes:
        """A new cookie is as good as the one that it renews, and some servers echo a header."""
        head = _SET_COOKIE_VALUE.sub(rb"\1" + REDACTED, head)
        for value in self._secret_fields_for(url).values():
            token = value.rpartition(" ")[2]
            if len(token) < _SHORTEST_SOUGHT:
                continue
            for spelling in (token, quote(token, safe="")):
                head = head.replace(spelling.encode(), REDACTED)
        return head

    def _secret_fields_for(self, url: str) -> dict[str, str]:
        return {
            each.name: each.value for each in self.fields if each.is_secret and each.is_for(url)
        }
