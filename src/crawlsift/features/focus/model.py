"""Guessing how relevant a page is before it is fetched. See docs/methods/focus.md."""

import math
from collections import Counter
from typing import NamedTuple
from urllib.parse import unquote

from crawlsift.analysis.topic import (
    Terms,
    Topic,
    add_terms,
    count_terms,
    normalized,
    similarity,
    strongest,
)
from crawlsift.urls import split

_SHARE_OF_PARENT, _SHARE_OF_WORDS, _SHARE_OF_EXPERIENCE = 0.2, 0.5, 0.3
_USUAL_CUES = 8
_MOST_LEARNT_TERMS = 60
_MOST_REMEMBERED = 200_000


class Lead(NamedTuple):
    """What is known of a URL that is not fetched yet."""

    cues: frozenset[str]
    """The terms of its anchor texts and its path."""
    parent: float
    """The worth of the best page that links to it."""


class TopicModel:
    """Starts as the user's topic, and learns from each page of the crawl."""

    def __init__(self, topic: Topic) -> None:
        self.pages = 0
        self._topic = topic
        self._pages_with: Counter[str] = Counter()
        self._learnt: dict[str, float] = {}
        self._profile = dict(topic.weights)
        self._best_worth = 0.1
        self._tries: Counter[str] = Counter()
        self._yield: dict[str, float] = {}

    def learn(self, terms: Terms, lead: Lead | None) -> float:
        """Take in a page, and the lead to it. Return its worth, from 0 to 1."""
        self.pages += 1
        self._pages_with.update(terms.keys())
        page = self._weighted(terms)
        worth = similarity(self._weighted(self._topic.weights), page)
        self._best_worth = max(self._best_worth, worth)
        add_terms(self._learnt, page, worth**2)
        if lead is not None:
            self._tries.update(lead.cues)
            add_terms(self._yield, dict.fromkeys(lead.cues, worth))
        return worth

    def revise(self) -> None:
        """Widen the topic by the words of its best pages (Rocchio's feedback)."""
        self._learnt = strongest(self._learnt, 20 * _MOST_LEARNT_TERMS)
        profile = self._weighted(self._topic.weights)
        add_terms(profile, normalized(strongest(self._learnt, _MOST_LEARNT_TERMS)))
        self._profile = normalized(profile)
        if len(self._pages_with) + len(self._tries) > _MOST_REMEMBERED:
            self._pages_with = Counter(dict(self._pages_with.most_common(_MOST_REMEMBERED // 4)))
            self._tries = Counter(dict(self._tries.most_common(_MOST_REMEMBERED // 4)))
            self._yield = {cue: self._yield[cue] for cue in self._tries}

    def promise(self, lead: Lead) -> float:
        """Return a score from 0 to 1."""
        words = math.sqrt(sum(self._profile.get(cue, 0) ** 2 for cue in lead.cues))
        words *= math.sqrt(min(1, _USUAL_CUES / max(len(lead.cues), 1)))
        tried = [self._yield[c] / (self._tries[c] + 1) for c in lead.cues if c in self._tries]
        experience = (max(tried) + sum(tried) / len(lead.cues)) / 2 if tried else 0
        return (
            _SHARE_OF_PARENT * lead.parent / self._best_worth
            + _SHARE_OF_WORDS * words
            + _SHARE_OF_EXPERIENCE * experience / self._best_worth
        )

    def _weighted(self, terms: Terms) -> dict[str, float]:
        """Terms that most pages of this crawl have count less."""
        pages, pages_with = self.pages + 10, self._pages_with
        return normalized(
            {
                term: count * math.log(pages / (pages_with[term] + 1))
                for term, count in terms.items()
            }
        )


def cues_of(url: str, anchor_text: str) -> frozenset[str]:
    return frozenset(count_terms(f"{anchor_text} {unquote(split(url).target)}"))
