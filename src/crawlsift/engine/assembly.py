"""Putting an engine together."""

from collections.abc import Iterator
from contextlib import contextmanager

from crawlsift.analysis.settings import AnalysisSettings
from crawlsift.clock import Clock
from crawlsift.engine.batcher import Batcher
from crawlsift.engine.loop import Engine
from crawlsift.engine.recorder import Recorder
from crawlsift.engine.wakeup import Wakeup
from crawlsift.engine.workers import WorkerPool
from crawlsift.events import Progress
from crawlsift.store.collection import Collection


@contextmanager
def open_engine(
    collection: Collection,
    settings: AnalysisSettings,
    workers: int | None,
    clock: Clock,
    progress: Progress,
) -> Iterator[tuple[Engine, Recorder]]:
    """Provide an engine that records into a collection."""
    with WorkerPool(settings, workers) as pool:
        batcher = Batcher(pool, wakeup := Wakeup(clock))
        recorder = Recorder(collection, batcher)
        yield Engine(batcher, wakeup, clock, recorder, progress=progress), recorder
