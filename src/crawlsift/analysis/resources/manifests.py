"""The pictures of a web app manifest. Most are served as plain JSON, so the shape decides."""

import json
from typing import Any

from crawlsift.analysis.resources.findings import Findings, UnreadableError
from crawlsift.analysis.uses import Use
from crawlsift.capture import Capture


def read_manifest(capture: Capture, body: bytes, findings: Findings) -> None:
    if b'"icons"' not in body and b'"screenshots"' not in body:
        return
    try:
        manifest = json.loads(body.decode("utf-8-sig", errors="replace"))
    except (ValueError, RecursionError) as error:
        raise UnreadableError("it is not valid JSON") from error
    owners = (manifest, *_objects(manifest, "shortcuts"), *_objects(manifest, "file_handlers"))
    for key, use in (("icons", Use.ICON), ("screenshots", Use.METADATA)):
        sources = (picture.get("src") for owner in owners for picture in _objects(owner, key))
        findings.add((source, use) for source in sources if isinstance(source, str))


def _objects(owner: object, key: str) -> list[dict[str, Any]]:
    items = owner.get(key) if isinstance(owner, dict) else None
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []
