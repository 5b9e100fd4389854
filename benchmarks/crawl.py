"""Crawl two real manuals with WARC and main text, beside Scrapy + warcio + trafilatura.

python -m benchmarks.crawl [--rounds N] [--small-pages]

With --small-pages it crawls 4,000 made-up pages of 2 kB, which shows the fixed cost of a page.
"""

import argparse
import json
import sys
import tempfile
from statistics import median

from benchmarks.made_up_web import Web, serving
from benchmarks.measure import Cost, measure
from tests.support import manuals

CONTENDERS = {
    "crawlsift": ["crawlsift", "crawl", "--delay=0", "--json", "--collection"],
    "Scrapy + warcio + trafilatura": ["benchmarks.scrapy_peer"],
    "Scrapy + warcio": ["benchmarks.scrapy_peer", "--no-text"],
}
SMALL_PAGES = Web(hosts=20, pages_per_host=200, paragraphs=9)


def run(arguments: list[str], urls: list[str]) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        return measure([sys.executable, "-m", *arguments, folder, *urls])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--small-pages", action="store_true")
    given = parser.parse_args()
    if not (given.small_pages or manuals.are_installed()):
        sys.exit(manuals.HOW_TO_GET_THEM)
    rounds = given.rounds
    costs: dict[str, list[Cost]] = {name: [] for name in CONTENDERS}
    with serving(SMALL_PAGES) if given.small_pages else manuals.serve_manuals() as sites:
        for _ in range(rounds):
            for name, arguments in CONTENDERS.items():
                costs[name].append(run(arguments, list(sites)))

    print("| Crawler | Pages | Pages per CPU second | Wall seconds | Peak MB |")
    print("|---|---|---|---|---|")
    rates = []
    for name, runs in costs.items():
        pages = json.loads(runs[0].output)["pages"]
        rates.append(pages / median(cost.cpu_seconds for cost in runs))
        wall = median(cost.wall_seconds for cost in runs)
        peak = max(cost.peak_megabytes for cost in runs)
        print(f"| {name} | {pages:,} | {rates[-1]:.0f} | {wall:.1f} | {peak:.0f} |")
    ratios = " and ".join(f"{rates[0] / rate:.2f}" for rate in rates[1:])
    print(f"\ncrawlsift is {ratios} times as fast (median of {rounds} rounds).")


if __name__ == "__main__":
    main()
