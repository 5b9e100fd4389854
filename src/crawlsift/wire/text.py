"""Text files whose encoding nobody states."""

import codecs


def decode_typed_text(content: bytes) -> str:
    """Decode a text file from any common editor."""
    # Browsers' detection knows neither UTF-32 nor UTF-16 without a mark, and editors write both.
    if content.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return content.decode("utf-32", errors="replace")
    for encoding, high_bytes in (("utf-16-le", content[1:64:2]), ("utf-16-be", content[:64:2])):
        if 2 * high_bytes.count(0) > len(high_bytes):
            return content.decode(encoding, errors="replace").removeprefix("\ufeff")
    from turbohtml.detect import Detection, detect

    # A few accents fit several Latin encodings. The hint makes that the commonest, the Western.
    codec = detect(content, Detection(tld="fr")).codec or "utf-8"
    return content.decode(codec, errors="replace").removeprefix("\ufeff")
