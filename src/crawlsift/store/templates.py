"""Each site's template, learnt from a sample of its texts, and again only when that has changed.

The census must be up to date.
"""

from collections import Counter
from functools import partial

from crawlsift.analysis.site_frame import SampleText
from crawlsift.analysis.template import learn_site_template, split_off_template
from crawlsift.store.collection import Collection
from crawlsift.store.omissions import RepeatedBlocks


def review_template(collection: Collection, origin: str) -> None:
    name, stamp = f"learnt {origin}", _sample_stamp(collection, origin)
    if collection.memos.stamp(name) != stamp:
        sample = collection.sites.sample_texts(origin)
        template = learn_site_template({page.url: page.text for page in sample})
        collection.omissions.leave_out(RepeatedBlocks(origin, template))
        if template:
            template_in_words(collection, origin, sample)  # While the texts are at hand.
        collection.memos.put(name, stamp)


def template_in_words(
    collection: Collection, origin: str, sample: list[SampleText] | None = None
) -> list[tuple[str, int, int]]:
    """Return each block, how many of the sampled pages lose it, and how many those are."""
    template = collection.omissions.repeated_blocks(origin)

    def read() -> list[tuple[str, int, int]]:
        pages = sample or collection.sites.sample_texts(origin)
        removed = (dict.fromkeys(split_off_template(page.text, template)[1]) for page in pages)
        counts = Counter(block for blocks in removed for block in blocks)
        return [(block, count, len(pages)) for block, count in counts.most_common()]

    stamp = sorted(template), _sample_stamp(collection, origin)
    return list(map(tuple, collection.memos.recall(f"blocks {origin}", stamp, read)))


def _sample_stamp(collection: Collection, origin: str) -> str:
    look = partial(collection.sites.sample_stamp, origin)
    return str(collection.memos.recall(f"sample {origin}", collection.census.turn_of(origin), look))
