"""Reading on another thread, so that the engine goes on while a pipe or a server is silent."""

import threading
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from queue import Empty, Queue
from typing import Any, TypeVar

from crawlsift.engine.archive_source import Lull

_T = TypeVar("_T")
_MOST_AHEAD = 4
_TICK = 0.05
# After so much silence in all, what has come is judged without waiting for what follows it.
_TICKS_TO_FLUSH = 20
_END = object()


def in_background(items: Generator[_T, None, None]) -> Generator[_T | Lull, None, None]:
    queue: Queue[tuple[Any, Exception | None]] = Queue(_MOST_AHEAD)
    is_unwanted = threading.Event()

    def produce() -> None:
        try:
            with closing(items):
                for item in items:
                    queue.put((item, None))
                    if is_unwanted.is_set():
                        return
            queue.put((_END, None))
        except Exception as error:  # noqa: BLE001
            queue.put((_END, error))

    # It may wait for ever in a read, which nothing can interrupt.
    thread = threading.Thread(target=produce, name="crawlsift-reading", daemon=True)
    thread.start()
    try:
        yield from _consume(queue)
    finally:
        is_unwanted.set()
        with suppress(Empty):
            while True:
                queue.get_nowait()
        thread.join(4 * _TICK)


def awaited(call: Callable[[], _T]) -> Generator[Lull, None, _T]:
    results: list[_T] = []
    with closing(in_background(call() for _ in range(1))) as items:
        for item in items:
            if isinstance(item, Lull):
                yield item
            else:
                results.append(item)
    return results[0]


def _consume(queue: Queue[tuple[Any, Exception | None]]) -> Generator[Any, None, None]:
    ticks, has_news = 0, True
    while True:
        try:
            item, error = queue.get(timeout=_TICK)
        except Empty:
            ticks += has_news
            if ticks < _TICKS_TO_FLUSH:
                yield Lull.WAIT
            else:
                ticks, has_news = 0, False
                yield Lull.FLUSH
            continue
        if error:
            raise error
        if item is _END:
            return
        has_news = True
        yield item
