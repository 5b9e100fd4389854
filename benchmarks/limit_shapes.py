"""Made-up inputs that grow in one direction each: ``SHAPES[name](n)`` returns the work to time."""

import gzip
import io
from collections import deque
from collections.abc import Callable
from functools import partial

from crawlsift.analysis.changes import Comparison, Version
from crawlsift.analysis.pipeline import analyze_capture
from crawlsift.analysis.settings import AnalysisSettings
from crawlsift.capture import Capture
from crawlsift.frontier.sitemaps import read_sitemap
from crawlsift.options.url_lists import list_entries
from crawlsift.page import Role
from crawlsift.robots import RobotsRules
from crawlsift.seeds import parse_seeds
from crawlsift.urls import duplicate_key
from crawlsift.warc.captures import read_captures
from crawlsift.wire.codings import decode_body
from crawlsift.wire.head import Headers, parse_response

Work = Callable[[], object]
_URL = "https://a.test/"
_EVERYTHING = AnalysisSettings(with_assets=True, with_anchors=True, with_forms=True)
_SENTENCE = "The river rose in the night, and by morning the lower field was a lake. "


def each(template: str, count: int) -> str:
    return "".join(template.replace("@", str(number)) for number in range(count))


def page(body: str | bytes, media_type: str = "text/html", **fields: str) -> Work:
    headers = Headers.from_pairs({"content-type": media_type, **fields}.items())
    body = body.encode() if isinstance(body, str) else body
    capture = Capture(
        record_id="urn:x", url=_URL, role=Role.PAGE, status=200, headers=headers, body=body
    )
    return partial(analyze_capture, capture, _EVERYTHING)


def coded(body: bytes, field: str, coding: str) -> Work:
    return partial(decode_body, Headers(((field, coding),)), body)


def sitemap(text: str) -> Work:
    return lambda: deque(read_sitemap(text.encode(), _URL), maxlen=1)


def robots(text: str, path: str = "some/page") -> Work:
    return lambda: RobotsRules(f"User-agent: *\n{text}".encode()).allows(_URL + path)


def archive(data: bytes) -> Work:
    return lambda: deque(read_captures(io.BytesIO(data), "a.warc"), maxlen=1)


def record(block: bytes, length: int | None = None, fields: str = "") -> bytes:
    head = f"WARC/1.1\r\nWARC-Type: resource\r\nWARC-Target-URI: {_URL}\r\n{fields}"
    return f"{head}Content-Length: {length or len(block)}\r\n\r\n".encode() + block + b"\r\n\r\n"


def uncached_key(url: str) -> Work:
    return partial(duplicate_key.__wrapped__, url)


def seeds(text: str) -> Work:
    return lambda: parse_seeds(list_entries("seeds.csv", text.encode()))


# Each with the size of a large but ordinary case.
def _compare(old: str, new: str) -> Comparison:
    return Comparison(Version(old, None), Version(new, None))


SHAPES: dict[str, tuple[int, Callable[[int], Work]]] = {
    "paragraphs": (1000, lambda n: page(each(f"<p>@ {_SENTENCE}</p>", n))),
    "sentences in one paragraph": (2000, lambda n: page(f"<p>{_SENTENCE * n}")),
    "letters in one word": (100_000, lambda n: page(f"<p>{'a' * n}")),
    "changed lines of numbers": (10_000, lambda n: partial(_compare, "1, 2\n" * n, "2, 1\n" * n)),
    "links": (1000, lambda n: page(each('<li><a href="/p/@">Page @</a>', n))),
    "images": (1000, lambda n: page(each('<img src="/@.png" srcset="/@a.png 2x">', n))),
    "table rows": (1000, lambda n: page("<table>" + each("<tr><td>@<td>Some words", n))),
    "attributes of one element": (1000, lambda n: page(f"<p {each('a@=1 ', n)}>Text")),
    "nested elements": (400, lambda n: page(each("<div>Level @ ", n))),
    "unclosed formatting": (200, lambda n: page(each("<p><b id=@>Text</p>", n))),
    "form controls": (
        500,
        lambda n: page("<form><input name=q>" + each("<input type=submit name=b@>", n)),
    ),
    "select options": (1000, lambda n: page("<form><select name=s>" + each("<option>@", n))),
    "style rules": (2000, lambda n: page(each(".c@{background:url(/@.png)}", n), "text/css")),
    "unclosed url(": (
        2000,
        lambda n: page("url(\\" * n + " " * n + '"' + "image-set('" * n, "text/css"),
    ),
    "header fields": (
        1000,
        lambda n: partial(parse_response, ("HTTP/1.1 200 OK\n" + each("X-@: a\n", n)).encode()),
    ),
    "chunks": (10_000, lambda n: coded(b"1\r\na\r\n" * n, "transfer-encoding", "chunked")),
    "gzip members": (1000, lambda n: coded(gzip.compress(b"a") * n, "content-encoding", "gzip")),
    "unpacked kilobytes": (
        2000,
        lambda n: coded(gzip.compress(bytes(1000 * n), 1), "content-encoding", "gzip"),
    ),
    "query parameters": (100, lambda n: uncached_key(f"{_URL}?{each('p@=1&', n)}")),
    "robots.txt rules": (1000, lambda n: robots(each("Disallow: /p/@/*.pdf$\n", n))),
    "wildcards in one rule": (100, lambda n: robots(f"Disallow: /{'*a' * n}b", "a" * 4000)),
    "sitemap entries": (5000, lambda n: sitemap(each(f"<url><loc>{_URL}@</loc></url>", n))),
    "unclosed sitemap tags": (5000, lambda n: sitemap("<url>" + "<a>" * n + "<a b" * n)),
    "WARC records": (1000, lambda n: archive(gzip.compress(record(b"Text")) * n)),
    "WARC header fields": (1000, lambda n: archive(record(b"", fields=each("X-@: a\r\n", n)))),
    "WARC records of a wrong length": (1000, lambda n: archive(record(b"a" * 500, 10**8) * n)),
    "the same, gzipped as a whole": (
        300,
        lambda n: archive(gzip.compress(record(b"a" * 500, 10**9) * n)),
    ),
    "WARC headers without an end": (1000, lambda n: archive(b"WARC/1.1\r\nA: b\r\n" * n)),
    "rows of a seed list": (2000, lambda n: seeds("name,url\n" + each(f"A @,{_URL}@\n", n))),
}
