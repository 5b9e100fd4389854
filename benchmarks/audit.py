"""Audit a WARC of real pages, beside warcio + trafilatura and beside reading and parsing alone.

python -m benchmarks.audit DATA
"""

import io
import sys
import tempfile
from itertools import islice
from pathlib import Path
from statistics import median

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from benchmarks.measure import Cost, measure
from training.data import data_folder, read_records

PAGES, ROUNDS = 500, 3
READ = """
import sys, {module}
from warcio.archiveiterator import ArchiveIterator
for record in ArchiveIterator(open(sys.argv[1], "rb")):
    {call}(record.content_stream().read().decode())
"""
AUDIT = ["-m", "crawlsift", "audit", "-c", "collection"]
CONTENDERS = {
    "crawlsift, one worker": [*AUDIT, "--workers=1"],
    "crawlsift, two workers": [*AUDIT, "--workers=2"],
    "warcio + parsing alone": ["-c", READ.format(module="turbohtml", call="turbohtml.parse")],
}
PEER = ["-c", READ.format(module="trafilatura", call="trafilatura.extract")]


def write_warc(data: Path, path: Path) -> int:
    records = list(islice(read_records(data / "content" / "wcxb-dev.jsonl.xz"), PAGES))
    head = StatusAndHeaders("200 OK", [("Content-Type", "text/html; charset=utf-8")], "HTTP/1.1")
    with path.open("wb") as file:
        writer = WARCWriter(file)
        for number, record in enumerate(records):
            body = io.BytesIO(record["html"].encode(errors="replace"))
            url = record["url"] or f"http://unknown.test/{number}"
            writer.write_record(writer.create_warc_record(url, "response", body, http_headers=head))
    return len(records)


def run(arguments: list[str], warc: Path) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        return measure([sys.executable, *arguments, str(warc)], cwd=folder)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        pages = write_warc(data_folder(__doc__), warc := Path(folder, "pages.warc.gz"))
        costs: dict[str, list[Cost]] = {name: [] for name in CONTENDERS}
        for number in range(ROUNDS):
            for name, arguments in CONTENDERS.items():
                costs[name].append(run(arguments, warc))
            if number == 0:  # It takes longer than all the others' rounds together.
                costs["warcio + trafilatura"] = [run(PEER, warc)]
    print(f"| {pages:,} pages | Pages per CPU second | Wall seconds | Peak MB |")
    rates = {}
    for name, runs in costs.items():
        rate = rates[name] = pages / median(cost.cpu_seconds for cost in runs)
        wall, peak = median(c.wall_seconds for c in runs), max(c.peak_megabytes for c in runs)
        print(f"| {name} | {rate:.1f} | {wall:.1f} | {peak:.0f} |")
    ratio = rates["crawlsift, one worker"] / rates["warcio + trafilatura"]
    print(f"\nWith one worker, crawlsift is {ratio:.1f} times as fast as warcio + trafilatura.")


if __name__ == "__main__":
    main()
