"""What a site puts around any text: its name in the title, its template, its kind of byline."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

from crawlsift.analysis.template import is_label, learn_site_template
from crawlsift.analysis.volatile import WORD, lasting_words

Words = tuple[str, ...]

_TITLE_BREAK = re.compile(r"\s[-\u2013\u2014/~>]+\s|:+\s|[|\uff5c·•»«()\[\]]")
_NUMBER = re.compile(r"\d+")
_EDGE_LINES = 4
_WORDS_OF_AN_OPENING = 3
_LONGEST_OPENING = 80
_FEWEST_PAGES_TO_KNOW = 5
_FEWEST_REPEATS, _LEAST_SHARE_OF_PAGES = 2, 0.3


class SampleText(NamedTuple):
    url: str
    title: str
    text: str


class SiteFrame(NamedTuple):
    template: frozenset[int] = frozenset()
    names: frozenset[Words] = frozenset()
    """The segments that recur in its titles."""
    openings: frozenset[Words] = frozenset()
    """How the lines begin that recur, with other names and dates, at the edges of its texts."""
    is_known: bool = False
    """Whether enough pages were seen to say that something is no part of the frame."""

    @classmethod
    def learn(cls, sample: Sequence[SampleText]) -> Self:
        texts = (list(filter(None, page.text.splitlines())) for page in sample)
        edges = [lines[:_EDGE_LINES] + lines[-_EDGE_LINES:] for lines in texts]
        return cls(
            learn_site_template({page.url: page.text for page in sample}),
            _recurring([title_segments(page.title) for page in sample]),
            _recurring([map(_opening, lines) for lines in edges]),
            is_known=len(sample) >= _FEWEST_PAGES_TO_KNOW,
        )

    def has_line_like(self, line: str) -> bool:
        return _opening(line) in self.openings


def title_segments(title: str) -> list[Words]:
    return list(filter(None, map(lasting_words, _TITLE_BREAK.split(title))))


def _opening(line: str) -> Words:
    words = WORD.findall(_NUMBER.sub("0", line[:_LONGEST_OPENING].lower()))
    return tuple(words[: 1 if is_label(line) else _WORDS_OF_AN_OPENING])


def _recurring(pages: Sequence[Iterable[Words]]) -> frozenset[Words]:
    counts = Counter(words for page in pages for words in set(page))
    least = max(_FEWEST_REPEATS, _LEAST_SHARE_OF_PAGES * len(pages))
    return frozenset(words for words, count in counts.items() if count >= least)
