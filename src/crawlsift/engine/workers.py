"""Analysis in processes of its own, so that all cores work and a page can crash only itself.

The standard library's pools do not fit. They import the user's main module again or fork a
process that has threads, one dead worker breaks them for good, and their workers outlive a
``kill -9`` of the parent.
"""

import faulthandler
import gc
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Self

from crawlsift.analysis.pipeline import needs_parser
from crawlsift.analysis.result import Analysis
from crawlsift.analysis.safety import analyze_safely, broken_analysis
from crawlsift.analysis.settings import AnalysisSettings
from crawlsift.capture import Capture
from crawlsift.engine.threads import Threads
from crawlsift.errors import CrawlsiftError
from crawlsift.extensions import can_travel

SECONDS_PER_PAGE = 60
# The arrays are small, so numpy's own threads would only spin.
SINGLE_THREADED = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def usable_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class WorkerPool:
    """Starts up to ``workers`` processes, as the load asks for them. With 0 it starts none."""

    def __init__(self, settings: AnalysisSettings, workers: int | None) -> None:
        self.size = usable_cores() if workers is None else workers
        if not all(map(can_travel, (*settings.readers, *settings.detectors))):
            self.size = 0
        self.settings = settings
        self._threads = Threads[list[Analysis]](self.size, "crawlsift-analysis")
        self._own = threading.local()
        self._workers: list[_Worker] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._threads.cancel_waiting()
        self.size = 0
        for worker in self._workers:
            worker.kill()
        self._threads.join()
        for worker in self._workers:
            worker.close()

    def submit(self, captures: Sequence[Capture]) -> Future[list[Analysis]]:
        """What needs no parser, such as a video, is analysed here and now instead of being sent."""
        items = [
            capture
            if self.size and needs_parser(capture, self.settings)
            else analyze_safely(capture, self.settings)
            for capture in captures
        ]
        if any(isinstance(item, Capture) for item in items):
            return self._threads.submit(partial(self._complete, items))
        future: Future[list[Analysis]] = Future()
        future.set_result(self._complete(items))
        return future

    def _complete(self, items: list[Capture | Analysis]) -> list[Analysis]:
        captures = [item for item in items if isinstance(item, Capture)]
        analyses = iter(self._analyze_remotely(captures) if captures else ())
        return [next(analyses) if isinstance(item, Capture) else item for item in items]

    def _analyze_remotely(self, captures: Sequence[Capture]) -> list[Analysis]:
        try:
            return self._worker().analyze(captures)
        except _WorkerDiedError:
            # Find the culprit; or learn that there is none, as when the system killed the worker.
            return [self._analyze_alone(capture) for capture in captures]

    def _analyze_alone(self, capture: Capture) -> Analysis:
        try:
            return self._worker().analyze([capture])[0]
        except _WorkerDiedError as error:
            return broken_analysis(capture, str(error))

    def _worker(self) -> "_Worker":
        if not self.size:
            raise _WorkerDiedError("the pool is closed")
        worker: _Worker | None = getattr(self._own, "worker", None)
        if worker is None or worker.is_closed:
            worker = self._own.worker = _Worker()
            self._workers.append(worker)
            worker.start(self.settings)
        return worker


class _WorkerDiedError(Exception):
    pass


class _Worker:
    """A child that answers pickled requests on its standard streams until they close."""

    def __init__(self) -> None:
        self.is_closed = False
        search_path = os.pathsep.join(entry for entry in sys.path if isinstance(entry, str))
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | SINGLE_THREADED | {"PYTHONPATH": search_path},
            # Ctrl-C is for the parent to handle. Windows heeds only the second of these.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )

    def start(self, settings: AnalysisSettings) -> None:
        try:
            self._ask(settings)
        except _WorkerDiedError as error:
            raise CrawlsiftError("cannot start an analysis process; try --workers 0") from error

    def analyze(self, captures: Sequence[Capture]) -> list[Analysis]:
        return self._ask(captures)

    def _ask(self, message: object) -> list[Analysis]:
        requests, answers = self._process.stdin, self._process.stdout
        assert requests is not None
        assert answers is not None
        try:
            pickle.dump(message, requests)  # Unlike `dumps`, this makes no copy of a large body.
            requests.flush()
            answer: list[Analysis] | CrawlsiftError = pickle.load(answers)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.close()
            status = self._process.returncode
            cause = f"it took over {SECONDS_PER_PAGE} s" if status == 1 else f"status {status}"
            raise _WorkerDiedError(f"its process ended ({cause})") from None
        if isinstance(answer, CrawlsiftError):
            raise answer
        return answer

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        self.is_closed = True
        for stream in filter(None, (self._process.stdin, self._process.stdout)):
            with suppress(OSError):
                stream.close()
        self._process.wait()


def serve() -> None:
    """The main function of a worker: it is told how to analyse, and then what."""
    # An extension's C library or child may use the standard streams, so the protocol leaves them.
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    gc.set_threshold(20_000)  # Pages make many short-lived objects, and hardly any cycles.
    with Path(os.devnull).open("w") as nowhere, suppress(EOFError, OSError, pickle.UnpicklingError):
        # This watchdog is a C thread, so it also ends a page that hangs inside the parser.
        set_deadline = partial(faulthandler.dump_traceback_later, exit=True, file=nowhere)
        settings = pickle.load(requests)
        answer: list[Analysis] | CrawlsiftError = []
        while True:
            answers.write(pickle.dumps(answer))
            answers.flush()
            captures = pickle.load(requests)
            set_deadline(SECONDS_PER_PAGE)
            try:
                answer = [analyze_safely(capture, settings) for capture in captures]
            except CrawlsiftError as error:
                answer = error
            faulthandler.cancel_dump_traceback_later()
    os._exit(0)  # The parent is gone or done, so there is nothing to flush.
