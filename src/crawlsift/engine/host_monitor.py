"""Backing off from hosts that have stopped serving pages, and coming back to them."""

import heapq
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple
from zlib import crc32

from crawlsift.analysis.looks import look_of
from crawlsift.analysis.result import Analysis
from crawlsift.analysis.soft_errors import is_usual_probe_of_root
from crawlsift.capture import Capture
from crawlsift.engine.served_pages import stored_look
from crawlsift.engine.work import WorkItem
from crawlsift.frontier import witnesses
from crawlsift.frontier.frontier import Frontier
from crawlsift.frontier.twins import Answer, Twins, TwinWatch
from crawlsift.frontier.walls import WallDetector, may_be_silent_wall, may_be_wall
from crawlsift.frontier.witnesses import Finding, Witness
from crawlsift.media import may_be_html
from crawlsift.page import Page, Role
from crawlsift.request import Request
from crawlsift.store.spellings import Note
from crawlsift.urls import duplicate_key, origin_of, split
from crawlsift.wire.codings import decode_body

_FIRST_BACK_OFF = 600.0
_MOST_WATCHED = 20_000
_MOST_WALL_LOOKS = 1000
_MOST_PAGES_REREAD = 5
_LONGEST_MESSAGE = 16_000
"""In bytes, of a wall that is not HTML."""


class _Inquiry(NamedTuple):
    twins: Twins | None
    """None if it is into walls that say what they are."""
    witnesses: deque[Witness]


class HostMonitor:
    """A back-off never keeps a run alive. If other hosts do, the host gets another try."""

    def __init__(self, frontier: Frontier) -> None:
        self._frontier = frontier
        self._sites, self._notes = frontier.collection.sites, frontier.collection.notes
        self._awaited: set[WorkItem] = set()
        self._signed_out: set[str] = set()
        self._walls: dict[str, WallDetector] = {}
        self._inquiries: dict[str, _Inquiry] = {}
        self._wall_looks: dict[str, list[int]] = self._notes.get(Note.WALL_LOOKS) or {}
        self.canaries: Counter[str] = Counter()
        """The URLs of those that await an answer. Other probes go out of turn too."""
        self._back_offs: Counter[str] = Counter()
        self._returns: list[tuple[float, str]] = []

    def walls(self, host: str) -> WallDetector:
        if host not in self._walls:
            if len(self._walls) >= _MOST_WATCHED:
                self._walls = {name: w for name, w in self._walls.items() if w.is_in_use}
            looks = set(self._wall_looks.get(host, ()))
            self._walls[host] = WallDetector(twins=TwinWatch(wall_looks=looks))
        return self._walls[host]

    def expect_verdict(self, item: WorkItem) -> None:
        """Only pages and canaries tell of walls."""
        is_probe = item.request is None and item.capture.role is Role.PROBE
        if is_canary := is_probe and item.capture.url in self.canaries:
            self.canaries -= Counter([item.capture.url])
        if is_canary or (item.request and item.request.may_be_page and not item.skip):
            self._awaited.add(item)
            walls = self.walls(split(item.capture.url).host)
            walls.unjudged += 1
            walls.has_login = self._frontier.scope.secrets.has_any_for(item.capture.url)

    def take_verdict(self, item: WorkItem, page: Page, *, is_final: bool) -> Twins | None:
        """Return the answers that this one has shown to be a wall, which passed for pages."""
        if item not in self._awaited:
            return None
        self._awaited.remove(item)
        request, walls = item.request, self.walls(host := split(item.capture.url).host)
        walls.unjudged -= 1
        if request is None:
            return self._hear(host, _outline(item, page))
        if (is_final and page.role is Role.PAGE) or page.location:
            walls.observe(request, page)
        elif not is_final:
            walls.observe_retried(request, page)
        outline = _outline(item, page) if may_be_silent_wall(request, page) else None
        if outline and outline.look is not None:
            walls.twins.observe(Answer(request, outline))
        return None

    def next_canary(self, host: str) -> Request | None:
        """Return what to ask for before the host's queue goes on. No verdict may be pending."""
        walls = self.walls(host)
        while walls.is_suspect:
            if host not in self._inquiries:
                self._inquiries[host] = self._open_inquiry(walls)
            waiting = self._inquiries[host].witnesses
            while waiting and self._frontier.scope.excludes(waiting[0].request):
                waiting.popleft()
            if waiting:
                return waiting[0].request
            self._clear(host)
        self._inquiries.pop(host, None)
        return None

    def has_just_asked_to_sign_in(self, host: str) -> bool:
        is_news = self.walls(host).wants_login and host not in self._signed_out
        if is_news:
            self._signed_out.add(host)
        return is_news

    def back_off(self, host: str, now: float) -> None:
        heapq.heappush(self._returns, (now + _FIRST_BACK_OFF * 2 ** self._back_offs[host], host))
        self._back_offs[host] += 1
        self._inquiries.pop(host, None)
        old = self.walls(host)
        self._walls[host] = WallDetector(old.unjudged, last_good=old.last_good, twins=old.twins)

    def due_for_another_try(self, now: float) -> Iterator[str]:
        while self._returns and self._returns[0][0] <= now:
            yield heapq.heappop(self._returns)[1]

    def _open_inquiry(self, walls: WallDetector) -> _Inquiry:
        if first := walls.first_suspect:
            stored = None if walls.last_good else next(self._good_answers(first), None)
            home = first._replace(url=f"{split(first.url).origin}/")
            good = walls.last_good or (stored.request if stored else home)
            asked = [witnesses.good_page(good, has_login=walls.has_login)]
            return _Inquiry(None, deque([*asked, *self._made_up(first, None)]))
        twins = walls.twins.due[0]
        asked = self._witnesses_for(twins)
        if self._frontier.options.forms:  # Results often look alike, and --form-limit must hold.
            asked = [witness for witness in asked if not split(witness.request.url).query]
        return _Inquiry(twins, deque(asked))

    def _witnesses_for(self, twins: Twins) -> list[Witness]:
        if twins.has_ended:
            return [witnesses.first_of(twins)]
        first = twins.first
        if (good := twins.good_before or self._stored_page_unlike(twins)) is None:
            return []  # The host has never answered otherwise.
        # The made-up URL goes first, since its answer tells an audit of the archive too.
        asked = self._made_up(first.request, first.outline.look)
        return [*asked, witnesses.good_page_among(twins, good.request), witnesses.first_of(twins)]

    def _made_up(self, first: Request, look: int | None) -> list[Witness]:
        if not self._frontier.scope.seeds[first.seed_id].rules.probes:
            return []
        probes = self._sites.probes(origin_of(duplicate_key(first.url)) or "")
        if look is not None:
            probes = [self._with_look(p) if is_usual_probe_of_root(p.page) else p for p in probes]
        return [witnesses.made_up(first, probes, look)] if probes else []

    def _stored_page_unlike(self, twins: Twins) -> Answer | None:
        own = {record_id for _, record_id in twins.members}
        others = (
            a for a in self._good_answers(twins.first.request) if a.outline.page.id not in own
        )
        for good in islice(others, _MOST_PAGES_REREAD):
            if self._with_look(good.outline).look not in (None, twins.first.outline.look):
                return good
        return None

    def _with_look(self, record: Analysis) -> Analysis:
        return replace(record, look=stored_look(self._frontier.collection, record.page))

    def _good_answers(self, beside: Request) -> Iterator[Answer]:
        """Those of earlier runs too. A canary gets no browser, so none is a rendered one."""
        for good in self._sites.good_pages(origin_of(duplicate_key(beside.url)) or ""):
            if good.page.url and not good.page.rendered:
                yield Answer(beside._replace(url=good.page.url), good)

    def _hear(self, host: str, answer: Analysis) -> Twins | None:
        walls, inquiry = self.walls(host), self._inquiries.get(host)
        if not (inquiry and inquiry.witnesses) or (
            inquiry.witnesses[0].request.url != answer.page.url
        ):
            # It was sent because requests failed.
            walls.is_blocking |= may_be_wall(answer.page)
            return None
        witness = inquiry.witnesses.popleft()
        if not witness.confirms(answer):
            if not inquiry.witnesses:
                self._clear(host)
            return None
        del self._inquiries[host]
        walls.is_blocking = witness.finding is Finding.STANDS
        if inquiry.twins:
            walls.expose(inquiry.twins)
            self._remember_looks(host, walls.twins.wall_looks)
        return inquiry.twins

    def _clear(self, host: str) -> None:
        walls = self.walls(host)
        if twins := self._inquiries.pop(host).twins:
            walls.twins.clear(twins)
        else:
            walls.clear()

    def _remember_looks(self, host: str, looks: set[int]) -> None:
        """Or a wall that lifted early in the next run would pass for a few pages."""
        self._wall_looks = self._notes.get(Note.WALL_LOOKS) or {}
        self._wall_looks.pop(host, None)
        self._wall_looks[host] = sorted(looks)
        self._notes.put(Note.WALL_LOOKS, dict([*self._wall_looks.items()][-_MOST_WALL_LOOKS:]))


def _outline(item: WorkItem, page: Page) -> Analysis:
    assert item.analysis is not None
    bare = Page(
        id=page.id,
        url=page.url,
        fetched_at=page.fetched_at,
        outcome=page.outcome,
        reason=page.reason,
        status=page.status,
        location=page.location,
        media_type=page.media_type,
        title=page.title,
        text=page.text and "",
        ok=page.ok,
        problems=page.problems,
    )
    look = item.analysis.look if may_be_html(page.media_type) and not page.location else None
    if look is None:
        look = _look_without_html(item.capture, page)
    return Analysis(bare, length=item.analysis.length, look=look)


def _look_without_html(capture: Capture, page: Page) -> int | None:
    if page.location:
        return crc32(page.location.partition("?")[0].encode(errors="replace"))
    is_message = not may_be_html(page.media_type) and len(capture.body) <= _LONGEST_MESSAGE
    if not is_message or capture.lacks_payload or capture.failure:
        return None
    message = decode_body(capture.headers, capture.body).data[:_LONGEST_MESSAGE]
    return look_of([message.decode(errors="replace").replace("\\/", "/")], capture.url)
