"""The five features of a pair of sites. Their names are the paper's; the formulas are ours."""

import ipaddress
import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from crawlsift.features.mirrors.sites import Site
from crawlsift.urls import registered_domain, without_www

# Upper ends of intervals. Seeds are too few to choose cuts by entropy.
_SHARE_CUTS = (0, 0.1, 0.3, 0.5, 0.8)
_EDIT_CUTS = (2, 4, 8, 12, 16)


class PairFeatures(NamedTuple):
    ndist: int
    """The edit distance of the host names."""
    nmatch: float
    """The cosine of the host names' labels."""
    ip4: float
    """1/(n-1) if both are among n sites on one address."""
    ip3: float
    """The same for a /24 network, or a /48 in IPv6."""
    fullpath: float
    """The cosine of the sites' paths."""
    agreement: float
    """Not in the paper: the score of the sites' comparison."""

    def intervals(self, names: Iterable[str]) -> tuple[int, ...]:
        return tuple(
            bisect_left(_EDIT_CUTS if name == "ndist" else _SHARE_CUTS, getattr(self, name))
            for name in names
        )


class _NameTerms:
    """Weighs a term by how few sites have it."""

    def __init__(self, term_sets: Iterable[Iterable[str]]) -> None:
        self._sites_with = Counter(term for terms in term_sets for term in set(terms))
        self._most = max(self._sites_with.values(), default=1)

    def cosine(self, one: set[str], other: set[str]) -> float:
        shared = self._mass(one & other)
        return shared and shared / math.sqrt(self._mass(one) * self._mass(other))

    def _mass(self, terms: set[str]) -> float:
        return math.fsum((1 + math.log(self._most / self._sites_with[t])) ** 2 for t in terms)


class Population:
    """All sites, against which a shared label, path or address is rare or common."""

    def __init__(self, sites: Sequence[Site]) -> None:
        self._labels = _NameTerms(map(_labels, sites))
        self._paths = _NameTerms(site.paths for site in sites)
        self._networks = {site.address: _network(site.address) for site in sites}
        self._on_address = Counter(site.address for site in sites)
        self._on_network = Counter(self._networks[site.address] for site in sites)

    def features(self, one: Site, other: Site, agreement: float) -> PairFeatures:
        return PairFeatures(
            ndist=edit_distance(one.hostname, other.hostname),
            nmatch=self._labels.cosine(_labels(one), _labels(other)),
            ip4=_closeness(one.address, other.address, self._on_address),
            ip3=_closeness(
                self._networks[one.address], self._networks[other.address], self._on_network
            ),
            fullpath=self._paths.cosine(set(one.paths), set(other.paths)),
            agreement=agreement,
        )


def are_named_alike(one: str, other: str) -> bool:
    """Whether two host names differ only by ``www.`` or by their public suffix."""
    return one != other and _stem(one) == _stem(other)


def edit_distance(one: str, other: str) -> int:
    row = list(range(len(other) + 1))
    for position, character in enumerate(one, start=1):
        above, row = row, [position]
        for column, rival in enumerate(other):
            row.append(
                min(row[-1] + 1, above[column + 1] + 1, above[column] + (character != rival))
            )
    return row[-1]


def _stem(hostname: str) -> str:
    if _network(hostname.strip("[]")):
        return hostname
    suffix = registered_domain(hostname).partition(".")[2]
    return without_www(hostname).removesuffix(f".{suffix}")


def _labels(site: Site) -> set[str]:
    return set(site.hostname.split("."))


def _network(address: str | None) -> str | None:
    try:
        parsed = ipaddress.ip_address(address or "")
    except ValueError:
        return None
    return parsed.packed[: 3 if parsed.version == 4 else 6].hex()


def _closeness(one: str | None, other: str | None, sites_on: Counter[str | None]) -> float:
    return 1 / (sites_on[one] - 1) if one is not None and one == other else 0.0
