"""The blocks that exports leave out of each site's texts, in words."""

from collections.abc import Iterator
from typing import NamedTuple

from crawlsift.store.collection import Collection
from crawlsift.store.templates import template_in_words

_LONGEST_QUOTE = 80


class RepeatedBlock(NamedTuple):
    site: str
    text: str
    pages: int
    """How many of the sampled pages lose it."""
    sampled: int

    def __str__(self) -> str:
        words = " ".join(self.text.split())
        return f'{self.site}: "{words[:_LONGEST_QUOTE]}{"…" * (len(words) > _LONGEST_QUOTE)}"'


def repeated_blocks(collection: Collection) -> Iterator[RepeatedBlock]:
    """Only hashes are stored, so the words come from the pages that they were learnt on."""
    query = "SELECT origin FROM sites WHERE template != '' ORDER BY origin"
    for (origin,) in collection.database.execute(query).fetchall():
        for block in template_in_words(collection, origin):
            yield RepeatedBlock(f"{origin}/", *block)
