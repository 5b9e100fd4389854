"""Small archives, as other tools might write them."""

import gzip
import io
import uuid

from crawlsift.warc.captures import read_captures
from tests.support.server import page


def warc_record(url, block, kind="response", date="2020-01-01T00:00:00Z", **fields):
    fields = {
        "WARC_Type": kind,
        "WARC_Record_ID": f"<{uuid.uuid5(uuid.NAMESPACE_URL, url + date).urn}>",
        "WARC_Date": date,
        "WARC_Target_URI": url,
        "Content_Length": len(block),
        **fields,
    }
    lines = "".join(f"{name.replace('_', '-')}: {value}\r\n" for name, value in fields.items())
    return f"WARC/1.0\r\n{lines}\r\n".encode() + block + b"\r\n\r\n"


def page_records(count):
    return [warc_record(f"http://a.test/{n}", page(title=f"River {n}")) for n in range(count)]


def gzipped(records):
    return [gzip.compress(record, mtime=0) for record in records]


def read_all(data, offset=0):
    return list(read_captures(io.BytesIO(data), "test.warc", offset))
