"""What telling the missing resources adds to an audit of real pages, with and without assets.

python -m benchmarks.completeness_cost DATA
"""

import io
import sys
import tempfile
from pathlib import Path
from statistics import median

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from benchmarks.audit import write_warc
from benchmarks.completeness import saved_pages
from benchmarks.measure import Cost, measure
from training.data import data_folder

ROUNDS = 3
AUDIT = "from crawlsift.cli import main; main()"
# No flag switches it off, so the audit is kept from changing its settings.
AUDIT_WITHOUT = f"""
from importlib import import_module
import_module("crawlsift.api.audit").replace = lambda settings, **changes: settings
{AUDIT}"""


def write_saved_pages(data: Path, path: Path) -> int:
    count = 0
    with path.open("wb") as file:
        writer = WARCWriter(file)
        for _, _, parts in saved_pages(data):
            count += 1
            for url, (media_type, body) in parts.items():
                head = StatusAndHeaders("200 OK", [("Content-Type", media_type)], "HTTP/1.1")
                if url.startswith("http"):
                    payload = io.BytesIO(body or b"")
                    writer.write_record(
                        writer.create_warc_record(url, "response", payload, http_headers=head)
                    )
    return count


def cost_of(program: str, warc: Path) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-c", program, "audit", str(warc), "-c", folder, "--workers=1"]
        return measure(command)


def main() -> None:
    data = data_folder(__doc__)
    print("| Archive | Pages | CPU seconds without | With | Added | Peak MB without | With |")
    with tempfile.TemporaryDirectory() as folder:
        warc = Path(folder, "pages.warc.gz")
        for name, write in (("with assets", write_saved_pages), ("without assets", write_warc)):
            count = write(data, warc)
            rounds = [[cost_of(p, warc) for p in (AUDIT_WITHOUT, AUDIT)] for _ in range(ROUNDS)]
            before, after = ([each[side] for each in rounds] for side in (0, 1))
            seconds = [median(cost.cpu_seconds for cost in costs) for costs in (before, after)]
            peaks = [max(cost.peak_megabytes for cost in costs) for costs in (before, after)]
            print(
                f"| {name} | {count} | {seconds[0]:.1f} | {seconds[1]:.1f}"
                f" | {seconds[1] / seconds[0] - 1:.0%} | {peaks[0]:.0f} | {peaks[1]:.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
