"""Collections with a past, and the commands that read them."""

import json

from click.testing import CliRunner

from crawlsift import audit
from crawlsift.cli import main
from tests.support.archives import gzipped, warc_record


def invoke(*arguments, status=0):
    """Run a command in this process, which spares the start of another."""
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def records_of(collection, *flags):
    return list(map(json.loads, invoke("export", collection, *flags).stdout.splitlines()))


def captured(url, date, block, **fields):
    return warc_record(url, block, date=f"{date}T12:00:00Z", **fields)


def audited(folder, records):
    """Return a collection that was made from a WARC with these records."""
    folder.mkdir(exist_ok=True)
    (folder / "old.warc.gz").write_bytes(b"".join(gzipped(records)))
    list(audit(folder / "old.warc.gz", collection=folder / "c", workers=0))
    return folder / "c"
