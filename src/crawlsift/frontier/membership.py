"""Working beside the other processes that share a store, and after those that have died."""

import math

from crawlsift.errors import CrawlsiftError
from crawlsift.frontier.politeness import TIME_ON_THE_WAY
from crawlsift.frontier.scope import Scope
from crawlsift.store.collection import Collection

MOST_HOSTS = 2000

_LOOK_INTERVAL = 1.0
_SOON = 10.0


class SeedsChangedError(CrawlsiftError):
    """Another process has added seeds. Much depends on them, so this one must set up anew."""


class Membership:
    """This run's place among those that share a store. Alone, it has all hosts."""

    def __init__(self, collection: Collection, now: float) -> None:
        self.most_hosts = MOST_HOSTS
        self._collection = collection
        self._look_at = now if collection.is_shared else math.inf

    def keep_up(self, scope: Scope, now: float) -> None:
        if now < self._look_at:
            return
        self._look_at = now + _LOOK_INTERVAL
        if self._collection.seeds.last_id() not in scope.seeds:
            raise SeedsChangedError
        size = reclaim_from_dead_runs(self._collection, now)
        hosts = self._collection.hosts.count_busy(now + _SOON, size * MOST_HOSTS)
        self.most_hosts = min(hosts // size + 1, MOST_HOSTS) if size > 1 else MOST_HOSTS

    @property
    def others_are_at_work(self) -> bool:
        """Whether another process holds something from which more work may come."""
        collection = self._collection
        return collection.is_shared and bool(_holders(collection) - {collection.run})


def reclaim_from_dead_runs(collection: Collection, now: float) -> int:
    """Take back what they held. Return the number of live ones."""
    holders = _holders(collection)  # First, or a run that joins meanwhile would count as dead.
    live = collection.live_runs()
    for dead in holders.difference(live):
        collection.queue.reclaim(dead)
        collection.hosts.reclaim(dead, now + TIME_ON_THE_WAY)
    return len(live)


def _holders(collection: Collection) -> set[int]:
    return collection.hosts.holders() | collection.queue.holders()
