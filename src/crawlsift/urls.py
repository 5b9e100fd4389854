"""URLs by the WHATWG standard, and the key under which two spellings count as one.

The URL that is sent and its duplicate key are different values: servers exist that answer only
one of two equivalent spellings, so normalising never changes a request.
"""

import hashlib
import re
from collections.abc import Container, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

import ada_url

if TYPE_CHECKING:
    from publicsuffixlist import PublicSuffixList

MAX_URL_LENGTH = 8192
EVERY_HOST = "*"
# Two keys must fit into one entry of a PostgreSQL index.
_LONGEST_KEY = 1200

_HOST_URL = re.compile(
    r"([a-z][a-z\d+.-]*)://(?:[^/?#@]*@)?((\[[^\]]*\]|[^/:?#]+)(?::(\d+))?)(/[^?#]*)?(\?[^#]*)?"
)
_WEB_SCHEMES = ("http", "https")
# A well-formed escape, or any character that RFC 3986 does not allow to stand bare.
_ESCAPE_OR_UNSAFE = re.compile(r"%[0-9A-Fa-f]{2}|[^A-Za-z0-9\-._~!$&'()*+,;=:@/?]")
# Most URLs need no work: a plain name or IPv4 address, no default port, a plain path, no query.
_ALREADY_A_KEY = re.compile(
    r"https?://(?:(?:(?!xn--)[a-z0-9-]+\.)*(?!xn--)[a-z][a-z0-9-]*|(?:(?:0|[1-9]\d?|1\d\d)\.){3}[1-9]\d?)"
    r"(?::(?!443/)(?:[1-5]\d{4}|6[0-4]\d{3}|[1-9]\d\d\d?))?(?=/)(?:/[\w~-][\w.~-]{0,200}+){0,30}+/?",
    re.ASCII,
)
_ROUTE = re.compile(r"[^#]*+(#[/!][^#]*+)")
_UNRESERVED = re.compile(r"[A-Za-z0-9\-._~]")
_REPEATED_SLASHES = re.compile(r"//+")
_SESSION_IN_PATH = re.compile(
    r";(?:jsessionid|phpsessid|sessionid)=[^/;]*"
    r"|/\((?:[A-Z]\([\w-]{20,}\))+\)(?=/)",  # ASP.NET without cookies: /(S(...))/page.aspx
    re.IGNORECASE,
)
_SESSION_OR_TRACKING_PARAMETER = re.compile(
    r"""(?: jsessionid | phpsessid | aspsessionid\w* | cfid | cftoken | oscsid | zenid
          | utm_\w+ | mtm_\w+ | pk_(?:campaign|kwd|source|medium|content) | mc_[ce]id | mkt_tok
          | [gdfy]b?clid | msclkid | t[tw]clid | [gw]braid | gad_source | srsltid | igshid
          | _g[al] | _hs(?:enc|mi) | __hs(?:tc|sc|fp) | _openstat
        )(?:=.*)?
        # These names also select content (a story, a talk), so the value must look like a token.
        | (?:sid|s|phpsid)=[0-9a-f]{32} | session_?id=[\w-]{16,}
    """,
    re.IGNORECASE | re.VERBOSE,
)


class UrlParts(NamedTuple):
    scheme: str
    host: str
    """The host name, with the port unless it is the scheme's default."""
    hostname: str
    port: int
    path: str
    query: str
    """Empty, or starting with ``?``."""

    @property
    def origin(self) -> str:
        return f"{self.scheme}://{self.host}"

    @property
    def target(self) -> str:
        """What an HTTP request line asks for."""
        return self.path + self.query


@lru_cache(maxsize=256)  # Each step of a page's way asks.
def _is_already_a_key(url: str) -> bool:
    return _ALREADY_A_KEY.fullmatch(url) is not None


def resolve(reference: str, base: str | None = None) -> str | None:
    """Return the absolute URL that a browser makes of the reference, or None if it is invalid."""
    try:
        if base is None:
            return ada_url.normalize_url(reference)
        return ada_url.join_url(base, reference)
    except ValueError:
        return None


def fetchable(url: str, other_schemes: Sequence[str] = ()) -> str | None:
    """Return a resolved URL without fragment and credentials, or None if no fetcher takes it."""
    match = _HOST_URL.match(url)
    if match is None or not (match[1] in _WEB_SCHEMES or match[1] in other_schemes):
        return None
    return f"{match[1]}://{match[2]}{match[5] or '/'}{match[6] or ''}"


def web_url(
    reference: str, base: str | None = None, other_schemes: Sequence[str] = ()
) -> str | None:
    """Resolve a reference to a URL that can be requested, or return None."""
    if len(reference) <= MAX_URL_LENGTH and _is_already_a_key(reference):
        return reference
    url = resolve(reference, base)
    return fetchable(url, other_schemes) if url and len(url) <= MAX_URL_LENGTH else None


def route_of(url: str) -> str:
    """Return a fragment that names a page of a script application, as ``#/guide`` and ``#!faq`` do.

    A bare ``#/`` or ``#!`` is the page itself, and a second ``#`` a place within a page.
    """
    route = _ROUTE.match(url) if "#" in url else None
    return route[1] if route and route[1].strip("#!/") else ""


def without_fragment(url: str) -> str:
    return url.partition("#")[0]


def request_key(url: str, method: str, body: bytes) -> str:
    """Return the key of an exchange. Only GET and HEAD share that of their URL."""
    if method in ("GET", "HEAD"):
        return duplicate_key(url)
    return f"{duplicate_key(url)}#{method}:{hashlib.blake2b(body, digest_size=12).hexdigest()}"


def is_http(url: str) -> bool:
    return url.startswith(("http:", "https:"))


@lru_cache(maxsize=1024)
def split(url: str) -> UrlParts:
    """Take apart a result of :func:`web_url`."""
    match = _HOST_URL.match(url)
    if match is None:
        raise ValueError(f"not a resolved URL: {url!r}")
    scheme, host, hostname, port, path, query = match.groups("")
    default_port = 443 if scheme == "https" else 80
    return UrlParts(scheme, host, hostname, int(port) if port else default_port, path, query)


@lru_cache(maxsize=4096)  # Each step of a page's way asks, and so do its neighbours' links.
def duplicate_key(url: str) -> str:
    """Return the spelling shared by all URLs that almost surely name the same resource.

    Anything but an http(s) URL is its own key. A very long key ends in a hash of its tail.
    """
    key = _whole_key(url)
    if len(key) <= _LONGEST_KEY:
        return key
    tail = hashlib.blake2b(key.encode(errors="replace"), digest_size=12).hexdigest()
    return f"{key[: _LONGEST_KEY - 40]}~{tail}"


def _whole_key(url: str) -> str:
    if _is_already_a_key(url):
        return url
    resolved = web_url(url)
    if resolved is None:
        return url
    parts, route = split(resolved), normalize_escapes(route_of(url)[1:])
    route = route and f"#{route}"
    host = parts.hostname.removesuffix(".") + parts.host[len(parts.hostname) :]
    path = _REPEATED_SLASHES.sub("/", _SESSION_IN_PATH.sub("", normalize_escapes(parts.path)))
    return f"{parts.scheme}://{host}{path}{_query_key(parts.query)}{route}"


def normalize_escapes(text: str) -> str:
    """Decode escapes of unreserved characters, upper-case the others, escape what needs it."""
    return _ESCAPE_OR_UNSAFE.sub(_normal_escape, text)


def is_on(url: str, hosts: Container[str]) -> bool:
    """Whether a user's host names cover a URL. A name without a port stands for all its ports."""
    parts = split(url)
    return parts.host in hosts or parts.hostname in hosts or EVERY_HOST in hosts


def without_www(host: str) -> str:
    return host.removeprefix("www.")


def origin_of(key: str) -> str | None:
    """Return the origin of a duplicate key, or None if it is not that of an http(s) URL."""
    match = _HOST_URL.match(key)
    return f"{match[1]}://{match[2]}" if match and is_http(key) else None


def is_same_site(one: str, other: str) -> bool:
    """Whether two URLs share a registered domain. What is no http(s) URL is nowhere else."""
    first, second = web_url(one), web_url(other)
    if first is None or second is None:
        return True
    hostnames = split(first).hostname, split(second).hostname
    return hostnames[0] == hostnames[1] or len(set(map(registered_domain, hostnames))) == 1


@lru_cache(maxsize=1024)
def registered_domain(hostname: str) -> str:
    """Return ``example.co.uk`` for ``a.example.co.uk``. An IP address is its own domain."""
    if hostname.startswith("[") or hostname.rpartition(".")[2].isdigit():
        return hostname
    return _public_suffixes().privatesuffix(hostname) or hostname


def has_public_suffix(hostname: str) -> bool:
    return _public_suffixes().publicsuffix(hostname, accept_unknown=False) is not None


def parent_folders(url: str) -> list[str]:
    """Return the folders above a URL, nearest first, down to the host's root."""
    parts = split(url)
    folders = [parts.path[: slash.end()] for slash in re.finditer("/+", parts.path)]
    return [parts.origin + folder for folder in reversed(folders) if folder != parts.target]


def _normal_escape(match: re.Match[str]) -> str:
    text = match[0]
    if len(text) == 1:
        return "".join(f"%{byte:02X}" for byte in text.encode(errors="surrogateescape"))
    character = chr(int(text[1:], 16))
    return character if _UNRESERVED.match(character) else text.upper()


def _query_key(query: str) -> str:
    if not query:
        return ""
    parameters = [
        parameter.partition("=")
        for parameter in normalize_escapes(query[1:]).split("&")
        if not _SESSION_OR_TRACKING_PARAMETER.fullmatch(parameter)
    ]
    # By name only: the order of a repeated parameter's values can matter.
    parameters.sort(key=lambda parameter: parameter[0])
    kept = [f"{name}={value}" if value else name for name, _, value in parameters if name]
    return "?" + "&".join(kept) if kept else ""


@cache
def _public_suffixes() -> "PublicSuffixList":
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList()


def domain_of(url: str) -> str:
    """Return the registered domain with the port: whoever owns that can make up hosts under it."""
    parts = split(url)
    return registered_domain(parts.hostname) + parts.host[len(parts.hostname) :]
