"""Memory and speed of `... | crawlsift audit -` as the input grows, beside an audit with -c.

python -m benchmarks.streams DATA
"""

import gzip
import shlex
import sys
import tempfile
from collections.abc import Callable
from itertools import islice
from pathlib import Path

from benchmarks.measure import measure
from tests.support.archives import warc_record
from tests.support.prose import article, prose
from tests.support.server import reply
from training.data import data_folder, read_records

AUDIT = f"{shlex.quote(sys.executable)} -m crawlsift audit --workers=1"
STREAM, COLLECT = f"cat pages.warc.gz | {AUDIT} - | wc -l", f"{AUDIT} pages.warc.gz -c collection"


def compare(name: str, record: Callable[[int], bytes], sizes: tuple[int, int]) -> None:
    for count in sizes:
        with tempfile.TemporaryDirectory() as folder:
            with Path(folder, "pages.warc.gz").open("wb") as file:
                file.writelines(gzip.compress(record(number), 1) for number in range(count))
            for way in (STREAM, COLLECT) if count == sizes[0] else (STREAM,):
                cost = measure(["sh", "-c", way], cwd=folder)
                written = cost.output.strip() if way is STREAM else "with -c"
                rate, peak = count / cost.cpu_seconds, cost.peak_megabytes
                print(f"| {name} | {count:,} | {written} | {rate:.0f} | {peak:.0f} |", flush=True)


def main() -> None:
    real = read_records(data_folder(__doc__) / "content" / "wcxb-dev.jsonl.xz")
    pages = [record["html"] for record in islice(real, 500)]

    def real_page(number: int) -> bytes:
        """Each comes again on another host, under another title, and so is no duplicate."""
        html = f"<title>{prose(number, 1)}</title>{pages[number % len(pages)]}"
        return warc_record(f"http://{number}.test/page", reply(html.encode(errors="replace")))

    print("| Input | Pages | Written | Pages per CPU second | Peak MB |")
    compare("real pages", real_page, (500, 5000))
    for name, url in (("a site each", "http://{}.test/page"), ("one site", "http://a.test/{}")):
        compare(name, lambda n, url=url: warc_record(url.format(n), article(n)), (3000, 30_000))


if __name__ == "__main__":
    main()
