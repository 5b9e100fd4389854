"""A pool of threads that works for as long as its user does.

The standard library's refuses all work once the main thread has ended, although Python waits for
the others, and one of those may be crawling.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Generic, TypeVar

_T = TypeVar("_T")


class Threads(Generic[_T]):
    """Starts up to ``most``, as the load asks for them."""

    def __init__(self, most: int, name: str) -> None:
        self._most, self._name = most, name
        self._threads: list[threading.Thread] = []
        self._calls: SimpleQueue[tuple[Callable[[], _T], Future[_T]] | None] = SimpleQueue()
        self._unfinished: set[Future[_T]] = set()

    def submit(self, call: Callable[[], _T]) -> Future[_T]:
        future: Future[_T] = Future()
        self._unfinished.add(future)
        future.add_done_callback(self._unfinished.discard)
        self._calls.put((call, future))
        if len(self._threads) < min(len(self._unfinished), self._most):
            self._threads.append(threading.Thread(target=self._work, name=self._name, daemon=True))
            self._threads[-1].start()
        return future

    def cancel_waiting(self) -> None:
        for future in list(self._unfinished):
            future.cancel()

    def join(self) -> None:
        for _ in self._threads:
            self._calls.put(None)
        while self._threads:
            self._threads.pop().join()

    def _work(self) -> None:
        while job := self._calls.get():
            self._run(*job)
            del job  # Or an idle thread would hold on to a batch of pages.

    def _run(self, call: Callable[[], _T], future: Future[_T]) -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(call())
            except Exception as error:  # noqa: BLE001
                future.set_exception(error)
