"""Seeds as people write them, and the rules that say what belongs to one."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from crawlsift.urls import MAX_URL_LENGTH, duplicate_key, resolve, route_of, split, web_url

ListEntry = tuple[str, str]
"""Where a seed was written, and its text."""

# "example.org:8080/x" has a port, where "mailto:x" and "ftp://x" have a scheme.
_SCHEME = re.compile(r"([a-z][a-z0-9+.-]*):(?!\d+(?:[/?#]|$))", re.IGNORECASE)
_BARE_HOST = re.compile(
    r"""(?: localhost | \[[^\]]+\] | \d+(?:\.\d+){3} | [\w-]+(?=:\d)
          | (?:[^\s/@:.]++[.。])+ (?!\d)[^\s/@:.?#]++ \.? ) (:\d+)? (?:[/?#]|$)""",
    re.IGNORECASE | re.VERBOSE,
)
_HOST_NAME = re.compile(r"\[.*\]|[\w-]+(?:\.[\w-]+)*\.?")
_INVISIBLE = re.compile("[\xad\ufeff\u200b\u200e\u200f\u202a-\u202e\u2060]")
_QUOTES = "\"'`<>“”„‘’«»"
_PASSWORD = re.compile(r"(?<=//)[^/@\s]*:[^/\s]*@")


@dataclass(frozen=True, slots=True)
class BadSeed:
    where: str
    text: str
    cause: str

    def __str__(self) -> str:
        text = _PASSWORD.sub("", self.text[:2000])[:200]
        return f"{self.where}: {text!r} {self.cause}" if text else f"{self.where}: {self.cause}"


@dataclass(frozen=True, slots=True)
class SeedList:
    urls: tuple[str, ...]
    bad: tuple[BadSeed, ...]
    settings: Mapping[str, Mapping[str, object]] = field(default_factory=dict)
    """For some of the URLs, options of their own, as ``parse_options`` takes them."""


def parse_seeds(
    entries: Iterable[ListEntry | BadSeed],
    other_schemes: Sequence[str] = (),
    *,
    keeps_routes: bool = False,
) -> SeedList:
    """Repeats count once."""
    urls: dict[str, str] = {}
    bad = []
    for entry in entries:
        if isinstance(entry, BadSeed):
            bad.append(entry)
            continue
        where, text = entry
        try:
            url = seed_url(text, other_schemes, keeps_route=keeps_routes)
        except ValueError as error:
            bad.append(BadSeed(where, text, str(error)))
        else:
            urls.setdefault(duplicate_key(url), url)
    return SeedList(tuple(urls.values()), tuple(bad))


def seed_url(text: str, other_schemes: Sequence[str] = (), *, keeps_route: bool = False) -> str:
    """Return the URL that someone meant, or raise ``ValueError`` with the cause."""
    text = bare_text(text)
    if len(text) > MAX_URL_LENGTH:
        raise ValueError(f"is longer than {MAX_URL_LENGTH:,} characters")
    if scheme := _SCHEME.match(text):
        if scheme[1].lower() not in ("http", "https", *other_schemes):
            raise ValueError("is not an http or https URL")
    elif host := _BARE_HOST.match(text := text.removeprefix("//")):
        # A port of its own almost always means a server without TLS.
        text = ("http://" if host[1] not in (None, ":443") else "https://") + text
    else:
        raise ValueError("is not a URL")
    if re.search(r"[\t\n]|\s[,;]?https?://|^[^?]*[,;]https?://", text):
        raise ValueError("holds more than a URL; write one URL a line")
    url = web_url(text, other_schemes=other_schemes)
    # The URL Standard lets commas, asterisks and the like stand in a host; no name server does.
    if url is None or not _HOST_NAME.fullmatch(split(url).hostname):
        raise ValueError("is not a valid URL")
    if split(url).hostname in ("http", "https"):
        raise ValueError("has two schemes")
    return url + route_of(resolve(text) or "") if keeps_route else url


def bare_text(text: str) -> str:
    """Take away the spaces, quotes and invisible marks that come along with copied text."""
    text = (text if text.isascii() else _INVISIBLE.sub("", text)).strip()
    is_quoted = text.startswith(tuple(_QUOTES)) or text.endswith('"')
    return text.strip(_QUOTES).strip() if is_quoted else text


class ScopeType(StrEnum):
    PAGE = "page"
    PREFIX = "prefix"
    HOST = "host"
    DOMAIN = "domain"
    ANY = "any"


@dataclass(frozen=True, slots=True)
class ScopeRules:
    scope_type: ScopeType = ScopeType.PREFIX
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    depth: int | None = None
    ascend: bool = False
    sitemaps: bool = True
    assets: bool = True
    probes: bool = True
    own_page_limit: int | None = None
