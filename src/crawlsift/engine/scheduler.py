"""Deciding, host by host, when the next request goes out.

A slot is one lease of a host: it sends one request at a time and keeps the gaps between them.
Leases are short, so that every host gets its turn and a long rest holds none.
"""

import heapq
import math
import uuid
from collections import Counter, deque
from collections.abc import Iterator
from concurrent.futures import Future
from dataclasses import astuple, dataclass
from datetime import UTC, datetime
from itertools import count

from crawlsift.capture import Capture, Failure, Reason
from crawlsift.engine.host_monitor import HostMonitor
from crawlsift.engine.robots_detours import RobotsDetours
from crawlsift.engine.tdmrep import TdmrepRequests
from crawlsift.engine.wakeup import Wakeup
from crawlsift.engine.work import WorkItem
from crawlsift.events import Notice
from crawlsift.fetch.exchange import unsent_head
from crawlsift.fetch.schemes import Fetchers
from crawlsift.frontier.frontier import Frontier
from crawlsift.frontier.membership import Membership
from crawlsift.frontier.plugin import Skip
from crawlsift.frontier.politeness import LONG_REST, LONGEST_WAIT, Throttle, rest_asked_for
from crawlsift.options.settings import ignores_robots_of
from crawlsift.page import Page, Role
from crawlsift.request import Request
from crawlsift.robots import MAX_ROBOTS_SIZE, RobotsRules
from crawlsift.store.hosts import Lease
from crawlsift.store.queue import QueueWindow
from crawlsift.store.spellings import HostStatus
from crawlsift.urls import domain_of, split
from crawlsift.wire.codings import MAX_DECODED_SIZE

_LEASE_SECONDS = 10.0
_MOST_REQUESTS = 400
_MOST_UNTRUSTED_HOSTS = 3
_SHORT_WAIT = 0.05
_IN_WORDS = {
    HostStatus.DOWN: "has stopped serving",
    HostStatus.BLOCKING: "answers with walls",
    HostStatus.LOGGED_OUT: "no longer accepts the login",
}


@dataclass(slots=True, eq=False)
class _HostSlot:
    lease: Lease
    throttle: Throttle
    ends_at: float
    cleared: Request | None = None
    """The request to which no plug-in objects."""
    robots_origin: str = ""
    """Whose robots.txt is being fetched. That may redirect to another origin."""
    untrusted_in: str | None = None
    """The domain, while the slot serves URLs that only near-duplicates link to."""

    @property
    def stored_lease(self) -> Lease:
        return self.lease._replace(throttle=astuple(self.throttle))


class Scheduler:
    def __init__(self, frontier: Frontier, fetcher: Fetchers, wakeup: Wakeup) -> None:
        self._frontier, self._fetcher, self._wakeup = frontier, fetcher, wakeup
        self._options, self._clock = frontier.options, frontier.clock
        self._hosts = frontier.collection.hosts
        self._membership = Membership(frontier.collection, self._clock.time())
        self._monitor = HostMonitor(frontier)
        self._out_of_turn: dict[str, deque[tuple[Request, Future[Capture]]]] = {}
        # Each slot is in one of three places: waiting for its time, parked, or in flight.
        self._slots: dict[str, _HostSlot] = {}
        self._waiting: list[tuple[float, int, _HostSlot]] = []
        self._parked: dict[str, _HostSlot] = {}
        self._in_flight: dict[Future[Capture], tuple[_HostSlot, Request]] = {}
        self._tie_breaker = count()
        self._answered: deque[tuple[Future[Capture], float]] = deque()
        self._unjudged: dict[str, set[WorkItem]] = {}
        self._detours = RobotsDetours(frontier.robots, self._rouse)
        self._tdmrep = TdmrepRequests(frontier, self.request_out_of_turn)
        self._untrusted_hosts: Counter[str] = Counter()
        self._outbox: deque[WorkItem | Notice] = deque()

    def start_requests(self, now: float, *, takes_pages: bool) -> None:
        """Without ``takes_pages``, only requests out of turn are sent."""
        for host in self._monitor.due_for_another_try(now):
            self._hosts.clear_status(host)
        # Another run may have held a host when a request out of turn came for it.
        wanted = (self._out_of_turn.keys() - self._detours.stalled).union(
            self._detours.origins_by_host
        )
        self._hosts.wake(map(self._hosts.id_of, wanted - self._slots.keys()))
        self._membership.keep_up(self._frontier.scope, now)
        self._outbox += self._frontier.rescoping.keep_up(now)
        if self._frontier.collection.is_shared:
            self._frontier.recount_pages()
        if (room := self._membership.most_hosts - len(self._slots)) > 0:
            for lease in self._hosts.lease(now, room):
                slot = _HostSlot(lease, Throttle(*lease.throttle), now + _LEASE_SECONDS)
                self._slots[lease.host] = slot
                self._wait(slot, now)
        while self._waiting and self._waiting[0][0] <= now and self._has_room():
            self._step(heapq.heappop(self._waiting)[2], now, takes_pages)

    def collect(self) -> Iterator[WorkItem | Notice]:
        """Yield what has arrived, and what was decided without a request."""
        while self._answered:
            future, answered_at = self._answered.popleft()
            self._on_response(*self._in_flight.pop(future), future.result(), answered_at)
        while self._outbox:
            yield self._outbox.popleft()

    def request_out_of_turn(self, request: Request) -> Future[Capture]:
        """It goes before the queue, under the same rules. Cancelling the future withdraws it."""
        host, answer = split(request.url).host, Future[Capture]()
        self._out_of_turn.setdefault(host, deque()).append((request, answer))
        self._rouse(host)
        return answer

    def take_verdict(self, item: WorkItem, page: Page, *, is_final: bool) -> list[str]:
        """Return the ids of earlier records that have now turned out to hold a wall."""
        host = split(item.capture.url).host
        self._unjudged.get(host, set()).discard(item)
        if not self._unjudged.get(host):
            self._unjudged.pop(host, None)
        twins = self._monitor.take_verdict(item, page, is_final=is_final)
        if walled := twins.members if twins else []:
            self._frontier.give_back(request for request, _ in walled)
            message = f"{host} sent one answer in place of {len(walled):,} pages; they are queued"
            self._outbox.append(Notice("host", message))
        if self._monitor.has_just_asked_to_sign_in(host):
            message = f"{host} asks to sign in at {page.url}; the login may be lost"
            self._outbox.append(Notice("login", message))
        if walled or host in self._parked or self._monitor.walls(host).needs_attention:
            self._rouse(host)
        return [record_id for _, record_id in walled]

    def next_start_at(self) -> float:
        """Return when a request may next be due, unless an answer or a verdict comes first."""
        if self._outbox:
            return 0
        own = self._waiting[0][0] if self._waiting and self._has_room() else math.inf
        has_room = len(self._slots) < self._membership.most_hosts
        return min(own, self._hosts.next_ready_at() if has_room else math.inf)

    @property
    def awaits_responses(self) -> bool:
        return bool(self._in_flight)

    def is_finished(self, now: float) -> bool:
        if self._slots or self._membership.others_are_at_work:
            return False
        return self.next_start_at() > now + LONGEST_WAIT

    def release_all(self, now: float) -> None:
        """Give back every lease. Requests in flight are abandoned, and repeat in the next run."""
        for slot, _ in self._in_flight.values():
            slot.throttle.abandon_request(now)
        for slot in list(self._slots.values()):
            self._release(slot, work_at=now)
        self._hosts.wake(map(self._hosts.id_of, self._detours.stalled))

    def _step(self, slot: _HostSlot, now: float, takes_pages: bool) -> None:
        """Request the host's next URL, skip it, wait, or leave."""
        host = slot.lease.host
        walls = self._monitor.walls(host)
        if origin := self._detours.next_origin(host, now):
            self._send_redirected_robots(slot, origin, now)
        elif request := self._next_out_of_turn(host):
            self._ask_robots(slot, request, now)
        elif walls.must_await_verdicts(self._frontier.strategy.most_unjudged):
            self._parked[host] = slot
        elif walls.is_blocking:
            self._back_off(slot, walls.status, now)
        elif canary := self._monitor.next_canary(host):
            self._send_canary(canary)
            self._wait(slot, now)
        elif not takes_pages:
            self._wait(slot, now + _SHORT_WAIT)
        elif request := self._next_queued_request(slot, now):
            self._ask_plugins(slot, request, now)
        elif host in self._unjudged and self._frontier.has_work(slot.lease.host_id):
            # What a guess has postponed is decided on all verdicts so far, however many
            # workers there are.
            self._parked[host] = slot
        elif request := self._frontier.lease(slot.lease.host_id, now, 1, late=True):
            self._ask_plugins(slot, request, now)
        else:
            # In this order, since nobody can wake a host while it is leased.
            window = self._release(slot, work_at=None)
            if (work_at := self._frontier.next_due_at(window)) is not None:
                self._hosts.wake([slot.lease.host_id], work_at)

    def _next_out_of_turn(self, host: str) -> Request | None:
        waiting = self._out_of_turn.get(host)
        while waiting and (waiting[0][1].done() or self._frontier.scope.excludes(waiting[0][0])):
            waiting.popleft()[1].cancel()
        if not waiting:
            self._out_of_turn.pop(host, None)
        return waiting[0][0] if waiting else None

    def _answer_to(self, request: Request, host: str) -> Future[Capture] | None:
        """Only a request out of turn has one."""
        waiting = self._out_of_turn.get(host)
        return waiting[0][1] if waiting and waiting[0][0] is request else None

    def _next_queued_request(self, slot: _HostSlot, now: float) -> Request | None:
        # Lease little where requests are slow, so that new assets and hops need not wait.
        gap = slot.throttle.gap(Role.PAGE, self._options.delay)
        return self._frontier.lease(slot.lease.host_id, now, max(1, int(2 / (gap or 1e-9))))

    def _ask_plugins(self, slot: _HostSlot, request: Request, now: float) -> None:
        if slot.cleared is request:
            self._ask_robots(slot, request, now)
        elif not (request.is_trusted or self._may_serve_untrusted(slot, request)):
            self._wait(slot, now + _SHORT_WAIT)
        elif isinstance(answer := self._frontier.before_request(request), Skip):
            self._skip(slot, request, answer, now)
        elif answer:
            self._frontier.pop(slot.lease.host_id)
            self._wait(slot, now)
        else:
            slot.cleared = request
            self._ask_robots(slot, request, now)

    def _may_serve_untrusted(self, slot: _HostSlot, request: Request) -> bool:
        """Endless subdomains would otherwise all be asked before the first had been judged."""
        domain = domain_of(request.url)
        if slot.untrusted_in is None and self._untrusted_hosts[domain] < _MOST_UNTRUSTED_HOSTS:
            slot.untrusted_in = domain
            self._untrusted_hosts[domain] += 1
        return slot.untrusted_in is not None

    def _ask_robots(self, slot: _HostSlot, request: Request, now: float) -> None:
        """Let robots.txt decide, getting it first if need be."""
        rules = self._frontier.robots.lookup(request)
        if isinstance(rules, Request) and split(rules.url).host != slot.lease.host:
            self._detours.stalled.add(slot.lease.host)
            self._release(slot, work_at=None)
        elif isinstance(rules, Request):
            slot.robots_origin = split(request.url).origin
            self._send_when_due(slot, rules, now)
        elif isinstance(rules, Failure):
            self._skip(slot, request, Skip(rules.reason, rules.detail), now)
        elif ignores_robots_of(self._options, request.url):
            self._send_when_due(slot, request, now)
        elif rules.allows(request.url):
            slot.throttle.crawl_delay = rules.crawl_delay
            self._send_when_due(slot, request, now)
        else:
            self._skip(slot, request, Skip(Reason.ROBOTS, "robots.txt forbids it"), now)

    def _send_redirected_robots(self, slot: _HostSlot, origin: str, now: float) -> None:
        """This host's own robots.txt goes first, for its Crawl-delay. Its rules do not apply."""
        request = self._frontier.robots.wanted_for(origin)
        assert request is not None
        own = self._frontier.robots.lookup(request)
        if isinstance(own, Request) and split(own.url).host == slot.lease.host:
            origin, request = split(request.url).origin, own
        elif isinstance(own, RobotsRules) and not ignores_robots_of(self._options, request.url):
            slot.throttle.crawl_delay = own.crawl_delay
        slot.robots_origin = origin
        self._send_when_due(slot, request, now)

    def _send_when_due(self, slot: _HostSlot, request: Request, now: float) -> None:
        due_at = max(
            slot.throttle.next_request_at(request.role, self._options.delay),
            slot.throttle.answered_at + self._monitor.walls(slot.lease.host).gap,
            request.not_before,
        )
        if due_at > now:
            self._announce_rest(slot, due_at - now)
            # A browser's request must not wait out the longer gap before a page.
            is_browsing = self._options.browser != "never" and due_at <= slot.ends_at
            self._wait(slot, min(due_at, now + _SHORT_WAIT) if is_browsing else due_at)
        elif self._tdmrep.ask_before(request, now):
            self._wait(slot, now)
        elif not self._frontier.reserve(request):
            self._wait(slot, now + _SHORT_WAIT)
        else:
            sent = self._frontier.changes.conditional(request)
            future = self._fetcher.submit(sent._replace(max_body_size=self._max_body_size(sent)))
            self._in_flight[future] = slot, request
            # The time is taken in the transfer thread: the loop's own may be from before.
            future.add_done_callback(lambda done: self._answered.append((done, self._clock.time())))
            self._wakeup.watch(future)

    def _max_body_size(self, request: Request) -> int:
        """The user's limit is meant for content, and not for the files that lead to it."""
        limits = {Role.ROBOTS: MAX_ROBOTS_SIZE, Role.SITEMAP: MAX_DECODED_SIZE}
        return limits.get(request.role, self._options.max_body_size)

    def _on_response(self, slot: _HostSlot, request: Request, capture: Capture, now: float) -> None:
        host = slot.lease.host
        slot.throttle.answered_at = now
        slot.throttle.observe(capture, now, attempt=request.attempts)
        if request.role is Role.ROBOTS and not self._answer_to(request, host):
            self._frontier.robots.receive(slot.robots_origin, capture, now)
            self._detours.pass_on(slot.robots_origin, host)
        if asks_for_rest := bool(rest_asked_for(capture, now)):
            self._hosts.keep_rest(slot.stored_lease, slot.throttle.rest_until)
        # A replay must find the robots.txt that its pages obeyed, and the next run the rest.
        is_urgent = asks_for_rest or request.role is Role.ROBOTS
        self._deliver(slot, request, WorkItem(capture, is_new=True, commits_at_once=is_urgent))
        is_new_failure = capture.failure is not None and request.attempts == 0
        good = self._monitor.walls(host).last_good
        if good and is_new_failure and slot.throttle.wants_canary:
            self._send_canary(good)
        if slot.throttle.has_stopped_answering:
            self._back_off(slot, HostStatus.DOWN, now)
        else:
            self._wait(slot, now)

    def _skip(self, slot: _HostSlot, request: Request, skip: Skip, now: float) -> None:
        capture = unsent_capture(request, Failure(skip.reason, skip.detail))
        self._deliver(slot, request, WorkItem(capture, skip=skip))
        self._wait(slot, now)

    def _deliver(self, slot: _HostSlot, request: Request, item: WorkItem) -> None:
        if request.id is not None:
            item.request = self._frontier.pop(slot.lease.host_id)
            if not item.skip:
                self._unjudged.setdefault(slot.lease.host, set()).add(item)
        elif (answer := self._answer_to(request, slot.lease.host)) and not answer.done():
            answer.set_result(item.capture)
        self._monitor.expect_verdict(item)
        self._outbox.append(item)

    def _send_canary(self, good: Request) -> None:
        """Ask again for a page that was good, to tell a broken host from broken URLs."""
        if not self._frontier.scope.excludes(good):
            self._monitor.canaries[good.url] += 1
            self.request_out_of_turn(good.as_probe())

    def _back_off(self, slot: _HostSlot, status: HostStatus, now: float) -> None:
        host = slot.lease.host
        walled = self._monitor.walls(host).walled
        self._outbox.append(
            Notice("host", f"{host} {_IN_WORDS[status]}; its queue is kept for later")
        )
        self._monitor.back_off(host, now)
        slot.throttle.failures = 0
        self._release(slot, work_at=None, status=status)
        self._frontier.give_back(walled)  # Only now are all their redirects' targets in the queue.

    def _wait(self, slot: _HostSlot, until: float) -> None:
        if until > slot.ends_at:
            self._release(slot, work_at=until)
        else:
            heapq.heappush(self._waiting, (until, next(self._tie_breaker), slot))

    def _rouse(self, host: str) -> None:
        if host in self._parked:
            self._wait(self._parked.pop(host), 0)
        elif host not in self._slots:
            self._hosts.wake([self._hosts.id_of(host)])

    def _release(
        self, slot: _HostSlot, *, work_at: float | None, status: HostStatus | None = None
    ) -> QueueWindow:
        window = self._frontier.release(slot.lease.host_id)
        rest_until = slot.throttle.next_request_at(Role.ASSET, self._options.delay)
        lease = slot.stored_lease
        self._hosts.release(lease, rest_until=rest_until, work_at=work_at, status=status)
        del self._slots[lease.host]
        if slot.untrusted_in is not None:
            self._untrusted_hosts -= Counter([slot.untrusted_in])
        return window

    def _has_room(self) -> bool:
        return len(self._in_flight) + len(self._outbox) < _MOST_REQUESTS

    def _announce_rest(self, slot: _HostSlot, seconds: float) -> None:
        throttle = slot.throttle
        is_long = seconds > LONGEST_WAIT or throttle.rest_until - throttle.answered_at >= LONG_REST
        if is_long and seconds > _LEASE_SECONDS:
            message = f"{slot.lease.host} is left alone for {seconds:,.0f} s"
            self._outbox.append(Notice("host", message))


def unsent_capture(request: Request, failure: Failure) -> Capture:
    return Capture(
        record_id=uuid.uuid4().urn,
        url=request.url,
        fetched_at=datetime.now(UTC),
        role=request.role,
        seed=request.seed,
        discovery=request.discovery,
        request_head=unsent_head(request),
        request_body=request.body,
        failure=failure,
    )
