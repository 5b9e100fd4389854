"""Servers that compress, break off, dawdle or ignore the specification."""

import gzip
import random
import time
import zlib

import brotli
import pycurl
import pytest

from crawlsift.fetch.addresses import AddressGuard
from crawlsift.fetch.exchange import Exchange
from crawlsift.fetch.http import HttpFetcher
from crawlsift.fetch.settings import ClientSettings
from crawlsift.page import Role
from crawlsift.request import Request
from crawlsift.wire.compression import zstd
from tests.support.running import archived_responses, run_crawl
from tests.support.server import (
    HANG_UP,
    PROSE,
    chunked,
    html,
    in_turn,
    page,
    reply,
    silence,
    text_file,
)

HTML = html().encode()


def streamed_zstd(data):
    compressor = zstd.ZstdCompressor()
    frame = compressor.compress(data) + compressor.flush()
    assert zstd.get_frame_info(frame).decompressed_size is None
    return frame


@pytest.mark.parametrize(
    ("coding", "pack"),
    [
        ("gzip", gzip.compress),
        ("deflate", zlib.compress),
        ("deflate", lambda data: zlib.compress(data, wbits=-15)),
        ("br", brotli.compress),
        ("zstd", streamed_zstd),
    ],
)
def test_every_coding_that_is_offered_is_decoded(serve, coding, pack):
    site = serve({"/": reply(pack(HTML), Content_Encoding=coding)})
    assert run_crawl(site.url)["/"].text == PROSE
    assert site.requests[0].headers["accept-encoding"] == "gzip"


def test_a_body_that_cannot_be_decoded_is_a_failure_and_still_archived(serve, tmp_path):
    noise = random.Random(0).randbytes(300)
    site = serve({"/": reply(noise, Content_Encoding="zstd")})
    result = run_crawl(site.url, collection=tmp_path)["/"]
    assert (result.outcome, result.reason, result.text) == ("failed", "decode", None)
    assert archived_responses(tmp_path)["/"]["payload"] == noise


@pytest.mark.parametrize(
    "start",
    [reply(HTML[:-50], Content_Length=5000), chunked(HTML[:-50], 64, finished=False)],
    ids=["short of its length", "no final chunk"],
)
def test_a_short_body_is_kept_marked_and_retried_within_bounds(serve, tmp_path, start):
    site = serve({"/": [start, HANG_UP]})
    (result,) = run_crawl(site.url, collection=tmp_path, retries=1).pages
    assert site.targets == ["/"] * 3  # The retry, and the last try at the end of the run.
    assert (result.ok, result.problems[0].kind) == (False, "truncated")
    assert result.text.startswith("The river rises")
    assert archived_responses(tmp_path)["/"]["WARC-Truncated"] == "disconnect"


def test_a_retry_that_succeeds_is_the_only_page_yielded(serve):
    site = serve({"/": in_turn([HANG_UP], reply("busy", 502), page())})
    site.routes["/robots.txt"] = [reply(status=404, Connection="close"), HANG_UP]
    assert [result.ok for result in run_crawl(site.url, retries=2).pages] == [True]


@pytest.mark.parametrize("chunk_size", [1, 100, 5000])
def test_only_a_body_over_the_size_limit_is_marked(serve, tmp_path, chunk_size):
    packed = gzip.compress(HTML)
    routes = {
        "/exact": chunked(packed, chunk_size, Content_Encoding="gzip"),
        "/over": chunked(packed + b"\0", chunk_size, Content_Encoding="gzip"),
    }
    site = serve(routes)
    seeds = (site.origin + path for path in routes)
    run_crawl(*seeds, collection=tmp_path, max_body_size=len(packed))
    responses = archived_responses(tmp_path)
    assert "WARC-Truncated" not in responses["/exact"]
    assert responses["/over"]["WARC-Truncated"] == "length"


def test_the_connection_is_dropped_at_the_size_limit(serve, tmp_path):
    megabytes_sent = []

    def five_gigabytes(_):
        yield reply(media_type="video/mp4", Content_Length=5 * 10**9)
        for _ in range(200):
            megabytes_sent.append(1)
            yield bytes(10**6)

    site = serve({"/": five_gigabytes})
    run_crawl(site.url, collection=tmp_path, max_body_size="1MB")
    assert len(megabytes_sent) < 50  # What socket buffers take.
    assert len(archived_responses(tmp_path)["/"]["payload"]) == 10**6


def trickle(_):
    yield reply(HTML[:-20], Content_Length=None)
    for _ in range(300):
        time.sleep(0.1)
        yield b" "


def test_a_trickling_page_is_cut_at_the_deadline(serve, tmp_path):
    site = serve({"/": trickle})
    result = run_crawl(site.url, collection=tmp_path, timeout=3)["/"]
    assert result.problems[0].evidence == ("the body was cut at the time limit",)
    assert archived_responses(tmp_path)["/"]["WARC-Truncated"] == "time"


@pytest.mark.parametrize("robots", [trickle, silence])
def test_a_robots_file_that_never_ends_permits_nothing(serve, robots):
    site = serve({"/robots.txt": robots, "/": page()})
    assert run_crawl(site.url, timeout=1)["/"].reason == "timeout"
    assert site.targets == []


LENGTH = b"Content-Length: %d\r\n" % len(HTML)


@pytest.mark.parametrize(
    "pieces",
    [
        [b"HTTP/1.1 200\nContent-Type: text/html\n" + LENGTH + b"\n" + HTML],
        [b"HTTP/1.0 200 OK\r\n\r\n" + HTML, HANG_UP],
        [b"HTTP/1.1 200 OK\r\nthis line has no colon\r\n" + LENGTH + b"\r\n" + HTML],
        [b"HTTP/1.1 200 OK\r\nContent-Length: many\r\n\r\n" + HTML, HANG_UP],
        [b"\r\n" + reply(HTML)],
        [b"HTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\n", reply(HTML)],
        [b"HTTP/1.1 200 OK\r\nX-Name: K\xf6ln\r\n folded\r\n" + LENGTH + b"\r\n" + HTML],
        [reply(HTML, Content_Length=None, Transfer_Encoding="chunked"), HANG_UP],
        [reply(HTML, media_type="text/html; charset=no-such-thing")],
    ],
    ids=lambda pieces: repr(pieces[0][:45]),
)
def test_sloppy_servers_are_read_as_a_browser_reads_them(serve, pieces):
    result = run_crawl(serve({"/": pieces}).url)["/"]
    assert (result.ok, result.status, result.text, result.problems) == (True, 200, PROSE, ())


@pytest.mark.parametrize(
    ("pieces", "reason"),
    [
        ([HANG_UP], "disconnect"),
        ([b"HTTP/1.1 200 OK\r\nContent-Ty", HANG_UP], "disconnect"),
        ([b"SSH-2.0-OpenSSH_9.2\r\n", HANG_UP], "protocol"),
    ],
)
def test_what_is_no_response_is_a_failure_with_its_reason(serve, pieces, reason):
    result = run_crawl(serve({"/": pieces}).url)["/"]
    assert (result.outcome, result.reason) == ("failed", reason)


def test_one_connection_serves_a_whole_site_under_an_honest_name(serve):
    site = serve({"/robots.txt": text_file(""), "/": page("/a", "/b")}, default=page())
    run_crawl(site.url, user_agent_suffix="(+mailto:archive@a.test)")
    assert len({request.client_port for request in site.requests}) == 1
    (agent,) = {request.headers["user-agent"] for request in site.requests}
    assert agent.startswith("crawlsift/")
    assert agent.endswith(" (+mailto:archive@a.test)")


def fetch_one(url, **settings):
    settings = ClientSettings(user_agent="tester", timeout=60, **settings)
    with HttpFetcher(settings, AddressGuard([], allow_private=True)) as fetcher:
        return fetcher.submit(Request(url=url, role=Role.PAGE, max_body_size=9999)).result()


def test_a_server_seems_no_faster_when_the_fetcher_is_held_up_after_sending(serve, monkeypatch):
    on_debug = Exchange._on_debug

    def held_up(self, kind, data):
        on_debug(self, kind, data)
        time.sleep(0.1 if kind == pycurl.INFOTYPE_HEADER_OUT else 0)

    monkeypatch.setattr(Exchange, "_on_debug", held_up)
    site = serve(default=lambda _: time.sleep(0.2) or page())
    assert fetch_one(site.url).latency >= 0.2


def test_a_request_can_be_withheld_at_the_last_moment(serve):
    site = serve()
    assert fetch_one(site.url, may_send=lambda: False).failure is not None
    assert site.requests == []
