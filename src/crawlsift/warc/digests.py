"""Labelled digests, as in ``WARC-Payload-Digest: sha1:3I42H3S6...``."""

import base64
import hashlib
import re
from collections.abc import Iterable
from typing import Protocol

from crawlsift.capture import Capture
from crawlsift.wire.chunks import without_framing

_NAMES = (
    *("md5", "sha1", "sha224", "sha256", "sha384", "sha512"),
    *("sha3_224", "sha3_256", "sha3_384", "sha3_512", "blake2b", "blake2s"),
)
_SIZES = {name: hashlib.new(name, usedforsecurity=False).digest_size for name in _NAMES}
_BY_LABEL = {name.replace("_", ""): name for name in _NAMES} | {"sha": "sha1"}
_LABEL_NOISE = re.compile(r"^urn:|(?<=^sha)-?2-|[-_ ]")


class Hash(Protocol):
    @property
    def name(self) -> str: ...
    def update(self, data: bytes | memoryview, /) -> None: ...
    def digest(self) -> bytes: ...


def sha1_digest(*parts: bytes) -> str:
    """SHA-1 in Base32 is what replay tools and CDX indexes expect."""
    digest = hashlib.sha1(usedforsecurity=False)
    for part in parts:
        digest.update(part)
    return "sha1:" + base64.b32encode(digest.digest()).decode()


def payload_digest(capture: Capture) -> str:
    return sha1_digest(without_framing(capture.body, chunked=capture.headers.is_chunked))


def is_checkable(labelled: str) -> bool:
    """Whether it claims to be a digest by a known algorithm, be it well-formed or not."""
    label, _, value = labelled.rpartition(":")
    if not label:
        return normalize_digest(labelled) is not None
    return _algorithm(label) is not None and value.strip() not in ("", "-")


def normalize_digest(labelled: str | None) -> str | None:
    """Return a digest in Base32 under its usual label, or None if it cannot be read."""
    label, _, value = (labelled or "").strip('"<>').rpartition(":")
    value = value.strip().rstrip("=")
    # Without a label, the length tells which of the usual algorithms it is.
    for algorithm in [_algorithm(label)] if label else ["sha1", "sha256", "md5", "sha512"]:
        if algorithm and (raw := _decoded(value, _SIZES[algorithm], is_labelled=bool(label))):
            return spell_digest(algorithm, raw)
    return None


def spell_digest(algorithm: str, raw: bytes) -> str:
    return f"{algorithm}:{base64.b32encode(raw).decode()}"


def new_hash(normalized: str) -> Hash:
    return hashlib.new(normalized.partition(":")[0], usedforsecurity=False)


def digest_matches(normalized: str, data: bytes) -> bool:
    actual = new_hash(normalized)
    actual.update(data)
    return spell_digest(actual.name, actual.digest()) == normalized


class RunningDigests:
    """Digests of data that goes by in pieces, by the algorithms of those that are stated."""

    def __init__(self, stated: Iterable[str], start: bytes) -> None:
        hashes = map(new_hash, filter(None, map(normalize_digest, stated)))
        self._hashes = {running.name: running for running in hashes}
        self.update(start)

    def update(self, piece: bytes) -> None:
        for running in self._hashes.values():
            running.update(piece)

    def result(self) -> frozenset[str]:
        return frozenset(spell_digest(name, h.digest()) for name, h in self._hashes.items())


def _algorithm(label: str) -> str | None:
    return _BY_LABEL.get(_LABEL_NOISE.sub("", label.lower()))


def _decoded(value: str, size: int, *, is_labelled: bool) -> bytes | None:
    """For a given size, Base16, Base32 and Base64 each have a length of their own."""
    try:
        if len(value) == 2 * size:
            raw = bytes.fromhex(value)
        elif len(value) == -(-8 * size // 5):
            if not is_labelled and re.fullmatch(r"[0-9a-f]+", value):
                return None  # MD5 in Base16 is as long as SHA-1 in Base32.
            raw = base64.b32decode(value + "=" * (-len(value) % 8), casefold=True)
        else:
            raw = base64.b64decode(value + "=" * (-len(value) % 4), b"-_", validate=True)
    except ValueError:
        return None
    return raw if len(raw) == size else None
