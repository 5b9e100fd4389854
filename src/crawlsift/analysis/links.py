"""From references as a page wrote them to URLs that can be requested."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice
from urllib.parse import quote

from crawlsift.analysis.limits import MAX_LINKS
from crawlsift.urls import split, web_url

_OTHER_SCHEME = re.compile(r"\s*(?!https?:)[a-z][a-z0-9+.-]*:", re.IGNORECASE)
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
# Nine links in ten are written as the URL Standard would write them, and are only joined.
_PLAIN_REFERENCE = re.compile(
    r"""(?: (?P<origin> https?://(?:(?!xn--)[a-z0-9-]++\.)++(?!xn--)[a-z]++ ) (?=/)
          | (?=/(?!/)) | (?P<relative> [\w-][\w.~-]*+ ) )
        (?: /(?!\.|%2[eE]) [\w.~!$&()*+,;=:@%-]*+ )*+
        (?: \? [\w.~!$&()*+,;=:@%/?-]*+ )?""",
    re.ASCII | re.VERBOSE,
)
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
        distinct = dict.fromkeys([reference.partition("#")[0] for reference in references])
        if len(distinct) > MAX_LINKS:
            self.notes = (f"only the first {MAX_LINKS:,} of {len(distinct):,} links were read",)
        return tuple(dict.fromkeys(filter(None, map(self.resolve, islice(distinct, MAX_LINKS)))))

    def resolve(self, reference: str) -> str | None:
        if len(reference) < _LONGEST_PLAIN_URL and (plain := _PLAIN_REFERENCE.fullmatch(reference)):
            if plain["origin"]:
                return reference
            if start := self._folder if plain["relative"] else self._origin:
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


def _encode_query(reference: str, codec: str) -> str:
    """Browsers send a link's query, unlike its path, in the encoding of the page."""
    path, mark, query = reference.partition("?")
    encoded = _NOT_ASCII.sub(lambda run: quote(run[0].encode(codec, "xmlcharrefreplace")), query)
    return path + mark + encoded
