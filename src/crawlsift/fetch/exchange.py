"""One request and its response: gathers the bytes on the wire and makes a capture of them."""

import re
import time
import uuid
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import replace
from datetime import UTC, datetime

import pycurl

from crawlsift.capture import UNVERIFIED_NOTE, Capture, Failure, Reason, Truncation
from crawlsift.fetch.settings import ClientSettings
from crawlsift.request import Request
from crawlsift.values import changed
from crawlsift.wire.chunks import dechunk, framed_size
from crawlsift.wire.head import BLANK_LINE, MAX_HEAD_SIZE, Response, parse_response

_PROXY_CREDENTIALS = re.compile(rb"^Proxy-Authorization:.*\n", re.IGNORECASE | re.MULTILINE)
_UNANNOUNCED_TLS_END = re.compile(r"unexpected (tls )?eof", re.IGNORECASE)
_NO_COMMON_TLS = re.compile(r"wrong version number|protocol version|unsupported protocol")
_HEADER_TOO_LARGE = re.compile(r"too (large|many) response headers", re.IGNORECASE)
# Chunks of one byte take six on the wire. Anything beyond that is an endless stream of framing.
_MAX_FRAMING_FACTOR = 8
_MAX_FRAMING_BYTES = 2**19

# Codes of libcurl for which pycurl has no name, or a misleading one.
_E_WEIRD_SERVER_REPLY, _E_PROXY, _E_TOO_LARGE = 8, 97, 100
_SLOPPY_REPLY = (
    _E_WEIRD_SERVER_REPLY,
    pycurl.E_UNSUPPORTED_PROTOCOL,
    pycurl.E_BAD_CONTENT_ENCODING,
)
_CURL_REASONS = {
    pycurl.E_COULDNT_RESOLVE_HOST: Reason.DNS,
    pycurl.E_COULDNT_RESOLVE_PROXY: Reason.PROXY,
    _E_PROXY: Reason.PROXY,
    pycurl.E_COULDNT_CONNECT: Reason.CONNECT,
    pycurl.E_OPERATION_TIMEDOUT: Reason.TIMEOUT,
    pycurl.E_SSL_CONNECT_ERROR: Reason.TLS,
    pycurl.E_PEER_FAILED_VERIFICATION: Reason.TLS,
    pycurl.E_SSL_CACERT_BADFILE: Reason.TLS,
    pycurl.E_GOT_NOTHING: Reason.DISCONNECT,
    pycurl.E_PARTIAL_FILE: Reason.DISCONNECT,
    pycurl.E_SEND_ERROR: Reason.DISCONNECT,
    pycurl.E_RECV_ERROR: Reason.DISCONNECT,
}
_TRANSIENT_REASONS = (Reason.DNS, Reason.PROXY, Reason.CONNECT, Reason.TIMEOUT, Reason.DISCONNECT)
_OVERSIZED_HEADER = Failure(Reason.PROTOCOL, "the response's header is too large")
_CUT_HEADER = Failure(Reason.DISCONNECT, "the response ends inside its header", transient=True)


class Exchange:
    def __init__(
        self, request: Request, settings: ClientSettings, *, may_repair_chain: bool
    ) -> None:
        self.request = request
        self.may_repair_chain = may_repair_chain
        self.missing_issuer: str | None = None
        """The address of a certificate that the server left out, and that was not to be had."""
        self._secrets = settings.secrets if settings.secrets.has_any_for(request.url) else None
        self._notes = () if settings.verifies(request.url) else (UNVERIFIED_NOTE,)
        self.future: Future[Capture] = Future()
        self.addresses: Sequence[str] = ()
        self.is_proxied = False
        self.request_head = b""
        self.peer: str | None = None
        self.latency: float | None = None
        self.begin(0)

    def begin(self, seconds: float) -> None:
        """Start the clock, forgetting anything that was received."""
        self._started_at = datetime.now(UTC)
        self._started_clock = time.monotonic()
        self._deadline = self._started_clock + seconds
        self._pieces: list[bytes] = []
        self._size = 0
        self._size_to_check_at = min(self.request.max_body_size, MAX_HEAD_SIZE)
        self._is_over_limit = False

    @property
    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def listen_to(self, handle: pycurl.Curl) -> None:
        handle.setopt(pycurl.HEADERFUNCTION, self._pieces.append)
        handle.setopt(pycurl.WRITEFUNCTION, self.receive)
        # The debug stream is the only place where libcurl shows the request as it sent it.
        handle.setopt(pycurl.DEBUGFUNCTION, self._on_debug)
        handle.setopt(pycurl.VERBOSE, True)

    def receive(self, data: bytes) -> int:
        """Keep some bytes. Return 0, which drops the connection, once the body is too large."""
        self._pieces.append(data)
        self._size += len(data)
        if self._size > self._size_to_check_at:
            limit = self.request.max_body_size
            response = self._response()
            room = _room(response, limit) if response else MAX_HEAD_SIZE - self._size
            # Each look reads all that has come, so looks grow rarer as the body grows.
            step = max(room if response else 0, self._size // 4)
            self._size_to_check_at = self._size + min(step, 3 * self._size)
            if room < 0 or self._size > _MAX_FRAMING_FACTOR * limit + _MAX_FRAMING_BYTES:
                self._is_over_limit = True
                return 0
        return len(data)

    def has_whole_response(self) -> bool:
        """Whether the response's own framing says that it is complete."""
        response = self._response()
        return response is not None and self._is_complete(response) is True

    def is_too_sloppy_for_curl(self, code: int, message: str) -> bool:
        """Whether libcurl gave up on a response that a browser would show."""
        has_bad_chunks = code == pycurl.E_RECV_ERROR and "chunk" in message
        may_repeat = bool(self.request_head) and self.request.method != "POST"
        return may_repeat and (code in _SLOPPY_REPLY or has_bad_chunks)

    def conclude(self, code: int = pycurl.E_OK, message: str = "") -> None:
        """Deliver whatever arrived before libcurl ended the transfer with this code."""
        response = self._response()
        if response is None:
            self.fail(self._failure(code, message))
            return
        if self.is_proxied and (response.status == 407 or not self.request_head):
            self.fail(_proxy_refusal(response.status) or self._failure(code, message))
            return
        truncated = self._truncation(response, code, message)
        if truncated is Truncation.LENGTH:
            response = _clipped(response, self.request.max_body_size)
        if self._secrets is not None:
            head = self._secrets.redact_response(response.head, self.request.url)
            response = parse_response(head + response.body) or response
        self.future.set_result(
            changed(
                self._capture(),
                status=response.status,
                headers=response.headers,
                response_head=response.head,
                body=response.body,
                truncated=truncated,
            )
        )

    def fail(self, failure: Failure) -> None:
        self.future.set_result(changed(self._capture(), failure=failure))

    def _on_debug(self, kind: int, data: bytes) -> None:
        if kind == pycurl.INFOTYPE_HEADER_OUT:
            # A request to a proxy for a tunnel, or one on a stale connection, may come first.
            if data.startswith((b"GET ", b"HEAD ", b"POST ")):
                self.request_head = data
                self._pieces.clear()
            elif data.startswith(b"CONNECT "):
                self.request_head = b""
                self._pieces.clear()
            elif self.request_head and not self.request_head.endswith(b"\r\n\r\n"):
                self.request_head += data

    def _response(self) -> Response | None:
        message = b"".join(self._pieces)
        # An endless header would else be parsed anew at each look.
        response = parse_response(message) if BLANK_LINE.search(message) else None
        has_head = response and response.status >= 200 and BLANK_LINE.search(response.head)
        return response if has_head else None

    def _capture(self) -> Capture:
        request_head = _PROXY_CREDENTIALS.sub(b"", self.request_head)
        if self._secrets is not None:
            request_head = self._secrets.redact_request(request_head, self.request.url)
        return Capture(
            record_id=uuid.uuid4().urn,
            url=self.request.url,
            fetched_at=self._started_at,
            role=self.request.role,
            seed=self.request.seed,
            request_head=request_head or unsent_head(self.request),
            request_body=self.request.body,
            address=None if self.is_proxied else self.peer,
            latency=self.latency,
            duration=round(time.monotonic() - self._started_clock, 3),
            discovery=self.request.discovery,
            notes=self._notes if request_head else (),
        )

    def _is_complete(self, response: Response) -> bool | None:
        return self.request.method == "HEAD" or _has_whole_body(response)

    def _truncation(self, response: Response, code: int, message: str) -> Truncation | None:
        if self._is_over_limit or _room(response, self.request.max_body_size) < 0:
            return Truncation.LENGTH
        complete = self._is_complete(response)
        if complete:
            return None
        if code == pycurl.E_OPERATION_TIMEDOUT:
            return Truncation.TIME
        # Many servers end an unframed body by closing TLS without notice, and browsers accept it.
        ended_cleanly = code == pycurl.E_OK or _UNANNOUNCED_TLS_END.search(message)
        return None if complete is None and ended_cleanly else Truncation.DISCONNECT

    def _failure(self, code: int, message: str) -> Failure:
        if message.startswith("Unsupported proxy"):  # It goes on to quote the password.
            return Failure(Reason.PROXY, "the proxy's URL is malformed, or its scheme unknown")
        if code == _E_TOO_LARGE or _HEADER_TOO_LARGE.search(message):
            return _OVERSIZED_HEADER
        if code == pycurl.E_OK or self._is_over_limit:
            if parse_response(b"".join(self._pieces)) is None:
                return Failure(Reason.PROTOCOL, "the reply is not HTTP")
            return _OVERSIZED_HEADER if self._is_over_limit else _CUT_HEADER
        reason = _CURL_REASONS.get(code, Reason.PROTOCOL)
        if self.is_proxied and not self.request_head and reason is not Reason.TLS:
            reason = Reason.PROXY
        if code == pycurl.E_PEER_FAILED_VERIFICATION and self.missing_issuer:
            message += f"; its issuer was not to be had from {self.missing_issuer[:200]}"
            return Failure(reason, message, transient=True)
        was_dropped = code == pycurl.E_SSL_CONNECT_ERROR and not _NO_COMMON_TLS.search(message)
        return Failure(reason, message, transient=was_dropped or reason in _TRANSIENT_REASONS)


def unsent_head(request: Request) -> bytes:
    """A POST that failed must not pass for the GET of its URL."""
    return b"POST " if request.method == "POST" else b""


def _proxy_refusal(status: int) -> Failure | None:
    """A proxy's own answer says nothing of the site, and must not pass for its robots.txt."""
    if status < 300:
        return None  # The tunnel stands, and something failed inside it.
    cause = "wants a valid user and password" if status == 407 else "opens no tunnel to the site"
    return Failure(Reason.PROXY, f"the proxy {cause} (status {status})", transient=status >= 500)


def _room(response: Response, limit: int) -> int:
    """Return how many more bytes of payload fit, which is negative past a limit."""
    dechunked = dechunk(response.body) if response.headers.is_chunked else None
    if dechunked is None:
        return limit - len(response.body)
    return -1 if dechunked.is_over_limit else limit - len(dechunked.payload)


def _has_whole_body(response: Response) -> bool | None:
    """Return None if only the end of the connection marks the end of the body."""
    if response.status in (204, 304):
        return True
    if response.headers.is_chunked:
        dechunked = dechunk(response.body)
        if dechunked is None:
            return None if response.body else False
        return dechunked.complete
    length = response.headers.content_length
    return None if length is None else len(response.body) >= length


def _clipped(response: Response, limit: int) -> Response:
    is_framed = response.headers.is_chunked and dechunk(response.body) is not None
    size = framed_size(response.body, limit) if is_framed else limit
    return replace(response, body=response.body[:size])
