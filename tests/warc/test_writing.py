"""What a crawl leaves in its WARCs, as warcio reads it."""

import base64
import errno
import gzip
import hashlib
from pathlib import Path

from tests.support.running import archived, archived_responses, exported, run_crawl
from tests.support.server import PROSE, chunked, html, page, reply


def test_request_and_response_are_stored_as_on_the_wire(serve, tmp_path):
    sent = chunked(gzip.compress(html().encode()), 50, Content_Encoding="gzip", x_ODD_case=" 1 ")
    site = serve({"/": sent})
    run_crawl(site.url, collection=tmp_path, no_sitemaps=True)

    (path,) = (tmp_path / "archive").iterdir()
    stored = gzip.decompress(path.read_bytes())
    assert stored.startswith(b"WARC/1.1\r\n")
    assert b"\r\n\r\n" + sent + b"\r\n\r\n" in stored
    assert b"\r\n\r\n" + site.requests_for("/")[0].raw + b"\r\n\r\n" in stored
    warcinfo, *records = archived(tmp_path)
    request, response = (each for each in records if each["WARC-Target-URI"] == site.url)
    assert b"software: crawlsift/" in warcinfo["payload"]
    assert request["WARC-Concurrent-To"] == response["WARC-Record-ID"]
    assert request["WARC-Date"] == response["WARC-Date"]
    assert response["WARC-IP-Address"] == "127.0.0.1"


def test_the_payload_digest_does_not_depend_on_chunk_sizes(serve, tmp_path):
    body = html().encode()
    site = serve({"/": page("/7", "/100"), "/7": chunked(body, 7), "/100": chunked(body, 100)})
    run_crawl(site.url, collection=tmp_path)
    responses = archived_responses(tmp_path)
    expected = "sha1:" + base64.b32encode(hashlib.sha1(body).digest()).decode()
    assert responses["/7"]["WARC-Payload-Digest"] == expected
    assert responses["/100"]["WARC-Payload-Digest"] == expected


def test_a_pdf_comes_back_byte_for_byte(serve, tmp_path):
    pdf = b"%PDF-1.7\r\n\r\n" + bytes(range(256)) + b"\r\n"
    site = serve({"/": page("/a.pdf"), "/a.pdf": reply(pdf, media_type="application/pdf")})
    run_crawl(site.url, collection=tmp_path)
    assert archived_responses(tmp_path)["/a.pdf"]["payload"] == pdf


def test_files_rotate_and_each_record_names_its_place(serve, tmp_path):
    site = serve({"/": page(*(f"/{n}" for n in range(12)))}, default=page())
    run_crawl(site.url, collection=tmp_path, warc_size="4kB")

    files = list((tmp_path / "archive").iterdir())
    assert len(files) > 3
    assert [record["WARC-Type"] for record in archived(tmp_path)].count("warcinfo") == len(files)
    for record in exported(tmp_path):
        place = record["warc"]
        member = (tmp_path / place["file"]).read_bytes()[place["offset"] :][: place["length"]]
        assert f"WARC-Target-URI: {record['url']}\r\n".encode() in gzip.decompress(member)


def test_a_file_that_cannot_be_renamed_is_read_and_sealed_later(serve, tmp_path, monkeypatch):
    def refuse_as_windows_does(*_):
        raise PermissionError(errno.EACCES, "it is being used by another process")

    site = serve({"/": page()})
    with monkeypatch.context() as in_use:
        in_use.setattr(Path, "rename", refuse_as_windows_does)
        in_use.setattr("crawlsift.warc.writer._RENAMING_PAUSES", (0, 0))
        assert run_crawl(site.url, collection=tmp_path)["/"].ok
    assert [path.suffix for path in (tmp_path / "archive").iterdir()] == [".open"]
    assert PROSE in exported(tmp_path, "--markdown")[0]["markdown"]
    run_crawl(site.url, collection=tmp_path)
    assert "/" in archived_responses(tmp_path)
