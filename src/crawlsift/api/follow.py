"""Asking the caller's ``follow`` function, be it a plain one or a coroutine function."""

from collections.abc import Awaitable, Callable
from concurrent.futures import wait
from functools import lru_cache
from inspect import isawaitable, iscoroutine

from crawlsift.api.job import Job
from crawlsift.errors import CallbackError, UsageError

_REMEMBERED_ANSWERS = 50_000
_LOOK_INTERVAL = 0.05


def asking(follow: Callable[[str], object], job: Job | None) -> Callable[[str], bool]:
    """A URL is met when it is found and when its turn comes, and should be asked about once."""

    @lru_cache(maxsize=_REMEMBERED_ANSWERS)
    def ask(url: str) -> bool:
        try:
            answer = follow(url)
            return bool(_awaited(answer, job) if isawaitable(answer) else answer)
        except Exception as error:
            raise CallbackError(error) from error

    return ask


def _awaited(answer: Awaitable[object], job: Job | None) -> object:
    """It runs in the caller's event loop, to which its clients and locks belong."""
    import asyncio

    if job is None or job.loop is None:
        if iscoroutine(answer):
            answer.close()
        raise UsageError("an async follow function needs `async for`, and cannot go to Dask")

    async def result() -> object:
        return await answer

    future = asyncio.run_coroutine_threadsafe(result(), job.loop)
    # A loop that is being left waits for this thread, and will not run the coroutine before.
    while not (future.done() or job.is_interrupted()):
        wait([future], _LOOK_INTERVAL)
    future.cancel()
    return future.result()
