"""Whether two sites have the same text at the same paths."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from crawlsift.features.mirrors.sites import Root, Site, name_of, prefixes_of

_ALL_BITS = 2**64 - 1
# A page must be this many bits nearer to its counterpart than to that one's neighbours.
_LEAST_MARGIN = 4
_NEIGHBOURS = (-2, -1, 1, 2)
_MOST_NAMESAKES = 32
# Unrelated sites have a few pages in common, such as a licence or a bundled help text.
_FEWEST_FOR_A_FOLDER = 20

Counterparts = tuple[int | None, int | None]
"""The fingerprints of one path on two sites."""


class Limits(NamedTuple):
    """What makes a copy. ``docs/methods/mirrors.md`` has the measurements."""

    distance: int = 12
    """Of 64 bits. Copies differ in dates and banners; unrelated texts differ in about 32."""
    agreement: float = 0.8
    coverage: float = 0.5
    pages: int = 3


LIMITS = Limits()


class Agreement(NamedTuple):
    agreeing: int = 0
    differing: int = 0
    """The paths that one site lacks are among these."""

    @property
    def compared(self) -> int:
        return self.agreeing + self.differing

    @property
    def score(self) -> float:
        """The share that agrees, drawn towards a quarter while there are few pages."""
        return (self.agreeing + 0.5) / (self.compared + 2)

    def shows_copy(self, limits: Limits = LIMITS) -> bool:
        return self.agreeing >= limits.pages and self.agreeing >= limits.agreement * self.compared


@dataclass(frozen=True, slots=True)
class Comparison:
    roots: tuple[Root, Root]
    tally: Agreement
    coverage: float
    """The share of the smaller root's distinct pages that could be compared."""
    is_substantial: bool = True
    """Whether the roots hold a good part of a site, or else many pages."""
    is_by_path: bool = True
    """If not, equal texts were matched wherever they lie."""

    def shows_copy(self, limits: Limits = LIMITS) -> bool:
        is_covered = self.is_substantial and self.coverage >= limits.coverage
        return is_covered and self.tally.shows_copy(limits)


def distance(one: int, other: int) -> int:
    return ((one ^ other) & _ALL_BITS).bit_count()


def agree(one: int | None, other: int | None, limits: Limits = LIMITS) -> bool:
    return one is not None and other is not None and distance(one, other) <= limits.distance


def count_agreement(counterparts: Iterable[Counterparts], limits: Limits = LIMITS) -> Agreement:
    """Count the paths that tell something.

    A text under many paths counts once. Pages that are mostly template agree with any page of that
    template, and do not count at all. So parked domains and shared themes gather no agreement.
    """
    distinct = [pair for pair in dict.fromkeys(counterparts) if pair != (None, None)]
    both = [(one, other) for one, other in distinct if one is not None and other is not None]
    agreeing, differing = 0, len(distinct) - len(both)
    for position, (one, other) in enumerate(both):
        apart = distance(one, other)
        if apart > limits.distance:
            differing += 1
        else:
            neighbours = {(position + step) % len(both) for step in _NEIGHBOURS} - {position}
            agreeing += all(distance(one, both[n][1]) >= apart + _LEAST_MARGIN for n in neighbours)
    return Agreement(agreeing, differing)


def compare(one: Site, other: Site, limits: Limits = LIMITS) -> Comparison:
    first, second = _align(one, other, limits)
    comparison = _compare_under(one, first, other, second, limits)
    if comparison.tally.agreeing < limits.pages:
        moved = _compare_texts(one, other)
        return moved if moved.shows_copy(limits) else comparison
    return comparison


def _align(one: Site, other: Site, limits: Limits) -> tuple[str, str]:
    """Return the prefixes under which most pages agree."""
    namesakes = defaultdict(list)
    for path, fingerprint in zip(other.paths, other.fingerprints, strict=True):
        namesakes[name_of(path)].append((path, fingerprint))
    votes = Counter(
        prefixes_of(path, other_path)
        for path, fingerprint in zip(one.paths, one.fingerprints, strict=True)
        for other_path, other_fingerprint in namesakes.get(name_of(path), ())[:_MOST_NAMESAKES]
        if distance(fingerprint, other_fingerprint) <= limits.distance
    )
    return min(votes, key=lambda pair: (-votes[pair], len("".join(pair))), default=("/", "/"))


def _compare_under(one: Site, first: str, other: Site, second: str, limits: Limits) -> Comparison:
    """Compare all shared paths, and name the folder that holds the agreeing ones.

    Hosts that mirror one collection often have others of their own, which are no part of the copy.
    """
    ours, theirs = one.pages(first), other.pages(second)
    shared = sorted(ours.keys() & theirs.keys())
    tally = count_agreement(((ours[path], theirs[path]) for path in shared), limits)
    telling = [path for path in shared if agree(ours[path], theirs[path], limits)]
    folder = _folder_of(telling if tally.agreeing >= _FEWEST_FOR_A_FOLDER else [*ours, *theirs])
    size = min(
        len({value for path, value in pages.items() if path.startswith(folder)} - {None})
        for pages in (ours, theirs)
    )
    smaller_site = min(len(set(one.fingerprints)), len(set(other.fingerprints)))
    return Comparison(
        (one.root(first + folder), other.root(second + folder)),
        tally,
        coverage=min(1.0, tally.compared / max(size, 1)),
        is_substantial=size >= min(_FEWEST_FOR_A_FOLDER, limits.coverage * smaller_site),
    )


def _compare_texts(one: Site, other: Site) -> Comparison:
    """A copy may have renamed its pages. Then only equal fingerprints can pair them."""
    ours, theirs = set(one.fingerprints), set(other.fingerprints)
    equal = count_agreement((value, value) for value in sorted(ours & theirs)).agreeing
    tally = Agreement(equal, min(len(ours), len(theirs)) - equal)
    # With no paths to vouch for it, a few quoted pages must not make a large site a copy.
    coverage = tally.compared / max(len(ours), len(theirs), 1)
    return Comparison((one.root(), other.root()), tally, coverage, is_by_path=False)


def _folder_of(targets: Sequence[str]) -> str:
    """What the first and the last in sorted order share, all share."""
    first, last = min(targets, default=""), max(targets, default="")
    folder = first.partition("?")[0]
    while folder and not (folder.endswith("/") and last.startswith(folder)):
        folder = folder[: folder.rfind("/", 0, -1) + 1]
    return folder
