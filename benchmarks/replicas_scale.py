"""Time and memory of `crawlsift mirrors` on made-up collections of 50 pages a site.

    python -m benchmarks.replicas_scale 10000 100000

A fifth of the pages have names that all sites use, and some of those one text too. One site in 20
is a mirror, half of them under a prefix, and one site has a mirror for each 500 sites.
"""

import json
import random
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from benchmarks.measure import measure
from crawlsift.store.collection import Collection

PAGES = 50
COMMON = ("", "about/", "contact/", "blog/", "news/", "faq", "login", "terms", "privacy", "license")
INSERT = """
INSERT INTO records (id, key, fingerprint, duplicate_of, fetched_us, site, role, outcome, status,
    ok, noindex, kinds, length, informed, rendering_need, warc_id, bands, record, has_payload)
VALUES (?, ?, ?, ?, 0, '', 'page', 'content', 200, 1, 0, '', 0, 0, 0, '', '',
    '{"canonical": null}', 1)
"""


def original_of(site):
    return 0 if site % 500 == 499 else site - 1 if site % 20 == 19 else site


def rows_of(site):
    original = original_of(site)
    content, noise = random.Random(original), random.Random(-site)
    prefix = "pub/mirror/" if original != site and site % 40 == 19 else ""
    for page in range(PAGES):
        path = COMMON[page] if page < len(COMMON) else f"articles/{content.randrange(10**6)}-{page}"
        is_stock = path in ("terms", "license")
        source = random.Random(f"{path}{content.randrange(50)}") if is_stock else content
        fingerprint, duplicate_of = source.getrandbits(63), None
        if original != site:
            duplicate_of = f"{original:06}-{page:02}"
            for _ in range(noise.randrange(8)):
                fingerprint ^= 1 << noise.randrange(63)
        yield f"{site:06}-{page:02}", f"{_origin(site)}/{prefix}{path}", fingerprint, duplicate_of


def _origin(site):
    return f"https://site-{site:06}.test"


def build(folder, sites):
    with Collection.open_to_write(folder):
        pass
    with closing(sqlite3.connect(folder / "state/collection.sqlite")) as database, database:
        database.execute("PRAGMA journal_mode = OFF")
        database.executemany(INSERT, (row for site in range(sites) for row in rows_of(site)))
        origins = ([_origin(site)] for site in range(sites))
        database.executemany("INSERT INTO sites (origin) VALUES (?)", origins)


def run(sites):
    with tempfile.TemporaryDirectory() as folder:
        build(Path(folder), sites)
        output = Path(folder, "pairs.jsonl")
        command = '"$0" -m crawlsift mirrors "$1" --json > "$2"'
        cost = measure(["sh", "-c", command, sys.executable, folder, str(output)])
        pairs = [
            [int(url.removeprefix("https://site-")[:6]) for url in json.loads(line)["sites"]]
            for line in output.read_text().splitlines()
        ]
    mirrors = {site for site in range(sites) if original_of(site) != site}
    found = mirrors & {site for pair in pairs for site in pair}
    false = sum(original_of(one) != original_of(other) for one, other in pairs)
    print(
        f"| {sites:,} | {sites * PAGES:,} | {cost.cpu_seconds:.0f} | {cost.wall_seconds:.0f} |"
        f" {cost.peak_megabytes:.0f} | {len(found):,} of {len(mirrors):,} | {false} |",
        flush=True,
    )


if __name__ == "__main__":
    print("| Sites | Pages | CPU seconds | Wall seconds | Peak MB | Mirrors found | False pairs |")
    for count in sys.argv[1:]:
        run(int(count))
