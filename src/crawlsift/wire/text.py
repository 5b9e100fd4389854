"""Text files whose encoding nobody states."""

import codecs


def decode_typed_text(content: bytes) -> str:
    """Decode a text file from any common editor."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return content.decode("utf-16", errors="replace")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        return content.decode("cp1252", errors="replace")
