"""Collections with a past, and the commands that read them."""

from crawlsift import audit
from tests.support.archives import gzipped, warc_record


def captured(url, date, block, **fields):
    return warc_record(url, block, date=f"{date}T12:00:00Z", **fields)


def audited(folder, records):
    """Return a collection that was made from a WARC with these records."""
    folder.mkdir(exist_ok=True)
    (folder / "old.warc.gz").write_bytes(b"".join(gzipped(records)))
    list(audit(folder / "old.warc.gz", collection=folder / "c", workers=0))
    return folder / "c"
