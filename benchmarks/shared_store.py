"""What a page costs in a shared store: small made-up pages, on PostgreSQL beside SQLite.

python -m benchmarks.shared_store
"""

import sys
import tempfile

import psutil
import psycopg

from benchmarks.made_up_web import Web, serving
from benchmarks.measure import measure
from tests.support import postgres

PAGES = 2000


def crawl(seeds: list[str], *flags: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        limits = ["--delay=0", f"--page-limit={PAGES}"]
        command = [sys.executable, "-m", "crawlsift", "crawl", *seeds, "-c", folder, *limits]
        return measure([*command, *flags]).cpu_seconds


def main() -> None:
    with serving(Web(hosts=50)) as seeds, postgres.running_server() as server:
        print(f"SQLite: {crawl(seeds) / PAGES * 1e3:.1f} ms of CPU a page")
        store = server.new_store()
        with psycopg.connect(store, autocommit=True) as connection:
            # The server's first process inherits the times of those that have ended.
            postmaster = psutil.Process(connection.info.backend_pid).parent()
            size = "SELECT pg_database_size(current_database())"
            cpu_before = sum(postmaster.cpu_times()[:4])
            (size_before,) = connection.execute(size).fetchone()
            own = crawl(seeds, "--store", store)
            (size_after,) = connection.execute(size).fetchone()
            theirs = sum(postmaster.cpu_times()[:4]) - cpu_before
    print(f"PostgreSQL: {own / PAGES * 1e3:.1f} ms in crawlsift, {theirs / PAGES * 1e3:.1f} ms in")
    print(f"the server, and {(size_after - size_before) / PAGES:,.0f} bytes a page")


if __name__ == "__main__":
    main()
