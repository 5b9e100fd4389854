"""A URL's fate, and the way that led to it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from crawlsift.discovery import UNKNOWN, Discovery, Hop
from crawlsift.errors import UsageError
from crawlsift.features.why.fates import UNSEEN, Fate, Fates
from crawlsift.features.why.queries import WhyQueries
from crawlsift.page import Page
from crawlsift.seeds import bare_text, seed_url
from crawlsift.store.collection import Collection
from crawlsift.urls import duplicate_key, without_fragment

_MOST_NEAREST = 5
_MOST_STEPS = 10_000
_HOPS = {hop.value: hop.name.lower() for hop in Hop}


class Step(NamedTuple):
    url: str
    hop: str | None
    """How it was reached from the one before, if that is known. The first may be a ``seed``."""


@dataclass(frozen=True, slots=True)
class Explanation:
    url: str
    fate: Fate
    seed: str | None
    discovery: Discovery
    chain: list[Step]
    record: Page | None
    nearest: list[str]

    def to_dict(self) -> dict[str, Any]:
        record = self.record.to_dict() | {"text": None} if self.record else None
        return {
            "url": self.url,
            "seen": self.fate is not UNSEEN,
            **self.fate._asdict(),
            "seed": self.seed,
            "referrer": self.discovery.via,
            "depth": self.discovery.depth,
            "chain": [step._asdict() for step in self.chain],
            "record": record,
            "nearest": self.nearest,
        }


class Explainer:
    def __init__(self, collection: Collection) -> None:
        self._collection = collection
        self._queries = WhyQueries(collection)

    def explain(self, text: str) -> Explanation:
        spellings = list(_spellings(text))
        for url in spellings:
            request, row = self._collection.queue.find(url), self._queries.latest(url)
            if found := request or (row and row.page):
                url, fate = (
                    found.url or url,
                    Fates(self._collection, self._queries).of(request, row),
                )
                chain = list(self._way_back(url))[::-1]
                page = row.page if row else None
                return Explanation(url, fate, found.seed, self._discovery_of(url), chain, page, [])
        if not spellings:
            raise UsageError(f"{text!r} is not a URL")
        nearest = self._queries.nearest(spellings[0], _MOST_NEAREST)
        return Explanation(spellings[0], UNSEEN, None, UNKNOWN, [], None, nearest)

    def _way_back(self, url: str | None) -> Iterator[Step]:
        met: set[str] = set()  # In other tools' archives, pages may name each other as referrers.
        while url and duplicate_key(url) not in met and len(met) < _MOST_STEPS:
            met.add(duplicate_key(url))
            via, depth, hop_path, _ = self._discovery_of(url)
            is_seed = via is None and depth == 0
            yield Step(url, "seed" if is_seed else _HOPS.get((hop_path or "")[-1:]))
            url = via

    def _discovery_of(self, url: str) -> Discovery:
        if request := self._collection.queue.find(url):
            return request.discovery
        if row := self._queries.latest(url):
            hop_path = self._collection.records.transfer_of(row).hop_path
            return Discovery(row.page.referrer, row.page.depth, hop_path)
        return UNKNOWN


def _spellings(text: str) -> Iterator[str]:
    """Without a scheme, it may have either. An audit also knows URLs that no crawl could."""
    text = bare_text(text)
    try:
        yield (url := seed_url(text, keeps_route=True))
        yield without_fragment(url)
        if "://" not in text:
            scheme, _, rest = url.partition("://")
            yield f"{'http' if scheme == 'https' else 'https'}://{rest}"
    except ValueError:
        if "://" in text:
            yield text
