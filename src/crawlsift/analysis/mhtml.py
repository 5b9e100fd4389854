"""MHTML, the single file in which browsers save a page with its images."""

import codecs


def html_of_mhtml(message: bytes) -> bytes:
    """Return the first HTML part, marked as UTF-8 if the part named its encoding."""
    from email import message_from_bytes

    for part in message_from_bytes(message).walk():
        html = part.get_payload(decode=True)
        if part.get_content_type() == "text/html" and isinstance(html, bytes):
            try:
                text = html.decode(part.get_content_charset() or "unnamed", errors="replace")
            except (LookupError, ValueError):
                return html
            return codecs.BOM_UTF8 + text.encode(errors="replace")
    return b""
