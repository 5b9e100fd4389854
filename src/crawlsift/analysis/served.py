"""All that a server sent for a visitor to see, before any model has chosen from it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from typing import NamedTuple
from urllib.parse import unquote

from crawlsift.analysis.volatile import CALENDAR_WORDS, WORD, lasting_words, without_stamps
from crawlsift.page import Page

_MADE_UP_WORD = "crawlsift"
_CLOCK = re.compile(r"(?<!\d)\d\d?:\d\d:\d\d")
_TIME_OR_LONG_NUMBER = re.compile(r"\d\d?:\d\d[\d:.]*|\b\d{6,}\b")
_SPREAD_OF_TEASERS = 3
"""One may have so many times the words of another."""
_MOST_OF_A_SENTENCE = 0.8


class Sort(Enum):
    PROSE = auto()
    POINTER = auto()
    """A link's words, or the name of a picture, a frame or a file."""
    MARGIN = auto()
    """Whatever stands in a menu, a sidebar or a footer."""


class Line(NamedTuple):
    place: int
    """Stands for the tags around it."""
    sort: Sort
    words: tuple[str, ...]


class Served(NamedTuple):
    url: str
    lines: tuple[Line, ...]
    is_shell: bool = False
    """Whether it evidently leaves its content to scripts."""

    @classmethod
    def of_record(cls, page: Page, pictures: int) -> "Served":
        """What is left to go by when the capture is no longer at hand."""
        texts = filter(None, (page.text or "").splitlines())
        lines = [Line(0, Sort.PROSE, steady_words(text)) for text in texts]
        shown = [Line(1, Sort.PROSE, (str(pictures),))] if pictures else []
        return cls(page.url or "", (*lines, *shown))

    def holds(self, text: str) -> bool:
        own = {word for line in self.lines for word in line.words}
        return all(own.issuperset(steady_words(line)) for line in text.splitlines())


def steady_words(line: str) -> tuple[str, ...]:
    """Leave out whatever may be a time, a request's id or a counter."""
    words = lasting_words(without_stamps(_TIME_OR_LONG_NUMBER.sub("", without_stamps(line))))
    if _CLOCK.search(line):
        return tuple(word for word in words if word.isalpha() and word not in CALENDAR_WORDS)
    return words


def have_one_title(page: Page, probe: Page) -> bool:
    if page.title == probe.title:
        return True
    own, other = steady_words(page.title or ""), steady_words(probe.title or "")
    echoed = _words_of([page.url or "", probe.url or ""]) if _MADE_UP_WORD in other else set()
    return _without(own, echoed) == _without(other, echoed)


def is_reply_like(page: Served, replies: Sequence[Served]) -> bool:
    """Whether a page differs from the replies to made-up URLs only as those differ themselves."""
    echoing = {line.place for reply in replies for line in reply.lines if _echoes(line)}
    echoed = _words_of(each.url for each in (page, *replies))
    own, *others = (_without_echoes(each, echoing, echoed) for each in (page, *replies))
    common = set.intersection(*others)
    varying = {line.place for line in set.union(*others) - common}
    # Two replies may have drawn some of the same teasers, or all.
    fixed = {
        line
        for line in common
        if line.sort is Sort.PROSE or (line.sort is Sort.POINTER and line.place not in varying)
    }
    if not (own and fixed <= own):
        return False
    rest, rests = own - fixed, [other - fixed for other in others]
    if own in others:
        return True
    return _fits_into(rest, rests) and _is_slight(rest, rests, _count_words(_prose(fixed)))


def _fits_into(rest: set[Line], rests: list[set[Line]]) -> bool:
    """Each place must hold as many lines as it does in the replies."""
    own, *others = (Counter(line.place for line in lines) for lines in (rest, *rests))
    return all(count <= max(other[place] for other in others) for place, count in own.items())


def _is_slight(rest: set[Line], rests: list[set[Line]], fixed_words: int) -> bool:
    """A site that makes up a whole page for any URL says nothing about its real ones."""
    vocabularies = [_vocabulary(_prose(lines)) for lines in rests]
    shared, own = set.intersection(*vocabularies), _vocabulary(_prose(rest))
    room = max(len(words - shared) for words in vocabularies)
    if len(shared) <= room:  # Else it is one sentence with a part that changes.
        shared, room = set(), max(map(len, vocabularies))
    new = _vocabulary(rest - set.union(*rests)) - shared
    return (
        len(own & shared) >= _MOST_OF_A_SENTENCE * len(shared)
        and len(own - shared) <= _SPREAD_OF_TEASERS * room
        and max(len(new), room, 1) <= fixed_words + len(shared)
    )


def _without_echoes(served: Served, places: set[int], echoed: set[str]) -> set[Line]:
    """Elsewhere, a word of its URL may be all that a short page has to say."""
    lines = (
        line._replace(words=_without(line.words, echoed)) if line.place in places else line
        for line in served.lines
    )
    return {line for line in lines if line.words}


def _echoes(line: Line) -> bool:
    return any(_MADE_UP_WORD in word for word in line.words)


def _without(words: tuple[str, ...], echoed: set[str]) -> tuple[str, ...]:
    """The signs between the parts of a URL go with them."""
    return tuple(w for w in words if w not in echoed and WORD.match(w)) if echoed else words


def _words_of(urls: Iterable[str]) -> set[str]:
    text = " ".join(urls).lower()
    return set(WORD.findall(f"{text} {unquote(text).lower()} {unquote(text).replace('_', ' ')}"))


def _prose(lines: set[Line]) -> set[Line]:
    return {line for line in lines if line.sort is Sort.PROSE}


def _vocabulary(lines: set[Line]) -> set[str]:
    return {word for line in lines for word in line.words}


def _count_words(lines: set[Line]) -> int:
    return sum(len(line.words) for line in lines)
