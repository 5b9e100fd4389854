"""How many pages would go if duplicates were removed within sites, between sites, or both."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from crawlsift.features.mirrors.comparison import agree
from crawlsift.features.mirrors.detection import ReplicaPair
from crawlsift.urls import split

_Link = tuple[int, int]
"""Two pages with the same text, as hashes, since there may be millions."""


class Reduction(NamedTuple):
    pages: int
    duplicates: int
    """All pages but one of each group that has the same text."""
    within_sites: int
    between_sites: int
    """Of replicas only: a page that two different sites share is in ``duplicates`` alone."""
    combined: int


class _Groups:
    """Union-find. Each link that joins two groups makes one more page redundant."""

    def __init__(self) -> None:
        self.redundant = 0
        self._parents: dict[int, int] = {}

    def join(self, links: Iterable[_Link]) -> int:
        for one, other in links:
            first, second = self._leader(one), self._leader(other)
            if first != second:
                self._parents[second] = first
                self.redundant += 1
        return self.redundant

    def _leader(self, page: int) -> int:
        parents = self._parents
        while (parent := parents.get(page, page)) != page:
            parents[page] = parents.get(parent, parent)
            page = parent
        return page


def measure_reduction(
    pages: int, duplicates: Iterable[tuple[str, str]], replicas: Iterable[ReplicaPair]
) -> Reduction:
    """``duplicates`` pairs the URL of each duplicate page with that of the page kept for it."""
    groups, within, others = _Groups(), [], []
    first_on_host: dict[int, int] = {}
    for key, original_key in duplicates:
        (host, page), (original_host, original) = _identify(key), _identify(original_key)
        if host == original_host:
            within.append((original, page))
        else:
            within.append((first_on_host.setdefault(hash((original, host)), page), page))
            others.append((original, page))
    between_sites = groups.join(link for finding in replicas for link in _links(finding))
    combined = groups.join(within)
    return Reduction(pages, groups.join(others), _Groups().join(within), between_sites, combined)


def _identify(key: str) -> tuple[str, int]:
    parts = split(key)
    return parts.host, hash((parts.host, parts.target))


def _links(finding: ReplicaPair) -> Iterator[_Link]:
    (one, other), (first, second) = finding.sites, finding.comparison.roots
    ours, theirs = one.pages(first.prefix), other.pages(second.prefix)
    path_with = {fingerprint: path for path, fingerprint in theirs.items()}
    for path, fingerprint in ours.items():
        match = path if finding.comparison.is_by_path else path_with.get(fingerprint)
        if match is not None and agree(fingerprint, theirs.get(match)):
            yield hash((one.host, first.prefix + path)), hash((other.host, second.prefix + match))
