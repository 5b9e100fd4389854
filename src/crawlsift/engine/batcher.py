"""Captures that are archived and wait for their analysis."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future

from crawlsift.analysis.result import Analysis
from crawlsift.engine.workers import AnalysisPool
from crawlsift.jobs.crawl.fetched import Fetched

_BATCH_SIZE = 24
# Beyond this no new request starts, so memory stays flat when analysis is the slowest step.
_MOST_BYTES = 32 * 2**20


class Backlog:
    """Gives analyses back in the order of arrival, which keeps a crawl breadth-first.

    An idle worker gets a capture at once. While all are busy, captures gather into batches, since
    handing over a page at a time costs a third as much as analysing it.
    """

    def __init__(self, pool: AnalysisPool, on_analysed: Callable[[object], None]) -> None:
        self._pool = pool
        self._on_analysed = on_analysed
        self._unsent: deque[Fetched] = deque()
        self._sent: deque[tuple[list[Fetched], Future[list[Analysis]]]] = deque()
        self._count = 0
        self._bytes = 0

    def __len__(self) -> int:
        return self._count

    @property
    def has_room(self) -> bool:
        return self._count < _BATCH_SIZE * (self._pool.size + 1) and self._bytes < _MOST_BYTES

    def add(self, fetched: Fetched) -> None:
        self._unsent.append(fetched)
        self._count += 1
        self._bytes += fetched.capture.size

    def analysed(self, *, wait: bool) -> Iterator[tuple[Fetched, Analysis]]:
        """Yield what is ready or, with ``wait``, everything."""
        self._feed_workers()
        while self._sent and (wait or self._sent[0][1].done()):
            batch, future = self._sent.popleft()
            analyses = future.result()
            self._feed_workers()
            for fetched, analysis in zip(batch, analyses, strict=True):
                self._count -= 1
                self._bytes -= fetched.capture.size
                yield fetched, analysis

    def _feed_workers(self) -> None:
        busy = sum(not future.done() for _, future in self._sent)
        while self._unsent and busy < max(self._pool.size, 1):
            batch = [self._unsent.popleft() for _ in range(min(len(self._unsent), _BATCH_SIZE))]
            future = self._pool.submit([fetched.capture for fetched in batch])
            future.add_done_callback(self._on_analysed)
            self._sent.append((batch, future))
            busy += not future.done()
