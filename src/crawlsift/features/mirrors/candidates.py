"""The pairs of sites that are worth comparing, in time near linear in the number of pages.

All pages are sorted twice, by name and by fingerprint, and each meets only its neighbours in these
orders. Skipping popular names and texts, as inverted lists do, would miss the very sites that have
hundreds of mirrors.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from crawlsift.features.mirrors.comparison import LIMITS
from crawlsift.features.mirrors.sites import Site, name_of

MOST_PARTNERS = 20
_STEPS = np.array([step for step in range(-MOST_PARTNERS, MOST_PARTNERS + 1) if step])
_MOST_LOOKUPS = 20_000
_FEWEST_SHARED_NAMES = 2
# A page that many sites have, such as stock terms of use, is by itself no reason for a comparison.
_MOST_SITES_OF_A_RARE_PAGE = 4
_FEWEST_STOCK_PAGES = 10
_SHARE_OF_STOCK_PAGES = 0.3

_Integers = NDArray[np.int64]


class _Meetings(NamedTuple):
    """One entry for each time that a page of one site has met a page of another."""

    pages: NDArray[np.intp]
    sites: NDArray[np.int32]
    agrees: NDArray[np.bool_]


class _Order:
    """All pages by a key, and under one key by fingerprint, which brings like texts together."""

    def __init__(self, keys: _Integers, fingerprints: _Integers, owners: NDArray[np.int32]) -> None:
        order = np.lexsort((fingerprints, keys))
        self._keys, self._owners = keys[order], owners[order]
        self._fingerprints = fingerprints[order].view(np.uint64)
        self._positions = np.empty(len(order), np.int32)
        self._positions[order] = np.arange(len(order))

    def meet(self, pages: slice) -> _Meetings:
        """Find the neighbours on other sites that have a page's key."""
        here = self._positions[pages, None]
        there = (here + _STEPS) % len(self._keys)
        is_foreign = self._owners[there] != self._owners[here]
        page, step = np.nonzero(is_foreign & (self._keys[there] == self._keys[here]))
        ours, theirs = here[page, 0], there[page, step]
        apart = np.bitwise_count(self._fingerprints[ours] ^ self._fingerprints[theirs])
        return _Meetings(page, self._owners[theirs], apart <= LIMITS.distance)


def find_candidates(sites: Sequence[Site], *, by_paths_too: bool = False) -> list[tuple[int, int]]:
    """Return pairs of positions in ``sites`` that share texts or, if asked for, only names."""
    pairs: set[tuple[int, int]] = set()
    for site, (by_name, by_text) in enumerate(_meetings(sites)):
        partners = _sharing_texts(by_name, by_text, min(len(sites[site]), _MOST_LOOKUPS))
        if by_paths_too:
            partners += _most_met(by_name.sites, _FEWEST_SHARED_NAMES)
        pairs.update((min(site, partner), max(site, partner)) for partner in partners)
    return sorted(pairs)


def _meetings(sites: Sequence[Site]) -> Iterator[tuple[_Meetings, _Meetings]]:
    sizes = [len(site) for site in sites]
    if not any(sizes):
        return
    owners = np.repeat(np.arange(len(sites), dtype=np.int32), sizes)
    fingerprints = np.frombuffer(b"".join(site.fingerprints for site in sites), np.int64)
    names = (crc32(name_of(path).encode()) for site in sites for path in site.paths)
    by_name = _Order(np.fromiter(names, np.int64, len(owners)), fingerprints, owners)
    by_text = _Order(fingerprints, fingerprints, owners)
    for end, size in zip(accumulate(sizes), sizes, strict=True):
        pages = slice(end - size, end, size // _MOST_LOOKUPS + 1)
        yield by_name.meet(pages), by_text.meet(pages)


def _sharing_texts(by_name: _Meetings, by_text: _Meetings, size: int) -> list[int]:
    pages = np.concatenate((by_name.pages[by_name.agrees], by_text.pages))
    sites = np.concatenate((by_name.sites[by_name.agrees], by_text.sites))
    if not len(pages):
        return []
    pages, sites = np.divmod(np.unique(pages.astype(np.int64) << 32 | sites), 2**32)
    sites_of_page = np.bincount(pages)
    if np.count_nonzero(sites_of_page) >= _SHARE_OF_STOCK_PAGES * size:
        return _most_met(sites, 1)
    is_rare = sites_of_page[pages] <= _MOST_SITES_OF_A_RARE_PAGE
    return _most_met(sites[is_rare], 1) + _most_met(sites, _FEWEST_STOCK_PAGES)


def _most_met(sites: NDArray[np.integer], fewest_times: int) -> list[int]:
    met, times = np.unique(sites, return_counts=True)
    ranking = np.argsort(-times, kind="stable")[:MOST_PARTNERS]
    best: list[int] = met[ranking[times[ranking] >= fewest_times]].tolist()
    return best
