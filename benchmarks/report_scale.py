"""Closing, report and export on a made-up collection of many sites, with junk and broken links.

python -m benchmarks.report_scale PAGES [DIR] [--export]

It shows what they cost at a size, and nothing about accuracy. DIR keeps the collection for the
next run.
"""

import argparse
import random
import sqlite3
import sys
import tempfile
import time
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks.measure import measure
from crawlsift.analysis.result import Analysis
from crawlsift.analysis.settings import AnalysisSettings
from crawlsift.capture import Capture
from crawlsift.engine.assembly import open_engine
from crawlsift.events import Progress
from crawlsift.features.report.writing import write_report
from crawlsift.page import Kind, Page, Problem, Severity
from crawlsift.seeds import ScopeRules
from crawlsift.store.collection import Collection, is_collection
from crawlsift.wire.compression import zstd
from tests.support.prose import WORDS, prose

SEEDS = 500
MOST_STORED = 50_000
LINKS_ON_A_PAGE = 50
PAGES_OF_A_RUN = 1000
START, LENGTH = datetime(2026, 1, 30, 20, tzinfo=UTC), timedelta(hours=10)
FOOTER = "This article may be shared with a link to its source, and not be changed."
JUNK = {
    Kind.ERROR: (404, "Page not found", "HTTP status 404 Not Found"),
    Kind.CAPTCHA: (403, "Just a moment...", 'title: "Just a moment..."'),
    Kind.PLACEHOLDER: (200, "This domain is for sale", 'heading: "Buy this domain"'),
    Kind.UNRENDERED: (200, "Loading", 'text: "You need to enable JavaScript to run this app."'),
    Kind.LOGIN_WALL: (200, "Sign in", "a password field, and little else"),
}


def kind_of(site: int, progress: float, chance: random.Random) -> Kind | None:
    if site == 100:
        return Kind.PLACEHOLDER
    if site == 200:
        return Kind.CAPTCHA
    if site % 200 == 50 and progress > 0.4 + site / 1000:
        return Kind.CAPTCHA
    if progress and site % 100 == 7 and chance.random() < 0.5:
        return Kind.UNRENDERED if site % 200 == 7 else Kind.LOGIN_WALL
    return Kind.ERROR if progress and chance.random() < 0.03 else None


def made_up(seed: str, site: int, path: str, moment: datetime, progress: float, links, chance):
    url, words = seed + path, f"{seed}{path} {moment}"
    capture = Capture(record_id=words, url=url, fetched_at=moment)
    page = Page(id=capture.id, url=url, seed=seed, fetched_at=moment, status=200, lang="en")
    if kind := kind_of(site, progress, chance):
        status, title, evidence = JUNK[kind]
        problems = (Problem(kind, Severity.MAJOR, 0.99, (evidence,)),)
        page = replace(page, status=status, title=title, text=title, problems=problems)
    else:
        text = f"{prose(words, 30)}\n\n{FOOTER}"
        page = replace(page, title=url, text=text, ok=True, links=links)
    return capture, Analysis(page, fingerprint=chance.getrandbits(63))


def links_of(seed: str, number: int, per_seed: int) -> tuple[str, ...]:
    near = range(number, number + 5), range(1, LINKS_ON_A_PAGE - 4)
    return tuple(f"{seed}articles/{n % per_seed}" for numbers in near for n in numbers)


def build(path: Path, size: int) -> None:
    chance, per_seed = random.Random(0), size // SEEDS
    names = chance.sample([f"{a}-{b}" for a in WORDS[22:] for b in WORDS[:12]], 120)
    seeds = [f"https://{names[n % 120]}{n // 120 or ''}.test/" for n in range(SEEDS)]
    with Collection.open_to_write(path) as collection:
        for seed in seeds:
            collection.seeds.put(seed, ScopeRules())
        for serial in range(size):
            number, site = divmod(serial, SEEDS)
            seed, moment = seeds[site], START + LENGTH * serial / size
            name, links = f"articles/{number}" if number else "", links_of(seed, number, per_seed)
            page = made_up(seed, site, name, moment, number / per_seed, links, chance)
            collection.records.put(*page)
        collection.database.execute("UPDATE records SET cluster = id WHERE ok")
        collection.commit()


def close_run(path: Path, pages: int, sites: int, *, are_new: bool) -> float:
    """Store pages as a run does, and return the CPU seconds from the last one to the report."""
    chance, now = random.Random(), datetime.now(UTC)
    with Collection.open_to_write(path) as collection:
        seeds = [seed.url for seed in collection.seeds.all()]
        per_seed = MOST_STORED // SEEDS
        with open_engine(collection, AnalysisSettings(), 0, time, Progress()) as (_, recorder):
            for serial in range(pages):
                site, number = serial % sites, chance.randrange(1, per_seed)
                name = f"news/{chance.getrandbits(40)}" if are_new else f"articles/{number}"
                links = links_of(seeds[site], number, per_seed)
                capture, analysis = made_up(seeds[site], site, name, now, 1, links, chance)
                recorder.save(capture, analysis)
                recorder.judge(analysis, None)
            recorder.commit()
            began = time.process_time()
            recorder.finalize(lambda: False)
        write_report(collection)
    return time.process_time() - began


def multiply(path: Path, copies: int) -> None:
    """Repeat each site in further folders, which is ten times as quick as storing new records."""

    def moved_links(data: bytes, folder: str) -> bytes:
        return zstd.compress(zstd.decompress(data).replace(b".test/articles", folder.encode()), 1)

    with closing(sqlite3.connect(path / "state/collection.sqlite")) as database:
        database.create_function("moved_links", 2, moved_links)
        database.execute("PRAGMA cache_size = -500000")
        database.execute("CREATE TEMP TABLE first_links AS SELECT * FROM links")
        key = "replace(key, '.test/', '.test/' || :copy || '/')"
        changed = {
            "seq": "NULL",
            "id": "id || :copy",
            "cluster": "cluster || :copy",
            "likeness": "CASE WHEN ok THEN abs(random()) >> 7 ELSE likeness END",
            "key": key,
            "fingerprint": "abs(random())",
            "record": "replace(record, '.test/articles', :folder)",
        }
        names = [column[1] for column in database.execute("PRAGMA table_info(records)")]
        columns = ", ".join(changed.get(name, name) for name in names)
        for copy in range(1, copies):
            values = {"copy": copy, "folder": f".test/{copy}/articles", "size": MOST_STORED}
            database.execute(
                f"INSERT INTO records SELECT {columns} FROM records WHERE seq <= :size", values
            )
            database.execute(
                f"""INSERT INTO links SELECT {key}, fetched_us, moved_links(data, :folder)
                    FROM first_links""",
                values,
            )
            database.commit()


def main(size: int, kept: Path | None, *, with_exports: bool) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        path = kept or Path(scratch, "night")
        print("| Work | CPU seconds | Peak MB | Output MB |\n|---|---|---|---|")
        if not is_collection(path):
            build(path, min(size, MOST_STORED))
            multiply(path, size // MOST_STORED)
            print(f"| Closing, all pages new | {close_run(path, 0, 1, are_new=True):.1f} | | |")
        for sites, are_new in ((10, True), (SEEDS, True), (SEEDS, False)):
            seconds = close_run(path, PAGES_OF_A_RUN, sites, are_new=are_new)
            pages = f"{PAGES_OF_A_RUN:,} {'new' if are_new else 'revisited'} pages"
            print(f"| Closing, {pages} of {sites} sites | {seconds:.1f} | | |", flush=True)
        exports = [("export", "a.jsonl"), ("export", "a.parquet")] * with_exports
        for command, name in (("report", "out"), *exports):
            output = Path(scratch, name)
            cost = measure([sys.executable, "-m", "crawlsift", command, path, "-o", output])
            written = sum(file.stat().st_size for file in [*output.glob("*")] or [output])
            figures = f"{cost.cpu_seconds:.1f} | {cost.peak_megabytes:.0f} | {written / 1e6:.0f}"
            print(f"| `{command} -o {name}` | {figures} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=int)
    parser.add_argument("dir", type=Path, nargs="?")
    parser.add_argument("--export", action="store_true")
    arguments = parser.parse_args()
    main(arguments.pages, arguments.dir, with_exports=arguments.export)
