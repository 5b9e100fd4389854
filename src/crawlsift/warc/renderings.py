"""A Rendering as WARC resource records, and back.

The names follow Webrecorder's ``urn:KIND:URL``, so that replay tools never take one for the page.
"""

import json
import re
from dataclasses import asdict, replace

from crawlsift.rendering import Rendering
from crawlsift.rendering.layout import load

_URI = re.compile(
    r"urn:(view|viewBefore|fullPage|fullPageFinal|thumbnail|dom|layout):(\w[\w+.-]*:.+)", re.DOTALL
)
_DESCRIBED = ("final_url", "layout", "actions", "resources", "posts", "failure")
_PNG = b"\x89PNG"


def rendering_records(url: str, rendering: Rendering) -> list[tuple[str, str, bytes]]:
    """Return the WARC-Target-URI, Content-Type and block of each record."""
    description = {name: value for name, value in asdict(rendering).items() if name in _DESCRIBED}
    records = [
        ("dom", "text/html; charset=utf-8", rendering.dom.encode(errors="replace")),
        ("viewBefore", "image/png", rendering.screenshot_before),
        ("view", "image/png", rendering.screenshot),
        ("fullPage", "image/jpeg", rendering.screenshot_whole),
        ("layout", "application/json", json.dumps(description, separators=(",", ":")).encode()),
    ]
    return [(f"urn:{kind}:{url}", media, block) for kind, media, block in records if block]


def parse_rendering_uri(uri: str) -> str | None:
    """Return the URL of the page, if the record is part of a rendering."""
    match = _URI.fullmatch(uri)
    return match[2] if match else None


def add_record(rendering: Rendering | None, uri: str, block: bytes) -> Rendering:
    """Add a record, in any order, to what is known. A damaged one adds nothing."""
    rendering = rendering or Rendering()
    match = _URI.fullmatch(uri)
    match match[1] if match else None:
        case "dom":
            return replace(rendering, dom=block.decode(errors="replace"))
        case "layout":
            return _described(rendering, block)
        case "viewBefore":
            return replace(rendering, screenshot_before=block)
        case "view":
            return replace(rendering, screenshot=block)
        # Browsertrix's thumbnail is a small JPEG, and gives way to any of its PNG screenshots.
        case "fullPage" | "fullPageFinal":
            first = (
                rendering.screenshot if (rendering.screenshot or b"").startswith(_PNG) else block
            )
            return replace(rendering, screenshot=first, screenshot_whole=block)
        case "thumbnail" if rendering.screenshot is None:
            return replace(rendering, screenshot=block)
    return rendering


def _described(rendering: Rendering, block: bytes) -> Rendering:
    try:
        described = load(Rendering, json.loads(block))
    except (ValueError, RecursionError):
        return rendering
    return replace(rendering, **{name: getattr(described, name) for name in _DESCRIBED})
