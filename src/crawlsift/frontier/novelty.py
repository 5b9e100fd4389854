"""Whether a page tells a crawl anything that its site has not told it already."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from itertools import islice, repeat
from typing import NamedTuple
from urllib.parse import unquote

from crawlsift.analysis.result import Analysis
from crawlsift.analysis.uses import Use
from crawlsift.analysis.volatile import CALENDAR_WORDS, WORD, lasting_words
from crawlsift.frontier.numbered_urls import date_numbers
from crawlsift.media import role_of_link
from crawlsift.page import Kind, Role, junk_kinds
from crawlsift.urls import domain_of, split

_MOST_REMEMBERED = 150_000
_TEXT_LOOKED_AT = 50_000
_LINES_LOOKED_AT = 60
_SUBSTANTIAL_LINE = 40
_HEAD_LINES, _LONGEST_HEADING = 4, 100
_CODE_OR_FONT = re.compile(r"\.(?:css|m?js|woff2?|ttf|otf|eot)(?:\?|$)", re.IGNORECASE)


class Novelty(Enum):
    NEW = auto()
    """It has words of its own."""
    SLIGHT = auto()
    """Only a figure, a name from its URL, a picture or a file is new.

    So it is with scans and tables of figures, and so it is with what a generator makes up.
    """
    ECHO = auto()
    """Only the number in its URL is new."""
    NONE = auto()


class News(NamedTuple):
    novelty: Novelty
    media: tuple[str, ...] = ()
    """If it has no words of its own, its pictures, frames and files that no other page had."""


class SiteMemory:
    """What recent pages had. Forgetting makes a page look new, which is the safe side."""

    def __init__(self) -> None:
        self._seen: set[int] = set()
        self._learnt: set[int] = set()

    def judge(self, analysis: Analysis, url: str, *, remember: bool = True) -> News:
        page = analysis.page
        # Each teaser has words of its own, so a site full of them is no trap.
        if not page.ok and junk_kinds(page) != {Kind.PAYWALL}:
            return News(Novelty.NONE)
        if len(self._seen) > _MOST_REMEMBERED:
            self._seen.clear()
        self._learnt = set()
        novelty = self._judge_text(f"{page.title}\n{(page.text or '')[:_TEXT_LOOKED_AT]}", url)
        media = tuple(name for name in _media(analysis, novelty) if self._is_first(name))
        if remember:
            self._seen |= self._learnt
        return News(Novelty.SLIGHT if media else novelty, media)

    def _judge_text(self, text: str, url: str) -> Novelty:
        domain, echoed = domain_of(url), words_of_url(url)
        novelty = Novelty.NONE
        for line in islice(self._fresh_lines(text, domain), _LINES_LOOKED_AT):
            words = lasting_words(line)
            gist = _gist(words, echoed)
            if gist and self._is_first(domain, *gist):
                # Or the next page would be new too, for its title with another number in it.
                for heading in text.split("\n", _HEAD_LINES)[:_HEAD_LINES]:
                    if len(heading) < _LONGEST_HEADING:
                        self._is_first(domain, *_gist(lasting_words(heading), echoed))
                return Novelty.NEW
            numbers, date = _numbers_of(url)
            names = [name for name in echoed.intersection(words) if name.isalpha()]
            # A calendar page's own date is no news.
            figures = [word for word in words if _is_figure(word, date)]
            is_first = [self._is_first(domain, "name", name) for name in names]
            own = [word for word in figures if (word.lstrip("0") or "0") not in numbers]
            if any(is_first) or (own and self._is_first(domain, *gist, *own)):
                novelty = Novelty.SLIGHT
            elif (
                novelty is Novelty.NONE
                and figures
                and self._is_first(domain, "echo", *gist, *figures)
            ):
                novelty = Novelty.ECHO
        return novelty

    def _fresh_lines(self, text: str, domain: str) -> Iterator[str]:
        """Learn a text's lines, and return those that are new.

        The first of some substance nearly always decides the matter, so the short ones come last.
        """
        lines = list(filter(None, text.splitlines()))
        by_mark = dict(zip(map(hash, zip(repeat(domain), lines)), lines, strict=True))
        marks = set(by_mark) - self._seen
        self._learnt |= marks
        return (
            line
            for is_short in (False, True)
            for mark, line in by_mark.items()
            if mark in marks and (len(line) < _SUBSTANTIAL_LINE) is is_short
        )

    def _is_first(self, *thing: str) -> bool:
        mark = hash(("part", *thing))
        is_first = mark not in self._seen and mark not in self._learnt
        self._learnt.add(mark)
        return is_first


def words_of_url(url: str) -> set[str]:
    """Anybody can put these into a URL, and have a site repeat them."""
    return set(WORD.findall(unquote(url).lower()))


@lru_cache(maxsize=1)  # Most pages never ask, and the others for each line.
def _numbers_of(url: str) -> tuple[set[str], set[int]]:
    """Return all numbers in a URL, and those of its date."""
    numbers = {n.lstrip("0") or "0" for n in re.findall(r"\d+", split(url).target)}
    return numbers, date_numbers(url)


def _gist(words: tuple[str, ...], echoed: set[str]) -> list[str]:
    return sorted(filter(str.isalpha, set(words) - echoed - CALENDAR_WORDS))


def _is_figure(word: str, date: set[int]) -> bool:
    if word.isalpha():
        return word in CALENDAR_WORDS and not date
    return word.isalnum() and not (word.isdecimal() and int(word[:9]) in date)


def _media(analysis: Analysis, novelty: Novelty) -> list[str]:
    """Most pages have words of their own, and need no look at their hundreds of links."""
    if novelty is Novelty.NEW:
        return []
    outlinks = analysis.outlinks
    shown = (url for url in outlinks.assets if outlinks.uses.get(url) is not Use.METADATA)
    assets = [url for url in shown if not _CODE_OR_FONT.search(url)]
    files = [url for url in analysis.page.links if role_of_link(url) is Role.FILE]
    # A crawl without assets knows the pictures only by their checksum.
    unnamed = [f"pictures:{analysis.pictures}"] if analysis.pictures and not assets else []
    return [*assets, *outlinks.frames, *files, *unnamed]
