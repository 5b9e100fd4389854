"""What must hold for any bytes given to each of crawlsift's own parsers, and inputs to mutate."""

import gzip
import io
import tempfile
import zlib
from contextlib import suppress
from pathlib import Path

import brotli
import turbohtml

from crawlsift.analysis.document import parse_document
from crawlsift.analysis.document.tags import TAG_CODES
from crawlsift.analysis.forms import read_forms
from crawlsift.analysis.links import LinkResolver
from crawlsift.analysis.pipeline import analyze_capture
from crawlsift.analysis.resources.import_maps import MappedImports
from crawlsift.analysis.settings import AnalysisSettings
from crawlsift.capture import Capture
from crawlsift.errors import UsageError
from crawlsift.frontier.sitemaps import read_sitemap, unpack_sitemap
from crawlsift.options.config import read_config
from crawlsift.options.credentials import cookie_file
from crawlsift.options.url_lists import list_entries
from crawlsift.page import Role
from crawlsift.robots import RobotsRules
from crawlsift.seeds import parse_seeds
from crawlsift.units import parse_count, parse_duration, parse_moment, parse_rate, parse_size
from crawlsift.urls import duplicate_key, split, web_url
from crawlsift.warc.captures import read_captures
from crawlsift.warc.unpacking import Damage
from crawlsift.wire.codings import MAX_DECODED_SIZE, Content, decode_body
from crawlsift.wire.compression import zstd
from crawlsift.wire.head import Headers, parse_response
from tests.support.workbooks import PARTS, zipped

URL = "https://a.test/"


def archive(data):
    for packed in (data, gzip.compress(data, 1)):
        for item in read_captures(io.BytesIO(packed), "a.warc"):
            offset = item.offset if isinstance(item, Damage) else item.warc.offset
            assert 0 <= offset <= len(packed)


def response(data):
    if parsed := parse_response(data):
        assert data.endswith(parsed.head + parsed.body)
        assert len(decode_body(parsed.headers, parsed.body).data) <= MAX_DECODED_SIZE


def sitemap(data):
    for entry in read_sitemap(unpack_sitemap(Content(data)).data, URL):
        assert entry.url is None or (split(entry.url).host and duplicate_key(entry.url))


def robots(data):
    rules = RobotsRules(data)
    assert rules.allows(f"{URL}robots.txt")
    assert rules.allows(f"{URL}a/b?c") in (True, False)
    assert all(map(split, rules.sitemaps(URL)))


def seed_file(data):
    with suppress(UsageError):
        for url in parse_seeds(list_entries("seeds.csv", data)).urls:
            assert web_url(url) == url


def workbook(data):
    """The data is a whole file, or else its parts with a NUL byte between them."""
    seed_file(
        data
        if data.startswith(b"PK")
        else zipped(dict(zip(PARTS, data.split(b"\0"), strict=False)))
    )


def cookies(data):
    with suppress(UsageError), tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "cookies.txt")).write_bytes(data)
        for cookie in cookie_file(file):
            fields = cookie.line.split("\t")
            assert len(fields) == 7
            assert not any(min(field, default=" ") < " " for field in fields)


def config(data):
    with suppress(UsageError), tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "crawl.toml")).write_bytes(data)
        assert all(map(web_url, read_config(file, "crawl").seed_settings))


def values(data):
    text = data.decode(errors="replace")
    for parse in (parse_count, parse_size, parse_duration, parse_rate):
        with suppress(UsageError):
            assert 0 <= parse(text) < float("inf")
    with suppress(UsageError):
        assert parse_moment(text).tzinfo


def block_table(data):
    document = parse_document(data, with_assets=True)
    elements = document.elements
    assert all(row < end <= len(elements) for row, end in enumerate(elements.end.tolist()))
    for form in read_forms(elements, LinkResolver(URL, document.encoding), URL):
        assert split(form.action).host


def scanner(data):
    """The tables say what a walk through the parser's tree says, for the markup that is kept."""
    document = parse_document(data, charset="utf-8")
    elements, markup = document.elements, document.elements.markup.data
    tree = turbohtml.parse(markup, encoding="utf-8").root
    if tree.encode().replace(b"<head></head>", b"", 1) != markup:
        return  # Not every tree can be parsed back from its serialisation.
    tree.remove("head")
    nodes = [tree, *tree.select("*")]
    assert elements.tag.tolist() == [TAG_CODES.get(node.tag, 0) for node in nodes]
    assert elements.parent.tolist() == [0, *(nodes.index(node.parent) for node in nodes[1:])]
    for row, node in enumerate(nodes):
        assert elements.end[row] == row + 1 + len(node.select("*"))
        for name in node.attrs:
            assert elements.attribute(name).rows.tolist().count(row) == 1
        assert elements.attribute("title").text(row) == (node.attr("title") or "")
    if not elements.hidden.any():
        assert _letters("".join(document.blocks.text)) == _letters(tree.text)


def _letters(text):
    return [
        sign for sign in text if sign > " " and not sign.isspace() and sign not in "¶\u200b\ufeff"
    ]


def whole_page(data):
    headers = Headers((("content-type", "text/html"),))
    capture = Capture(
        record_id="x", url=URL, role=Role.PAGE, status=200, headers=headers, body=data
    )
    settings = AnalysisSettings(with_assets=True, with_anchors=True, with_forms=True)
    page = analyze_capture(capture, settings).page
    assert all(split(link).host for link in page.links)


def resource(data):
    """The data is a media type and a body, with a line break between them."""
    media_type, _, body = data.partition(b"\n")
    headers = Headers((("content-type", media_type.decode("latin-1")),))
    capture = Capture(
        record_id="x", url=URL, role=Role.ASSET, status=200, headers=headers, body=body
    )
    outlinks = analyze_capture(capture, AnalysisSettings(with_assets=True)).outlinks
    modules = MappedImports().modules_for(outlinks)
    assert all(split(url).host for url in (*outlinks.assets, *outlinks.frames, *modules))


_RESOURCES = [
    b"text/javascript\nimport a,{b}from'./\\x61';export*from'c';x=`${import(\"/d\")}`/2;if(a)/[/]/"
    b"/*c*/;new URL('e.png',import.meta.url)//",
    b'text/html\n<script type=importmap>{"imports":{"a/":"/b/"},"scopes":{"/":{"c":"./d"}}}'
    b"</script><script>import('a/e')</script>"
    b"<iframe srcdoc='<base href=f/><img data-srcset=g.png>'>",
    b"image/svg+xml\n<?xml-stylesheet href='a'?><svg><use href='b#c'/><g fill='url(d#e)'/></svg>",
    b'application/json\n{"icons":[{"src":"a"}],"shortcuts":[{"icons":[{"src":"b"}]}]}',
    b'audio/mpegurl\n#EXTM3U\n#EXT-X-MEDIA:TYPE=AUDIO,GROUP-ID="a",URI="b"\n'
    b'#EXT-X-STREAM-INF:BANDWIDTH=1,RESOLUTION=2x3,AUDIO="a"\nc',
    b'audio/mpegurl\n#EXTM3U\n#EXT-X-DEFINE:NAME="a",VALUE="b"\n#EXT-X-MAP:URI="c"\n{$a}.ts',
    b'application/dash+xml\n<MPD mediaPresentationDuration="PT9.5S"><Period><BaseURL>a/</BaseURL>'
    b'<AdaptationSet><SegmentTemplate media="$Time%02d$" timescale="2" duration="1">'
    b'<SegmentTimeline><S t="1" d="2" r="-1"/></SegmentTimeline></SegmentTemplate>'
    b'<Representation width="1" height="1"/></AdaptationSet></Period></MPD>',
]
_HTTP = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nHi\r\n0\r\n\r\n"
_WARC = b"".join(
    b"WARC/1.1\r\nWARC-Type: %s\r\nWARC-Target-URI: %s\r\nWARC-Date: 2026-01-31T08:00:00.5Z\r\n"
    b"WARC-Payload-Digest: sha1:AAAA\r\nWARC-Block-Digest: sha256:00ff\r\n"
    b"Content-Length: %d\r\n\r\n%s\r\n\r\n" % (kind, url, len(block), block)
    for kind, url, block in (
        (b"response", b"http://a.test/", _HTTP),
        (b"request", b"http://a.test/", b"GET / HTTP/1.1\r\nReferer: http://b.test/\r\n\r\n"),
        (b"resource", b"urn:layout:http://a.test/", b'{"actions":["a"],"layout":{}}'),
    )
)
_ARC = b"filedesc://a.arc 0.0.0.0 20260131080000 text/plain 2\n1\n\n"
_ARC += b"http://a.test/ 1.2.3.4 20260131080000 text/html %d\n%s\n" % (len(_HTTP), _HTTP)
_PACKERS = {b"gzip": gzip, b"deflate": zlib, b"br": brotli, b"zstd": zstd}
_PAGES = [
    b"<meta charset=shift_jis><base href=/b/><title>T</title><h1>A</h1><p>Some <b>words</b> &amp;"
    b" <a href='c?\x88\xea'>more</a><br><ul><li>x</ul><table><tr><td>1</table><pre> a\n</pre>"
    b"<svg><a/></svg><math><mi>x</math><style>a{b:url(\\41 .png)}</style><img srcset='a 1x'>",
    b"<form action=/s><input name=q><select name=s><option selected>a<option value=b></select>"
    b"<input type=radio name=r checked><button name=go>Find</button></form><template><p></template>"
    b"<meta http-equiv=refresh content='9;url=/n'><script type=application/ld+json>"
    b'{"author":{"name":"A"},"datePublished":"2026-01-31"}</script>',
]

TARGETS = {
    "archive": (archive, [_WARC, _ARC, gzip.compress(_WARC, mtime=0) * 2, zstd.compress(_WARC)]),
    "response": (
        response,
        [
            _HTTP,
            *(
                b"HTTP/1.1 200 OK\nContent-Encoding: %s\n\n%s" % (name, packer.compress(_WARC))
                for name, packer in _PACKERS.items()
            ),
        ],
    ),
    "sitemap": (
        sitemap,
        [
            b"<urlset><url><loc><![CDATA[/a]]>&#x41;&#55200;&amp;</loc><priority>0.5</priority>"
            b"<lastmod>2026-01-31T08:00+01:00</lastmod></url><entry><link href='/b'/></entry>"
            b"<item><guid>http://a.test/</guid><pubDate>31 Jan 2026 08:00 GMT</pubDate></item>",
            gzip.compress(b"https://a.test/1\nhttps://a.test/2\n", mtime=0),
        ],
    ),
    "robots": (
        robots,
        [b"User-agent: *\nDisallow: /a*%2f$\nAllow: //[b]?\nCrawl-delay: 1,5\nSitemap: /s.xml"],
    ),
    "seed_file": (
        seed_file,
        [
            b'sep=;\nTitle\nname;url\n"A\nB";a.test/x\n#1;http://[::1]:80/',
            b"# c\n- www.a.test,b\nhttps://b.test/a b.pdf\n[a](http://c.test)\tx",
        ],
    ),
    "workbook": (workbook, [b"\0".join(PARTS.values()), zipped(PARTS)]),
    "cookies": (cookies, [b"# c\n#HttpOnly_.a.test\tTRUE\t/\tFALSE\t99999999999\tsid\tx\n"]),
    "config": (
        config,
        [b'auth={a.b="c"}\ncookies="~/a"\n[audit]\njson=1\n[[seed]]\nurl="a.b"\ninclude=["a{2}"]'],
    ),
    "values": (values, [b"1.500,5 MB", b"1h, 30 min", b"5 pages / 2h", b"31 Jan 2026 8:00 pm"]),
    "resource": (resource, _RESOURCES),
    "block_table": (block_table, _PAGES),
    "scanner": (
        scanner,
        [
            b'<div title="a>&quot;" x<y =z>a&amp;&#13;&nbsp;<br><br><pre> \xc3\xa9\n</pre>b</div>',
            b"<table><td style=display:none>a<td><i hidden>b</i><svg><link/></svg><math><mi>x",
        ],
    ),
    "whole_page": (whole_page, _PAGES),
}
