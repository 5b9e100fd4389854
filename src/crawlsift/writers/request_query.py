"""How replay tools tell one POST from another: as a GET with the body in its query."""

import base64
import json
from collections import Counter
from collections.abc import Iterator
from email.parser import BytesParser
from email.policy import HTTP
from urllib.parse import unquote_plus, urlencode

from crawlsift.capture import Capture
from crawlsift.urls import without_fragment
from crawlsift.wire.head import Headers

_LONGEST_QUERY = 4096


def lookup_url(capture: Capture) -> str:
    """Return the URL by which pywb indexes an exchange, and asks for it at replay."""
    url = without_fragment(capture.url)
    if capture.method == "GET":
        return url
    arguments = filter(None, (f"__wb_method={capture.method}", body_as_query(capture)))
    return f"{url}{'&' if '?' in url else '?'}{'&'.join(arguments)}"


def body_as_query(capture: Capture) -> str:
    if capture.method not in ("POST", "PUT") or not capture.request_body:
        return ""
    content_type = Headers.parse(capture.request_head.partition(b"\n")[2]).get("content-type") or ""
    try:
        query = _as_query(capture.request_body, content_type)
    except (ValueError, RecursionError):
        is_json = content_type.startswith("application/json")
        query = "" if is_json else _as_opaque_query(capture.request_body)
    return query[:_LONGEST_QUERY]


def _as_query(body: bytes, content_type: str) -> str:
    if content_type.startswith("application/x-www-form-urlencoded"):
        return unquote_plus(body.decode())
    if content_type.startswith("multipart/"):
        return urlencode(list(_form_fields(body, content_type)))
    if content_type.startswith(("application/json", "text/plain")):
        return urlencode(list(_numbered(_leaves(json.loads(body), ""))))
    return _as_opaque_query(body)


def _as_opaque_query(body: bytes) -> str:
    return f"__wb_post_data={base64.b64encode(body[:_LONGEST_QUERY]).decode()}"


def _form_fields(body: bytes, content_type: str) -> Iterator[tuple[str, str | bytes]]:
    head = f"Content-Type: {content_type}\r\n\r\n".encode()
    form = BytesParser(policy=HTTP).parsebytes(head + body)
    if not form.get_boundary():
        raise ValueError("the form names no boundary")
    for part in form.iter_parts():
        name, value = (
            part.get_param("name", header="content-disposition"),
            part.get_payload(decode=True),
        )
        if isinstance(value, bytes):
            yield str(name), value if part.get_filename() else value.decode(errors="replace")


def _leaves(value: object, name: str) -> Iterator[tuple[str, str]]:
    """Each plain value goes by the name of the innermost member, spelled as in JavaScript."""
    if isinstance(value, dict):
        for inner_name, inner in value.items():
            yield from _leaves(inner, inner_name)
    elif isinstance(value, list):
        for inner in value:
            yield from _leaves(inner, name)
    elif name and isinstance(value, float) and value.is_integer():
        yield name, str(int(value))
    elif name:
        yield name, value if isinstance(value, str) else json.dumps(value)


def _numbered(leaves: Iterator[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    seen: Counter[str] = Counter()
    for name, value in leaves:
        seen[name] += 1
        yield name if seen[name] == 1 else f"{name}.{seen[name]}_", value
