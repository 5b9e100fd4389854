"""Whether a page tells a crawl anything that its site has not told it already."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum
from itertools import islice, repeat
from urllib.parse import unquote

from crawlsift.analysis.volatile import CALENDAR_WORDS, WORD, lasting_words
from crawlsift.media import picture_name
from crawlsift.page import Page
from crawlsift.urls import domain_of, split

_REMEMBERED_LINES = 150_000
_TEXT_LOOKED_AT = 50_000
_LINES_LOOKED_AT = 60
_SUBSTANTIAL_LINE = 40
_FEWEST_NEW_NUMBERS = 4
_DATED_URL = re.compile(
    r"(?<!\d)[12]\d{3}[-/_]\d\d?(?!\d)|[?&](?:y|year|month|day|week|date)=|calendar|kalender"
    r"|(?<!\d)20[2-4]\d(?:0[1-9]|1[0-2])(?:[0-3]\d)?(?!\d)"
    r"|=\d\d?&\w+=20\d\d\b|=20\d\d&\w+=\d\d?\b",
    re.IGNORECASE,
)
_NOTHING_HERE = re.compile(
    r"\bno (?:\w+ )?(?:results|events|entries|items|posts|products|articles|records)|nothing"
    r"|\bkeine? |aucun|no hay|nenhum|nessun|\bgeen |\bbrak |ничего|ありません|暂无|没有",
    re.IGNORECASE,
)
_LISTING_URL = re.compile(r"archiv|list|search|result|offset|start=|/cal\b", re.IGNORECASE)
_SHORT_TEXT = 200
_LONG_CHAIN = 25
_RARE_TITLE = 4


class Novelty(Enum):
    """The values say how much a page adds to the suspicion that it lies in a trap."""

    NEW = 0.0
    SLIGHT = 0.01
    """Only a number or the title is new, as with photographs or the versions of a manual."""
    NONE = 1.0


class LineMemory:
    """The lines that recent pages had. Forgetting makes a page look new, which is the safe side."""

    def __init__(self) -> None:
        self._seen: set[int] = set()

    def judge(self, page: Page, url: str, assets: Sequence[str], *, depth: int) -> Novelty:
        """``assets`` matter because the pages of a gallery differ in nothing but a picture."""
        if not page.ok:
            return Novelty.NONE
        names = filter(None, map(picture_name, assets))
        pictures = [name for name in names if self._is_first((name.rpartition("/")[2],))]
        novelty = self._judge_text(page, url, domain_of(url), depth)
        is_spared = pictures and novelty is Novelty.NONE and not repeats_folders(url)
        return Novelty.SLIGHT if is_spared else novelty

    def _judge_text(self, page: Page, url: str, domain: str, depth: int) -> Novelty:
        if len(self._seen) > _REMEMBERED_LINES:
            self._seen.clear()
        text = f"{page.title}\n{(page.text or '')[:_TEXT_LOOKED_AT]}"
        echoed = set(WORD.findall(unquote(url).lower()))
        details: set[str] = set()
        for line in islice(self._fresh_lines(text, domain), _LINES_LOOKED_AT):
            words = lasting_words(line)
            gist = _gist(words, echoed)
            if gist and self._is_first((domain, *gist)):
                return Novelty.NEW
            if self._is_first((domain, words)):
                details.update(self._details(words, gist, domain))
        numbers = [word for word in details - echoed if word.isdecimal() and int(word[:9]) > 31]
        if len(numbers) >= _FEWEST_NEW_NUMBERS:
            return Novelty.NEW
        title = _gist(lasting_words(page.title or ""), _asked_words(url))
        is_rare = any(self._is_first((domain, turn, *title)) for turn in range(_RARE_TITLE))
        # A manual in three versions repeats each page three times; a trap repeats one for ever.
        is_telling = is_rare or (bool(details) and not _is_mere_echo(details, page, url, depth))
        return Novelty.SLIGHT if is_telling and not repeats_folders(url) else Novelty.NONE

    def _details(self, words: tuple[str, ...], gist: list[str], domain: str) -> set[str]:
        """In "Article 31" at /article/31, only the number differs from the page before."""
        details = set(filter(str.isalnum, words)).difference(gist)
        if self._is_first((domain, "wording", *filter(str.isalpha, words))):
            return details
        return {word for word in details if not word.isalpha() or word in CALENDAR_WORDS}

    def _fresh_lines(self, text: str, domain: str) -> Iterator[str]:
        """Remember a text's lines, and return those that are new.

        The first of some substance nearly always settles the matter, so the short ones come last.
        """
        lines = list(filter(None, text.splitlines()))
        by_mark = dict(zip(map(hash, zip(repeat(domain), lines)), lines, strict=True))
        marks = set(by_mark) - self._seen
        self._seen |= marks
        return (
            line
            for is_short in (False, True)
            for mark, line in by_mark.items()
            if mark in marks and (len(line) < _SUBSTANTIAL_LINE) is is_short
        )

    def _is_first(self, thing: tuple[object, ...]) -> bool:
        is_first = hash(thing) not in self._seen
        self._seen.add(hash(thing))
        return is_first


def repeats_folders(url: str) -> bool:
    segments = [name for name in split(url).path.split("/") if name and not name.isdigit()]
    return len(segments) - len(set(segments)) >= 2


def _asked_words(url: str) -> set[str]:
    """Return the words that anybody can put into a URL and have a site repeat."""
    return set(WORD.findall(unquote(f"{split(url).hostname} {split(url).query}").lower()))


def _gist(words: tuple[str, ...], echoed: set[str]) -> list[str]:
    return sorted(word for word in set(words) - echoed - CALENDAR_WORDS if word.isalpha())


def _is_mere_echo(details: set[str], page: Page, url: str, depth: int) -> bool:
    """Whether a page's few new words are just what a generator makes of its URL."""
    parts, text = split(url), page.text or ""
    asked = _asked_words(url)
    is_bare_list = len(text) < _SHORT_TEXT and _LISTING_URL.search(parts.target)
    return bool(
        _DATED_URL.search(parts.target)
        or any(word.isalpha() or (word in asked and not word.isdigit()) for word in details)
        or parts.query.count("&") > 1
        or (depth > _LONG_CHAIN and (is_bare_list or _NOTHING_HERE.search(text)))
    )
