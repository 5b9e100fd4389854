"""A crawl in slices. Each is an ordinary run on the shared store, so any may die or run twice."""

import threading
import time
import uuid
from collections.abc import Generator
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from crawlsift.api.crawl import CrawlJob
from crawlsift.engine.recorder import SiteJudge
from crawlsift.engine.workers import AnalysisPool
from crawlsift.errors import UsageError
from crawlsift.events import Event
from crawlsift.features.cluster.connection import dask_client, worker_count
from crawlsift.frontier.frontier import Frontier
from crawlsift.options.declarations import Options
from crawlsift.page import Page
from crawlsift.seeds import SeedList
from crawlsift.store.address import StoreAddress
from crawlsift.store.collection import Collection
from crawlsift.summary.counts import Stop

# What a run has learnt of traps and walls but not yet stored ends with it, so slices are long.
_SLICE_SECONDS = 300
_SLICE_PAGES = 5000
_LOOK_INTERVAL = 0.5


class Slice(NamedTuple):
    events: list[Event]
    stopped_by: Stop


class DaskCrawlJob(CrawlJob):
    """This process only keeps one slice running on each worker, and sums up at the end."""

    def __init__(self, seeds: SeedList, options: Options) -> None:
        if options.collection and options.store is None:
            options = replace(options, store=StoreAddress.noted_in(options.collection))
        if options.store is None or options.collection is None:
            raise UsageError("a crawl with --dask needs --store and a collection for its WARCs")
        super().__init__(seeds, replace(options, browser="never"))
        folder = options.collection.absolute()
        self._for_slices = replace(options, collection=folder, dask=None, time_limit=None)

    def _crawl(self, frontier: Frontier, *_: Any) -> Generator[Event, None, Stop]:
        assert self._options.dask is not None
        with dask_client(self._options.dask) as client:
            import distributed

            halt = distributed.Event(uuid.uuid4().hex, client)
            try:
                return (yield from self._keep_slices_running(client, halt, frontier.collection))
            finally:
                with suppress(OSError):
                    halt.set()

    def _keep_slices_running(
        self, client: Any, halt: Any, collection: Collection
    ) -> Generator[Event, None, Stop]:
        running: list[Any] = []
        stop: Stop | None = None
        pages_before = sum(collection.seeds.pages().values())
        while running or stop is None:
            if stop is None and (stop := self._stop_from_outside()):
                halt.set()
            while stop is None and len(running) < worker_count(client):
                running.append(client.submit(run_slice, self._for_slices, halt.name, pure=False))
            time.sleep(_LOOK_INTERVAL)
            self.progress.pages = sum(collection.seeds.pages().values()) - pages_before
            for future in [future for future in running if future.done()]:
                running.remove(future)
                events, stopped_by = future.result()
                self.progress.problems += sum(isinstance(e, Page) and not e.ok for e in events)
                yield from events
                if stop is None and stopped_by is not Stop.TIME_LIMIT:
                    stop = stopped_by
        return stop


class _SliceJob(CrawlJob):
    """It ends as at a time limit, which lets the requests in flight finish."""

    def __init__(self, options: Options, halt: threading.Event) -> None:
        workers = 1 if options.workers is None else options.workers
        options = replace(options, time_limit=_SLICE_SECONDS, workers=workers, topic=())
        super().__init__(SeedList((), ()), options)
        self.stopped_by = Stop.TIME_LIMIT
        self._halt = halt

    def _stop_from_outside(self) -> Stop | None:
        is_over = self._halt.is_set() or self.progress.pages >= _SLICE_PAGES
        return Stop.TIME_LIMIT if is_over else super()._stop_from_outside()

    def _finish(
        self, collection: Collection, judge: SiteJudge, pool: AnalysisPool, stopped_by: Stop
    ) -> None:
        self.stopped_by = stopped_by


def run_slice(options: Options, halt_name: str) -> Slice:
    """The task of a Dask worker."""
    import distributed

    halt = distributed.Event(halt_name, distributed.get_client())
    is_over = threading.Event()

    def watch() -> None:
        try:
            while not (is_over.is_set() or halt.wait(timeout=1)):
                pass
        finally:
            is_over.set()

    threading.Thread(target=watch, daemon=True).start()
    job = _SliceJob(options, is_over)
    try:
        # A page's reading holds its whole capture, which need not travel.
        events = [replace(e, _reading=None) if isinstance(e, Page) else e for e in job.events()]
    finally:
        is_over.set()
    return Slice(events, job.stopped_by)
