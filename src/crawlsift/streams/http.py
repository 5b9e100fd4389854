"""A transfer over HTTP. Unlike a crawl's, it goes on only as fast as its bytes are asked for."""

import re
import time
from collections import deque
from collections.abc import Callable

import pycurl

from crawlsift.fetch.proxies import Proxies
from crawlsift.fetch.trust import trusted_certificates
from crawlsift.streams.addresses import public_name
from crawlsift.streams.spool import CHANGED
from crawlsift.streams.transfers import TransferError, Version
from crawlsift.version import SOFTWARE
from crawlsift.wire.head import Headers

_CONTENT_RANGE = re.compile(r"bytes[ =](\d{1,18})-\d+/(?:(\d{1,18})|\*)")
_MOST_REDIRECTS = 10
_LONGEST_PAUSE = 300
_LASTING = (
    pycurl.E_URL_MALFORMAT,
    pycurl.E_UNSUPPORTED_PROTOCOL,
    pycurl.E_TOO_MANY_REDIRECTS,
    pycurl.E_PEER_FAILED_VERIFICATION,
)
_LOGIN_ADVICE = " (credentials in a URL are used once and not stored; ~/.netrc keeps a password)"


class HttpTransfer:
    def __init__(self, url: str, offset: int, timeout: float, *, head_only: bool = False) -> None:
        self._timeout = timeout
        self._lines: list[bytes] = []
        self._pieces: deque[bytes] = deque()
        self._outcome: tuple[int, str] | None = None
        self._handle = _handle(url, offset, timeout)
        self._handle.setopt(pycurl.NOBODY, head_only)
        self._handle.setopt(pycurl.HEADERFUNCTION, self._lines.append)
        self._handle.setopt(pycurl.WRITEFUNCTION, self._pieces.append)
        self._multi = pycurl.CurlMulti()
        self._multi.add_handle(self._handle)
        try:
            self._await(lambda: self._pieces)
            self.start, self.version, self.knows_its_end = self._answer(offset)
        except TransferError:
            self.close()
            raise

    def read(self) -> bytes:
        self._await(lambda: self._pieces)
        data = b"".join(self._pieces)
        self._pieces.clear()
        if not data:
            self._raise_failure()
        return data

    def close(self) -> None:
        self._multi.remove_handle(self._handle)
        self._handle.close()
        self._multi.close()

    def _await(self, has_come: Callable[[], object]) -> None:
        """libcurl's own limit for slow transfers would count the time in which nobody asked."""
        deadline = time.monotonic() + self._timeout
        while not (has_come() or self._outcome):
            self._multi.perform()
            _, succeeded, failed = self._multi.info_read()
            if succeeded or failed:
                self._outcome = failed[0][1:] if failed else (pycurl.E_OK, "")
            elif not has_come():
                if time.monotonic() > deadline:
                    raise TransferError(f"the server sent nothing for {self._timeout:g} s")
                self._multi.select(0.05)

    def _raise_failure(self) -> None:
        code, message = self._outcome or (pycurl.E_OK, "")
        if code != pycurl.E_OK:
            raise TransferError(message or f"libcurl's error {code}", may_pass=code not in _LASTING)

    def _answer(self, offset: int) -> tuple[int, Version, bool]:
        if not self._pieces:
            self._raise_failure()
        # Redirects and proxies put their heads before the one that counts.
        starts = [n for n, line in enumerate(self._lines) if line.startswith(b"HTTP/")]
        headers = Headers.parse(b"".join(self._lines[max(starts, default=0) :]))
        status = self._handle.getinfo(pycurl.RESPONSE_CODE)
        if status not in (200, 206):
            raise _refusal(status, headers)
        start, size = 0, headers.content_length
        if status == 206:
            span = _CONTENT_RANGE.match(headers.get("content-range") or "")
            if span is None or int(span[1]) > offset:
                raise TransferError("the server sent another range than was asked for")
            start, size = int(span[1]), int(span[2]) if span[2] else None
        mark = headers.get("etag") or headers.get("last-modified") or ""
        is_chunked = status == 200 and headers.get("transfer-encoding") is not None
        return start, Version(size, mark.removeprefix("W/")), size is not None or is_chunked


def _handle(url: str, offset: int, timeout: float) -> pycurl.Curl:
    handle, certificates = pycurl.Curl(), trusted_certificates()
    options: dict[int, object] = {
        pycurl.URL: url.replace(" ", "%20").encode(errors="surrogateescape"),
        pycurl.USERAGENT: SOFTWARE,
        # Offsets count the file's own bytes.
        pycurl.HTTPHEADER: ["Accept-Encoding: identity"],
        # HTTP/2 would pile up in memory what nobody has asked for yet.
        pycurl.HTTP_VERSION: pycurl.CURL_HTTP_VERSION_1_1,
        pycurl.FOLLOWLOCATION: True,
        pycurl.MAXREDIRS: _MOST_REDIRECTS,
        pycurl.REDIR_PROTOCOLS: pycurl.PROTO_HTTP | pycurl.PROTO_HTTPS,
        pycurl.NETRC: pycurl.NETRC_OPTIONAL,
        pycurl.NOSIGNAL: True,
        pycurl.BUFFERSIZE: 2**18,
        pycurl.CONNECTTIMEOUT_MS: int(timeout * 1000),
        pycurl.CAPATH if certificates.is_dir() else pycurl.CAINFO: bytes(certificates),
        pycurl.NOPROXY: "",
    }
    try:
        options[pycurl.PROXY] = Proxies(None).for_url(public_name(url))
        for option, value in (options | ({pycurl.RANGE: f"{offset}-"} if offset else {})).items():
            handle.setopt(option, value)
    except (ValueError, pycurl.error):
        raise TransferError("this is no valid URL", may_pass=False) from None
    return handle


def _refusal(status: int, headers: Headers) -> TransferError:
    if status == 416:
        return TransferError(CHANGED, may_pass=False)
    asked = headers.get("retry-after") or ""
    return TransferError(
        f"the server answered {status}{_LOGIN_ADVICE * (status in (401, 403))}",
        may_pass=status in (408, 429) or status >= 500,
        pause=min(float(asked), _LONGEST_PAUSE) if asked.isdecimal() else 0,
    )
