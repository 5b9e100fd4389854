import gzip
import zlib

import brotli
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawlsift.wire.chunks import dechunk, framed_size
from crawlsift.wire.codings import MAX_DECODED_SIZE, decode_body
from crawlsift.wire.compression import zstd
from crawlsift.wire.head import Headers, parse_response
from tests.support.server import chunked

TEXT = b"".join(b"<p>Paragraph %d of the page.</p>" % n for n in range(20_000))
PACKERS = {
    "gzip": gzip.compress,
    "deflate": zlib.compress,
    "br": lambda data: brotli.compress(data, quality=1),
    "zstd": zstd.compress,
}


def decode(coding, body):
    return decode_body(Headers.from_pairs([("Content-Encoding", coding)]), body)


@given(st.binary(min_size=1), st.sampled_from(list(PACKERS)), st.integers(1, 50))
def test_any_body_survives_coding_and_chunking(body, coding, chunk_size):
    response = parse_response(chunked(PACKERS[coding](body), chunk_size, Content_Encoding=coding))
    content = decode_body(response.headers, response.body)
    assert (content.data, content.cut, content.error) == (body, None, None)


@given(st.binary(max_size=200), st.sampled_from(list(PACKERS)), st.integers(0, 30))
def test_garbage_never_raises_and_never_passes_for_the_whole(garbage, coding, sound_bytes):
    content = decode(coding, PACKERS[coding](TEXT[:500])[:sound_bytes] + garbage)
    assert content.data != TEXT[:500]


@pytest.mark.parametrize("coding", PACKERS)
def test_a_cut_stream_gives_its_start_and_says_so(coding):
    packed = PACKERS[coding](TEXT)
    content = decode(coding, packed[: len(packed) // 2])
    assert content.data
    assert TEXT.startswith(content.data)
    assert "ends early" in content.cut


@pytest.mark.parametrize("coding", PACKERS)
def test_a_bomb_stops_at_the_limit(coding):
    content = decode(coding, PACKERS[coding](bytes(MAX_DECODED_SIZE + 2**22)))
    assert len(content.data) == MAX_DECODED_SIZE
    assert "unpacks to over" in content.cut


@pytest.mark.parametrize(
    ("coding", "body"),
    [
        ("gzip", gzip.compress(TEXT) + b"\r\n<!-- cached -->"),
        ("gzip", gzip.compress(TEXT)[:-8]),
        ("gzip", gzip.compress(TEXT)[:-8] + bytes(8)),
        ("x-gzip", gzip.compress(TEXT[:99]) + gzip.compress(TEXT[99:])),
        ("deflate", gzip.compress(TEXT)),
        ("gzip, br", brotli.compress(gzip.compress(TEXT))),
        ("utf-8", TEXT),
    ],
    ids=["junk after", "no trailer", "bad checksum", "members", "mislabelled", "two", "made up"],
)
def test_what_browsers_accept_is_accepted(coding, body):
    content = decode(coding, body)
    assert (content.data, content.cut, content.error) == (TEXT, None, None)


@pytest.mark.parametrize("coding", PACKERS)
def test_a_body_stored_decoded_under_its_old_header_is_read_and_noted(coding):
    content = decode(coding, TEXT)
    assert (content.data, content.notes) == (TEXT, (f"declared {coding}, but is not",))


def test_a_plain_body_that_starts_like_a_chunk_is_not_dechunked():
    headers = Headers.from_pairs([("Transfer-Encoding", "chunked")])
    assert decode_body(headers, b"2\nis a number").data == b"2\nis a number"


@given(st.binary(min_size=1, max_size=60), st.integers(1, 20), st.integers(1, 70))
def test_a_chunked_body_is_cut_where_its_payload_reaches_a_size(payload, chunk_size, limit):
    body = parse_response(chunked(payload, chunk_size)).body
    assert dechunk(body[: framed_size(body, limit)]).payload == payload[:limit]
