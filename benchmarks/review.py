"""How long `crawlsift review` takes to answer, on a made-up collection.

    python -m benchmarks.review 1000000

Some made-up pages are audited, and their rows copied under other URLs: 500 pages a site, one in
ten junk, one in twenty in doubt, and look-alikes in groups of 20,000. This shows speed, no more.
"""

import json
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

from crawlsift import audit
from tests.support.archives import warc_record
from tests.support.prose import article, prose
from tests.support.server import reply

ORIGINALS = 100
ROUNDS = 30
MISSING = reply("<title>Page not found</title><h1>404: page not found</h1>")
KEY = "'https://site-' || (n / 500) || '.test/articles/' || n"
ID = "printf('%020x', n * 2654435761 % 4294967311)"
TITLE = "iif(ok, json_extract(record, '$.title'), 'Not found ' || char(97 + n / 200000))"
COPIED = {
    "seq": "n",
    "id": ID,
    "key": KEY,
    "record": f"json_set(record, '$.id', {ID}, '$.url', {KEY}, '$.title', {TITLE})",
    "digest": "'sha1:' || n",
    "certainty": "iif(n % 20 = 7, n * 7919 % 95, NULL)",
    "likeness": "iif(ok, n, 1000000000 + n / 200000)",
    "cluster": f"iif(ok, {ID}, NULL)",
}


def build(folder, size):
    """Return the id of a page whose capture is there, with 340 blocks."""
    text = "".join(f"<p>{prose(n)}</p>" for n in range(40))
    menu = "".join(f'<li><a href="/topic/{n}">Topic {n}</a></li>' for n in range(300))
    extra = f"{text}</article><nav><ul>{menu}</ul></nav><article>"
    replies = (article(n, extra=extra) if n % 10 < 9 else MISSING for n in range(ORIGINALS))
    warc = folder / "input.warc"
    warc.write_bytes(b"".join(warc_record(f"http://a.test/{n}", r) for n, r in enumerate(replies)))
    first, *_ = audit(warc, collection=folder, workers=0)
    with closing(sqlite3.connect(folder / "state/collection.sqlite")) as database, database:
        database.execute("PRAGMA journal_mode = OFF")
        database.execute("PRAGMA cache_size = -500000")
        database.execute("CREATE TEMP TABLE originals AS SELECT * FROM records")
        names = [column[1] for column in database.execute("PRAGMA table_info(records)")]
        database.execute(
            f"""WITH RECURSIVE numbers (n) AS (
                    SELECT {ORIGINALS + 1} UNION ALL SELECT n + 1 FROM numbers WHERE n < {size}
                )
                INSERT INTO records SELECT {", ".join(COPIED.get(name, name) for name in names)}
                FROM numbers CROSS JOIN originals ON originals.rowid = n % {ORIGINALS} + 1"""
        )
    with closing(sqlite3.connect(folder / "state/collection.sqlite")) as database:
        database.execute("PRAGMA journal_mode = WAL")
    return first.id


class Client:
    def __init__(self, url):
        self.origin, self.token = url.split("/?token=")
        self.opener = build_opener(ProxyHandler({}))
        self.times = []

    def ask(self, path, body=None, **query):
        url = f"{self.origin}/api/{path}?{urlencode(query | {'token': self.token})}"
        started = time.perf_counter()
        with self.opener.open(url, None if body is None else json.dumps(body).encode()) as answer:
            result = json.load(answer)
        self.times.append(time.perf_counter() - started)
        return result

    def page_through(self, most=ROUNDS, **query):
        after, pages = None, []
        while len(self.times) < most:
            answer = self.ask("pages", **query, after=json.dumps(after))
            pages += answer["pages"]
            if (after := answer["after"]) is None:
                break
        return pages

    def report(self, what):
        times, self.times = self.times, []
        print(
            f"| {what} | {len(times)} | {1000 * statistics.median(times):.0f} |"
            f" {1000 * max(times):.0f} | {sum(times):.1f} |",
            flush=True,
        )


def run(client, page_id, size):
    while client.ask("status")["is_counting"]:
        time.sleep(0.1)
    client.report("Counts, until all pages are counted")
    group = client.ask("pages", view="junk")["pages"][-1]["likeness"]
    client.times.clear()
    lists = {
        "Least certain": {"view": "queue"},
        "All pages": {},
        "One site": {"q": f"https://site-{size // 1000}.test/"},
        "One group of look-alikes": {"like": group},
        "Junk": {"view": "junk"},
        "Search in texts": {"q": "zeppelin", "text": 1},
        "A kind that no page has, to the end": {"kind": "adult", "most": size},
        "Search for one title or URL, to the end": {"q": f"articles/{size}", "most": size},
    }
    found = {}
    for what, query in lists.items():
        found[what] = client.page_through(**query)
        client.report(what)
    for _ in range(ROUNDS):
        assert client.ask(f"pages/{page_id}")["blocks"]
    client.report("A page with its blocks")
    for page in found["One group of look-alikes"][:ROUNDS]:
        client.ask(f"pages/{page['id']}")
    client.report("A junk page, with the size of its group")
    for page in found["Least certain"][:ROUNDS]:
        client.ask("labels", {"type": "page", "id": page["id"], "problems": ["ads"]})
    client.report("Correct a page")
    for _ in range(5):
        label = {"type": "page", "id": found["One group of look-alikes"][0]["id"], "problems": []}
        ids = client.ask("labels", label | {"group": True})["ids"]
        client.ask("listings", {"ids": ids[:50]})
        client.ask("undo", {})
        client.ask("listings", {"ids": ids[:50]})
    client.report(f"Correct {len(ids):,} look-alikes, list, undo, list")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        size = int(sys.argv[1])
        page_id = build(Path(folder), size)
        command = [sys.executable, "-m", "crawlsift", "review", folder]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                client = Client(server.stdout.readline().strip())
                print("| Request | Answers | Median ms | Slowest ms | Seconds in all |")
                run(client, page_id, size)
            finally:
                server.terminate()
