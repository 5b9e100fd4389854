"""Past a limit, one item is refused by name, in a process with little memory and time."""

import gzip
import io
import json
import os
import subprocess
import sys
import zlib
from itertools import chain, repeat

import pytest

from crawlsift.frontier.sitemaps import read_sitemap, unpack_sitemap
from crawlsift.warc import unpacking
from crawlsift.warc.captures import read_captures
from crawlsift.wire.codings import Content
from tests.support.running import exported
from tests.support.server import html, page, redirect, reply
from tests.support.workbooks import PARTS, SHEET, STRINGS, zipped

resource = pytest.importorskip("resource")

_CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
if sys.platform == "linux":
    resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
"""
_COMMAND = "from crawlsift.cli import main; main()"
_EACH_SEED_FILE = """
from crawlsift.cli import main
for file in sys.argv[1:]:
    assert main(["crawl", "--seed-file", file, "-c", f"{file}.c"], standalone_mode=False) == 2
"""


def run_under_caps(*arguments, program=_COMMAND, **options):
    command = [sys.executable, "-c", _CAPPED + program, *map(str, arguments)]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    return subprocess.run(
        command, capture_output=True, encoding="utf-8", env=environment, **options
    )


def check_under_caps(*targets):
    """``check`` analyses in its own process, so a page that breaks a cap ends the command."""
    result = run_under_caps("check", "--json", *targets)
    assert result.returncode in (0, 4), result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()], result.stderr


def record(name, block, *, length=None, fields=""):
    head = f"WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: http://a.test/{name}\r\n{fields}"
    return f"{head}Content-Length: {length or len(block)}\r\n\r\n".encode() + block + b"\r\n\r\n"


def test_each_oversized_page_costs_only_itself(tmp_path):
    gigabytes = gzip.compress(b"<p>Hello<!--") + gzip.compress(b" " * 2**22, 1) * 500

    def swollen(start, piece, **headers):
        packed = gzip.compress(start) + gzip.compress(piece * (10**6 // len(piece)), 1) * 25
        return reply(packed, Content_Encoding="gzip", **headers)

    parts = (f"Content-Type: multipart/related; boundary=b{n}\n\n--b{n}\n" for n in range(1100))
    cases = {
        "tags": (reply(b"<p>a" * 2_000_000), "over 500,000 tags"),
        "end-tags": (reply(b"a</p>" * 600_000), "over 500,000 tags"),
        "blocks": (reply(b"a<hr>" * 200_001), "over 200,000 blocks"),
        "text": (swollen(b"<p>", b"word "), "over 20,971,520 bytes of text"),
        "picture": (swollen(html().encode() + b'<img src="data:;base64,', b"A"), '"ok": true'),
        "parts": (reply("\n--b" * 50_001, media_type="multipart/related"), "over 50,000 MHTML"),
        "bomb": (reply(gigabytes, Content_Encoding="gzip"), "over 67,108,864"),
        "members": (
            reply(gzip.compress(b" ") * 50_000, Content_Encoding="gzip"),
            "over 16,384 parts",
        ),
        "assets": (
            page(body="<img srcset='{}'>".format(", ".join(f"/{n}" for n in range(100_001)))),
            "only the first 100,000 assets were read",
        ),
        "header": (b"HTTP/1.1 200 OK\n" + b"a:b\n" * 3_000_000 + b"\n", "bytes of the header"),
        "mhtml": (reply("".join(parts), media_type="multipart/related"), "over 8 multipart"),
        "nesting": (reply("<div>" * 5000 + html()), '"ok": true'),
        "url": (page("/" + "a" * 9000), '"ok": true'),
        "sound": (page(), '"ok": true'),
    }
    file = tmp_path / "a.warc"
    file.write_bytes(b"".join(record(name, block) for name, (block, _) in cases.items()))
    pages, _ = check_under_caps(file)
    found = {each["url"].rpartition("/")[2]: json.dumps(each) for each in pages}
    assert {
        name: found.get(name) for name in cases if cases[name][1] not in found.get(name, "")
    } == {}


def test_each_oversized_part_of_an_archive_costs_only_itself(tmp_path):
    sound = record("sound", page())
    large = record("large", b"", length=2**28)[:-4]
    files = {
        "header.warc": record("x", b"", fields="a: b\r\n" * 200_000) + sound,
        "lengths.warc.gz": gzip.compress(record("x", b"a" * 500, length=10**9) * 3000 + sound, 1),
        "cut.warc": b"WARC/1.1\r\nA: b\r\n" * 10_000 + sound,
        "large.warc.gz": gzip.compress(large)
        + gzip.compress(b"<!--" + b" " * (2**22 - 4)) * 64
        + gzip.compress(b"\r\n\r\n" + sound),
        "many.wacz": zipped({f"{n}.warc": b"" for n in range(2001)}),
        "deep.wacz": zipped({"a.wacz": zipped({"b.wacz": zipped({"c.warc": sound})})}),
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    pages, warnings = check_under_caps(*(tmp_path / name for name in files))
    assert [each["ok"] for each in pages if each["url"].endswith("sound")] == [True] * 4
    assert any("too large to read in full" in each["notes"] for each in pages)
    for cause in ("over 1,048,576 bytes", "is cut off after", "over 2,000 archives", "over 2 deep"):
        assert cause in warnings


def test_searching_behind_damage_has_a_budget(monkeypatch):
    data = record("x", b"a" * 500, length=5000) * 200 + record("last", page()) * 20

    def bytes_read():
        file, sizes = io.BytesIO(gzip.compress(data)), []
        peek = unpacking.UnpackedStream.peek
        with monkeypatch.context() as patch:
            patch.setattr(
                unpacking.UnpackedStream, "peek", lambda s, n: sizes.append(n) or peek(s, n)
            )
            assert list(read_captures(file, "a.warc"))[-1].url.endswith("last")
        return sum(sizes)

    unbounded = bytes_read()
    monkeypatch.setattr(unpacking, "MAX_REREAD", 0)
    assert bytes_read() < unbounded / 2


def test_each_endless_reply_costs_only_itself(serve, tmp_path):
    def endless(start, piece):
        return lambda _: chain([b"HTTP/1.1 200 OK\r\n" + start], repeat(piece * 2**14, 2**15))

    too_large = "the response's header is too large"
    cases = {
        "/fields": (endless(b"", b"a: b\r\n"), too_large),
        "/line": (endless(b"a: ", b"bbbb"), too_large),
        "/sloppy": (endless(b"no colon\r\n", b"a: b\r\n"), too_large),
        "/body": (endless(b"Content-Type: video/mp4\r\n\r\n", bytes(4)), "cut at the size limit"),
        "/chunks": (
            endless(b"Transfer-Encoding: chunked\r\n\r\n", b"1\r\n \r\n"),
            "cut at the size limit",
        ),
        "/hop": (redirect("/hop/"), "too_many_redirects"),
        "/sound": (page(), '"ok": true'),
    }
    routes = {path: answer for path, (answer, _) in cases.items()}
    routes["/robots.txt"] = endless(b"Content-Type: text/plain\r\n\r\n", b"# a\n")
    start = gzip.compress(b"<urlset><url><loc>/sound</loc></url>")
    routes["/sitemap.xml"] = reply(start + gzip.compress(b" " * 2**22) * 20, media_type=None)
    site = serve(routes, default=lambda request: redirect(f"{request.target}x"))
    seeds = (site.origin + path for path in cases)
    flags = ("-c", tmp_path, "--delay", 0, "--workers", 0, "--retries", 0, "--no-probes")
    result = run_under_caps("crawl", *seeds, *flags, "--max-body-size", "200kB")
    assert result.returncode == 0, result.stderr
    assert "sitemap.xml is not read to its end: the body unpacks to over 67," in result.stderr
    records = exported(tmp_path, "--all")
    for path, (_, expected) in cases.items():
        assert expected in json.dumps([r for r in records if r["seed"] == site.origin + path]), path


def test_each_oversized_workbook_is_refused_by_name(tmp_path):
    def with_sheet(xml, strings=PARTS[STRINGS]):
        return zipped(PARTS | {SHEET: b"<sheet>%s</sheet>" % xml, STRINGS: strings})

    long_text = b"<sst><si><t>%s</t></si></sst>" % (b"a" * 2**23)
    cases = {
        "bytes when unpacked": with_sheet(b" " * 2**26),
        "2,000,000 cells": with_sheet(b'<row><c r="IV1"><v>1</v></c></row>' * 8000),
        "characters in its cells": with_sheet(b'<row><c t="s"><v>0</v></c></row>' * 999, long_text),
        "nested over 64 deep": with_sheet(b"<a>" * 10**6),
        "has a document type": with_sheet(b"", b'<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'),
    }
    files = [tmp_path / f"{number}.xlsx" for number in range(len(cases))]
    for file, content in zip(files, cases.values(), strict=True):
        file.write_bytes(content)
    result = run_under_caps(*files, program=_EACH_SEED_FILE)
    assert result.returncode == 0, result.stderr
    for cause, message in zip(cases, result.stderr.splitlines(), strict=True):
        assert cause in message


def test_a_sitemap_that_is_cut_yields_no_half_url():
    packed = gzip.compress(b"".join(b"https://a.test/%d/end\n" % n for n in range(5000)))
    content = unpack_sitemap(Content(packed[: len(packed) // 2]))
    whole = list(read_sitemap(content.data, "https://a.test/"))
    assert (len(whole) > 1000, content.cut) == (True, "the gzip data ends early")
    assert all(entry.url.endswith("/end") for entry in whole)


def test_an_image_with_too_many_pixels_is_not_decoded_and_a_wide_one_is_scaled_down():
    pytest.importorskip("PIL")

    def black_png(side):
        header = side.to_bytes(4) * 2 + b"\1\0\0\0\0"
        rows = zlib.compress(bytes((side // 8 + 1) * side), 1)
        parts = (b"IHDR" + header, b"IDAT" + rows, b"IEND")
        framed = ((len(p) - 4).to_bytes(4) + p + zlib.crc32(p).to_bytes(4) for p in parts)
        return b"\x89PNG\r\n\x1a\n" + b"".join(framed)

    program = (
        "from crawlsift.analysis.screenshots import read_pixels\n"
        "print([getattr(read_pixels(bytes.fromhex(png), screens=3), 'shape', None)"
        " for png in sys.stdin])"
    )
    images = "\n".join(black_png(side).hex() for side in (80, 8896, 9000))
    result = run_under_caps(program=program, input=images)
    assert result.stdout == "[(80, 80, 3), (2732, 2732, 3), None]\n", result.stderr
