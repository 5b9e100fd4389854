"""Handing captures to the workers in batches, and their analyses back in the order of arrival."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from typing import NamedTuple

from crawlsift.analysis.result import Analysis
from crawlsift.engine.wakeup import Wakeup
from crawlsift.engine.work import WorkItem
from crawlsift.engine.workers import WorkerPool

_BATCH_ITEMS, _BATCH_BYTES = 24, 2**20
# Beyond this the source takes in no more, so memory stays flat when analysis is the slowest step.
_BATCHES_PER_WORKER = 3


class _Batch(NamedTuple):
    items: list[WorkItem]
    size: int
    analyses: Future[list[Analysis]]


class Batcher:
    """An idle worker gets a capture at once. While all are busy, captures gather, since handing
    over a page at a time costs a third as much as analysing it.
    """

    def __init__(self, workers: WorkerPool, wakeup: Wakeup) -> None:
        self.workers = workers
        self._wakeup = wakeup
        self._unsent: list[WorkItem] = []
        self._unsent_bytes = 0
        self._sent: deque[_Batch] = deque()
        self._count = self._bytes = 0

    @property
    def has_room(self) -> bool:
        batches = _BATCHES_PER_WORKER * self.workers.size + 1
        return self._count < batches * _BATCH_ITEMS and self._bytes < batches * _BATCH_BYTES

    @property
    def is_idle(self) -> bool:
        return not self._count

    def submit(self, item: WorkItem) -> None:
        self._unsent.append(item)
        self._unsent_bytes += item.capture.size
        self._count += 1
        self._bytes += item.capture.size
        if len(self._unsent) >= _BATCH_ITEMS or self._unsent_bytes >= _BATCH_BYTES:
            self._send()

    def done(self, *, wait: bool = False) -> Iterator[WorkItem]:
        """Yield what is analysed or, with ``wait``, everything."""
        self._feed_idle_worker()
        while self._sent and (wait or self._sent[0].analyses.done()):
            yield from self._oldest()

    def map(self, items: Iterable[WorkItem]) -> Iterator[WorkItem]:
        """For work outside the engine's loop. What that has submitted stays where it is."""
        apart = Batcher(self.workers, self._wakeup)
        for item in items:
            apart.submit(item)
            while apart._sent and not apart.has_room:
                yield from apart._oldest()
        yield from apart.done(wait=True)

    def _oldest(self) -> list[WorkItem]:
        batch = self._sent.popleft()
        analyses = iter(batch.analyses.result())
        self._count -= len(batch.items)
        self._bytes -= batch.size
        self._feed_idle_worker()
        for item in batch.items:
            item.analysis = item.analysis or next(analyses)
        return batch.items

    def _feed_idle_worker(self) -> None:
        if self._unsent:
            busy = sum(not batch.analyses.done() for batch in self._sent)
            if busy < max(self.workers.size, 1):
                self._send()

    def _send(self) -> None:
        future = self.workers.submit([item.capture for item in self._unsent if not item.analysis])
        self._wakeup.watch(future)
        self._sent.append(_Batch(self._unsent, self._unsent_bytes, future))
        self._unsent, self._unsent_bytes = [], 0
