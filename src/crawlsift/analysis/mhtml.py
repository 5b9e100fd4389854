"""MHTML, the single file in which browsers save a page with its images."""

import codecs

from crawlsift.analysis.limits import TooLargeError


def html_of_mhtml(message: bytes) -> bytes:
    """Return the first HTML part, marked as UTF-8 if the part named its encoding."""
    from email import message_from_bytes

    try:
        parts = list(message_from_bytes(message).walk())
    except RecursionError:
        raise TooLargeError("its MHTML parts are nested too deeply") from None
    for part in parts:
        html = part.get_payload(decode=True)
        if part.get_content_type() == "text/html" and isinstance(html, bytes):
            try:
                text = html.decode(part.get_content_charset() or "unnamed", errors="replace")
            except (LookupError, ValueError):
                return html
            return codecs.BOM_UTF8 + text.encode(errors="replace")
    return b""
