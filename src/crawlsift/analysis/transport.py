"""Problems that show in the exchange itself, whatever was sent."""

from http import HTTPStatus

from crawlsift.capture import Capture, Truncation
from crawlsift.page import Kind, Page, Problem, Severity, Sign, signs_of, with_signs
from crawlsift.wire.codings import Content

_PHRASES = {status.value: status.phrase for status in HTTPStatus}
_TRUNCATION_EVIDENCE = {
    Truncation.LENGTH: "the body was cut at the size limit",
    Truncation.TIME: "the body was cut at the time limit",
    Truncation.DISCONNECT: "the connection ended before the body did",
    Truncation.UNSPECIFIED: "the archive marks the body as cut",
}


def transport_problems(capture: Capture, content: Content) -> tuple[Problem, ...]:
    problems = []
    if capture.status is not None and capture.status >= 400:
        evidence = f"HTTP status {capture.status} {_PHRASES.get(capture.status, '')}".rstrip()
        problems.append(Problem(Kind.ERROR, Severity.MAJOR, 1.0, (evidence,)))
    if cut := _cut(capture, content):
        # A server that only forgets the final chunk has still sent the whole page.
        severity = Severity.MINOR if _has_end_tag(content) else Severity.MAJOR
        problems.append(Problem(Kind.TRUNCATED, severity, 1.0, (cut,)))
    return tuple(problems)


def with_transport_signs(page: Page, capture: Capture) -> Page:
    if capture.truncated is not Truncation.DISCONNECT:
        return page
    line = _TRUNCATION_EVIDENCE[Truncation.DISCONNECT]
    return with_signs(page, signs_of(page) | {Sign.CONNECTION_LOST: line})


def _cut(capture: Capture, content: Content) -> str | None:
    if capture.truncated:
        return _TRUNCATION_EVIDENCE[capture.truncated]
    return content.cut or _shortfall(capture, content)


def _shortfall(capture: Capture, content: Content) -> str | None:
    """Many archivers do not mark a body that broke off, but they keep its Content-Length."""
    headers, received = capture.headers, len(capture.body)
    # Archivers store decoded bodies under the original headers, and HEAD's reply has no body.
    if headers.get("content-encoding") or headers.is_chunked or not received:
        return None
    promised = headers.content_length or 0
    if received >= promised or _has_end_tag(content):
        return None
    return f"the body has {received:,} of the {promised:,} bytes that Content-Length states"


def _has_end_tag(content: Content) -> bool:
    return content.data[-64:].rstrip().lower().endswith(b"</html>")
