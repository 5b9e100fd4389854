"""A crawl in slices. Each is an ordinary run on the shared store, so any may die or run twice."""

import threading
import time
import uuid
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any, NamedTuple

from crawlsift.errors import UsageError
from crawlsift.events import Event, Progress, Stop
from crawlsift.features.cluster.connection import dask_client, worker_count
from crawlsift.options.declarations import Options
from crawlsift.page import Page
from crawlsift.store.address import StoreAddress
from crawlsift.store.collection import Collection
from crawlsift.store.responses import with_archived_response

# What a run has learnt of traps and walls but not yet stored ends with it, so slices are long.
_SLICE_SECONDS = 300
_SLICE_PAGES = 5000
_LOOK_INTERVAL = 0.5

ShouldStop = Callable[[], Stop | None]
CrawlFunction = Callable[[Options, Progress, ShouldStop], Generator[Event, None, Stop]]


class Slice(NamedTuple):
    events: list[Event]
    stopped_by: Stop


def with_shared_store(options: Options) -> Options:
    store = options.store or (options.collection and StoreAddress.noted_in(options.collection))
    if not (store and options.collection):
        raise UsageError("a crawl with --dask needs --store and a collection for its WARCs")
    return replace(options, store=store, collection=options.collection.absolute())


def run_slices(
    crawl: CrawlFunction,
    options: Options,
    collection: Collection,
    progress: Progress,
    should_stop: ShouldStop,
) -> Generator[Event, None, Stop]:
    """Keep one slice running on each worker."""
    assert options.dask is not None
    workers = 1 if options.workers is None else options.workers
    for_slices = replace(options, dask=None, time_limit=None, workers=workers, topic=())
    pages_before = sum(collection.seeds.pages().values())
    with dask_client(options.dask) as client, _halt_signal(client) as halt:
        running: list[Any] = []
        stop: Stop | None = None
        while running or stop is None:
            if stop is None and (stop := should_stop()):
                halt.set()
            while stop is None and len(running) < worker_count(client):
                running.append(client.submit(run_slice, crawl, for_slices, halt.name, pure=False))
            time.sleep(_LOOK_INTERVAL)
            progress.pages = sum(collection.seeds.pages().values()) - pages_before
            for future in [future for future in running if future.done()]:
                running.remove(future)
                events, stopped_by = future.result()
                progress.problems += sum(isinstance(e, Page) and not e.ok for e in events)
                for event in events:
                    if isinstance(event, Page):
                        event = with_archived_response(collection, event)
                    yield event
                if stop is None and stopped_by is not Stop.TIME_LIMIT:
                    stop = stopped_by
        return stop


def run_slice(crawl: CrawlFunction, options: Options, halt_name: str) -> Slice:
    """The task of a Dask worker. It ends as at a time limit, which lets requests finish."""
    import distributed

    halt = distributed.Event(halt_name, distributed.get_client())
    is_over, progress, deadline = threading.Event(), Progress(), time.time() + _SLICE_SECONDS

    def watch() -> None:
        try:
            while not (is_over.is_set() or halt.wait(timeout=1)):
                pass
        finally:
            is_over.set()

    def should_stop() -> Stop | None:
        is_long = progress.pages >= _SLICE_PAGES or time.time() >= deadline
        return Stop.TIME_LIMIT if is_long or is_over.is_set() else None

    threading.Thread(target=watch, daemon=True).start()
    run, events = crawl(options, progress, should_stop), list[Event]()
    try:
        while True:
            event = next(run)
            if isinstance(event, Page):  # These hold its whole capture, which need not travel.
                event = replace(event, _reading=None, _response=None)
            events.append(event)
    except StopIteration as end:
        return Slice(events, end.value)
    finally:
        is_over.set()


@contextmanager
def _halt_signal(client: Any) -> Iterator[Any]:
    import distributed

    halt = distributed.Event(uuid.uuid4().hex, client)
    try:
        yield halt
    finally:
        with suppress(OSError):
            halt.set()
