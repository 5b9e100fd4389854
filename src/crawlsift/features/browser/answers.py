"""The commands of the DevTools protocol's Fetch domain that answer a paused request."""

import base64
import re
from typing import Any

from crawlsift.capture import Capture
from crawlsift.media import HTML_TYPES, MHTML_TYPE
from crawlsift.wire.codings import decode_body

Event = dict[str, Any]
Command = tuple[str, dict[str, Any]]

# The body is handed over decoded, and nothing may make the browser connect, prompt or save.
_DROPPED_HEADER = re.compile(
    r"(?:content|transfer)-encoding|content-(?:length|disposition)|alt-svc|link|nel|report-to"
    r"|reporting-endpoints|speculation-rules|(?:www|proxy)-authenticate|(?:accept|critical)-ch"
)
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f]")

_RANGE = re.compile(r"bytes=([0-9]{1,18})-([0-9]{0,18})")


def refusal(event: Event) -> Command:
    # An aborted navigation leaves the page in place; any other failure shows an error page.
    reason = "Aborted" if event["resourceType"] == "Document" else "BlockedByClient"
    return "Fetch.failRequest", {"errorReason": reason}


def main_response(capture: Capture) -> Command:
    fields = list(capture.headers.fields)
    if capture.headers.media_type not in HTML_TYPES:
        fields = [field for field in fields if field[0] != "content-type"]
        fields.append(("content-type", "text/html"))
    body = decode_body(capture.headers, capture.body).data
    if capture.headers.media_type == MHTML_TYPE and b"\r\n" not in body[:1000]:
        body = body.replace(b"\n", b"\r\n")  # Chromium shows nothing unless lines end so.
    # With some statuses Chromium would show a page of its own.
    return _response(200, fields, body)


def preflight_response(headers: dict[str, str]) -> Command:
    """The server still has its say, in the answer to the request itself."""
    fields = [
        ("access-control-allow-origin", headers.get("origin", "*")),
        ("access-control-allow-headers", headers.get("access-control-request-headers", "")),
        ("access-control-allow-credentials", "true"),
    ]
    return _response(204, fields, b"")


def captured_response(capture: Capture, wanted_range: str) -> Command | None:
    """Whole files are fetched and archived, and a part that a script wants is cut from there."""
    content, fields = decode_body(capture.headers, capture.body), list(capture.headers.fields)
    if content.error or capture.status is None or not 200 <= capture.status < 600:
        return None
    part = _RANGE.fullmatch(wanted_range)
    if not (part and capture.status == 200 and int(part[1]) < (size := len(content.data))):
        return _response(capture.status, fields, content.data)
    first, last = int(part[1]), min(int(part[2] or size), size - 1)
    fields.append(("content-range", f"bytes {first}-{last}/{size}"))
    return _response(206, fields, content.data[first : last + 1])


def _response(status: int, fields: list[tuple[str, str]], body: bytes) -> Command:
    headers = [
        {"name": name, "value": _CONTROL_CHARACTER.sub(" ", value)}
        for name, value in fields
        if _HEADER_NAME.fullmatch(name) and not _DROPPED_HEADER.fullmatch(name)
    ]
    return "Fetch.fulfillRequest", {
        "responseCode": status,
        "responsePhrase": "Status",  # Without one, Chromium rejects codes that it does not know.
        "responseHeaders": headers,
        "body": base64.b64encode(body).decode(),
    }
