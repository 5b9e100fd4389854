"""Seeds as people write them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from crawlsift.urls import duplicate_key, web_url
from crawlsift.wire.text import decode_typed_text

# "example.org:8080/x" has a port, where "mailto:x" and "ftp://x" have a scheme.
_SCHEME = re.compile(r"([a-z][a-z0-9+.-]*):(?!\d+(?:[/?#]|$))", re.IGNORECASE)
_BARE_HOST = re.compile(
    r"(?:localhost|\[[^\]]+\]|[^\s/@:.]+(?:\.[^\s/@:.]+)+\.?)(:\d+)?(?:[/?#]|$)"
)
_COMMENT = re.compile(r"(?:^|\s)#.*")
_LINE_END = re.compile(r"\r\n?|\n")
_INVISIBLE = re.compile("[\ufeff\u200b\u200e\u200f\u2060]")


@dataclass(frozen=True, slots=True)
class BadSeed:
    where: str
    text: str
    cause: str

    def __str__(self) -> str:
        return f"{self.where}: {self.text[:200]!r} {self.cause}"


@dataclass(frozen=True, slots=True)
class SeedList:
    urls: tuple[str, ...]
    bad: tuple[BadSeed, ...]


def parse_seeds(entries: Iterable[tuple[str, str]], other_schemes: Sequence[str] = ()) -> SeedList:
    """Read pairs of where a seed was written and its text. Repeats count once."""
    urls: dict[str, str] = {}
    bad = []
    for where, text in entries:
        try:
            url = seed_url(text, other_schemes)
        except ValueError as error:
            bad.append(BadSeed(where, text, str(error)))
        else:
            urls.setdefault(duplicate_key(url), url)
    return SeedList(tuple(urls.values()), tuple(bad))


def seed_url(text: str, other_schemes: Sequence[str] = ()) -> str:
    """Return the URL that someone meant, or raise ``ValueError`` with the cause."""
    text = _INVISIBLE.sub("", text).strip().strip("\"'<>“”„‘’").strip()
    if scheme := _SCHEME.match(text):
        if scheme[1].lower() not in ("http", "https", *other_schemes):
            raise ValueError("is not an http or https URL")
    elif host := _BARE_HOST.match(text):
        # A port of its own almost always means a server without TLS.
        text = ("http://" if host[1] not in (None, ":443") else "https://") + text
    else:
        raise ValueError("is not a URL")
    if re.search(r"\t|\s[,;]?\s*https?://", text):
        raise ValueError("holds more than a URL; write one URL a line")
    url = web_url(text, other_schemes=other_schemes)
    if url is None:
        raise ValueError("is not a valid URL")
    return url


def seed_file_entries(name: str, content: bytes) -> Iterator[tuple[str, str]]:
    """Yield the lines of a seed list that are neither empty nor comments."""
    for number, line in enumerate(_LINE_END.split(decode_typed_text(content)), start=1):
        if text := _COMMENT.sub("", _INVISIBLE.sub("", line)).strip():
            yield f"{name}, line {number}", text
