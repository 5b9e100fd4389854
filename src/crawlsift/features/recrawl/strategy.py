"""The strategy of a recrawl: sitemaps first, then one round of revisits, or round after round."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from crawlsift.features.recrawl import freshness
from crawlsift.features.recrawl.assets import AssetChecks
from crawlsift.features.recrawl.gaps import gaps_to_fill, queue_gaps
from crawlsift.features.recrawl.queries import RecrawlCandidates, RecrawlQueries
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
_ROUND_PER_PLANNING_TIME = 50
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
        candidates = self._queries.candidates(now)
        limit, rate = self._options.page_limit or len(candidates.ids), self._options.rate
        self._next_round_at = math.inf
        if rate is not None:
            seconds = max(
                _SHORTEST_ROUND, _ROUND_PER_PLANNING_TIME * (self._frontier.clock.time() - now)
            )
            limit = math.ceil(rate * seconds)
            self._next_round_at = now + limit / rate
            self._frontier.allow_pages(limit)
        self._turn_of_links = 1 - self._turn_of_links
        self._new_links = self._line_up_new_links(self._turn_of_links)
        chosen, turn = self._choose(candidates, now, limit), 1 - self._turn_of_links
        self._frontier.revisit(
            (url_id, recrawl_priority(n, turn)) for n, url_id in enumerate(chosen)
        )
        self.cutoff = Priority.RECRAWL[-1]

    def _choose(self, candidates: RecrawlCandidates, now: float, limit: int) -> list[int]:
        options, pages = self._options, candidates.pages
        is_wanted = candidates.is_idle == 1
        if not options.continuous:
            is_wanted &= pages.waited > now - self.began_at
        if options.only:
            is_wanted &= np.isin(candidates.ids, list(self._queries.with_faults(self._faults)))
        is_wanted &= ~np.isin(candidates.ids, self._excluded())
        if not is_wanted.any():
            return []
        # Where a seed's limit may bar some, the others must be there to take their places.
        most = min(
            int(is_wanted.sum()), len(candidates.ids) if options.page_limit_per_seed else limit
        )
        self.left_work = most < is_wanted.sum()
        weight = np.where(is_wanted, pages.weight, np.nan)
        rows = freshness.choose(replace(pages, weight=weight), options.policy, most)
        in_full = rows if options.only else self._spot_checks(candidates, rows)
        self._collection.histories.demand_bodies(candidates.ids[in_full])
        return list(map(int, candidates.ids[rows]))

    def _excluded(self) -> list[int]:
        """They grow ever older, and would else take the whole budget."""
        scope = self._frontier.scope
        has_own = any(seed.rules.exclude for seed in scope.seeds.values())
        visited = self._queries.visited() if has_own or any(scope.exclusions.listed) else ()
        return [n for n, url, seed in visited if scope.exclusion_of(url, scope.seeds.get(seed))]

    def _spot_checks(self, candidates: RecrawlCandidates, rows: freshness.Indices) -> list[int]:
        """Pick pages to fetch in full although their server would say that they are unchanged."""
        on_trust = rows[candidates.visits_on_trust[rows] > 0]
        by_host = defaultdict(list)
        for row in on_trust[
            np.argsort(-candidates.visits_on_trust[on_trust], kind="stable")
        ].tolist():
            by_host[int(candidates.pages.site[row])].append(row)
        checks: list[int] = rows[candidates.pages.is_announced[rows]].tolist()
        for host, longest_first in by_host.items():
            done = _checks_due(self._trusted[host])
            self._trusted[host] += len(longest_first)
            checks += longest_first[: _checks_due(self._trusted[host]) - done]
        return checks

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
