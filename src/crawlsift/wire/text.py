"""Text files whose encoding nobody states."""

import codecs


def decode_typed_text(content: bytes) -> str:
    """Decode a text file from any common editor."""
    if content.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return content.decode("utf-32", errors="replace")
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return content.decode("utf-16", errors="replace")
    # Without a mark, UTF-16 shows by the zero that goes with each Latin letter.
    for encoding, high_bytes in (("utf-16-le", content[1:64:2]), ("utf-16-be", content[:64:2])):
        if 2 * high_bytes.count(0) > len(high_bytes):
            return content.decode(encoding, errors="replace")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        return content.removeprefix(codecs.BOM_UTF8).decode("cp1252", errors="replace")
