"""The mirrors that a crawl skips, and those that the collection's duplicates point to."""

from collections import Counter
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from crawlsift.features.mirrors.comparison import LIMITS
from crawlsift.features.mirrors.queries import MirrorQueries
from crawlsift.store.census import Group
from crawlsift.store.collection import Collection


class MirrorPair(NamedTuple):
    sites: tuple[str, str]
    evidence: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.sites[0]} and {self.sites[1]}: {self.evidence[0]}"


def mirror_pairs(collection: Collection, groups: list[Group]) -> list[MirrorPair]:
    skipped = MirrorQueries(collection).mirrors()
    pairs = {
        frozenset((mirror.kept.host, mirror.copy.host)): MirrorPair(
            (mirror.kept.url, mirror.copy.url),
            (f"only the first is crawled, because {mirror.reason}",),
        )
        for mirror in skipped
    }
    if hosts := _sharing_pages(groups):
        origins = sorted({group.origin for group in groups if _host(group.origin) in hosts})
        turns = {origin: collection.census.turn_of(origin) for origin in origins}
        stamp = turns, sorted(map(str, skipped)), collection.seeds.last_id()
        found = collection.memos.recall("replicas", stamp, partial(_detect, collection, hosts))
        for both_hosts, (kept, copy), evidence in found:
            pairs.setdefault(frozenset(both_hosts), MirrorPair((kept, copy), tuple(evidence)))
    return list(pairs.values())


def _sharing_pages(groups: Iterable[Group]) -> set[str]:
    """Return the hosts that have enough duplicates on others to be part of a pair."""
    shared = Counter[str]()
    for group in groups:
        if group.copy_of and _host(group.copy_of) != _host(group.origin):
            shared.update(dict.fromkeys(map(_host, (group.origin, group.copy_of)), group.size))
    return {host for host, pages in shared.items() if pages >= LIMITS.pages}


def _host(origin: str) -> str:
    return origin.partition("//")[2]


def _detect(collection: Collection, hosts: set[str]) -> list[object]:
    # Detection needs numpy, which a crawl's own process does without until now.
    from crawlsift.features.mirrors.replicas import find_replicas

    return [
        ((kept.host, copy.host), (kept.url, copy.url), replica.evidence)
        for replica in find_replicas(collection, hosts=hosts)
        for kept, copy in [(replica.mirror.kept, replica.mirror.copy)]
    ]
