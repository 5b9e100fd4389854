"""Crawl two real manuals with WARC and main text, beside Scrapy + warcio + trafilatura.

python -m benchmarks.crawl [--rounds N]
"""

import argparse
import json
import sys
import tempfile
from statistics import median

from benchmarks.measure import Cost, measure
from tests.support import manuals

CONTENDERS = {
    "crawlsift": ["crawlsift", "crawl", "--delay=0", "--json", "--collection"],
    "Scrapy + warcio + trafilatura": ["benchmarks.scrapy_peer"],
    "Scrapy + warcio": ["benchmarks.scrapy_peer", "--no-text"],
}


def run(arguments: list[str], urls: list[str]) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        return measure([sys.executable, "-m", *arguments, folder, *urls])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    rounds = parser.parse_args().rounds
    if not manuals.are_installed():
        sys.exit(manuals.HOW_TO_GET_THEM)
    costs: dict[str, list[Cost]] = {name: [] for name in CONTENDERS}
    with manuals.serve_manuals() as sites:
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
    ratios = " and ".join(f"{rates[0] / rate:.1f}" for rate in rates[1:])
    print(f"\ncrawlsift is {ratios} times as fast (median of {rounds} rounds).")


if __name__ == "__main__":
    main()
