"""Progress on stderr: a live line on a terminal, a plain line now and then elsewhere."""

import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import timedelta

from crawlsift.events import Progress
from crawlsift.units import format_count

Say = Callable[[str], None]

_PLAIN_INTERVAL = 10
_RATE_WINDOW = 20


def show_progress(progress: Progress) -> AbstractContextManager[Say]:
    """Show progress meanwhile, and provide the way to print a warning beside it."""
    return (_live if sys.stderr.isatty() else _plain)(_StatusLine(progress))


class _StatusLine:
    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._started = time.monotonic()
        self._samples = deque([(self._started, 0)])

    def __call__(self) -> str:
        progress, now = self._progress, time.monotonic()
        self._samples.append((now, progress.pages))
        while len(self._samples) > 2 and self._samples[0][0] < now - _RATE_WINDOW:
            self._samples.popleft()
        then, pages_then = self._samples[0]
        parts = [
            str(timedelta(seconds=int(now - self._started))),
            format_count(progress.pages, "page"),
            f"{(progress.pages - pages_then) / max(now - then, 0.1):,.1f}/s",
            "" if progress.queued is None else f"{progress.queued:,} queued",
            "" if progress.share_done is None else f"{progress.share_done:.0%} read",
            format_count(progress.problems, "problem"),
        ]
        return "  ".join(filter(None, parts))


@contextmanager
def _live(status: _StatusLine) -> Iterator[Say]:
    from rich.console import Console
    from rich.live import Live
    from rich.spinner import Spinner
    from rich.text import Text

    spinner = Spinner("dots")

    def render() -> Spinner:
        spinner.update(text=Text(status()))
        return spinner

    console = Console(stderr=True)
    with Live(console=console, get_renderable=render, transient=True, redirect_stdout=False):
        yield lambda line: console.print(Text(line, style="yellow"), soft_wrap=True)


@contextmanager
def _plain(status: _StatusLine) -> Iterator[Say]:
    done = threading.Event()

    def say(line: str) -> None:
        with suppress(OSError):  # A log that went away is no reason to lose a night's crawl.
            sys.stderr.write(line + "\n")

    def tick() -> None:
        while not done.wait(_PLAIN_INTERVAL):
            say(status())

    threading.Thread(target=tick, daemon=True).start()
    try:
        yield say
    finally:
        done.set()
    say(status())
