"""Deciding, host by host, when the next request goes out.

A visit is one lease of a host: it sends one request at a time and keeps the gaps between them.
Visits are short, so that every host gets its turn and a long rest holds no lease.
"""

import heapq
import math
import uuid
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import count
from typing import NamedTuple

from crawlsift.capture import Capture, Failure, Reason
from crawlsift.fetch.http import HttpFetcher
from crawlsift.fetch.request import Request
from crawlsift.frontier.budget import PageBudget
from crawlsift.frontier.politeness import LONGEST_WAIT
from crawlsift.frontier.robots import MAX_ROBOTS_SIZE
from crawlsift.frontier.scope import Scope
from crawlsift.frontier.task import Task
from crawlsift.jobs.crawl.robots_cache import RobotsCache, RobotsRequest
from crawlsift.jobs.job import Notice
from crawlsift.jobs.options import CrawlOptions
from crawlsift.page import Role
from crawlsift.store import Collection
from crawlsift.store.hosts import UNTIL_NEXT_RUN, Lease
from crawlsift.urls import split
from crawlsift.wire.codings import MAX_DECODED_SIZE

_VISIT_SECONDS = 10.0
_MOST_VISITS = 2000
_MOST_TASKS_PER_TAKE = 32
_MOST_REQUESTS = 400
_SHORT_WAIT = 0.02
_REST_WORTH_A_NOTICE = 30


class Fetched(NamedTuple):
    capture: Capture
    task: Task | None
    """None for robots.txt."""
    was_requested: bool = True


@dataclass(slots=True, eq=False)
class _Visit:
    lease: Lease
    ends_at: float
    tasks: deque[Task] = field(default_factory=deque)


class _Flight(NamedTuple):
    visit: _Visit
    request: Request
    robots: RobotsRequest | None


class Scheduler:
    def __init__(
        self,
        collection: Collection,
        scope: Scope,
        budget: PageBudget,
        robots: RobotsCache,
        fetcher: HttpFetcher,
        options: CrawlOptions,
        on_answer: Callable[[object], None],
    ) -> None:
        self._hosts, self._queue = collection.hosts, collection.queue
        self._scope = scope
        self._budget = budget
        self._robots = robots
        self._fetcher = fetcher
        self._options = options
        self._on_answer = on_answer
        self._visits: dict[int, _Visit] = {}
        self._waiting: list[tuple[float, int, _Visit]] = []
        self._tie_breaker = count()
        self._flights: dict[Future[Capture], _Flight] = {}
        self._answered: deque[Future[Capture]] = deque()
        self._busy_hosts: set[str] = set()
        self._reports: deque[Fetched | Notice] = deque()

    def start_requests(self, now: float) -> None:
        if room := _MOST_VISITS - len(self._visits):
            until = now + _VISIT_SECONDS + 2 * self._options.timeout
            for lease in self._hosts.lease(now, until=until, most=room):
                self._begin_visit(lease, now)
        while self._waiting and self._waiting[0][0] <= now and self._has_room():
            self._advance(heapq.heappop(self._waiting)[2], now)

    def collect(self, now: float) -> Iterator[Fetched | Notice]:
        """Yield what has arrived, and what was decided without a request."""
        while self._answered:
            future = self._answered.popleft()
            self._land(self._flights.pop(future), future.result(), now)
        while self._reports:
            yield self._reports.popleft()

    def next_start_at(self) -> float:
        """Return when a request may next be due, unless an answer comes first."""
        if self._reports:
            return 0
        own = self._waiting[0][0] if self._waiting and self._has_room() else math.inf
        others = self._hosts.next_ready_at() if len(self._visits) < _MOST_VISITS else math.inf
        return min(own, others)

    def is_finished(self, now: float) -> bool:
        return not self._visits and self.next_start_at() > now + LONGEST_WAIT

    def end_visits(self, now: float) -> None:
        """Give back every lease. Requests in flight are abandoned, and repeat in the next run."""
        for flight in self._flights.values():
            flight.visit.lease.pace.answered_at = now
        for visit in list(self._visits.values()):
            self._end_visit(visit, work_at=now)

    def _has_room(self) -> bool:
        return len(self._flights) + len(self._reports) < _MOST_REQUESTS

    def _begin_visit(self, lease: Lease, now: float) -> None:
        if held := self._visits.get(lease.host_id):
            # Our own lease ran out, as it does while a caller dwells on a page.
            held.lease = Lease(lease.host_id, lease.host, lease.epoch, held.lease.pace)
            return
        if lease.pace.has_stopped_answering:  # In an earlier run.
            lease.pace.failures = 0
        visit = self._visits[lease.host_id] = _Visit(lease, now + _VISIT_SECONDS)
        self._wait(visit, now)

    def _end_visit(self, visit: _Visit, *, work_at: float | None) -> None:
        pace = visit.lease.pace
        rest_until = pace.next_request_at(Role.ASSET, self._options.delay)
        if pace.has_stopped_answering:
            rest_until = UNTIL_NEXT_RUN
        self._queue.put_back(visit.tasks)
        self._hosts.release(visit.lease, rest_until=rest_until, work_at=work_at)
        del self._visits[visit.lease.host_id]

    def _wait(self, visit: _Visit, until: float) -> None:
        if until > visit.ends_at:
            self._end_visit(visit, work_at=until)
        else:
            heapq.heappush(self._waiting, (until, next(self._tie_breaker), visit))

    def _advance(self, visit: _Visit, now: float) -> None:
        """Take one step with the visit's next URL: request it, skip it, or wait."""
        task = self._next_task(visit, now)
        if task is None:
            work_at = self._queue.next_due_at(visit.lease.host_id, self._budget)
            self._end_visit(visit, work_at=work_at)
            return
        rules = self._robots.lookup(split(task.url).origin, now)
        if isinstance(rules, RobotsRequest):
            request = Request(
                url=rules.url,
                role=Role.ROBOTS,
                max_body_size=MAX_ROBOTS_SIZE,
                seed=self._seed(task),
            )
            self._send_when_due(_Flight(visit, request, rules), now)
        elif isinstance(rules, Failure):
            self._skip(visit, rules, now)
        elif self._options.ignores_robots_of(task.url):
            self._send_when_due(_Flight(visit, self._request_for(task), None), now)
        elif rules.allows(task.url):
            visit.lease.pace.crawl_delay = rules.crawl_delay
            self._send_when_due(_Flight(visit, self._request_for(task), None), now)
        else:
            self._skip(visit, Failure(Reason.ROBOTS, "robots.txt forbids it"), now)

    def _next_task(self, visit: _Visit, now: float) -> Task | None:
        tasks = visit.tasks
        while tasks and tasks[0].role is not Role.ASSET and self._is_over_budget(tasks[0]):
            self._queue.put_back([tasks.popleft()])
        if not tasks:
            gap = visit.lease.pace.gap(Role.PAGE, self._options.delay)
            # Take little where requests are slow, so that new assets and hops need not wait.
            most = max(1, min(_MOST_TASKS_PER_TAKE, int(2 / (gap or 1e-9))))
            tasks.extend(self._queue.take(visit.lease.host_id, self._budget, now, most))
        return tasks[0] if tasks else None

    def _is_over_budget(self, task: Task) -> bool:
        return self._budget.is_spent_for(task.seed_id)

    def _skip(self, visit: _Visit, failure: Failure, now: float) -> None:
        task = visit.tasks.popleft()
        capture = unrequested_capture(task.url, task.role, self._seed(task), failure)
        self._reports.append(Fetched(capture, task, was_requested=False))
        self._wait(visit, now)

    def _send_when_due(self, flight: _Flight, now: float) -> None:
        visit, request, robots = flight
        due_at = visit.lease.pace.next_request_at(request.role, self._options.delay)
        due_at = max(due_at, robots.not_before if robots else 0)
        if due_at > now:
            self._announce_rest(visit, due_at - now)
            self._wait(visit, due_at)
            return
        task = visit.tasks[0]
        host = split(request.url).host  # robots.txt may redirect to a host that has its own visit.
        needs_place = robots is None and task.may_be_page
        if host in self._busy_hosts or (needs_place and not self._budget.reserve(task.seed_id)):
            self._wait(visit, now + _SHORT_WAIT)
            return
        self._busy_hosts.add(host)
        future = self._fetcher.submit(request)
        self._flights[future] = flight
        future.add_done_callback(self._answered.append)
        future.add_done_callback(self._on_answer)

    def _land(self, flight: _Flight, capture: Capture, now: float) -> None:
        visit, request, robots = flight
        pace, task = visit.lease.pace, visit.tasks[0]
        self._busy_hosts.remove(split(request.url).host)
        pace.observe(capture, now, attempt=robots.attempt if robots else task.attempts)
        if robots is None:
            self._reports.append(Fetched(capture, visit.tasks.popleft()))
        else:
            self._robots.receive(split(task.url).origin, capture, now)
            self._reports.append(Fetched(capture, None))
        if pace.has_stopped_answering:
            message = f"{visit.lease.host} has stopped serving; its queue waits for the next run"
            self._reports.append(Notice("host", message))
            self._end_visit(visit, work_at=None)
        else:
            self._wait(visit, now)

    def _announce_rest(self, visit: _Visit, seconds: float) -> None:
        pace = visit.lease.pace
        if seconds > LONGEST_WAIT or pace.rest_until - pace.answered_at >= _REST_WORTH_A_NOTICE:
            message = f"{visit.lease.host} is left alone for {seconds:,.0f} s"
            self._reports.append(Notice("host", message))

    def _seed(self, task: Task) -> str:
        return self._scope.seeds[task.seed_id].url

    def _request_for(self, task: Task) -> Request:
        size = self._options.max_body_size
        if task.role is Role.SITEMAP:  # The limit is meant for content, not for finding it.
            size = MAX_DECODED_SIZE
        return Request(
            url=task.url,
            role=task.role,
            max_body_size=size,
            seed=self._seed(task),
            referrer=task.referrer,
        )


def unrequested_capture(url: str, role: Role, seed: str | None, failure: Failure) -> Capture:
    return Capture(
        record_id=uuid.uuid4().urn,
        url=url,
        fetched_at=datetime.now(UTC),
        role=role,
        seed=seed,
        failure=failure,
    )
