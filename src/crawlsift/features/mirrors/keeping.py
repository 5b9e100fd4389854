"""Which of two replicas to keep.

A copy can forge dates and rank, so the signs used are those that it would not want to forge, or
cannot: the user's word, and its own admission that the other site is the original.
"""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from crawlsift.features.mirrors.sites import Root
from crawlsift.urls import split, web_url


class Contender(NamedTuple):
    root: Root
    canonicals: Sequence[str] = ()
    """What some of its pages give as rel=canonical."""
    seed_rank: int | None = None
    pages: int = 0


class Mirror(NamedTuple):
    copy: Root
    kept: Root
    reason: str
    """Why that one is kept."""


def is_named(root: Root, hosts: Collection[str]) -> bool:
    return root.host in hosts or split(root.url).hostname in hosts


def choose(one: Contender, other: Contender, keep: Collection[str] = ()) -> Mirror:
    """The first sign that tells the two apart decides."""
    signs: dict[str, Callable[[Contender, Contender], float]] = {
        "--keep-site names it": lambda site, _: is_named(site.root, keep),
        "the other's pages name it as canonical": lambda site, rival: _defers(rival, site),
        "it is a seed": lambda site, _: site.seed_rank is not None,
        "it is the earlier seed": lambda site, _: -(site.seed_rank or 0),
        "more of its pages are known": lambda site, _: site.pages,
        "it uses HTTPS": lambda site, _: site.root.scheme == "https",
        "its URL is shorter": lambda site, _: -len(site.root.url),
    }
    for reason, merit in signs.items():
        if lead := merit(one, other) - merit(other, one):
            kept, copy = (one, other) if lead > 0 else (other, one)
            return Mirror(copy.root, kept.root, reason)
    return Mirror(max(one.root, other.root), min(one.root, other.root), "its URL sorts first")


def _defers(site: Contender, to: Contender) -> bool:
    urls = filter(None, map(web_url, site.canonicals))
    return 2 * sum(split(url).host == to.root.host for url in urls) > len(site.canonicals)
