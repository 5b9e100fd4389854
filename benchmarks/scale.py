"""Crawling small made-up pages into a new collection, one of 100,000 pages, and one of a million.

Between the runs the state is multiplied in SQL: each row gets copies with other keys, hashes and
ids. That takes minutes, where crawling them would take hours.

python -m benchmarks.scale
"""

import json
import math
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

import psutil

from benchmarks.made_up_web import Web, serving
from benchmarks.measure import measure

HOSTS = 50
PAGES_PER_RUN = 12_500
FACTORS = (8, 9)


def start(seeds: list[str], folder: str, limit: int) -> psutil.Popen:
    flags = ["-c", folder, "--delay=0", f"--page-limit={limit}", "--json"]
    command = [sys.executable, "-m", "crawlsift", "crawl", *seeds, *flags]
    return psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)


def run(seeds: list[str], folder: str, web: Web, limit: int) -> str:
    """Return a row of the table."""
    began, first, peak = time.monotonic(), web.pages_served, 0
    with start(seeds, folder, limit) as crawl:

        def await_pages(count: float) -> tuple[float, float]:
            nonlocal peak
            cpu = 0.0
            with suppress(psutil.Error):
                while web.pages_served < first + count and crawl.poll() is None:
                    peak = max(peak, crawl.memory_info().rss)
                    time.sleep(0.05)
                cpu = sum(sum(each.cpu_times()[:2]) for each in (crawl, *crawl.children()))
            return time.monotonic(), cpu

        (started, cpu_before), (ended, cpu) = await_pages(1), await_pages(PAGES_PER_RUN)
        peak_while_crawling, (closed, _) = peak, await_pages(math.inf)
        summary = json.loads(crawl.stdout.read())
    state = sum(file.stat().st_size for file in Path(folder, "state").iterdir())
    return (
        f"| {summary['pages']:,} | {summary['queued']:,} | {started - began:.1f} s"
        f" | {PAGES_PER_RUN / (cpu - cpu_before):.0f} | {closed - ended:.0f} s"
        f" | {peak_while_crawling / 1e6:.0f}, {peak / 1e6:.0f} | {state / summary['pages']:,.0f} |"
    )


def multiply(folder: str, factor: int, turn: int) -> None:
    """The copies lie among the originals in every index, and behind them in the queues."""
    key, shift = f"key || '/{turn}-' || copy", f"copy * {10 ** (6 + 2 * turn)}"
    changes = {
        "urls": {"id": f"id + {shift}", "key": key, "rank": "rank + 20"},
        "histories": {"url_id": f"url_id + {shift}"},
        "texts": {"id": f"id + {shift}", "digest": "randomblob(20)"},
        "links": {"key": key},
        "bands": {"band": "abs(random()) >> 16", "seq": f"seq + {shift}"},
        "records": {
            **{column: f"{column} + {shift}" for column in ("seq", "text_id")},
            **{column: f"{column} || '-{turn}' || copy" for column in ("id", "cluster", "digest")},
            "key": key,
            "likeness": f"likeness + {shift}",
        },
    }
    with closing(sqlite3.connect(Path(folder, "state", "collection.sqlite"))) as database:
        database.executescript("PRAGMA journal_mode = OFF; PRAGMA cache_size = -2000000")
        database.execute("CREATE TEMP TABLE copies (copy INTEGER)")
        database.executemany("INSERT INTO copies VALUES (?)", [(n,) for n in range(1, factor)])
        for table, changed in changes.items():
            columns = (row[1] for row in database.execute(f"PRAGMA table_info({table})"))
            values = ", ".join(changed.get(column, column) for column in columns)
            rows = f"SELECT * FROM {table}" + " WHERE role = 'page'" * (table == "records")
            database.execute(f"INSERT INTO {table} SELECT {values} FROM copies CROSS JOIN ({rows})")
        database.commit()


def main() -> None:
    web = Web(HOSTS, links_per_page=11)
    print(
        "| Pages | Queued | First request after | Pages per CPU second | Closing"
        " | Main process, peak MB: crawling, closing | Bytes of state a page |"
    )
    with serving(web) as seeds, tempfile.TemporaryDirectory() as folder:
        print(run(seeds, folder, web, PAGES_PER_RUN), flush=True)
        for turn, factor in enumerate(FACTORS, start=1):
            multiply(folder, factor, turn)
            print(run(seeds, folder, web, (turn + 1) * PAGES_PER_RUN), flush=True)
        for url in ("1000", "1000/1-7/2-8", "never-seen"):
            cost = measure([sys.executable, "-m", "crawlsift", "why", folder, seeds[-1] + url])
            print(f"why {url}: {cost.wall_seconds:.2f} s, {cost.cpu_seconds:.2f} of them CPU")


if __name__ == "__main__":
    main()
