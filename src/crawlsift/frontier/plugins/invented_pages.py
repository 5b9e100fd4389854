"""Telling a long chain of pages from an endless one.

From inside, the two look the same. The evidence is a URL of the chain's kind that nobody has linked
to: only a generator answers it with a page that leads further still. That page then shows what the
generator makes of nothing, and whichever page has more is real.
"""

import hashlib
import re
from dataclasses import dataclass, field
from typing import NamedTuple

from crawlsift.analysis.volatile import CALENDAR_WORDS, lasting_words
from crawlsift.frontier.novelty import words_of_url
from crawlsift.frontier.numbered_urls import LEAP, date_numbers
from crawlsift.frontier.plugin import Result
from crawlsift.frontier.plugins.trap_patterns import shape_of
from crawlsift.urls import split

_NAME = re.compile(r"[^/?&]+")
_VALUE = re.compile(r"[^=.]*(?=(?:\.\w{1,5})?$)")
_ID = re.compile(r"(?=[a-f]*\d)[0-9a-f]{6,}", re.IGNORECASE)
_TEXT_LOOKED_AT = 20_000
# Such as the names of a month and a weekday, in a language that is not known here.
_STRAY_WORDS = 2


class Profile(NamedTuple):
    """What a page shows, apart from what its URL says."""

    words: frozenset[str]
    figures: int
    media_shapes: frozenset[str]

    @classmethod
    def of(cls, result: Result) -> "Profile":
        text = f"{result.page.title}\n{(result.page.text or '')[:_TEXT_LOOKED_AT]}"
        words = [word for line in text.splitlines() for word in lasting_words(line)]
        own = set(filter(str.isalpha, words)) - words_of_url(result.request.url) - CALENDAR_WORDS
        figures = sum(word.isalnum() and not word.isalpha() for word in words)
        return cls(frozenset(own), figures, frozenset(map(shape_of, result.new_media)))

    def has_more_than(self, other: "Profile") -> bool:
        return (
            len(self.words - other.words) > _STRAY_WORDS
            or self.figures > 1.25 * other.figures  # A month has 28 days, or 31.
            or not self.media_shapes <= other.media_shapes
        )


@dataclass(slots=True)
class InventedPage:
    """A generator's answer. Its pictures may be real ones, dead links or made up as well."""

    url: str
    profile: Profile
    served_shapes: set[str] = field(default_factory=set)
    """Of its pictures and files, those that the server had."""
    generated_shapes: set[str] = field(default_factory=set)
    """Of those, the ones that it made up for the occasion."""

    def note_media(self, url: str, *, is_fresh: bool) -> None:
        self.served_shapes.add(shape_of(url))
        target, own = split(url).target, split(self.url).target
        echoes_url = any(number in target for number in re.findall(r"\d{4,}", own))
        if is_fresh and (echoes_url or _ID.search(target)):
            self.generated_shapes.add(shape_of(url))

    def explains(self, media_url: str, *, is_fresh: bool) -> bool:
        """Whether a picture or a file that was served is no more than the generator gives."""
        shape = shape_of(media_url)
        return shape in (self.generated_shapes if is_fresh else self.served_shapes)


def with_invented_name(url: str, before: str) -> str | None:
    """Return the URL with a made-up name in place of one that the URL before it lacks."""
    parts, earlier = split(url), split(before)
    if parts.host != earlier.host:
        label = parts.host.partition(".")[0]
        return url.replace(f"//{label}.", f"//{_name_like(label)}.", 1) if label else None
    known = set(_NAME.findall(earlier.target))
    names = list(_NAME.finditer(parts.target))
    new = [name for name in names if name[0] not in known] or names
    if not new:
        return None
    chosen = next((name for name in new if _ID.search(name[0])), new[-1])
    value = _ID.search(chosen[0]) or _VALUE.search(chosen[0])
    if value is None or (date_numbers(url) and not value[0].isalpha()):
        return None
    start, end = chosen.start() + value.start(), chosen.start() + value.end()
    return parts.origin + parts.target[:start] + _name_like(value[0]) + parts.target[end:]


def _name_like(name: str) -> str:
    """A server may check the form of an id, and still take any."""
    digest = hashlib.shake_128(name.encode()).hexdigest(len(name) + 2)
    if name.isdecimal():
        return str(int(name[:30]) + LEAP)
    return digest[: len(name)] if _ID.fullmatch(name) else f"crawlsift{digest[:4]}"
