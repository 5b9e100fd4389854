"""Sitemaps in every form: XML, index, plain text, RSS and Atom, gzipped or not.

Real sitemaps are often not well-formed (a bare ``&``, output before the declaration), so this
scans for tags where an XML parser would give up. It expands no entities but XML's own.
"""

import codecs
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from typing import NamedTuple

from crawlsift.request import SitemapHints
from crawlsift.urls import web_url
from crawlsift.wire.codings import Content, decompress
from crawlsift.wire.compression import GZIP_MAGIC
from crawlsift.wire.head import parse_http_date

_TOKEN = re.compile(
    rb"""<!\[CDATA\[ (?P<cdata>.*?) (?:\]\]>|\Z)
       | <!-- .*? (?:-->|\Z)
       | < (?P<slash>/?) (?:[\w.-]++:)?+ (?P<name>[\w.-]++) (?P<attributes>[^<>]*+) >
       | (?P<text>[^<]+)""",
    re.VERBOSE | re.DOTALL,
)
_ATTRIBUTE = re.compile(rb"""\b(href|rel)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_ENTITY = re.compile(r"&(?:(amp|lt|gt|quot|apos)|#(\d{1,6})|#x([0-9a-fA-F]{1,5}));")
_NAMED_ENTITIES = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'"}
_HTML_START = re.compile(rb"<(?:!doctype\s+html|html|body)\b", re.IGNORECASE)
_ROOT = re.compile(rb"<(?:\w+:)?(?:urlset|sitemapindex|rss|feed|RDF)[\s>]")
_ENTRY_TAGS = frozenset({b"url", b"sitemap", b"item", b"entry"})
_DEEPEST_ENTRY = 64
_DATE_TAGS = (b"lastmod", b"updated", b"pubdate", b"date", b"published")
_CHANGE_FREQUENCIES = {"always", "hourly", "daily", "weekly", "monthly", "yearly", "never"}


class SitemapEntry(NamedTuple):
    url: str | None
    """None if the entry holds no valid URL."""
    is_sitemap: bool = False
    hints: SitemapHints = SitemapHints()


def unpack_sitemap(content: Content) -> Content:
    """Take a body whose HTTP codings are undone, and return what can be read of it."""
    # Neither name nor media type says whether a gzip file is left; only the bytes do.
    if content.data.startswith(GZIP_MAGIC):
        content = decompress(content, "gzip")
    if not content.cut:
        return content
    # The last line may be half a URL.
    end = max(map(content.data.rfind, (b"\n", b">"))) + 1
    return replace(content, data=content.data[:end])


def read_sitemap(data: bytes, url: str) -> Iterator[SitemapEntry]:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data = data.decode("utf-16", errors="replace").encode()
    data = data.removeprefix(codecs.BOM_UTF8)
    if b"<" not in data[:2048]:
        return _text_entries(data)
    return iter(()) if _HTML_START.search(data, 0, 256) else _xml_entries(data, url)


def has_root_of_sitemap(data: bytes) -> bool:
    return _ROOT.search(data, 0, 4096) is not None


def parse_sitemap_date(text: str) -> datetime | None:
    """Read a W3C date at any precision, or an RSS date."""
    if re.fullmatch(r"\d{4}(-\d\d)?", text):
        text = (text + "-01-01")[:10]
    try:
        moment = datetime.fromisoformat(text)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return parse_http_date(text)


def _text_entries(data: bytes) -> Iterator[SitemapEntry]:
    for line in io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", errors="replace"):
        if line.lstrip()[:4].lower() == "http":
            yield SitemapEntry(web_url(line))


def _xml_entries(data: bytes, base: str) -> Iterator[SitemapEntry]:
    """Only an entry's own children count: an image extension has a ``loc`` too."""
    entry_tag = None
    open_tags: list[bytes] = []
    texts: dict[bytes, bytearray] = {}
    for token in _TOKEN.finditer(data):
        name = (token["name"] or b"").lower()
        if entry_tag is None:
            if name in _ENTRY_TAGS and not token["slash"] and token["attributes"][-1:] != b"/":
                entry_tag, open_tags, texts = name, [], {}
        elif not name:
            if len(open_tags) <= 1:
                text = token["text"] or (token["cdata"] or b"").replace(b"&", b"&amp;")
                texts.setdefault(b"".join(open_tags), bytearray()).extend(text)
        elif not token["slash"]:
            if name == b"link" and not open_tags and (href := _atom_link(token["attributes"])):
                texts.setdefault(b"href", bytearray(href))
            if token["attributes"][-1:] != b"/" and len(open_tags) < _DEEPEST_ENTRY:
                open_tags.append(name)
        elif name in open_tags[-8:]:
            while open_tags.pop() != name:
                pass
        elif name == entry_tag:
            yield _entry(texts, base, is_sitemap=entry_tag == b"sitemap")
            entry_tag = None


def _atom_link(attributes: bytes) -> bytes | None:
    found = {name: double or single for name, double, single in _ATTRIBUTE.findall(attributes)}
    return found.get(b"href") if found.get(b"rel", b"alternate") == b"alternate" else None


def _entry(raw_texts: dict[bytes, bytearray], base: str, *, is_sitemap: bool) -> SitemapEntry:
    texts = {tag: _unescape(text) for tag, text in raw_texts.items()}
    location = texts.get(b"loc") or texts.get(b"link") or texts.get(b"href")
    # An RSS guid, or text straight inside the entry, is a URL only if it looks like one.
    url = web_url(location, base) if location else web_url(texts.get(b"guid") or texts.get(b"", ""))
    date = next(filter(None, map(texts.get, _DATE_TAGS)), None)
    changefreq = texts.get(b"changefreq", "").lower()
    priority = re.fullmatch(r"0?\.\d+|0|1(?:\.0*)?", texts.get(b"priority", "").replace(",", "."))
    hints = SitemapHints(
        parse_sitemap_date(date) if date else None,
        changefreq if changefreq in _CHANGE_FREQUENCIES else None,
        float(priority[0]) if priority else None,
    )
    return SitemapEntry(url, is_sitemap, hints)


def _unescape(raw: bytearray) -> str:
    def expand(entity: re.Match[str]) -> str:
        name, decimal, hexadecimal = entity.groups()
        if name:
            return _NAMED_ENTITIES[name]
        return chr(int(decimal) if decimal else int(hexadecimal, 16))

    try:
        text = raw.decode()
    except UnicodeDecodeError:
        text = raw.decode("latin-1")
    return _ENTITY.sub(expand, text.strip())
