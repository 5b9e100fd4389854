"""Which files name others, and the reader of each."""

import re
from collections.abc import Callable

from crawlsift import media
from crawlsift.analysis.limits import TooLargeError
from crawlsift.analysis.links import LinkResolver
from crawlsift.analysis.resources.dash import read_dash
from crawlsift.analysis.resources.findings import Findings, UnreadableError
from crawlsift.analysis.resources.hls import read_hls
from crawlsift.analysis.resources.manifests import read_manifest
from crawlsift.analysis.resources.scripts import read_script
from crawlsift.capture import Capture
from crawlsift.page import Role

Reader = Callable[[Capture, bytes, Findings], None]

_SCRIPT_TYPE = re.compile(r"(?:java|ecma|j)script$")
_LARGEST_MANIFEST = 2**20


def _read_style_sheet(capture: Capture, body: bytes, findings: Findings) -> None:
    # Imported here so that a process which only schedules never loads numpy or the parser.
    from crawlsift.analysis.document.styles import named_in_css

    findings.add(named_in_css(body.decode("utf-8-sig", errors="replace")))


def _read_frame(capture: Capture, body: bytes, findings: Findings) -> None:
    from crawlsift.analysis.resources.markup import read_frame

    read_frame(capture, body, findings)


def _read_svg(capture: Capture, body: bytes, findings: Findings) -> None:
    from crawlsift.analysis.resources.svg import read_svg

    read_svg(body, findings)


_BY_TYPE: dict[str, Reader] = {
    "text/css": _read_style_sheet,
    "image/svg+xml": _read_svg,
    "application/dash+xml": read_dash,
    "application/manifest+json": read_manifest,
}
_BY_EXTENSION: dict[str, Reader] = {
    "css": _read_style_sheet,  # In quirks mode, browsers take one whatever its media type.
    "js": read_script,
    "mjs": read_script,
    "m3u8": read_hls,
    "mpd": read_dash,
    "webmanifest": read_manifest,
}


def is_style_sheet(capture: Capture) -> bool:
    return reader_of(capture) is _read_style_sheet


def reader_of(capture: Capture) -> Reader | None:
    """Decide without unpacking the body. Pages are not read here."""
    if capture.status != 200 or capture.role in (Role.ROBOTS, Role.SITEMAP):
        return None
    declared, start = capture.headers.media_type or "", capture.body[:1024]
    if b"#EXTM3U" in start[:20] or declared.endswith("mpegurl"):  # Players ignore the media type.
        return read_hls
    if reader := _BY_TYPE.get(declared):
        return reader
    if _SCRIPT_TYPE.search(declared):
        return read_script
    extension = capture.url.partition("?")[0].rpartition(".")[2].lower()
    if declared not in media.HTML_TYPES and (reader := _BY_EXTENSION.get(extension)):
        return reader
    if media.sniff_media_type(declared or None, start) in media.HTML_TYPES:
        return _read_frame if capture.role is Role.ASSET else None
    if b"urn:mpeg:dash:schema:mpd" in start.lower():
        return read_dash
    may_be_manifest = declared.endswith("/json") or extension == "json"
    return read_manifest if may_be_manifest and len(capture.body) < _LARGEST_MANIFEST else None


def read_resource(reader: Reader, capture: Capture, body: bytes) -> Findings:
    findings = Findings(LinkResolver(capture.url or None))
    try:
        reader(capture, body, findings)
    except (UnreadableError, TooLargeError) as error:
        findings.note(f"not all that it names was read: {error}")
    return findings
