"""The blocks that exports leave out of each site's texts, in words."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from crawlsift.analysis.template import split_off_template
from crawlsift.store.collection import Collection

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
    query = "SELECT origin, template FROM sites WHERE template != '' ORDER BY origin"
    memos, census = collection.memos, collection.census
    for origin, template in collection.database.execute(query).fetchall():
        sample = memos.recall(
            f"sample {origin}",
            census.turn_of(origin),
            partial(collection.sites.sample_stamp, origin),
        )
        read = partial(_read, collection, origin)
        yield from map(
            RepeatedBlock._make, memos.recall(f"blocks {origin}", [template, sample], read)
        )


def _read(collection: Collection, origin: str) -> list[RepeatedBlock]:
    template = collection.omissions.repeated_blocks(origin)
    sample = collection.sites.sample_texts(origin)
    removed = (dict.fromkeys(split_off_template(page.text, template)[1]) for page in sample)
    counts = Counter(block for blocks in removed for block in blocks)
    return [RepeatedBlock(f"{origin}/", *each, len(sample)) for each in counts.most_common()]
