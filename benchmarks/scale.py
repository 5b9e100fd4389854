"""Crawling small made-up pages into a new collection, one of 100,000 pages, and one of a million.

Between the runs the state is multiplied in SQL: each row gets copies with other keys, hashes and
ids. That takes minutes, where crawling them would take hours. At each size a first run counts the
copies. A second then shows what closing and `report` cost, and a recrawl its memory.

python -m benchmarks.scale [ROWS]
"""

import json
import math
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.made_up_web import Web, serving
from benchmarks.measure import measure

HOSTS = 50
FIRST_RUN, SECOND_RUN = 1500, 1000
FACTORS = (40, 10)
COMMAND = (sys.executable, "-m", "crawlsift")


def start(seeds: list[str], folder: str, limit: int) -> psutil.Popen:
    flags = ["-c", folder, "--delay=0", f"--page-limit={limit}", "--json"]
    command = [*COMMAND, "crawl", *seeds, *flags]
    return psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)


class Run(NamedTuple):
    summary: dict
    first_request_after: float
    crawling_cpu: float
    closing_cpu: float
    crawling_peak: float
    peak: float


def run(seeds: list[str], folder: str, web: Web, pages: int, limit: int) -> Run:
    began, first, peak, cpu_seen = time.monotonic(), web.pages_served, 0, {}
    with start(seeds, folder, limit) as crawl:

        def await_pages(count: float) -> float:
            nonlocal peak
            while web.pages_served < first + count and crawl.poll() is None:
                with suppress(psutil.Error):
                    peak = max(peak, crawl.memory_info().rss / 1e6)
                    family = crawl, *crawl.children()
                    cpu_seen.update((each.pid, sum(each.cpu_times()[:2])) for each in family)
                time.sleep(0.05)
            return sum(cpu_seen.values())

        at_start, waited = await_pages(1), time.monotonic() - began
        at_last_page, crawling_peak = await_pages(pages), peak
        closing_cpu = await_pages(math.inf) - at_last_page
        summary = json.loads(crawl.stdout.read())
    return Run(summary, waited, at_last_page - at_start, closing_cpu, crawling_peak, peak)


def row(seeds: list[str], folder: str, web: Web, turn: int) -> str:
    limit = (turn + 1) * (FIRST_RUN + SECOND_RUN)
    first = run(seeds, folder, web, FIRST_RUN, limit - SECOND_RUN)
    second = run(seeds, folder, web, SECOND_RUN, limit)
    report = measure([*COMMAND, "report", folder])
    pages, queued = second.summary["pages"], second.summary["queued"]
    state = sum(file.stat().st_size for file in Path(folder, "state").iterdir())
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(folder, Path(scratch, "c"))
        flags = ["--delay=0", "--workers=0", f"--page-limit={SECOND_RUN}"]
        recrawl = measure([*COMMAND, "recrawl", copy, *flags])
    return (
        f"| {pages:,} | {queued:,} | {second.first_request_after:.1f} s"
        f" | {FIRST_RUN / first.crawling_cpu:.0f} | {first.closing_cpu:.1f}"
        f" | {second.closing_cpu:.1f} | {report.cpu_seconds:.1f}"
        f" | {second.crawling_peak:.0f}, {second.peak:.0f}"
        f" | {recrawl.cpu_seconds:.0f}, {recrawl.peak_megabytes:.0f} | {state / pages:,.0f} |"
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


def main(rows: int) -> None:
    web = Web(HOSTS, links_per_page=11)
    print(
        "| Pages | Queued | First request after | Pages per CPU second"
        " | Closing the first run, CPU s | The second | `report`"
        " | Main process, peak MB: crawling, closing"
        " | Recrawl: CPU s, peak MB | Bytes of state a page |"
    )
    with serving(web) as seeds, tempfile.TemporaryDirectory() as folder:
        print(row(seeds, folder, web, 0), flush=True)
        for turn, factor in enumerate(FACTORS[: rows - 1], start=1):
            multiply(folder, factor, turn)
            print(row(seeds, folder, web, turn), flush=True)
        for url in ("1000", "1000/1-7/2-8", "never-seen"):
            cost = measure([*COMMAND, "why", folder, seeds[-1] + url])
            print(f"why {url}: {cost.wall_seconds:.2f} s, {cost.cpu_seconds:.2f} of them CPU")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 3)
