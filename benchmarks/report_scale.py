"""Report and export on a made-up collection: python -m benchmarks.report_scale PAGES [DIR]

It shows what they cost at a size, and nothing about accuracy. DIR keeps the collection for the
next run.
"""

import random
import sqlite3
import sys
import tempfile
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks.measure import measure
from crawlsift.analysis.result import Analysis
from crawlsift.capture import Capture
from crawlsift.page import Kind, Page, Problem, Severity
from crawlsift.seeds import ScopeRules
from crawlsift.store.collection import Collection, is_collection
from crawlsift.wire.compression import zstd
from tests.support.prose import WORDS, prose

SEEDS = 500
MOST_STORED = 50_000
LINKS_ON_A_PAGE = 50
START, LENGTH = datetime(2026, 1, 30, 20, tzinfo=UTC), timedelta(hours=10)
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


def build(path: Path, size: int) -> None:
    chance, per_seed = random.Random(0), size // SEEDS
    names = chance.sample([f"{a}-{b}" for a in WORDS[22:] for b in WORDS[:12]], 120)
    seeds = [f"https://{names[n % 120]}{n // 120 or ''}.test/" for n in range(SEEDS)]
    texts = [prose(number, 30) for number in range(1000)]
    with Collection.open_to_write(path) as collection:
        for seed in seeds:
            collection.seeds.put(seed, ScopeRules())
        for serial in range(size):
            number, site = divmod(serial, SEEDS)
            seed, moment = seeds[site], START + LENGTH * serial / size
            url = f"{seed}articles/{number}" if number else seed
            capture = Capture(record_id=str(serial), url=url, fetched_at=moment)
            near = range(number, number + 5), range(1, LINKS_ON_A_PAGE - 4)
            links = tuple(f"{seed}articles/{n % per_seed}" for numbers in near for n in numbers)
            page = Page(id=capture.id, url=url, seed=seed, fetched_at=moment, status=200, lang="en")
            if kind := kind_of(site, number / per_seed, chance):
                status, title, evidence = JUNK[kind]
                problems = (Problem(kind, Severity.MAJOR, 0.99, (evidence,)),)
                page = replace(page, status=status, title=title, text=title, problems=problems)
            else:
                page = replace(page, title=url, text=chance.choice(texts), ok=True, links=links)
            fingerprint = chance.getrandbits(63)
            collection.records.put(capture, Analysis(page, fingerprint=fingerprint))
        collection.commit()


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


def main(size: int, kept: Path | None) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        path = kept or Path(scratch, "night")
        if not is_collection(path):
            build(path, min(size, MOST_STORED))
            multiply(path, size // MOST_STORED)
        print("| Command | CPU seconds | Peak MB | Output MB |\n|---|---|---|---|")
        for command, name in (("report", "out"), ("export", "a.jsonl"), ("export", "a.parquet")):
            output = Path(scratch, name)
            cost = measure([sys.executable, "-m", "crawlsift", command, path, "-o", output])
            written = (output / "report.html" if output.is_dir() else output).stat().st_size
            figures = f"{cost.cpu_seconds:.0f} | {cost.peak_megabytes:.0f} | {written / 1e6:.2f}"
            print(f"| `{command} -o {name}` | {figures} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]), Path(sys.argv[2]) if sys.argv[2:] else None)
