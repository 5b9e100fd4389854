"""What a focused crawl is about, and how much of that a page has."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

LEAST_RELEVANCE = 0.03
"""Below this, a page is off the topic."""

Terms = Mapping[str, float]

# Scripts without spaces are taken in overlapping pairs of characters.
# It is slow to compile, and few runs have a topic.
_TOKEN = r"(?=([\u2e80-\ud7ff]{2}))|([^\W\d_\u2e80-\ud7ff][^\W_\u2e80-\ud7ff]+)"
_LETTERS_OF_A_STEM = 6
_MOST_TEXT = 50_000
_MOST_TERMS_OF_A_PAGE = 100
_MOST_TERMS_OF_EXAMPLES = 30
_STOP_WORDS = """
    about after all also an and any are as at be been but by can com could do does each for from has
    have he her his how htm html http https if in index into is it its may more most must new no not
    of on one only or other our page php see she should so some such than that the their them then
    there these they this to two up use used using was we were what when where which while who will
    with would www you your
    als auch auf aus bei das dass dem den der des die ein eine einen einer es für ich ist mit nach
    nicht oder sich sie sind und von werden wird zu zum zur
    au aux avec ce dans de du en est et il la le les ne ou par pas plus pour que qui se sont sur un
    une al como con del el las lo los para por su sus una che da dei della di per ao com em na não
    os um uma dat een het met op te van voor zijn do jest nie się że из как на не по что это
"""
_STOP_WORD_SET = frozenset(_STOP_WORDS.split())


@dataclass(frozen=True, slots=True)
class Topic:
    weights: Terms
    """A vector of length 1."""

    @classmethod
    def of(cls, words: Iterable[str], examples: Iterable[Terms]) -> Self:
        """Words and examples, if there are both, count the same."""
        blend: dict[str, float] = {}
        for example in examples:
            add_terms(blend, normalized(example))
        blend = normalized(strongest(blend, _MOST_TERMS_OF_EXAMPLES))
        add_terms(blend, normalized(dict.fromkeys(count_terms(" ".join(words)), 1.0)))
        return cls(normalized(blend))

    def relevance(self, terms: Terms) -> float:
        return round(similarity(self.weights, normalized(terms)), 3)


def page_terms(title: str | None, text: str, topic: Topic | None = None) -> dict[str, float]:
    """Return a page's most frequent terms, and those of the topic that it has."""
    counts: dict[str, float] = dict(count_terms(text[:_MOST_TEXT]))
    # A word of the title is worth half as much as the most frequent one.
    bonus = max(counts.values(), default=2) / 2
    add_terms(counts, dict.fromkeys(count_terms(title or ""), bonus))
    of_topic = {term: counts[term] for term in (topic.weights if topic else ()) if term in counts}
    return strongest(counts, _MOST_TERMS_OF_A_PAGE) | of_topic


def count_terms(text: str) -> Counter[str]:
    terms: Counter[str] = Counter()
    for (pair, word), count in Counter(re.findall(_TOKEN, text.lower())).items():
        if word not in _STOP_WORD_SET:
            terms[pair or _stem(word)] += count
    return terms


def add_terms(total: dict[str, float], terms: Terms, factor: float = 1) -> None:
    for term, weight in terms.items():
        total[term] = total.get(term, 0) + factor * weight


def strongest(terms: Terms, most: int) -> dict[str, float]:
    return dict(sorted(terms.items(), key=lambda item: -item[1])[:most])


def normalized(terms: Terms) -> dict[str, float]:
    length = math.hypot(*terms.values())
    return {term: weight / length for term, weight in terms.items()} if length else {}


def similarity(one: Terms, other: Terms) -> float:
    """The cosine, if both are normalised. Give the shorter one first."""
    return sum(weight * other.get(term, 0) for term, weight in one.items())


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    """Cutting words short serves most inflecting languages nearly as well as a stemmer."""
    return (word.removesuffix("s") if len(word) > 3 else word)[:_LETTERS_OF_A_STEM]
