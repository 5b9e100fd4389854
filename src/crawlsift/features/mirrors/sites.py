"""What is known of a site: the paths of its pages, and a fingerprint of each one's text."""

from array import array
from collections.abc import Mapping
from typing import NamedTuple, Self

from crawlsift.urls import split

Pages = Mapping[str, int | None]
"""Fingerprints by path and query. None where the site says that it has no such page."""

_INDEX_NAMES = ("index.", "default.")


class Root(NamedTuple):
    """A folder of a host. Like all URLs in this package it is spelled as a duplicate key."""

    scheme: str
    host: str
    prefix: str

    @classmethod
    def parse(cls, url: str) -> Self:
        parts = split(url)
        return cls(parts.scheme, parts.host, parts.path)

    @property
    def url(self) -> str:
        return f"{self.scheme}://{self.host}{self.prefix}"

    def overlaps(self, other: "Root") -> bool:
        shorter, longer = sorted((self.prefix, other.prefix), key=len)
        return self.host == other.host and longer.startswith(shorter)

    def path_of(self, key: str) -> str | None:
        """Return what follows this folder in a URL of either scheme, or None if it is outside."""
        parts = split(key)
        is_inside = parts.host == self.host and parts.target.startswith(self.prefix)
        return parts.target[len(self.prefix) :] if is_inside else None


class Site:
    """All pages under one host name and port. Packed, since all sites are in memory at once."""

    __slots__ = ("_missing", "_paths", "address", "fingerprints", "host", "scheme")

    def __init__(self, origin: str, pages: Pages, address: str | None = None) -> None:
        self.scheme, _, self.host = origin.partition("://")
        self.address = address
        present = {path: value for path, value in pages.items() if value is not None}
        self.fingerprints = array("q", present.values())
        self._paths = " ".join(present)
        self._missing = " ".join(path for path in pages if path not in present)

    def __len__(self) -> int:
        return len(self.fingerprints)

    @property
    def paths(self) -> list[str]:
        """In the order of ``fingerprints``."""
        return self._paths.split()

    @property
    def hostname(self) -> str:
        return split(self.root().url).hostname

    def root(self, prefix: str = "/") -> Root:
        return Root(self.scheme, self.host, prefix)

    def pages(self, prefix: str = "") -> dict[str, int | None]:
        """Return the pages under a prefix, by what follows it."""
        pages: dict[str, int | None] = dict.fromkeys(self._missing.split())
        pages.update(zip(self.paths, self.fingerprints, strict=True))
        if not prefix:
            return pages
        cut = len(prefix)
        return {path[cut:]: value for path, value in pages.items() if path.startswith(prefix)}

    def with_pages(self, pages: Pages) -> "Site":
        return Site(f"{self.scheme}://{self.host}", {**self.pages(), **pages}, self.address)


def name_of(target: str) -> str:
    """Return the end of a path that survives a move to another prefix, and says the most."""
    path, mark, query = target.partition("?")
    folder, _, name = path.rpartition("/")
    if not name or name.startswith(_INDEX_NAMES):
        name = f"{folder.rpartition('/')[2]}/{name}"
    return name + mark + query


def prefixes_of(one: str, other: str) -> tuple[str, str]:
    """Return the folders that are left of two paths with one name when their common end is cut."""
    first, second = (target.partition("?")[0].split("/")[:-1] for target in (one, other))
    while min(len(first), len(second)) > 1 and first[-1] == second[-1]:
        del first[-1], second[-1]
    return "/".join(first) + "/", "/".join(second) + "/"
