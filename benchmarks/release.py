"""Run a release beside the working tree: do they request and export the same, and at what cost?

python -m benchmarks.release COMMIT DATA [--rounds N] [--only NAME...]
"""

import argparse
import difflib
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

from warcio.archiveiterator import ArchiveIterator

from benchmarks.measure import Cost, measure
from tests.support import manuals, town
from tests.support.server import Site

ROOT = Path(__file__).parents[1]
# Where the demo listens, and when a page was fetched, differ from run to run.
_INCIDENTAL = re.compile(r"(?<=127\.0\.0\.1):\d+|\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\dZ)?")
_ESTIMATES = ("freshness", "age_days")


class Release:
    """Runs one version's command in a folder of its own, and keeps all that can be observed."""

    def __init__(self, source: Path, folder: Path) -> None:
        self._command = ["env", f"PYTHONPATH={source}", sys.executable, "-m", "crawlsift"]
        self._folder = folder
        self.observed: list[str] = []
        self.costs: dict[str, Cost] = {}

    def job(self, name: str, collection: str, *arguments: object) -> None:
        cost = self._run(*arguments, "--json")
        self.costs[name] = cost
        summary = json.loads(cost.output)
        for estimate in _ESTIMATES:
            (summary["recrawl"] or {}).pop(estimate, None)
        self._note(f"{name}: summary", json.dumps(summary, indent=1, sort_keys=True).splitlines())
        self._note(f"{name}: requests", _by_host(_requests(self._folder / collection)))
        everything = self._export(collection, "--all")
        urls = {record["id"]: record["url"] for record in everything}
        kept = self._export(collection, "--markdown")
        for title, records in {"all": everything, "kept": kept}.items():
            lines = ((record["url"] or "", _comparable(record, urls)) for record in records)
            self._note(f"{name}: {title}", _by_host(lines))

    def command(self, name: str, *arguments: object) -> None:
        self.costs[name] = self._run(*arguments)
        self._note(name, self.costs[name].output.splitlines())

    def _run(self, *arguments: object) -> Cost:
        command = [*self._command, *map(str, arguments)]
        return measure(command, cwd=str(self._folder), statuses=(0, 4))

    def _export(self, collection: str, *flags: str) -> list[dict]:
        lines = self._run("export", collection, *flags).output.split("\n")
        return [json.loads(line) for line in lines if line]

    def _note(self, title: str, lines: list[str]) -> None:
        self.observed += [f"{title}: {_INCIDENTAL.sub('', line)}" for line in lines]


def _requests(collection: Path) -> Iterator[tuple[str, str]]:
    for path in sorted(collection.glob("archive/*"), key=lambda path: path.stat().st_mtime):
        with path.open("rb") as file:
            for record in ArchiveIterator(file):
                if record.rec_type == "request":
                    head = " ".join(record.http_headers.to_str().split())
                    yield record.rec_headers["WARC-Target-URI"], head


def _by_host(lines: Iterator[tuple[str, str]]) -> list[str]:
    """Hosts are crawled side by side, so only the order within each is fixed."""
    return [line for _, line in sorted(lines, key=lambda pair: pair[0].split("/")[2:3])]


def _comparable(record: dict, urls: dict[str, str]) -> str:
    original = urls.get(record["duplicate_of"])
    return json.dumps(record | {"id": None, "warc": bool(record["warc"]), "duplicate_of": original})


def demo(release: Release, _: "World") -> None:
    release.job("demo", "c", "demo", "-c", "c")


def check(release: Release, world: "World") -> None:
    release.command("--version", "--version")
    release.command("check of a saved page", "check", manuals.MANUALS[0] / "about.html")
    release.command("check of a URL", "check", f"{world.manuals[0]}about.html")


def manual(release: Release, world: "World") -> None:
    release.job("crawl of two manuals", "c", "crawl", *world.manuals, "-c", "c", "--delay=0")
    release.job("recrawl of them", "c", "recrawl", "c", "--delay=0", "--policy=uniform")
    release.job("audit of them", "a", "audit", "c/archive", "-c", "a")


def conformance(release: Release, world: "World") -> None:
    archives = world.data / "conformance" / "warc"
    release.job("audit of the conformance archives", "a", "audit", archives, "-c", "a")


def made_up(release: Release, world: "World") -> None:
    """Traps, URL rules, forms and a topic, which the manuals do not bring into play."""
    flags = ("--proxy", world.proxy, "--delay=0", "--workers=0")
    release.job("made-up site", "c", "crawl", town.LIBRARY, "-c", "c", "--forms", *flags)
    release.job("recrawl of it", "c", "recrawl", "c", "--policy=uniform", *flags)
    release.job("audit of it", "a", "audit", "c/archive", "-c", "a")
    topic = ("--topic", "river harbour", "--page-limit=60")
    release.job("focused crawl of it", "f", "crawl", town.LIBRARY, "-c", "f", *topic, *flags)


class World(argparse.Namespace):
    """What both versions are run on."""

    data: Path
    manuals: list[str]
    proxy: str


Scenario = Callable[[Release, World], None]
SCENARIOS: dict[str, Scenario] = {
    f.__name__: f for f in (demo, check, manual, conformance, made_up)
}


def compare(scenario: Scenario, sources: list[Path], world: World, rounds: int) -> bool:
    runs: list[list[Release]] = [[] for _ in sources]
    for _ in range(rounds):
        for source, own in zip(sources, runs, strict=True):
            with tempfile.TemporaryDirectory() as folder:
                own.append(Release(source, Path(folder)))
                scenario(own[-1], world)
    then, now = (own[0] for own in runs)
    for name in then.costs:
        cpu = [median(run.costs[name].cpu_seconds for run in own) for own in runs]
        peak = [median(run.costs[name].peak_megabytes for run in own) for own in runs]
        print(f"| {name} | {cpu[0]:.2f} | {cpu[1]:.2f} | {peak[0]:.0f} | {peak[1]:.0f} |")
    # With analysis processes, the place of an asset among the pages is a matter of timing.
    in_order = sorted if scenario is manual else list
    observed = (in_order(release.observed) for release in (then, now))
    differences = list(difflib.unified_diff(*observed, lineterm="", n=0))
    print(f"{len(then.observed):,} observations, {len(differences):,} lines of differences")
    for line in differences[:40]:
        print(line[:400])
    return not differences


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit")
    parser.add_argument("data", type=lambda name: Path(name).resolve())
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--only", nargs="+", choices=SCENARIOS, default=list(SCENARIOS))
    world = parser.parse_args(namespace=World())
    if not manuals.are_installed():
        sys.exit(manuals.HOW_TO_GET_THEM)
    with (
        tempfile.TemporaryDirectory() as folder,
        manuals.serve_manuals() as sites,
        Site({}, default=town.Town()) as proxy,
    ):
        tree = subprocess.check_output(["git", "archive", world.commit, "src"], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", folder], input=tree, check=True)
        sources = [Path(folder, "src"), ROOT / "src"]
        subprocess.run([sys.executable, "-m", "compileall", "-q", *sources], check=True)
        world.manuals, world.proxy = list(sites), proxy.url
        print(f"| Job | CPU seconds, {world.commit} | now | Peak MB, {world.commit} | now |")
        same = [compare(SCENARIOS[name], sources, world, world.rounds) for name in world.only]
    sys.exit(0 if all(same) else 1)


if __name__ == "__main__":
    main()
