"""Telling pages from other files: by extension before a request, by media type after it."""

import re

from crawlsift.capture import Capture
from crawlsift.page import Role

TDMREP_PATH = "/.well-known/tdmrep.json"
MHTML_TYPE = "multipart/related"
HTML_TYPES = frozenset({"text/html", "application/xhtml+xml", MHTML_TYPE})
_MEANINGLESS_TYPES = frozenset({None, "unknown/unknown", "application/unknown", "*/*"})
_HTML_START = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?<(?:!--|(?:!doctype\s+html|html|head|meta|link|script"
    rb"|iframe|h[1-6]|div|font|table|a|style|title|b|body|br|p|center|frameset)[\s>/])",
    re.IGNORECASE,
)
_PATH = re.compile(r"(?:[^:/?#]+://[^/?#]*)?([^?#;]*)")
_SITEMAP_PATH = re.compile(r"sitemap[^/]*\.xml(?:\.gz)?$")
_ASSET_EXTENSION = re.compile(
    r"\.(?:css|m?js|map|png|jpe?g|gif|webp|avif|svg|ico|bmp|woff2?|ttf|otf|eot|webmanifest)$"
)
_FILE_EXTENSION = re.compile(
    r"""\.(?: pdf | docx? | xlsx? | pptx? | od[tsp] | rtf | epub | ps | txt | csv | tsv | json | xml
            | rss | atom | ics | zip | gz | tgz | bz2 | xz | zst | 7z | rar | tar | jar | exe | msi
            | dmg | iso | deb | rpm | apk | whl | bin | tiff? | psd | mp[34] | m4[av] | og[gv]
            | wav | flac | webm | avi | mov | mkv | wmv | flv | swf )$""",
    re.VERBOSE,
)
_PROSE_EXTENSIONS = frozenset(
    {"txt", "text", "md", "rst", "htm", "html", "php", "asp", "aspx", "jsp", "cgi"}
)
_HOST = re.compile(r"^(?:https?:)?//[^/]*")
# What a page adds to an address to get past caches, or to keep a session.
_CACHE_BUSTER = re.compile(
    r"(?:_|nocache|cachebuster|rand|random|rnd|\w*sessid)=.*|(?:sid|session\w*)=.{16,}"
    r"|(?:\w+=)?0\.\d{9,}",
    re.IGNORECASE,
)
_TIME_OF_REQUEST = re.compile(r"(?:(?:cb|[rtv]|ts|time|timestamp)=)?1\d{9}(?:\d{3})?")
_ASSET_TYPE = re.compile(r"^(?:image|font)/|^text/css$|script$|font-|fontobject")


def guess_role(url: str) -> Role:
    """Return what a URL most likely is, going by its path alone."""
    match = _PATH.match(url)
    path = match[1].lower() if match else ""
    if path in ("/robots.txt", TDMREP_PATH):
        return Role.ROBOTS
    if _SITEMAP_PATH.search(path):
        return Role.SITEMAP
    if _ASSET_EXTENSION.search(path):
        return Role.ASSET
    return Role.FILE if _FILE_EXTENSION.search(path) else Role.PAGE


def role_of_link(url: str) -> Role:
    return Role.PAGE if guess_role(url) is Role.PAGE else Role.FILE


def may_be_prose(url: str) -> bool:
    """Servers call any file plain text whose type they do not know."""
    match = _PATH.match(url)
    _, dot, extension = (match[1].lower() if match else "").rpartition("/")[2].rpartition(".")
    is_other_format = dot and extension.isalpha() and extension not in _PROSE_EXTENSIONS
    return not is_other_format and guess_role(url) in (Role.PAGE, Role.FILE)


def picture_name(url: str) -> str:
    """Return what names a picture or a recording on any host, and at any request."""
    path, _, query = _HOST.sub("", url).partition("?")
    lasting = [part for part in query.split("&") if part and not _CACHE_BUSTER.fullmatch(part)]
    if _ASSET_EXTENSION.search(path.lower()):  # To a script, a time may say which picture.
        lasting = [part for part in lasting if not _TIME_OF_REQUEST.fullmatch(part)]
    return "?".join((path.partition(";jsessionid=")[0], *lasting))


def may_be_html(declared_type: str | None) -> bool:
    return declared_type in HTML_TYPES or declared_type in _MEANINGLESS_TYPES


def sniff_media_type(declared_type: str | None, content: bytes) -> str | None:
    """Believe the server, unless it says nothing, calls a binary file HTML, or sends a PDF."""
    if content.startswith(b"%PDF-"):
        return "application/pdf"
    if not may_be_html(declared_type):
        return declared_type
    if is_binary(content):
        return "application/octet-stream"
    if declared_type in HTML_TYPES:
        return declared_type
    if _HTML_START.match(content[:1024]):
        return "text/html"
    return "text/plain" if content else None


def role_of(capture: Capture, media_type: str | None) -> Role:
    """Return what a capture turned out to be."""
    if capture.is_side_answer:
        return Role.ASSET
    expected = capture.role or guess_role(capture.url)
    asked_for_as_support = capture.role not in (None, Role.PAGE, Role.FILE)
    if asked_for_as_support or expected in (Role.ROBOTS, Role.SITEMAP):
        return expected
    # The media type of an error or redirect is that of the message, not of the resource.
    if media_type is None or not 200 <= (capture.status or 200) < 300:
        return expected
    if media_type in HTML_TYPES:
        return Role.PAGE
    is_asset = expected is Role.ASSET or _ASSET_TYPE.search(media_type)
    return Role.ASSET if capture.role is None and is_asset else Role.FILE


def is_binary(content: bytes) -> bool:
    start = content[:1024]
    is_utf16 = start.startswith((b"\xff\xfe", b"\xfe\xff", b"<\0", b"\0<"))
    if is_utf16 or start.lstrip().startswith(b"<"):
        return False
    return sum(map(start.count, range(9))) > 8
