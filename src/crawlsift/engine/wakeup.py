"""Letting the engine's thread sleep until another thread has something for it."""

from concurrent.futures import Future
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from crawlsift.clock import Clock


class Wakeup:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._calls: SimpleQueue[bool] = SimpleQueue()
        self._unfinished = 0

    def watch(self, future: Future[Any]) -> None:
        self._unfinished += 1
        future.add_done_callback(lambda _: self._calls.put(True))

    def call(self) -> None:
        """End the next wait at once. Safe on any thread."""
        self._calls.put(False)

    def wait(self, seconds: float) -> None:
        if not self._unfinished and self._calls.empty():
            self._clock.sleep(seconds)  # Only time can bring more work.
            return
        with suppress(Empty):
            self._unfinished -= self._calls.get(timeout=seconds)
            while True:
                self._unfinished -= self._calls.get_nowait()
