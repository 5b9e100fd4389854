"""One crawl of a million small made-up pages, which leaves ten million URLs queued.

python -m benchmarks.scale [--pages N]
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.made_up_web import Web, serving

HOSTS = 50


def start(seeds: list[str], folder: str, limit: int) -> psutil.Popen:
    flags = ["-c", folder, "--delay=0", f"--page-limit={limit}", "--json"]
    command = [sys.executable, "-m", "crawlsift", "crawl", *seeds, *flags]
    return psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)


def watch(crawl: psutil.Popen, web: Web, pages: int) -> None:
    """Print a line for each tenth of the pages, and one for the closing review and the report."""
    print("| Pages | Pages per CPU second | Pages a second | Peak MB of the main process |")
    cpu_before, began, peak = 0.0, time.monotonic(), 0
    for goal in range(pages // 10, pages + 1, pages // 10):
        while web.pages_served < goal and crawl.poll() is None:
            peak = max(peak, crawl.memory_info().rss)
            time.sleep(0.1)
        cpu = sum(sum(each.cpu_times()[:2]) for each in (crawl, *crawl.children()))
        rates = (pages / 10 / spent for spent in (cpu - cpu_before, time.monotonic() - began))
        print("| {:,} | {:.0f} | {:.0f} | {:.0f} |".format(goal, *rates, peak / 1e6), flush=True)
        cpu_before, began = cpu, time.monotonic()
    with suppress(psutil.Error):
        while crawl.poll() is None:
            peak = max(peak, crawl.memory_info().rss)
            time.sleep(0.1)
    print(f"Closing took {time.monotonic() - began:.0f} s; the peak was then {peak / 1e6:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=10**6)
    pages = parser.parse_args().pages
    web = Web(HOSTS, links_per_page=11)
    with serving(web) as seeds, tempfile.TemporaryDirectory() as folder:
        with start(seeds, folder, pages) as crawl:
            watch(crawl, web, pages)
            summary = json.loads(crawl.stdout.read())
        print(f"{summary['ok']:,} of {summary['pages']:,} pages ok, {summary['queued']:,} queued")
        for part in ("state", "archive"):
            size = sum(file.stat().st_size for file in Path(folder, part).iterdir())
            print(f"{part}: {size / summary['pages']:,.0f} bytes a page", flush=True)
        began, served = time.monotonic(), web.pages_served
        with start(seeds, folder, 2 * pages) as crawl:
            while web.pages_served == served and crawl.poll() is None:
                time.sleep(0.01)
            print(f"Resuming took {time.monotonic() - began:.1f} s to the first page")
            crawl.kill()


if __name__ == "__main__":
    main()
