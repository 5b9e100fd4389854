"""Noticing, page by page, that two sites of a crawl may be replicas, and putting them on trial."""

from collections import OrderedDict, deque
from collections.abc import Iterator
from zlib import crc32

from crawlsift.features.mirrors.comparison import Agreement, Counterparts, agree, count_agreement
from crawlsift.features.mirrors.sites import Root, name_of, prefixes_of
from crawlsift.urls import split

FIRST_PAGES = 50
_LATER_ONE_IN = 8
_MOST_NAMES = 50_000
_MOST_NAMESAKES = 50

_PAGES_TO_CONFIRM = 20
_PAGES_TO_ACQUIT = 10
_MOST_PAGES_TRIED = 200
_MOST_QUESTIONS = 30


class Landmarks:
    """Some pages of each site by name: its first ones, and then the same few names on all sites."""

    def __init__(self) -> None:
        self._named: OrderedDict[str, deque[tuple[str, int]]] = OrderedDict()
        self._pages_of: dict[str, int] = {}

    def add(self, key: str, fingerprint: int) -> None:
        parts = split(key)
        name = name_of(parts.target)
        count = self._pages_of[parts.host] = self._pages_of.get(parts.host, 0) + 1
        if count <= FIRST_PAGES or crc32(name.encode()) % _LATER_ONE_IN == 0:
            self._named.setdefault(name, deque(maxlen=_MOST_NAMESAKES)).append((key, fingerprint))
            if len(self._named) > _MOST_NAMES:
                self._named.popitem(last=False)

    def matches(self, key: str, fingerprint: int) -> Iterator[tuple[Root, Root]]:
        """Yield the page's root and another host's, wherever they have this name and text."""
        ours = split(key)
        for other_key, other_fingerprint in self._named.get(name_of(ours.target), ()):
            if (
                agree(fingerprint, other_fingerprint)
                and (theirs := split(other_key)).host != ours.host
            ):
                first, second = prefixes_of(ours.target, theirs.target)
                yield Root(ours.scheme, ours.host, first), Root(theirs.scheme, theirs.host, second)


class Trial:
    """The evidence on two roots, by path."""

    def __init__(self, one: Root, other: Root, since: float = 0) -> None:
        self.roots = one, other
        self.since = since
        """What the first root gave before this time is no evidence."""
        self.tally = Agreement()
        self._counterparts: dict[str, Counterparts] = {}
        self._awaited: dict[str, str] = {}
        self._asked = 0
        self._is_asking = False
        self._has_difference = False

    def add(self, path: str, counterparts: Counterparts, *, texts_differ: bool) -> None:
        self._has_difference |= texts_differ
        self._awaited.pop(path, None)
        if self._counterparts.get(path) != counterparts:
            self._counterparts[path] = counterparts
            self.tally = count_agreement(self._counterparts.values())

    def await_answer(self, path: str, url: str) -> None:
        """Note that one side has a page at this path, and that ``url`` is the other's."""
        if self._asked + len(self._awaited) < _MOST_QUESTIONS:
            self._awaited[path] = url

    def begins_asking(self) -> bool:
        """True once, as soon as requests are justified. One shared licence does not do that."""
        begins = not self._is_asking and self.tally.shows_copy()
        self._is_asking |= begins
        return begins

    def questions(self) -> list[str]:
        """Return the URLs to ask for now, each once."""
        if not self._is_asking or self.is_confirmed or self._has_difference:
            return []
        urls, self._awaited = list(self._awaited.values()), {}
        self._asked += len(urls)
        return urls

    @property
    def is_confirmed(self) -> bool:
        """One page that differs stands for others, which skipping would lose."""
        is_enough = self.tally.agreeing >= _PAGES_TO_CONFIRM and self.tally.shows_copy()
        return is_enough and not self._has_difference

    @property
    def is_acquitted(self) -> bool:
        is_refuted = self.tally.differing >= max(_PAGES_TO_ACQUIT, self.tally.agreeing)
        return self._has_difference or is_refuted or len(self._counterparts) >= _MOST_PAGES_TRIED


class SpotChecks:
    """The share of a confirmed copy that is still fetched, to see whether it stays one."""

    ONE_IN = 25

    def __init__(self) -> None:
        self.awaited: set[str] = set()
        """Paths that the copy has given, and the kept site is about to."""
        self._skipped = 0

    def is_due(self) -> bool:
        """Called for each page that could be skipped."""
        self._skipped += 1
        return self._skipped % self.ONE_IN == 0
