"""The recrawl's choice of pages, replayed on real change traces beside other policies.

Every policy makes the same number of fetches each day, and starts knowing nothing. The first
year is for learning, and the other two are scored. `--first-year` scores only the second half of
the first, which is the part to tune on.
"""

import argparse
import gzip
import json
import os
import statistics
from pathlib import Path

import numpy as np

from crawlsift.features.recrawl import freshness
from crawlsift.store.history import ChangeRecord

DAY = 86400
TRACES = ("terms", "platforms", "peps", "rubylang", "handbook", "gitdocs")
POLICIES = ("uniform", "proportional", "nutch", "age")


class Replay:
    """One trace under one policy. A page that appears is fetched that day, by every policy."""

    def __init__(self, lines, window, interval, seed):
        self.start, self.interval = window["start"], interval * DAY
        self.born = np.array([line["first_seen"] for line in lines], dtype=float)
        self.changes = [np.array([*sorted(line["changes"]), np.inf]) for line in lines]
        # The first two traces watch many companies, each in a folder; the others are one site.
        has_sites = lines[0]["page"].endswith(".md") and window["name"] in TRACES[:2]
        sites = [line["page"].partition("/")[0] if has_sites else "" for line in lines]
        self.site = np.unique(sites, return_inverse=True)[1]
        phase = np.random.default_rng(seed).random(len(lines)) * self.interval
        self.is_newcomer = self.born > self.start
        self.visited = np.where(self.is_newcomer, self.born, self.start - phase)
        self.next_change = np.array(list(map(self._change_after, self.changes, self.visited)))
        self.evidence = np.zeros((len(lines), 3))
        self.nutch_interval = np.full(len(lines), float(self.interval))

    def run(self, policy, scored_days):
        """Return the mean age in days, and the mean freshness."""
        credit, ages, fresh = 0.0, [], []
        for day in range(scored_days.stop):
            now = self.start + day * DAY
            alive = np.flatnonzero(self.born <= now)
            credit += len(alive) * DAY / self.interval
            for row in alive[self._choose(policy, alive, now, int(credit))]:
                self._visit(row, now)
            credit %= 1
            if day in scored_days:
                stale_for = np.maximum(now + DAY / 2 - self.next_change[alive], 0)
                ages.append(stale_for.mean() / DAY)
                fresh.append((stale_for == 0).mean())
        return np.mean(ages), np.mean(fresh)

    def _choose(self, policy, alive, now, most):
        waited = now - self.visited[alive]
        changes, changed_time, unchanged_time = self.evidence[alive].T
        pages = freshness.KnownPages(
            site=self.site[alive],
            waited=waited,
            changes=changes,
            changed_time=changed_time,
            unchanged_time=unchanged_time,
            hinted_rate=np.full(len(alive), np.nan),
            is_announced=np.zeros(len(alive), dtype=bool),
            weight=np.ones(len(alive)),
        )
        if policy == "proportional":
            return np.argsort(-waited * freshness.Survey.of(pages).change_rates(pages))[:most]
        if policy == "nutch":
            return np.argsort(-waited / self.nutch_interval[alive])[:most]
        return freshness.best(freshness.Survey.of(pages).gains(pages, policy), most)

    def _visit(self, row, now):
        has_changed = bool(self.next_change[row] <= now)
        gap = now - self.visited[row]
        self.evidence[row] = ChangeRecord(*self.evidence[row]).after(gap, has_changed=has_changed)
        self.visited[row] = now
        self.next_change[row] = self._change_after(self.changes[row], now)
        adapted = self.nutch_interval[row] * (0.8 if has_changed else 1.4)
        self.nutch_interval[row] = min(max(adapted, DAY), 12 * self.interval)

    @staticmethod
    def _change_after(changes, moment):
        return changes[changes.searchsorted(moment, side="right")]


def compare(folder, policies, scored_days):
    windows = json.loads((folder / "windows.json").read_text())
    print("| Trace | Days between fetches | " + " | ".join(policies) + " |")
    ratios = []
    for name in TRACES:
        with gzip.open(folder / f"changes-{name}.jsonl.gz") as file:
            lines = list(map(json.loads, file))
        for interval in (30, 7):
            replays = (
                [
                    Replay(lines, windows[name] | {"name": name}, interval, seed).run(
                        policy, scored_days
                    )
                    for seed in range(3)
                ]
                for policy in policies
            )
            (age, share), *others = (np.mean(results, axis=0) for results in replays)
            cells = [f"{age:.3f} days / {share:.3f}"]
            cells += [f"{other / age:.2f} / {fresh:.3f}" for other, fresh in others]
            ratios.append(others[-1][0] / age)
            print(f"| {name} | {interval} | {' | '.join(cells)} |", flush=True)
    print(f"Age under {policies[-1]}, relative to uniform: median {statistics.median(ratios):.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-year", action="store_true")
    parser.add_argument("--data", type=Path, default=os.environ.get("CRAWLSIFT_DATA"))
    arguments = parser.parse_args()
    folder = arguments.data / "freshness"
    if arguments.first_year:
        compare(folder, ("uniform", "age"), range(180, 365))
    else:
        compare(folder, POLICIES, range(365, 1094))
