"""Labelled digests, as in ``WARC-Payload-Digest: sha1:3I42H3S6...``."""

import base64
import hashlib

from crawlsift.capture import Capture
from crawlsift.wire.chunks import without_framing

_ALGORITHMS = frozenset({"md5", "sha1", "sha256", "sha512"})


def sha1_digest(*parts: bytes) -> str:
    """SHA-1 in Base32 is what replay tools and CDX indexes expect."""
    digest = hashlib.sha1(usedforsecurity=False)
    for part in parts:
        digest.update(part)
    return "sha1:" + base64.b32encode(digest.digest()).decode()


def payload_digest(capture: Capture) -> str:
    return sha1_digest(without_framing(capture.body, chunked=capture.headers.is_chunked))


def normalize_digest(labelled: str | None) -> str | None:
    """Return a digest in Base32 under its usual label, or None if it cannot be read."""
    label, _, value = (labelled or "").partition(":")
    algorithm = label.lower().replace("-", "")
    if algorithm not in _ALGORITHMS:
        return None
    size = hashlib.new(algorithm, usedforsecurity=False).digest_size
    value = value.strip().rstrip("=")
    try:
        if len(value) == 2 * size:
            raw = bytes.fromhex(value)
        else:
            raw = base64.b32decode(value + "=" * (-len(value) % 8), casefold=True)
    except ValueError:
        return None
    return f"{algorithm}:{base64.b32encode(raw).decode()}" if len(raw) == size else None


def digest_matches(normalized: str, data: bytes) -> bool:
    algorithm, _, expected = normalized.partition(":")
    actual = hashlib.new(algorithm, data, usedforsecurity=False).digest()
    return base64.b32encode(actual).decode() == expected
