"""A crawl of 100,000 small made-up pages, and then one at a million with ten million queued.

Between the two, the collection's state is multiplied by ten in SQL: each row gets nine copies
with other keys, hashes and ids. That takes minutes, where crawling them would take hours.

python -m benchmarks.scale [--pages N]
"""

import argparse
import json
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

import psutil

from benchmarks.made_up_web import Web, serving

HOSTS = 50


def start(seeds: list[str], folder: str, limit: int) -> psutil.Popen:
    flags = ["-c", folder, "--delay=0", f"--page-limit={limit}", "--json"]
    command = [sys.executable, "-m", "crawlsift", "crawl", *seeds, *flags]
    return psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)


def watch(crawl: psutil.Popen, web: Web, step: int, steps: int, stored: int) -> None:
    """Print a line for each step, and one for the closing review and the report."""
    began, first, peak = time.monotonic(), web.pages_served, 0
    while web.pages_served == first and crawl.poll() is None:
        time.sleep(0.01)
    print(f"The first page was asked for after {time.monotonic() - began:.1f} s")
    print("| Pages stored | Pages per CPU second | Pages a second | Peak MB of the main process |")
    cpu_before, began = 0.0, time.monotonic()
    for done in range(step, step * steps + 1, step):
        while web.pages_served < first + done and crawl.poll() is None:
            peak = max(peak, crawl.memory_info().rss)
            time.sleep(0.1)
        cpu = sum(sum(each.cpu_times()[:2]) for each in (crawl, *crawl.children()))
        rates = " | ".join(f"{step / s:.0f}" for s in (cpu - cpu_before, time.monotonic() - began))
        print(f"| {stored + done:,} | {rates} | {peak / 1e6:.0f} |", flush=True)
        cpu_before, began = cpu, time.monotonic()
    with suppress(psutil.Error):
        while crawl.poll() is None:
            peak = max(peak, crawl.memory_info().rss)
            time.sleep(0.1)
    print(f"Closing took {time.monotonic() - began:.0f} s; the peak was then {peak / 1e6:.0f} MB")
    summary = json.loads(crawl.stdout.read())
    print(f"{summary['ok']:,} of {summary['pages']:,} ok, {summary['queued']:,} queued", flush=True)


def multiply(folder: str, factor: int) -> None:
    """The copies lie among the originals in every index, and behind them in the queues."""
    key, shift = "key || '/' || copy", f"copy * {10**8}"
    changes = {
        "urls": {"id": f"id + {shift}", "key": key, "rank": "rank + 20"},
        "histories": {"url_id": f"url_id + {shift}"},
        "texts": {"id": f"id + {shift}", "digest": "randomblob(20)"},
        "links": {"key": key},
        "bands": {"band": "abs(random()) >> 16", "seq": f"seq + {shift}"},
        "records": {
            **{column: f"{column} + {shift}" for column in ("seq", "text_id")},
            **{column: f"{column} || copy" for column in ("id", "cluster", "digest")},
            "key": key,
            "likeness": "likeness + copy",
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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=100_000)
    pages = parser.parse_args().pages
    web, step = Web(HOSTS, links_per_page=11), pages // 5
    with serving(web) as seeds, tempfile.TemporaryDirectory() as folder:
        with start(seeds, folder, pages) as crawl:
            watch(crawl, web, step, 5, stored=0)
        for part in ("state", "archive"):
            size = sum(file.stat().st_size for file in Path(folder, part).iterdir())
            print(f"{part}: {size / pages:,.0f} bytes a page", flush=True)
        multiply(folder, 10)
        with start(seeds, folder, pages + step) as crawl:
            watch(crawl, web, step, 1, stored=10 * pages)


if __name__ == "__main__":
    main()
