"""Why a URL was requested, in the header of crawlsift's own WARC records."""

import re

from crawlsift.capture import UNVERIFIED_NOTE, Capture
from crawlsift.discovery import Discovery
from crawlsift.page import Role
from crawlsift.urls import route_of, web_url
from crawlsift.values import changed
from crawlsift.wire.head import Headers

ROLE_FIELD = "Crawlsift-Role"
CAPTURE_FIELD = "Crawlsift-Capture"

_ROLES = {role.value: role for role in Role}
_NO_HOPS = "-"
_HOP_PATH = re.compile(r"(?:\d{1,9}\+)?[A-Z]{0,1000}")
_NUMBER = re.compile(r"[0-9]{1,9}")


def provenance_fields(capture: Capture) -> dict[str, str | None]:
    via, depth, hop_path, _ = capture.discovery
    duration = capture.duration
    return {
        ROLE_FIELD: capture.role,
        "Crawlsift-Seed": capture.seed,
        "Crawlsift-Route": route_of(capture.url),
        "Crawlsift-Via": via,
        "Crawlsift-Depth": None if depth is None else str(depth),
        "Crawlsift-Hops": None if hop_path is None else hop_path or _NO_HOPS,
        "Crawlsift-Milliseconds": None if duration is None else str(round(duration * 1000)),
        "Crawlsift-Certificate": "unverified" if UNVERIFIED_NOTE in capture.notes else None,
    }


def with_provenance(capture: Capture, fields: Headers) -> Capture:
    if (seed := fields.get("crawlsift-seed")) is None and not fields.get(ROLE_FIELD.lower()):
        return capture
    depth, hop_path = _number(fields.get("crawlsift-depth")), fields.get("crawlsift-hops")
    is_unverified = fields.get("crawlsift-certificate") == "unverified"
    return changed(
        capture,
        role=capture.role or _ROLES.get(fields.get(ROLE_FIELD.lower()) or ""),
        url=capture.url
        if "#" in capture.url
        else capture.url + route_of(fields.get("crawlsift-route") or ""),
        seed=seed,
        discovery=Discovery(fields.get("crawlsift-via"), depth, _hop_path(hop_path)),
        duration=_seconds(fields.get("crawlsift-milliseconds")),
        notes=(UNVERIFIED_NOTE,) * is_unverified,
    )


def with_heritrix_metadata(capture: Capture, block: bytes) -> Capture:
    """Heritrix, and the tools that follow it, say the same in a metadata record of its own."""
    fields = Headers.parse(block)
    is_seed = fields.get("seed") is not None
    hop_path = _hop_path(fields.get("hopsfromseed") or (_NO_HOPS if is_seed else None))
    if hop_path is None:
        return capture
    depth = None if "+" in hop_path else hop_path.count("L")
    discovery = Discovery(web_url(fields.get("via") or ""), depth, hop_path)
    return changed(capture, discovery=discovery, duration=_seconds(fields.get("fetchtimems")))


def _hop_path(text: str | None) -> str | None:
    if text == _NO_HOPS:
        return ""
    return text if text and _HOP_PATH.fullmatch(text) else None


def _number(text: str | None) -> int | None:
    return int(text) if text and _NUMBER.fullmatch(text) else None


def _seconds(milliseconds: str | None) -> float | None:
    number = _number(milliseconds)
    return None if number is None else number / 1000
