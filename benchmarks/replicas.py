"""How well each method tells copies from translations and shared themes.

    python -m benchmarks.replicas DATA_FOLDER

The pages are real. Host names, addresses and partial coverage are invented, and marked so.
"""

import csv
import gzip
import random
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from crawlsift.features.mirrors.comparison import LIMITS, Limits, compare
from crawlsift.features.mirrors.detection import detect, questions, with_answers
from crawlsift.features.mirrors.sites import Site

HARD_NEGATIVES = ("translation", "same-generator")
RELATIONS = ("copy", *HARD_NEGATIVES, "unrelated", "edition", "part-translation")
DISTANCES = range(0, 21, 2)


@dataclass
class Manuals:
    pages: dict[str, dict[str, int]]
    digests: dict[str, dict[str, str]]
    facts: dict[str, dict[str, str]]
    relations: dict[tuple[str, str], str]

    def relation(self, one, other):
        if one == other:
            return "copy"
        return self.relations.get((min(one, other), max(one, other)), "unrelated")

    def site(self, name, paths=None, prefix=""):
        pages = self.pages[name]
        return Site(f"http://{name}", {prefix + path: pages[path] for path in paths or pages})

    def works(self, pair):
        return {self.facts[name]["work"] for name in pair}


def read_manuals(folder: Path) -> Manuals:
    pages, digests = defaultdict(dict), defaultdict(dict)
    for row in _rows(folder / "replica-pages.tsv.gz"):
        path = row["path"].replace(" ", "%20")
        pages[row["site"]][path] = int.from_bytes(bytes.fromhex(row["simhash"]), signed=True)
        digests[row["site"]][path] = row["text_sha1"]
    facts = {row["site"]: row for row in _rows(folder / "replica-sites.tsv")}
    pairs = _rows(folder / "replica-pairs.tsv")
    return Manuals(pages, digests, facts, {(row["a"], row["b"]): row["relation"] for row in pairs})


def _rows(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def choose_limits(comparisons, relations) -> Limits:
    """Take the middle of the widest gap between copies and translations, part ones included."""

    def gap(distance):
        shares = defaultdict(list)
        for pair, relation in relations.items():
            tally = comparisons[distance][pair].tally
            if relation != "edition" and tally.compared >= LIMITS.pages:
                shares[relation == "copy"].append(tally.agreeing / tally.compared)
        return max(shares[False]), min(shares[True])

    distance = max(DISTANCES, key=lambda distance: gap(distance)[1] - gap(distance)[0])
    return Limits(distance, round(sum(gap(distance)) / 2, 2))


def held_out(manuals):
    """Score each pair with limits chosen on the pairs that share no work with it."""
    sites = {name: manuals.site(name) for name in manuals.pages}
    comparisons = {
        distance: {
            (a, b): compare(sites[a], sites[b], Limits(distance)) for a, b in manuals.relations
        }
        for distance in DISTANCES
    }
    chosen, flagged = {}, Counter()
    for pair, relation in manuals.relations.items():
        works = frozenset(manuals.works(pair))
        if works not in chosen:
            others = {p: r for p, r in manuals.relations.items() if not manuals.works(p) & works}
            chosen[works] = choose_limits(comparisons, others)
        limits = chosen[works]
        flagged[relation] += comparisons[limits.distance][pair].shows_copy(limits)
    print("Limits of the folds:", dict(Counter(limits[:2] for limits in chosen.values())))
    print("Limits from all works:", choose_limits(comparisons, manuals.relations)[:2])
    return flagged


def flagged_pairs(manuals, findings):
    pairs = ((one.host, other.host) for one, other in (f.sites for f in findings if f.is_replica))
    return Counter(manuals.relation(*pair) for pair in pairs)


def with_few_pages(manuals, count, draws=5):
    """Know a few random pages of each site, and then ask for more as --confirm does."""
    whole = {name: manuals.site(name) for name in manuals.pages}
    before, after = Counter(), Counter()
    for draw in range(draws):
        chance = random.Random(draw)
        sites = [
            manuals.site(name, chance.sample(sorted(pages), min(count, len(pages))))
            for name, pages in manuals.pages.items()
        ]
        findings = detect(sites)
        before += flagged_pairs(manuals, findings)
        after += flagged_pairs(manuals, [_confirmed(finding, whole) for finding in findings])
    return [{name: n / draws for name, n in counts.items()} for counts in (before, after)]


def _confirmed(finding, whole):
    asked, sites = questions(finding), []
    for site, root in zip(finding.sites, finding.comparison.roots, strict=True):
        pages, paths = whole[site.host].pages(), [root.prefix + path for path in asked]
        sites.append(site.with_pages({path: pages.get(path) for path in paths}))
    return with_answers(finding, asked, tuple(sites))


def main(folder: Path) -> None:
    manuals = read_manuals(folder / "replicas")
    prefixed = [manuals.site(name, prefix=f"/pub/{name}") for name in manuals.pages]
    rows = {
        "pairs": Counter(manuals.relation(*pair) for pair in combinations(manuals.pages, 2)),
        "limits from other works": held_out(manuals),
        "shipped limits": flagged_pairs(manuals, detect(list(map(manuals.site, manuals.pages)))),
        "each under its own prefix": flagged_pairs(manuals, detect(prefixed)),
    }
    rows["30 pages known"], rows["30 known, --confirm"] = with_few_pages(manuals, 30)
    print(f"| Flagged | {' | '.join(RELATIONS)} |")
    for name, counts in rows.items():
        print(
            f"| {name} | {' | '.join(f'{counts.get(relation, 0):g}' for relation in RELATIONS)} |"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
