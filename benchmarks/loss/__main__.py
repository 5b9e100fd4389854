"""Print for each site the real pages that a crawl loses, beside the junk that it requests.

python -m benchmarks.loss [--real] [--seed N] [--only NAME...] [--workers N] [--source DIR]
"""

import argparse
import sys
from pathlib import Path

from benchmarks.loss import made_up, real
from benchmarks.loss.real.hosting import MissingPackageError
from benchmarks.loss.scoring import Command, CommandError, Score, score

TRAP_BUDGET = 100
_ROW = "{:<26}{:>6}{:>6}{:>7}{:>9}  {:<16}{:>7}"


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.loss", description=__doc__)
    parser.add_argument("--real", action="store_true", help="crawl the real sites instead")
    parser.add_argument("--seed", type=int, default=1, help="varies the sites")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="crawl just these sites")
    parser.add_argument("--workers", type=int, default=0, help="passed to the crawl")
    parser.add_argument("--source", type=Path, metavar="DIR", help="the src folder to measure")
    arguments = parser.parse_args()
    sites = made_up.SITES | real.SITES
    if unknown := set(arguments.only or ()) - set(sites):
        parser.error(f"no site {', '.join(sorted(unknown))}; there are {', '.join(sites)}")
    if arguments.source and not (arguments.source / "crawlsift").is_dir():
        parser.error(f"{arguments.source} holds no crawlsift package")
    names = arguments.only or (real.SITES if arguments.real else made_up.SITES)
    command = Command(arguments.source, arguments.workers)
    print(f"seed {arguments.seed}, workers {arguments.workers}")
    print(_ROW.format("site", "real", "lost", "junk", "surplus", "outcome", "seconds"))
    scores, failed = {}, []
    for name in names:
        try:
            with sites[name](arguments.seed) as truth:
                scores[name] = score(truth, command)
            _print_site(name, scores[name])
        except MissingPackageError as remedy:
            print(f"{name:<26}skipped; to get it: {remedy}")
        except CommandError as error:
            failed.append(name)
            print(f"{name:<26}failed: {error}")
    return _print_totals(scores, failed)


def _print_site(name: str, result: Score) -> None:
    counts = (result.real, result.lost_count, len(result.junk), result.surplus)
    print(_ROW.format(name, *counts, result.outcome, f"{result.seconds:.1f}"))
    for way, pages in result.lost.items():
        print(f"    {len(pages)} {way}, such as {pages[0]}")
    if len(result.junk) > TRAP_BUDGET:
        print(f"    the last junk request: {result.junk[-1][:100]}")
    sys.stdout.flush()


def _print_totals(scores: dict[str, Score], failed: list[str]) -> int:
    rows = [(s.real, s.lost_count, len(s.junk), s.surplus, s.seconds) for s in scores.values()]
    *counts, seconds = (sum(row[column] for row in rows) for column in range(5))
    print(_ROW.format(f"total of {len(scores)} sites", *counts, "", f"{seconds:.1f}"))
    losing = [name for name, result in scores.items() if result.lost_count]
    traps = [name for name, result in scores.items() if result.is_endless]
    misses = {
        "sites that lost pages": losing,
        "of those, called complete": [n for n in losing if scores[n].outcome == "complete"],
        f"of {len(traps)} traps, over {TRAP_BUDGET} junk requests": [
            name for name in traps if len(scores[name].junk) > TRAP_BUDGET
        ],
        "sites on which the command failed": failed,
    }
    for title, names in misses.items():
        print(f"{title}: {len(names)}", *names)
    return int(any(misses.values()))


if __name__ == "__main__":
    sys.exit(main())
