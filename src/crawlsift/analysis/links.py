"""From references as a page wrote them to URLs that can be requested."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice
from string import ascii_letters, digits
from urllib.parse import quote

import cython

from crawlsift.analysis.compiled import native as c
from crawlsift.analysis.limits import MAX_LINKS
from crawlsift.urls import split, web_url

_OTHER_SCHEME = re.compile(r"\s*(?!https?:)[a-z][a-z0-9+.-]*:", re.IGNORECASE)
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_NAME_SIGNS = f"{ascii_letters}{digits}_.~-"
_PATH_SIGNS = f"{_NAME_SIGNS}!$&()*+,;=:@%/?"
_IS_IN_NAME = cython.declare(c.Bytes, bytes([chr(code) in _NAME_SIGNS for code in range(128)]))
_IS_IN_PATH = cython.declare(c.Bytes, bytes([chr(code) in _PATH_SIGNS for code in range(128)]))
_DOTS = (".", "%2e", "%2E")
_LONGEST_PLAIN_URL = 2000
# Where the Encoding Standard's name is not Python's, or means a smaller set there.
_PYTHON_CODECS = {
    "shift_jis": "cp932",
    "euc-kr": "cp949",
    "big5": "big5hkscs",
    "windows-874": "cp874",
    "iso-8859-8-i": "iso-8859-8",
    "x-mac-cyrillic": "mac-cyrillic",
}
_ENCODED_AS_UTF8 = ("utf", "replacement", "x-user-defined")


class LinkResolver:
    """Resolves the references of one document, and counts those that are no URLs."""

    def __init__(
        self, base: str | None, encoding: str = "utf-8", other_schemes: Sequence[str] = ()
    ) -> None:
        self.invalid = 0
        self.notes: tuple[str, ...] = ()
        self.base = base
        self._encoding = encoding
        self._other_schemes = other_schemes
        self._has_web_base = base is not None and web_url(base, None, other_schemes) is not None
        self._origin = self._folder = None
        if base is not None and len(base) < _LONGEST_PLAIN_URL and (plain_base := web_url(base)):
            parts = split(plain_base)
            self._origin = parts.origin
            self._folder = parts.origin + parts.path[: parts.path.rindex("/") + 1]
        encoding = encoding.lower()
        is_legacy = not encoding.startswith(_ENCODED_AS_UTF8)
        self.query_codec = _PYTHON_CODECS.get(encoding, encoding) if is_legacy else None

    def rebased(self, reference: str | None) -> "LinkResolver":
        """Return the resolver for a part that may declare a base of its own."""
        base = web_url(reference, self.base) if reference else None
        return LinkResolver(base, self._encoding, self._other_schemes) if base else self

    def resolve_all(self, references: Iterable[str]) -> tuple[str, ...]:
        """Return each http(s) URL once. Without a base, relative references stay as they are."""
        distinct = dict.fromkeys([str(reference).partition("#")[0] for reference in references])
        if len(distinct) > MAX_LINKS:
            self.notes = (f"only the first {MAX_LINKS:,} of {len(distinct):,} links were read",)
        return tuple(dict.fromkeys(filter(None, map(self.resolve, islice(distinct, MAX_LINKS)))))

    def resolve(self, reference: str) -> str | None:
        # Nine links in ten are written as the URL Standard would write them, and are only joined.
        if 0 < len(reference) < _LONGEST_PLAIN_URL:
            if path := _end_of_plain_origin(reference):
                start: str | None = ""
            elif path := _end_of_plain_name(reference):
                start = self._folder
            else:
                start = self._origin if reference[0] == "/" and reference[:2] != "//" else None
            if start is not None and _is_plain_path(reference, path):
                return start + reference
        if not reference or reference.isspace():
            return None
        if _OTHER_SCHEME.match(reference):
            return web_url(reference, None, self._other_schemes) if self._other_schemes else None
        if self.query_codec and not reference.isascii():
            reference = _encode_query(reference, self.query_codec)
        url = web_url(reference, self.base, self._other_schemes)
        if url is None:
            if not self._has_web_base and "//" not in reference:
                return reference.strip()
            self.invalid += 1
        return url


@cython.cfunc
def _end_of_plain_origin(reference: str) -> c.Int:
    """Return where the path starts, after a host name that needs no mapping; or else 0."""
    if not reference.startswith(("https://", "http://")):
        return 0
    host: c.Int = 8 if reference[4] == "s" else 7
    label: c.Int = host
    is_alphabetic: c.Bool = True
    for position in range(host, len(reference)):
        sign: c.Int = ord(reference[position])
        if sign == ord("/") or sign == ord("."):
            if position == label or reference.startswith("xn--", label):
                return 0
            if sign == ord("/"):
                return position if label > host and is_alphabetic else 0
            label, is_alphabetic = position + 1, True
        elif ord("0") <= sign <= ord("9") or sign == ord("-"):
            is_alphabetic = False
        elif not ord("a") <= sign <= ord("z"):
            return 0
    return 0


@cython.cfunc
def _end_of_plain_name(reference: str) -> c.Int:
    """Return where the first step of a relative path ends, or else 0."""
    if reference[0] in ".~":
        return 0
    for position in range(len(reference)):
        if ord(reference[position]) > 127 or not _IS_IN_NAME[ord(reference[position])]:
            return position
    return len(reference)


@cython.cfunc
def _is_plain_path(reference: str, start: c.Int) -> c.Bool:
    """Whether the rest is a path and a query with nothing to escape, and no step like "/.."."""
    if start < len(reference) and reference[start] not in "/?":
        return False
    is_query: c.Bool = False
    for position in range(start, len(reference)):
        sign: c.Int = ord(reference[position])
        if sign > 127 or not _IS_IN_PATH[sign]:
            return False
        is_query = is_query or sign == ord("?")
        if sign == ord("/") and not is_query and reference.startswith(_DOTS, position + 1):
            return False
    return True


def _encode_query(reference: str, codec: str) -> str:
    """Browsers send a link's query, unlike its path, in the encoding of the page."""
    path, mark, query = reference.partition("?")
    encoded = _NOT_ASCII.sub(lambda run: quote(run[0].encode(codec, "xmlcharrefreplace")), query)
    return path + mark + encoded
