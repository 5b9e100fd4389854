"""The pairs of sites that are worth comparing, in time near linear in the number of pages.

All pages are sorted twice, by name and by fingerprint, and each meets only its neighbours in these
orders. Skipping popular names and texts, as inverted lists do, would miss the very sites that have
hundreds of mirrors.
"""

from collections.abc import Iterator, Sequence
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from crawlsift.replicas.comparison import LIMITS, Limits
from crawlsift.replicas.sites import Site, name_of

MOST_PARTNERS = 20
_STEPS = np.array([step for step in range(-MOST_PARTNERS, MOST_PARTNERS + 1) if step])
_MOST_LOOKUPS = 20_000
_FEWEST_SHARED_NAMES = 2

_Integers = NDArray[np.int64]


class _Order:
    """All pages by a key, and under one key by fingerprint, which brings like texts together."""

    def __init__(self, keys: _Integers, fingerprints: _Integers, owners: NDArray[np.int32]) -> None:
        order = np.lexsort((fingerprints, keys))
        self._keys, self._owners = keys[order], owners[order]
        self._fingerprints = fingerprints[order].view(np.uint64)
        self._positions = np.empty(len(order), np.int32)
        self._positions[order] = np.arange(len(order))

    def meet(self, pages: slice, limits: Limits) -> tuple[NDArray[np.int32], NDArray[np.bool_]]:
        """Return the site of each neighbour that has a page's key, and whether the texts agree."""
        here = self._positions[pages, None]
        there = (here + _STEPS) % len(self._keys)
        row, column = np.nonzero(self._keys[there] == self._keys[here])
        ours, theirs = here[row, 0], there[row, column]
        apart = np.bitwise_count(self._fingerprints[ours] ^ self._fingerprints[theirs])
        is_foreign = self._owners[theirs] != self._owners[ours]
        return self._owners[theirs][is_foreign], (apart <= limits.distance)[is_foreign]


def find_candidates(
    sites: Sequence[Site], *, fewest_agreeing: int, limits: Limits = LIMITS
) -> list[tuple[int, int]]:
    """Return pairs of positions in ``sites``. With no agreement asked for, shared names will do."""
    pairs: set[tuple[int, int]] = set()
    for site, partners in enumerate(_partners(sites, fewest_agreeing, limits)):
        pairs.update((min(site, partner), max(site, partner)) for partner in partners)
    return sorted(pairs)


def _partners(sites: Sequence[Site], fewest_agreeing: int, limits: Limits) -> Iterator[list[int]]:
    sizes = [len(site) for site in sites]
    if not any(sizes):
        return
    owners = np.repeat(np.arange(len(sites), dtype=np.int32), sizes)
    fingerprints = np.frombuffer(b"".join(site.fingerprints for site in sites), np.int64)
    names = (crc32(name_of(path).encode()) for site in sites for path in site.paths)
    by_name = _Order(np.fromiter(names, np.int64, len(owners)), fingerprints, owners)
    by_text = _Order(fingerprints, fingerprints, owners)
    end = 0
    for size in sizes:
        pages = slice(end, end := end + size, size // _MOST_LOOKUPS + 1)
        namesakes, agrees = by_name.meet(pages, limits)
        twins, _ = by_text.meet(pages, limits)
        yield _best(namesakes, namesakes[agrees], twins, fewest_agreeing)


def _best(
    namesakes: NDArray[np.int32],
    agreeing: NDArray[np.int32],
    twins: NDArray[np.int32],
    fewest_agreeing: int,
) -> list[int]:
    met = np.unique(np.concatenate((agreeing if fewest_agreeing else namesakes, twins)))
    by_name, by_both, by_text = (_occurrences(met, each) for each in (namesakes, agreeing, twins))
    by_content = np.maximum(by_both, by_text)
    is_enough = by_content >= max(fewest_agreeing, 1)
    if not fewest_agreeing:
        is_enough |= by_name >= _FEWEST_SHARED_NAMES
    ranking = np.lexsort((-by_name, -by_content))
    best: list[int] = met[ranking[is_enough[ranking]][:MOST_PARTNERS]].tolist()
    return best


def _occurrences(values: NDArray[np.int32], among: NDArray[np.int32]) -> NDArray[np.intp]:
    among = np.sort(among)
    return among.searchsorted(values, "right") - among.searchsorted(values, "left")
