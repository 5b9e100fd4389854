"""Problems that show in the exchange itself, whatever was sent."""

from http import HTTPStatus

from crawlsift.capture import Capture, Truncation
from crawlsift.page import Kind, Problem, Severity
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
    if cut := _TRUNCATION_EVIDENCE[capture.truncated] if capture.truncated else content.cut:
        # A server that only forgets the final chunk has still sent the whole page.
        reached_end = content.data[-64:].rstrip().lower().endswith(b"</html>")
        severity = Severity.MINOR if reached_end else Severity.MAJOR
        problems.append(Problem(Kind.TRUNCATED, severity, 1.0, (cut,)))
    return tuple(problems)
