"""What no request may be sent for: the crawl's ``--exclude``, and the standing exclusions."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

from crawlsift.store.collection import Collection
from crawlsift.store.spellings import Note
from crawlsift.urls import duplicate_key, normalize_escapes


class Patterns:
    """Regular expressions for URLs."""

    def __init__(self, sources: Iterable[str]) -> None:
        self._compiled = [re.compile(source) for source in sources]
        # People copy such a path from an address bar, which shows it decoded.
        self._readable = [p for p in self._compiled if " " in p.pattern or not p.pattern.isascii()]

    def first_match(self, url: str) -> str | None:
        # To a server, /%7ebob and /~bob are one.
        for spelling in (url, normalize_escapes(url)) if "%" in url else (url,):
            for pattern in self._compiled:
                if pattern.search(spelling):
                    return pattern.pattern
        return next((p.pattern for p in self._readable if p.search(unquote(url))), None)


class Exclusions:
    """They bind all seeds. A seed may have patterns of its own besides."""

    def __init__(
        self, flags: Iterable[str] = (), standing: Iterable[str] = (), retired: Iterable[str] = ()
    ) -> None:
        self.listed = [sorted(set(each)) for each in (flags, standing, retired)]
        """To compare them by, and to store."""
        self._flags, self._standing = map(Patterns, self.listed[:2])
        self._retired = set(map(duplicate_key, self.listed[2]))
        self.patterns = (*self.listed[0], *self.listed[1])

    @classmethod
    def of(cls, collection: Collection, flags: Iterable[str] = ()) -> "Exclusions":
        """The flags of the last crawl that named seeds hold for all runs that name none."""
        noted = collection.notes.get(Note.EXCLUDE_FLAGS) or ()
        return cls([*noted, *flags], *collection.exclusions.read())

    @classmethod
    def last_applied(cls, collection: Collection) -> "Exclusions":
        """Those with which the queue agrees."""
        return cls(*collection.notes.get(Note.APPLIED_EXCLUSIONS) or ())

    def rule_against(self, url: str) -> str | None:
        if not self.patterns:
            return None
        if (pattern := self._standing.first_match(url)) is not None:
            return f"the standing exclusion {pattern}"
        pattern = self._flags.first_match(url)
        return None if pattern is None else f"--exclude {pattern}"

    def has_retired(self, seed_key: str) -> bool:
        return seed_key in self._retired
