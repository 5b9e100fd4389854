"""The memory of a renderer and its browsers over many small pages.

python -m benchmarks.popups_memory [PAGES]
"""

import sys
from contextlib import suppress

import psutil

from tests.support.browser import ARTICLE, Routes, capture_of, javascript, new_renderer

_BATCH = 10
_REPORTS = 10


def megabytes() -> float:
    """Proportional set size, which counts what the processes share only once."""
    total = 0
    for process in (psutil.Process(), *psutil.Process().children(recursive=True)):
        with suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total / 1e6


def main() -> None:
    pages = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
    page = f'{ARTICLE}<script src="/app.js"></script>'
    app = javascript("window.kept = new Array(500000).fill(1); document.body.append('made')")
    peak, rendered = 0.0, 0
    with new_renderer() as renderer:
        for done in range(_BATCH, pages + 1, _BATCH):
            futures = [
                renderer.submit(capture_of(page), Routes({"/app.js": app})) for _ in range(_BATCH)
            ]
            futures[_BATCH // 2].result()
            peak = max(peak, megabytes())
            rendered += sum("made</body>" in future.result().dom for future in futures)
            if done % max(_BATCH, pages // _REPORTS) == 0:
                own = psutil.Process().memory_info().rss / 1e6
                print(f"{done:5} pages, {rendered} rendered: {peak:.0f} MB, Python {own:.0f} MB")
                peak = 0
    print(f"processes left: {len(psutil.Process().children(recursive=True))}")


if __name__ == "__main__":
    main()
