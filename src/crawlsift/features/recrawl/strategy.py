"""The strategy of a recrawl: sitemaps first, then one round of revisits, or round after round."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from crawlsift.features.recrawl.assets import AssetChecks
from crawlsift.features.recrawl.freshness import Indices, Survey
from crawlsift.features.recrawl.gaps import gaps_to_fill, queue_gaps
from crawlsift.features.recrawl.queries import RecrawlQueries
from crawlsift.features.recrawl.shortlist import Shortlist, Visits
from crawlsift.frontier.frontier import Frontier
from crawlsift.frontier.plugin import CrawlPlugin, Result
from crawlsift.frontier.priority import Strategy, recrawl_priority
from crawlsift.page import Kind, Outcome, Page, Role
from crawlsift.request import Priority, Request
from crawlsift.store.spellings import Note

_LONGEST_INTERRUPTION = 24 * 3600
_SITEMAP_LIFETIME = 6 * 3600
_LONGEST_WAIT_FOR_SITEMAPS = 120
_SHORTEST_ROUND = 1.0
_ROUND_PER_SURVEY_TIME = 100  # Choosing takes as long again.
_REVISITS_AT_ONCE = 20_000
_TRUSTED_PER_CHECK = 20
_TRUSTED_BEFORE_FIRST_CHECK = 3


class Recrawl(Strategy):
    """Revisits and new links take turns, so that neither starves the other."""

    limits_this_run = True
    retries_failures = False  # Its next round or run does.
    # What a limit left of the first crawl is for `crawl` to continue.
    cutoff, last_cutoff = Priority.RECRAWL[0], Priority.RECRAWL[-1]

    def __init__(self, frontier: Frontier) -> None:
        self._frontier, self._options = frontier, frontier.options
        self._collection, self._queries = frontier.collection, RecrawlQueries(frontier.collection)
        self.began_at = self._take_over(frontier.clock.time())
        self.left_work = False
        self.assets = AssetChecks(frontier, self.began_at)
        self._turn_of_links = 0
        self._new_links = 0
        self._next_round_at = self._sitemaps_at = 0.0
        self._awaits_sitemaps_until = 0.0
        self._trusted: Counter[int] = Counter()
        frontier.cancel_revisits()
        self._collection.hosts.expire_robots()
        self._queries.begin_for_redirects()
        # An incomplete page is itself in order.
        self._faults = [fault for fault in self._options.only if fault != Kind.INCOMPLETE]
        if self._faults:
            assets = self._queries.fetched(
                Role.ASSET, among=self._queries.with_faults(self._faults)
            )
            frontier.revisit((url_id, Priority.ASSET) for url_id in assets)
        self._has_queued_gaps = Kind.INCOMPLETE not in self._options.only

    @property
    def plugins(self) -> list[CrawlPlugin]:
        return [self.assets]

    def priorities(self, requests: Sequence[Request], found_on: Result) -> list[int]:
        return list(map(self._priority, requests))

    def spends_budget(self, request: Request, page: Page) -> bool:
        is_hop = page.outcome is Outcome.REDIRECT and not request.is_revisit
        return request.may_be_page and page.outcome is not Outcome.SKIPPED and not is_hop

    def refill(self, now: float, *, is_idle: bool) -> bool:
        if not self._has_queued_gaps:
            queue_gaps(self._frontier, gaps_to_fill(self._collection))
            self._has_queued_gaps = True
            return True
        if now >= self._sitemaps_at and not self._options.only:
            self._read_sitemaps(now)
            return True
        if not is_idle and now < self._awaits_sitemaps_until:
            return True
        if now >= self._next_round_at:
            self._awaits_sitemaps_until = 0
            self._begin_round(now)
            return True
        is_spent = self._frontier.pages_spent >= (self._options.page_limit or math.inf)
        return self._options.continuous and not is_spent

    def end(self, *, is_interrupted: bool) -> None:
        dropped, waiting = self._frontier.cancel_revisits(), self._line_up_new_links(0)
        self.left_work |= bool(dropped or waiting or self._options.continuous)
        if not is_interrupted:
            self._collection.notes.put(Note.UNFINISHED_RECRAWL, None)

    def _take_over(self, now: float) -> float:
        """Return when this recrawl began. One that was interrupted lately is continued."""
        began_at: float = self._collection.notes.get(Note.UNFINISHED_RECRAWL) or 0
        if self._options.continuous:
            return now
        if now - began_at > _LONGEST_INTERRUPTION:
            began_at = now
            self._collection.cookies.clear()  # It is a new visit, and the sessions are long over.
        self._collection.notes.put(Note.UNFINISHED_RECRAWL, began_at)
        return began_at

    def _read_sitemaps(self, now: float) -> None:
        """Their dates decide what is worth a visit, so pages wait for them."""
        self._sitemaps_at = now + _SITEMAP_LIFETIME if self._options.continuous else math.inf
        self._awaits_sitemaps_until = now + _LONGEST_WAIT_FOR_SITEMAPS
        self.cutoff = Priority.RECRAWL[0]
        if self._options.sitemaps:
            sitemaps = self._queries.fetched(Role.SITEMAP)
            self._frontier.revisit((url_id, Priority.RECRAWL[0]) for url_id in sitemaps)

    def _begin_round(self, now: float) -> None:
        self._frontier.cancel_revisits()
        survey = self._queries.survey(now)
        limit, rate = self._options.page_limit or survey.pages, self._options.rate
        self._next_round_at = math.inf
        if rate is not None:
            seconds = max(
                _SHORTEST_ROUND, _ROUND_PER_SURVEY_TIME * (self._frontier.clock.time() - now)
            )
            limit = math.ceil(rate * seconds)
            self._next_round_at = now + limit / rate
            self._frontier.allow_pages(limit)
        self._turn_of_links = 1 - self._turn_of_links
        self._new_links = self._line_up_new_links(self._turn_of_links)
        chosen, turn = self._choose(survey, now, limit), 1 - self._turn_of_links
        in_full = chosen["id"] if self._options.only else self._spot_checks(chosen)
        for start in range(0, len(in_full), _REVISITS_AT_ONCE):
            self._collection.histories.demand_bodies(in_full[start : start + _REVISITS_AT_ONCE])
        for start in range(0, max(len(chosen), 1), _REVISITS_AT_ONCE):
            ids = chosen["id"][start : start + _REVISITS_AT_ONCE].tolist()
            self._frontier.revisit(
                (url_id, recrawl_priority(n, turn)) for n, url_id in enumerate(ids, start)
            )
        self.cutoff = Priority.RECRAWL[-1]

    def _choose(self, survey: Survey, now: float, limit: int) -> Visits:
        options = self._options
        # Where a seed's limit may bar some, the others must be there to take their places.
        shortlist = Shortlist(survey.pages if options.page_limit_per_seed else limit)
        faulty = np.fromiter(self._queries.with_faults(self._faults) if options.only else (), int)
        for batch in self._queries.candidates(now, survey.sites) if survey.pages else ():
            is_wanted = (batch.is_idle == 1) & ~np.isin(batch.ids, self._excluded(batch.ids))
            if not options.continuous:
                is_wanted &= batch.pages.waited > now - self.began_at
            if options.only:
                is_wanted &= np.isin(batch.ids, faulty)
            shortlist.offer(batch, survey.gains(batch.pages, options.policy), is_wanted)
        chosen = shortlist.best_first()
        if shortlist.offered:
            self.left_work = len(chosen) < shortlist.offered
        return chosen

    def _excluded(self, ids: Indices) -> list[int]:
        """They grow ever older, and would else take the whole budget."""
        scope = self._frontier.scope
        has_own = any(seed.rules.exclude for seed in scope.seeds.values())
        if not (has_own or any(scope.exclusions.listed)):
            return []
        visited = self._queries.visited(int(ids[0]), int(ids[-1]))
        return [n for n, url, seed in visited if scope.exclusion_of(url, scope.seeds.get(seed))]

    def _spot_checks(self, chosen: Visits) -> Indices:
        """Pick pages to fetch in full although their server would say that they are unchanged."""
        on_trust = chosen[chosen["on_trust"] > 0]
        on_trust = on_trust[np.lexsort((-on_trust["on_trust"], on_trust["site"]))]
        hosts, starts = np.unique(on_trust["site"], return_index=True)
        checks = [chosen["id"][chosen["is_announced"]]]
        by_host = np.split(on_trust["id"], starts)[1:]
        for host, longest_first in zip(hosts.tolist(), by_host, strict=True):
            done = _checks_due(self._trusted[host])
            self._trusted[host] += len(longest_first)
            checks.append(longest_first[: _checks_due(self._trusted[host]) - done])
        return np.concatenate(checks)

    def _priority(self, request: Request) -> int:
        if request.role is Role.SITEMAP:
            return Priority.RECRAWL[0]
        priority = recrawl_priority(self._new_links, self._turn_of_links)
        self._new_links += not self._frontier.knows(request.key)
        return priority

    def _line_up_new_links(self, turn: int) -> int:
        """Move what recrawls have found and not yet fetched to the front. Return how many."""
        keys = self._queries.new_links()
        self._frontier.reprioritize({key: recrawl_priority(n, turn) for n, key in enumerate(keys)})
        return len(keys)


def _checks_due(trusted: int) -> int:
    return math.ceil(max(trusted - _TRUSTED_BEFORE_FIRST_CHECK, 0) / _TRUSTED_PER_CHECK)
