"""A broad crawl: 2,000 made-up hosts that answer in 200 ms, at the default delay.

python -m benchmarks.broad [--hosts N]
"""

import argparse
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import psutil

from benchmarks.made_up_web import Web, serving

PAGES_PER_HOST = 8
LATENCY, DELAY = 0.2, 1.0


def run(hosts: int, stalled: int) -> str:
    web = Web(hosts + stalled, 3, PAGES_PER_HOST, LATENCY, stalled, keeps_log=True)
    with serving(web) as seeds, tempfile.TemporaryDirectory() as folder:
        Path(folder, "seeds.txt").write_text("\n".join(seeds))
        command = [
            sys.executable,
            "-m",
            "crawlsift",
            "crawl",
            "--seed-file",
            "seeds.txt",
            "-c",
            "c",
        ]
        with psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as crawl:
            while web.pages_served < hosts * PAGES_PER_HOST and crawl.poll() is None:
                time.sleep(0.05)
            cpu = [sum(p.cpu_times()[:2]) for p in (crawl, *crawl.children())]
            lifetime = time.time() - crawl.create_time()
            crawl.terminate()
    logs = list(web.log.values())
    seconds = max(log[-1][1] for log in logs) - min(log[0][0] for log in logs)
    gap = min(later[0] - earlier[1] for log in logs for earlier, later in pairwise(log))
    requests = sum(map(len, logs))
    polite = max(map(len, logs)) * (LATENCY + DELAY) - DELAY
    busy = " + ".join(f"{spent / lifetime:.0%}" for spent in cpu)
    return (
        f"| {hosts:,} | {stalled} | {requests / seconds:.0f} | {seconds:.1f} | {polite:.1f} |"
        f" {busy} | {gap:.3f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hosts", type=int, default=2000)
    hosts = parser.parse_args().hosts
    print(
        "| Hosts | Stalled | Requests a second | Seconds | Least that politeness allows |"
        " Cores busy: main + workers | Shortest gap |"
    )
    for count, stalled in ((hosts // 10, 0), (hosts, 0), (hosts, 10)):
        print(run(count, stalled), flush=True)


if __name__ == "__main__":
    main()
