"""Deciding, host by host, when the next request goes out.

A visit is one lease of a host: it sends one request at a time and keeps the gaps between them.
Visits are short, so that every host gets its turn and a long rest holds no lease.
"""

import heapq
import math
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from crawlsift.capture import Capture, Failure, Reason
from crawlsift.engine.host_monitor import HostWatch
from crawlsift.events import Notice
from crawlsift.fetch.request import Request
from crawlsift.fetch.schemes import Fetchers
from crawlsift.frontier.frontier import Frontier
from crawlsift.frontier.membership import SeedsChangedError, Team
from crawlsift.frontier.plugins.trap_patterns import domain_of
from crawlsift.frontier.politeness import LONG_REST, LONGEST_WAIT, HostStatus
from crawlsift.frontier.robots import MAX_ROBOTS_SIZE
from crawlsift.frontier.robots_cache import RobotsRequest
from crawlsift.jobs.crawl.fetched import Fetched, unrequested_capture
from crawlsift.jobs.crawl.visit import Errand, Flight, Visit
from crawlsift.options.settings import ignores_robots_of, secrets_of
from crawlsift.page import Page, Role
from crawlsift.request import Task
from crawlsift.store.queue import Share
from crawlsift.urls import split
from crawlsift.wire.codings import MAX_DECODED_SIZE

_VISIT_SECONDS = 10.0
_MOST_REQUESTS = 400
_MOST_HOSTS_ON_TRIAL = 3
_SHORT_WAIT = 0.05


class Walled(NamedTuple):
    """These URLs got a wall in place of their page, from a host that has shut us out."""

    tasks: list[Task]


Report = Fetched | Walled | Notice


class Scheduler:
    def __init__(
        self, frontier: Frontier, team: Team, fetcher: Fetchers, on_answer: Callable[[object], None]
    ) -> None:
        self.takes_pages = True
        """While this is false, only errands are sent."""
        self._hosts, self._queue = frontier.collection.hosts, frontier.collection.queue
        self._frontier = frontier
        self._team = team
        self._options = frontier.options
        self._fetcher = fetcher
        self._on_answer = on_answer
        self._watch = HostWatch(frontier.collection.sites.good_url, secrets_of(frontier.options))
        self._errands: dict[str, deque[Errand]] = {}
        # Each visit is in one of three places: waiting for its time, parked, or in flight.
        self._visits: dict[str, Visit] = {}
        self._waiting: list[tuple[float, int, Visit]] = []
        self._parked: dict[str, Visit] = {}
        self._flights: dict[Future[Capture], Flight] = {}
        self._tie_breaker = count()
        self._answered: deque[tuple[Future[Capture], float]] = deque()
        self._busy_hosts: set[str] = set()
        self._on_trial: Counter[str] = Counter()
        self._reports: deque[Report] = deque()

    def start_requests(self, now: float) -> None:
        for host in self._watch.rested(now):
            self._hosts.end_trouble(host)
        # Another run may have held a host when an errand for it came.
        self._hosts.wake(map(self._hosts.id_of, self._errands.keys() - self._visits.keys()))
        self._team.keep_up(self._frontier.scope, now)
        self._frontier.catch_up_on_budget()
        if (room := self._team.most_visits - len(self._visits)) > 0:
            for lease in self._hosts.lease(now, room):
                self._visits[lease.host] = Visit(lease, now + _VISIT_SECONDS)
                self._wait(self._visits[lease.host], now)
        while self._waiting and self._waiting[0][0] <= now and self._has_room():
            self._advance(heapq.heappop(self._waiting)[2], now)

    def collect(self) -> Iterator[Report]:
        """Yield what has arrived, and what was decided without a request."""
        while self._answered:
            future, answered_at = self._answered.popleft()
            self._land(self._flights.pop(future), future.result(), answered_at)
        while self._reports:
            yield self._reports.popleft()

    def run_errand(self, request: Request) -> Future[Capture]:
        """Have a URL requested soon. Cancelling the future withdraws it."""
        host, errand = split(request.url).host, Errand(request, Future())
        self._errands.setdefault(host, deque()).append(errand)
        self._rouse(host)
        return errand.answer

    def take_verdict(self, fetched: Fetched, page: Page, *, is_final: bool) -> None:
        host = split(fetched.capture.url).host
        self._watch.take_verdict(fetched, page, is_final=is_final)
        if self._watch.has_just_asked_to_sign_in(host):
            message = f"{host} asks to sign in at {page.url}; the login may be lost"
            self._reports.append(Notice("login", message))
        if host in self._parked or self._watch.walls(host).needs_attention:
            self._rouse(host)

    def next_start_at(self) -> float:
        """Return when a request may next be due, unless an answer or a verdict comes first."""
        if self._reports:
            return 0
        own = self._waiting[0][0] if self._waiting and self._has_room() else math.inf
        has_room = len(self._visits) < self._team.most_visits
        return min(own, self._hosts.next_ready_at() if has_room else math.inf)

    @property
    def has_flights(self) -> bool:
        return bool(self._flights)

    def is_finished(self, now: float) -> bool:
        if self._visits or self._team.is_at_work:
            return False
        return self.next_start_at() > now + LONGEST_WAIT

    def end_visits(self, now: float) -> None:
        """Give back every lease. Requests in flight are abandoned, and repeat in the next run."""
        for flight in self._flights.values():
            flight.visit.lease.throttle.abandon_request(now)
        for visit in list(self._visits.values()):
            self._end_visit(visit, work_at=now)

    def _has_room(self) -> bool:
        return len(self._flights) + len(self._reports) < _MOST_REQUESTS

    def _rouse(self, host: str) -> None:
        if host in self._parked:
            self._wait(self._parked.pop(host), 0)
        elif host not in self._visits:
            self._hosts.wake([self._hosts.id_of(host)])

    def _end_visit(
        self, visit: Visit, *, work_at: float | None, trouble: HostStatus | None = None
    ) -> None:
        rest_until = visit.lease.throttle.next_request_at(Role.ASSET, self._options.delay)
        self._queue.put_back(visit.tasks)
        self._hosts.release(visit.lease, rest_until=rest_until, work_at=work_at, trouble=trouble)
        del self._visits[visit.lease.host]
        if visit.on_trial_in is not None:
            self._on_trial -= Counter([visit.on_trial_in])

    def _rest(self, visit: Visit, trouble: HostStatus, now: float) -> None:
        host = visit.lease.host
        self._reports.append(Walled(self._watch.walls(host).walled))
        self._reports.append(Notice("host", f"{host} {trouble.value}; its queue is kept for later"))
        self._watch.begin_rest(host, now)
        visit.lease.throttle.failures = 0
        self._end_visit(visit, work_at=None, trouble=trouble)

    def _wait(self, visit: Visit, until: float) -> None:
        if until > visit.ends_at:
            self._end_visit(visit, work_at=until)
        else:
            heapq.heappush(self._waiting, (until, next(self._tie_breaker), visit))

    def _advance(self, visit: Visit, now: float) -> None:
        """Take one step: request the visit's next URL, skip it, wait, or leave."""
        host = visit.lease.host
        walls = self._watch.walls(host)
        if errand := self._next_errand(host):
            self._attempt(
                Flight(visit, errand.request, errand, split(errand.request.url).origin), now
            )
        elif walls.must_await_verdicts(self._frontier.course.most_unjudged):
            self._parked[host] = visit
        elif walls.is_blocking:
            self._rest(visit, walls.trouble, now)
        elif walls.control is not None:
            self._ask_again(walls.control)
            self._wait(visit, now)
        elif not self.takes_pages:
            self._wait(visit, now + _SHORT_WAIT)
        elif task := self._next_task(visit, now):
            self._consider(visit, task, now)
        else:
            # In this order, since nobody can wake a host while it is leased.
            self._end_visit(visit, work_at=None)
            work_at = self._queue.next_due_at(self._share(visit))
            if work_at is not None:
                self._hosts.wake([visit.lease.host_id], work_at)

    def _ask_again(self, good_page: Task) -> None:
        self.run_errand(self._request_for(replace(good_page, role=Role.PROBE)))

    def _next_errand(self, host: str) -> Errand | None:
        errands = self._errands.get(host)
        while errands and errands[0].answer.done():
            errands.popleft()
        if not errands:
            self._errands.pop(host, None)
        return errands[0] if errands else None

    def _next_task(self, visit: Visit, now: float) -> Task | None:
        tasks, is_spent = visit.tasks, self._frontier.budget.is_spent_for
        while tasks or self._take_tasks(visit, now):
            if tasks[0].role is Role.ASSET or not is_spent(tasks[0].seed_id):
                return tasks[0]
            visit.spent_seeds.add(tasks[0].seed_id)
            self._queue.put_back([tasks.popleft()])
        return None

    def _take_tasks(self, visit: Visit, now: float) -> bool:
        gap = visit.lease.throttle.gap(Role.PAGE, self._options.delay)
        # Take little where requests are slow, so that new assets and hops need not wait.
        most = max(1, min(self._frontier.course.lookahead, int(2 / (gap or 1e-9))))
        visit.tasks.extend(self._queue.take(self._share(visit), now, most))
        if any(task.seed_id not in self._frontier.scope.seeds for task in visit.tasks):
            raise SeedsChangedError
        return bool(visit.tasks)

    def _share(self, visit: Visit) -> Share:
        return Share(visit.lease.host_id, self._frontier.budget.reach, visit.spent_seeds)

    def _consider(self, visit: Visit, task: Task, now: float) -> None:
        flight = Flight(visit, self._request_for(task), task, split(task.url).origin)
        if visit.cleared is task:
            self._attempt(flight, now)
        elif not (task.is_vouched or self._may_go_on_trial(visit, task)):
            self._wait(visit, now + _SHORT_WAIT)
        elif objection := self._frontier.economies.objection(task, now):
            # At once, so that a rule that falls before the skip has its record reopens this too.
            self._queue.shelve(task, objection.rule)
            self._skip(flight, Failure(objection.reason, objection.detail), now, objection.rule)
        else:
            visit.cleared = task
            self._attempt(flight, now)

    def _may_go_on_trial(self, visit: Visit, task: Task) -> bool:
        """Endless subdomains would otherwise all be asked before the first had been judged."""
        domain = domain_of(task.url)
        if visit.on_trial_in is None and self._on_trial[domain] < _MOST_HOSTS_ON_TRIAL:
            visit.on_trial_in = domain
            self._on_trial[domain] += 1
        return visit.on_trial_in is not None

    def _attempt(self, flight: Flight, now: float) -> None:
        """Let robots.txt decide, getting it first if need be."""
        request = flight.request
        rules = self._frontier.robots.lookup(flight.origin, now)
        if isinstance(rules, RobotsRequest):
            request = Request(
                url=rules.url, role=Role.ROBOTS, max_body_size=MAX_ROBOTS_SIZE, seed=request.seed
            )
            self._send_when_due(flight._replace(request=request, purpose=rules), now)
        elif isinstance(rules, Failure):
            self._skip(flight, rules, now)
        elif ignores_robots_of(self._options, request.url):
            self._send_when_due(flight, now)
        elif rules.allows(request.url):
            flight.visit.lease.throttle.crawl_delay = rules.crawl_delay
            self._send_when_due(flight, now)
        else:
            self._skip(flight, Failure(Reason.ROBOTS, "robots.txt forbids it"), now)

    def _skip(self, flight: Flight, failure: Failure, now: float, rule: str | None = None) -> None:
        request = flight.request
        capture = unrequested_capture(request.url, request.role, request.seed, failure)
        self._deliver(
            flight, Fetched(capture, None, was_requested=False, is_shelved=rule is not None)
        )
        self._wait(flight.visit, now)

    def _send_when_due(self, flight: Flight, now: float) -> None:
        visit, request, purpose, _ = flight
        throttle = visit.lease.throttle
        due_at = max(
            throttle.next_request_at(request.role, self._options.delay),
            throttle.answered_at + self._watch.walls(visit.lease.host).gap,
            purpose.not_before if isinstance(purpose, RobotsRequest) else 0,
        )
        host = split(request.url).host  # robots.txt may redirect to a host that has its own visit.
        if (other := self._visits.get(host, visit)) is not visit:
            due_at = max(
                due_at, other.lease.throttle.next_request_at(request.role, self._options.delay)
            )
        if due_at > now:
            self._announce_rest(visit, due_at - now)
            # An errand must not wait out the longer gap before a page.
            is_browsing = self._options.browser != "never" and due_at <= visit.ends_at
            self._wait(visit, min(due_at, now + _SHORT_WAIT) if is_browsing else due_at)
            return
        if host in self._busy_hosts or not self._reserve_for(purpose):
            self._wait(visit, now + _SHORT_WAIT)
            return
        self._busy_hosts.add(host)
        future = self._fetcher.submit(request)
        self._flights[future] = flight
        future.add_done_callback(self._note_answer)

    def _note_answer(self, future: Future[Capture]) -> None:
        """Runs in the transfer thread. The loop's own "now" may be from before the request."""
        self._answered.append((future, time.time()))
        self._on_answer(future)

    def _reserve_for(self, purpose: Task | Errand | RobotsRequest) -> bool:
        if isinstance(purpose, Task) and purpose.may_be_page:
            return self._frontier.budget.reserve(purpose.seed_id)
        return True

    def _land(self, flight: Flight, capture: Capture, now: float) -> None:
        visit = flight.visit
        host = split(flight.request.url).host
        self._busy_hosts.remove(host)
        self._visits.get(host, visit).lease.throttle.answered_at = now
        visit.lease.throttle.observe(capture, now, attempt=flight.attempt)
        if isinstance(flight.purpose, RobotsRequest):
            self._frontier.robots.receive(flight.origin, capture, now)
        self._deliver(flight, Fetched(capture, None))
        is_new_failure = capture.failure is not None and flight.attempt == 0
        good = self._watch.walls(host).last_good
        if good and is_new_failure and visit.lease.throttle.wants_control:
            self._ask_again(good)
        if visit.lease.throttle.has_stopped_answering:
            self._rest(visit, HostStatus.SILENCE, now)
        else:
            self._wait(visit, now)

    def _deliver(self, flight: Flight, fetched: Fetched) -> None:
        if isinstance(flight.purpose, Task):
            fetched = fetched._replace(task=flight.visit.tasks.popleft())
        elif isinstance(flight.purpose, Errand) and not flight.purpose.answer.done():
            flight.purpose.answer.set_result(fetched.capture)
        self._watch.expect_verdict(fetched)
        self._reports.append(fetched)

    def _announce_rest(self, visit: Visit, seconds: float) -> None:
        throttle = visit.lease.throttle
        is_long = seconds > LONGEST_WAIT or throttle.rest_until - throttle.answered_at >= LONG_REST
        if is_long and seconds > _VISIT_SECONDS:
            message = f"{visit.lease.host} is left alone for {seconds:,.0f} s"
            self._reports.append(Notice("host", message))

    def _request_for(self, task: Task) -> Request:
        is_sitemap = task.role is Role.SITEMAP  # The limit is meant for content, not its finding.
        request = Request(
            url=task.url,
            role=task.role,
            max_body_size=MAX_DECODED_SIZE if is_sitemap else self._options.max_body_size,
            seed=self._frontier.scope.seeds[task.seed_id].url,
            referrer=task.referrer,
        )
        return self._frontier.tracker.conditional(request, task) if task.may_be_page else request
