"""Working beside the other processes that share a store, and after those that have died."""

import math

from crawlsift.errors import CrawlsiftError
from crawlsift.frontier.scope import Scope
from crawlsift.store.collection import Collection
from crawlsift.summary.seed_outcome import redirect_chain
from crawlsift.urls import duplicate_key, origin_of

MOST_VISITS = 2000

_LOOK_INTERVAL = 1.0
_SOON = 10.0


class SeedsChangedError(CrawlsiftError):
    """Another process has added seeds. Much depends on them, so this one must set up anew."""


class Team:
    def __init__(self, collection: Collection, now: float) -> None:
        self.most_visits = MOST_VISITS
        """This process's share of the hosts."""
        self._collection = collection
        self._look_at = now if collection.is_shared else math.inf
        if self._reclaim(now) == 1:
            _resume_deferred(collection)
            collection.hosts.give_another_look()

    def keep_up(self, scope: Scope, now: float) -> None:
        if now < self._look_at:
            return
        self._look_at = now + _LOOK_INTERVAL
        if self._collection.seeds.last_id() not in scope.seeds:
            raise SeedsChangedError
        size = self._reclaim(now)
        hosts = self._collection.hosts.count_busy(now + _SOON, size * MOST_VISITS)
        self.most_visits = min(hosts // size + 1, MOST_VISITS) if size > 1 else MOST_VISITS

    @property
    def is_at_work(self) -> bool:
        """Whether another process holds something from which more work may come."""
        return self._collection.is_shared and bool(self._holders() - {self._collection.run})

    def _reclaim(self, now: float) -> int:
        """Take back what dead runs held. Return the number of live ones."""
        holders = self._holders()  # First, or a run that joins meanwhile would count as dead.
        live = self._collection.live_runs()
        for dead in holders.difference(live):
            self._collection.queue.reclaim(dead)
            self._collection.hosts.reclaim(dead, now)
        return len(live)

    def _holders(self) -> set[int]:
        return self._collection.hosts.holders() | self._collection.queue.holders()


def _resume_deferred(collection: Collection) -> None:
    """A seed that was sent to a wall is asked again itself: a login page stays one for good."""
    ends = collection.queue.deferred_seeds()
    for seed in collection.seeds.all() if ends else ():
        keys = [duplicate_key(page.url or "") for page in redirect_chain(collection, seed.url)]
        if len(keys) > 1 and keys[-1] in ends:
            collection.queue.start_over(keys[0], keys[-1])
    for origin in set(filter(None, map(origin_of, ends))):
        collection.hosts.expire_robots(origin)  # It may have been behind the wall, or be mended.
    collection.queue.resume_deferred()
