import base64
import gzip
import hashlib
import io
import itertools
import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawlsift.capture import Capture
from crawlsift.warc.captures import read_captures
from crawlsift.warc.records import Record, read_records
from crawlsift.warc.sources import InputFile, find_sources
from crawlsift.warc.unpacking import Damage
from crawlsift.wire.codings import decode_body
from crawlsift.wire.compression import zstd
from crawlsift.wire.head import parse_response
from tests.support.archives import gzipped, page_records, read_all, warc_record
from tests.support.server import chunked, html, page, reply

PACKINGS = {
    "plain": list,
    "gzip": gzipped,
    "zstd": lambda records: list(map(zstd.compress, records)),
}


def story(items):
    """Each capture as the last part of its URL, and each damage as its offset."""
    return [item.offset if isinstance(item, Damage) else item.url[14:] for item in items]


@pytest.mark.parametrize("packing", PACKINGS)
def test_each_record_is_found_at_its_stated_place(packing):
    members = PACKINGS[packing](page_records(5))
    data = b"".join(members)
    for capture, member in zip(read_all(data), members, strict=True):
        assert data[capture.warc.offset :][: capture.warc.length] == member
        assert read_all(data, capture.warc.offset)[0] == capture


@pytest.mark.parametrize("packing", PACKINGS)
def test_every_cut_inside_a_record_is_reported_with_its_offset(packing):
    members = PACKINGS[packing](page_records(3))
    starts = list(itertools.accumulate(map(len, members), initial=0))
    data = b"".join(members)
    for cut in range(1, len(data) + 1):
        whole = sum(end <= cut for end in starts[1:])
        told = story(read_all(data[:cut]))
        assert told[:whole] == [str(number) for number in range(whole)]
        assert told[whole : whole + 1] == ([] if cut in starts else [starts[whole]]), cut


@pytest.mark.parametrize("packing", PACKINGS)
@pytest.mark.parametrize("kept", [3, 40, 200, -30])
def test_reading_goes_on_past_a_cut_record(packing, kept):
    first, second, *rest = PACKINGS[packing](page_records(4))
    told = story(read_all(b"".join([first, second[:kept], *rest])))
    assert told == ["0", len(first), "2", "3"]


def test_a_flipped_bit_costs_one_gzip_member():
    first, second, third = gzipped(page_records(3))
    for position in range(10, len(second), 7):
        broken = second[:position] + bytes([second[position] ^ 4]) + second[position + 1 :]
        assert story(read_all(first + broken + third)) == ["0", len(first), "2"]


def test_a_flipped_bit_in_a_plain_file_is_caught_by_the_block_digest():
    block = page()
    digest = f"sha-1:{hashlib.sha1(block).hexdigest()}"
    record = warc_record("http://a.test/0", block, WARC_Block_Digest=digest)
    assert story(read_all(record)) == ["0"]
    assert story(read_all(record.replace(b"river", b"rover"))) == [0, "0"]


@pytest.mark.parametrize("packing", PACKINGS)
@pytest.mark.parametrize("length", [10**15, 700, 5, -1, "many"])
def test_a_wrong_length_does_not_swallow_the_following_records(packing, length):
    wrong = warc_record("http://a.test/x", page(), Content_Length=length)
    data = b"".join(PACKINGS[packing]([wrong, *page_records(3)]))
    assert story(read_all(data)) == [0, "0", "1", "2"]


def test_a_length_that_is_off_by_little_is_mended_and_reported():
    short = warc_record("http://a.test/x", page(), Content_Length=len(page()) - 3)
    damage, mended, _ = read_all(short + page_records(1)[0])
    assert "claims" in damage.message
    assert mended.body == html().encode()


def test_a_file_gzipped_as_a_whole_is_read():
    captures = read_all(gzip.compress(b"".join(page_records(3))))
    assert story(captures) == ["0", "1", "2"]
    assert {capture.warc.length for capture in captures} == {None}


@given(st.sampled_from(list(PACKINGS)), st.integers(0, 2000), st.integers(0, 300), st.binary())
def test_no_damage_raises_or_reaches_the_last_record(packing, start, removed, inserted):
    *members, last = PACKINGS[packing](page_records(6))
    data = b"".join(members)
    start = 4 + start % (len(data) - 4)
    assert "5" in story(read_all(data[:start] + inserted + data[start + removed :] + last))


def test_angle_brackets_are_not_part_of_the_url():
    assert read_all(warc_record("<http://a.test/>", page()))[0].url == "http://a.test/"


def test_a_plain_body_under_a_chunked_header_is_read_and_noted():
    (capture,) = read_all(warc_record("http://a.test/", reply(html(), Transfer_Encoding="chunked")))
    content = decode_body(capture.headers, capture.body)
    assert (content.data, content.notes) == (html().encode(), ("declared chunked, but is not",))


def test_both_conventions_for_the_payload_digest_are_accepted_and_named():
    message = chunked(b"some payload", 5)

    def notes(hashed):
        digest = "sha1:" + base64.b32encode(hashlib.sha1(hashed).digest()).decode()
        return read_all(warc_record("http://a.test/", message, WARC_Payload_Digest=digest))[0].notes

    assert notes(b"some payload") == ()
    assert notes(parse_response(message).body) == ("payload digest covers the chunk framing",)


@pytest.mark.parametrize("pack", [list, gzipped])
def test_arc_records_become_captures(pack):
    def entry(url, block):
        return f"{url} 192.0.2.1 20080430204825 text/html {len(block)}\n".encode() + block + b"\n"

    entries = [entry("filedesc://old.arc", b"1 0 Test\n"), entry("http://a.test/a b", page())]
    (capture,) = read_all(b"".join(pack(entries)))
    assert (capture.url, capture.status, capture.fetched_at.year) == (
        "http://a.test/a b",
        200,
        2008,
    )


def manifest(conformance, *classes):
    rows = map(json.loads, (conformance / "warc/manifest.jsonl").read_text().splitlines())
    for row in rows:
        if row["class"] in classes and not row["file"].endswith(".lz4"):
            path, *members = row["file"].split("!")
            yield row, InputFile(conformance / "warc" / path, tuple(members))


def test_all_sound_archives_give_their_records_and_bodies(conformance):
    archives = list(manifest(conformance, "sound", "zst/lz4"))
    assert len(archives) == 76
    for row, source in archives:
        with source.open() as file:
            records = list(read_records(file))
        assert [type(record) for record in records] == [Record] * row["reference"]["records"]
        assert all(isinstance(item, Capture) for item in source.read())
        assert source in find_sources(source.path)
        for number, expected in row["html200_body_sha1_by_record"].items():
            response = parse_response(records[int(number) - 1].block)
            body = decode_body(response.headers, response.body).data
            assert hashlib.sha1(body).hexdigest() == expected, (row["file"], number)


def test_broken_archives_are_reported_and_their_whole_records_read(conformance):
    for name, captures in [
        ("resiliparse/clipped.warc.gz", 0),
        ("gowarc/corrupted-mid-record.warc.gz.open", 12),
        ("gowarc/corrupted-trailing-bytes.warc.gz.open", 30),
    ]:
        items = list(InputFile(conformance / "warc" / name).read())
        assert [type(item) for item in items] == [Capture] * captures + [Damage]


def test_real_arc_files_are_read(conformance):
    for suffix in (".arc", ".arc.gz"):
        path = conformance / f"warc/ukwa/IAH-20080430204825-00000-blackbook-truncated{suffix}"
        assert [item.status for item in InputFile(path).read()] == [200] * 7


@pytest.mark.parametrize("name", ["resiliparse/warcfile.warc.gz", "py-wacz/example-iana.warc"])
def test_random_cuts_of_real_archives_are_all_reported(conformance, name):
    data = (conformance / "warc" / name).read_bytes()
    boundaries = {record.offset for record in read_records(io.BytesIO(data))}
    for cut in set(random.Random(0).sample(range(1, len(data)), 100)) - boundaries:
        assert any(isinstance(item, Damage) for item in read_records(io.BytesIO(data[:cut]))), cut


@pytest.mark.parametrize("order", [1, -1], ids=["request first", "response first"])
def test_each_response_gets_its_own_request(order):
    url, bodies = "http://a.test/api", (b"page=1", b"page=2")
    exchanges = (
        [
            warc_record(url, b"POST /api HTTP/1.1\r\n\r\n" + body, "request"),
            warc_record(url, reply(body)),
        ]
        for body in bodies
    )
    warc = b"".join(record for exchange in exchanges for record in exchange[::order])
    captures = list(read_captures(io.BytesIO(warc), "a.warc"))
    assert [(c.method, c.request_body, c.body) for c in captures] == [
        ("POST", b, b) for b in bodies
    ]
    assert len({capture.key for capture in captures} - {url}) == 2
