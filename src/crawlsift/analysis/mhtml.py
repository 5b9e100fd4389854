"""MHTML, the single file in which browsers save a page with its images."""

import codecs
import re
from typing import TYPE_CHECKING

from crawlsift.analysis.limits import TooLargeError, check_count

if TYPE_CHECKING:
    from email.message import Message

# The standard library's parser tries each line against the boundary of each enclosing part.
_MOST_LINES = 2_000_000
_MOST_PARTS = 50_000
_MOST_CONTAINERS = 8
_CONTAINER = re.compile(rb"[\r\n]content-type:\s*+multipart/", re.IGNORECASE)


def html_of_mhtml(message: bytes) -> bytes:
    """Return the first HTML part, marked as UTF-8 if the part named its encoding."""
    for part in _parts(message):
        html = part.get_payload(decode=True)
        if part.get_content_type() == "text/html" and isinstance(html, bytes):
            try:
                text = html.decode(part.get_content_charset() or "unnamed", errors="replace")
            except (LookupError, ValueError):
                return html
            return codecs.BOM_UTF8 + text.encode(errors="replace")
    return b""


def files_of_mhtml(message: bytes) -> dict[str, tuple[str, bytes]]:
    """Return the media type and the content of each part, by the URLs that name it."""
    files = {}
    for part in _parts(message):
        if isinstance(content := part.get_payload(decode=True), bytes):
            location, name = (str(part.get(f"content-{field}", "")) for field in ("location", "id"))
            for url in ("".join(location.split()), f"cid:{name.strip('<> ')}"):
                files[url] = part.get_content_type(), content
    return files


def _parts(message: bytes) -> "list[Message]":
    from email import message_from_bytes

    check_count(max(map(message.count, b"\r\n")), _MOST_LINES, "lines of MHTML")
    check_count(message.count(b"\n--") + message.count(b"\r--"), _MOST_PARTS, "MHTML parts")
    check_count(len(_CONTAINER.findall(message)), _MOST_CONTAINERS, "multipart containers")
    try:
        return list(message_from_bytes(message).walk())
    except RecursionError:
        raise TooLargeError("its MHTML parts are nested too deeply") from None
