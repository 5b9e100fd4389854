"""Cookies in the form that libcurl's jar takes, from a file or from a response."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from crawlsift.urls import registered_domain, split
from crawlsift.wire.head import Headers, parse_http_date

_LONGEST_COOKIE = 4096
_LONGEST_LIFE = 400 * 24 * 3600


@dataclass(frozen=True, slots=True)
class Cookie:
    domain: str
    has_subdomains: bool
    path: str
    name: str
    value: str = field(repr=False)
    is_secure: bool = False
    expires_at: float | None = None

    @property
    def line(self) -> str:
        """In the Netscape format."""
        switches = ["TRUE" if each else "FALSE" for each in (self.has_subdomains, self.is_secure)]
        domain, expiry = "." * self.has_subdomains + self.domain, str(round(self.expires_at or 0))
        return "\t".join(
            (domain, switches[0], self.path, switches[1], expiry, self.name, self.value)
        )

    @property
    def url(self) -> str:
        """One to which it is sent."""
        return f"https://[{self.domain}]/" if ":" in self.domain else f"https://{self.domain}/"

    def is_for(self, hostname: str) -> bool:
        return hostname == self.domain or (
            self.has_subdomains and hostname.endswith(f".{self.domain}")
        )


def cookies_set_by(headers: Headers, url: str, now: float) -> Iterator[Cookie]:
    """Read Set-Cookie by RFC 6265, section 5. One that is deleted comes as expired.

    libcurl does the same, but only lists its whole jar, and the standard library drops deletions.
    """
    parts = split(url)
    for text in headers.get_all("set-cookie"):
        (name, equals, value), *others = (part.partition("=") for part in text.split(";"))
        attributes = {key.strip().lower(): setting.strip() for key, _, setting in others}
        domain = attributes.get("domain", "").lower().lstrip(".")
        path = attributes.get("path", "")
        cookie = Cookie(
            domain or parts.hostname.strip("[]"),
            bool(domain),
            path if path.startswith("/") else parts.path.rpartition("/")[0] or "/",
            name.strip(),
            value.strip(),
            "secure" in attributes,
            _expiry(attributes, now),
        )
        is_its_own = not domain or (
            cookie.is_for(parts.hostname) and len(domain) >= len(registered_domain(parts.hostname))
        )
        is_sound = equals and cookie.name and len(text) <= _LONGEST_COOKIE and text.isprintable()
        if is_sound and is_its_own and (parts.scheme == "https" or not cookie.is_secure):
            yield cookie


def _expiry(attributes: dict[str, str], now: float) -> float | None:
    if re.fullmatch(r"-?[0-9]{1,18}", seconds := attributes.get("max-age", "")):
        return now + min(int(seconds), _LONGEST_LIFE)
    date = parse_http_date(attributes["expires"]) if "expires" in attributes else None
    return min(date.timestamp(), now + _LONGEST_LIFE) if date else None
