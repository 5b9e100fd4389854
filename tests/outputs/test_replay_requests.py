"""Requests other than GET, and codings that replay tools cannot read, in exported archives."""

import gzip
import json
import subprocess
import zipfile
import zlib
from io import BytesIO

import brotli
import pytest
from warcio.archiveiterator import ArchiveIterator

from crawlsift.capture import Capture
from crawlsift.warc.writer import WarcWriter
from crawlsift.wire.compression import zstd
from crawlsift.wire.head import parse_response
from tests.support.archives import warc_record
from tests.support.outputs import audited, captured
from tests.support.prose import article
from tests.support.running import COMMAND, invoke
from tests.support.server import chunked, html, reply

FORM, JSON = "application/x-www-form-urlencoded", "application/json"
PART = '--b\r\nContent-Disposition: form-data; name="{}"{}\r\n\r\n{}\r\n'.format
REQUESTS = [
    ("HEAD", None, ""),
    ("POST", None, ""),
    ("POST", FORM, "b=1+2&a=%C3%A4%26x&c="),
    ("POST", FORM, "colour=%23fff&line=a%0Ab&rate=5%25"),
    ("POST", FORM, b"latin=\xe4"),
    ("POST", FORM, "long=" + "x" * 5000),
    ("POST", f"{JSON}; charset=utf-8", '{"a": [1, 2.0, 2.5, {"a": null}], "b": true, "ü": "x y"}'),
    ("POST", JSON, '{"query": "{ walks(n: 1) { name } }", "variables": {"": 1, "e": ""}}'),
    ("POST", JSON, "[1, 2]"),
    ("POST", JSON, "{broken"),
    ("POST", "text/plain", '{"a": 1}'),
    ("POST", "text/plain", "words"),
    ("POST", "application/octet-stream", bytes(range(256)) * 20),
    ("POST", "multipart/form-data", "no boundary"),
    (
        "POST",
        "multipart/form-data; boundary=b",
        PART("a", "", "ä 1") + PART("a", "", "") + PART("f", '; filename="f"', "x\r\ny") + "--b--",
    ),
    ("PUT", JSON, '{"a": 1}'),
    ("DELETE", JSON, '{"a": 1}'),
]


def exchanges():
    for number, (method, content_type, text) in enumerate(REQUESTS):
        body = text.encode() if isinstance(text, str) else text
        fields = f"Content-Length: {len(body)}\r\n"
        fields += f"Content-Type: {content_type}\r\n" if content_type else ""
        answer = parse_response(reply(f'{{"n": {number}}}', media_type=JSON))
        yield Capture(
            record_id=f"urn:example:{number}",
            url=f"http://a.test/{number}{'?v=1' * (number % 2)}",
            status=200,
            headers=answer.headers,
            response_head=answer.head,
            body=b"" if method == "HEAD" else answer.body,
            request_head=f"{method} / HTTP/1.1\r\n{fields}\r\n".encode(),
            request_body=body,
        )


def keys(index):
    entries = (line.split(" ", 2) for line in index.splitlines())
    return sorted(
        (key, fields["url"], fields.get("method"), fields.get("requestBody") or "")
        for key, _, text in entries
        for fields in [json.loads(text)]
    )


def indexed_by_pywb(readers, warc):
    return keys(subprocess.check_output([readers / "cdx-indexer", "-jp", warc], text=True))


@pytest.mark.parametrize("order", [1, -1], ids=["request first", "response first"])
def test_other_methods_are_keyed_as_pywb_keys_them(tmp_path, readers, order):
    records = []
    for each in exchanges():
        ids = (f"<{each.record_id}:request>", f"<{each.record_id}>")
        blocks = (each.request_head + each.request_body, each.response_head + each.body)
        records += [
            warc_record(each.url, block, kind, WARC_Record_ID=own, WARC_Concurrent_To=other)
            for kind, block, own, other in zip(
                ("request", "response"), blocks, ids, ids[::-1], strict=True
            )
        ][::order]
    collection = audited(tmp_path, records)
    expected = indexed_by_pywb(readers, tmp_path / "old.warc.gz")
    assert sorted(method for _, _, method, _ in expected) == sorted(r[0] for r in REQUESTS)
    for name in ("a.cdxj", "a.wacz"):
        invoke("export", collection, "--all", "-o", tmp_path / name)
    assert keys((tmp_path / "a.cdxj").read_text()) == expected
    with zipfile.ZipFile(tmp_path / "a.wacz") as wacz:
        assert keys(gzip.decompress(wacz.read("indexes/index.cdx.gz")).decode()) == expected
        assert indexed_by_pywb(readers, wacz.extract("archive/data.warc.gz", tmp_path)) == expected


def test_pywb_tells_the_methods_in_a_collections_own_warc(tmp_path, readers):
    writer = WarcWriter(tmp_path, 1, max_file_size=10**9)
    for capture in exchanges():
        writer.write(capture)
    writer.seal()
    found = indexed_by_pywb(readers, next(tmp_path.iterdir()))
    assert sorted(str(method) for _, _, method, _ in found) == sorted(r[0] for r in REQUESTS)


def test_every_coding_but_gzip_is_exported_decoded(tmp_path):
    text = html().encode()
    replies = {
        "zstd": reply(zstd.compress(text), Content_Encoding="zstd", Content_MD5="x"),
        "br": chunked(brotli.compress(text), 50, Content_Encoding="br"),
        "deflate": reply(zlib.compress(text), Content_Encoding="deflate"),
        "twice": reply(gzip.compress(gzip.compress(text)), Content_Encoding="gzip, x-gzip"),
        "mislabelled": reply(text, Content_Encoding="zstd"),
    }
    kept = {
        "gzip": reply(gzip.compress(text), Content_Encoding="gzip"),
        "cut": reply(zstd.compress(text)[:-9], Content_Encoding="zstd"),
    }
    records = [captured(f"http://a.test/{n}", "2020-01-01", r) for n, r in (replies | kept).items()]
    records.append(captured("http://a.test/zstd", "2021-01-01", reply(status=304)))
    invoke("export", audited(tmp_path, records), "--all", "-o", tmp_path / "a.wacz")
    with zipfile.ZipFile(tmp_path / "a.wacz") as wacz:
        warc = wacz.read("archive/data.warc.gz")
        index = gzip.decompress(wacz.read("indexes/index.cdx.gz")).splitlines()
    assert all(block in gzip.decompress(warc) for block in kept.values())
    entries = [json.loads(line.split(b" ", 2)[2]) for line in index]
    decoded = [entry for entry in entries if entry["url"].rpartition("/")[2] in replies]
    assert len(decoded) == len(replies) + 1
    for entry in decoded:
        member = BytesIO(warc[int(entry["offset"]) :][: int(entry["length"])])
        record = next(ArchiveIterator(member, check_digests="raise"))
        assert record.raw_stream.read() == text
        names = {name.lower() for name, _ in record.http_headers.headers}
        assert names.isdisjoint({"content-encoding", "transfer-encoding", "content-md5"})
        assert record.http_headers["Content-Length"] == str(len(text))
        assert record.rec_headers["WARC-Payload-Digest"] == entry["digest"]


def test_a_wacz_goes_down_a_pipe(tmp_path):
    collection = audited(tmp_path, [captured("http://a.test/", "2020-01-01", article(1))])
    invoke("export", collection, "-o", tmp_path / "a.wacz")
    piped = subprocess.check_output([COMMAND, "export", collection, "--format", "wacz"])
    with zipfile.ZipFile(BytesIO(piped)) as one, zipfile.ZipFile(tmp_path / "a.wacz") as other:
        assert list(map(one.read, one.namelist())) == list(map(other.read, other.namelist()))
