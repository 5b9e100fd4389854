"""How libcurl's handles are set up: identity, trust, cookies and proxies."""

import math
import os
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

import pycurl

from crawlsift.fetch.proxies import Proxies
from crawlsift.fetch.secrets import Secrets
from crawlsift.fetch.settings import ClientSettings
from crawlsift.page import Role
from crawlsift.request import Request
from crawlsift.urls import split
from crawlsift.wire.codings import ACCEPT_ENCODING

_ACCEPT_PAGE = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"


class Client:
    """Makes handles that share cookies and TLS sessions."""

    def __init__(self, settings: ClientSettings) -> None:
        self.settings = settings
        self._trust_options = _trust_options(settings.certificates)
        self.proxies = Proxies(settings.proxy)
        self._share = pycurl.CurlShare()
        self._share.setopt(pycurl.SH_SHARE, pycurl.LOCK_DATA_COOKIE)
        self._share.setopt(pycurl.SH_SHARE, pycurl.LOCK_DATA_SSL_SESSION)
        if settings.secrets.cookies:
            with closing(self.new_handle()) as handle:
                for cookie in settings.secrets.cookies:
                    handle.setopt(pycurl.COOKIELIST, cookie.line.encode())

    def new_handle(self) -> pycurl.Curl:
        handle = pycurl.Curl()
        handle.setopt(pycurl.PROTOCOLS, pycurl.PROTO_HTTP | pycurl.PROTO_HTTPS)
        # A WARC holds HTTP/1 messages; those of HTTP/2 would have to be made up.
        handle.setopt(pycurl.HTTP_VERSION, pycurl.CURL_HTTP_VERSION_1_1)
        handle.setopt(pycurl.HTTP_TRANSFER_DECODING, False)
        handle.setopt(pycurl.HTTP_CONTENT_DECODING, False)
        handle.setopt(pycurl.NOSIGNAL, True)
        handle.setopt(pycurl.BUFFERSIZE, 2**17)
        handle.setopt(pycurl.SHARE, self._share)
        handle.setopt(pycurl.COOKIEFILE, "")
        handle.setopt(pycurl.USERAGENT, self.settings.user_agent.encode())
        for option, value in self._trust_options.items():
            if value is not None:
                handle.setopt(option, value)
            else:
                with suppress(pycurl.error):  # Windows' own TLS has no folders to unset.
                    handle.unsetopt(option)
        # Once it forgot the vetted addresses, libcurl would look them up itself to reconnect.
        handle.setopt(pycurl.DNS_CACHE_TIMEOUT, math.ceil(self.settings.timeout) + 60)
        handle.setopt(pycurl.NOPROXY, "")
        if may_send := self.settings.may_send:
            verdicts = {True: pycurl.PREREQFUNC_OK, False: pycurl.PREREQFUNC_ABORT}
            handle.setopt(pycurl.PREREQFUNCTION, lambda *_: verdicts[may_send()])
        return handle

    def aim(
        self, handle: pycurl.Curl, request: Request, addresses: Sequence[str], seconds: float
    ) -> None:
        """Point a handle at a request, whose host has these vetted addresses."""
        parts = split(request.url)
        proxy = self.proxies.for_url(request.url)
        asks_proxy = proxy and parts.scheme == "http" and not proxy.lower().startswith("socks")
        handle.setopt(pycurl.URL, request.url)
        handle.setopt(pycurl.NOBODY, request.method == "HEAD")
        # Left to itself, libcurl changes the case of escapes.
        handle.setopt(pycurl.REQUEST_TARGET, request.url if asks_proxy else parts.target)
        handle.setopt(pycurl.PROXY, proxy.encode())
        handle.setopt(pycurl.RESOLVE, _pinned(parts.hostname, parts.port, addresses))
        handle.setopt(pycurl.TIMEOUT_MS, max(1, round(seconds * 1000)))
        handle.setopt(pycurl.HTTPHEADER, _header_lines(request, self.settings.secrets))


def _trust_options(trusted: Path) -> dict[int, bytes | None]:
    """Beside a folder of certificates, libcurl would parse a bundle anew for each connection."""
    name = os.fsencode(trusted)
    bundle, folder = (None, name) if trusted.is_dir() else (name, None)
    return {
        pycurl.CAINFO: bundle,
        pycurl.CAPATH: folder,
        pycurl.PROXY_CAINFO: bundle,
        pycurl.PROXY_CAPATH: folder,
    }


def _pinned(hostname: str, port: int, addresses: Sequence[str]) -> list[str]:
    if not addresses or hostname.strip("[]") in addresses:
        return []
    listed = ",".join(f"[{address}]" if ":" in address else address for address in addresses)
    return [f"+{hostname}:{port}:{listed}"]


def _header_lines(request: Request, secrets: Secrets) -> list[bytes]:
    accept = _ACCEPT_PAGE if request.role is Role.PAGE else "*/*"
    fields = {"accept": accept, "accept-encoding": ACCEPT_ENCODING, **dict(request.headers)}
    fields |= secrets.fields_for(request.url)
    lines = [f"{name.title()}: {value}" for name, value in fields.items()]
    if request.referrer is not None:
        # Browsers' default policy, strict-origin-when-cross-origin.
        source, target = split(request.referrer), split(request.url)
        if source.origin == target.origin:
            lines.append(f"Referer: {request.referrer}")
        elif source.scheme == "http" or target.scheme == "https":
            lines.append(f"Referer: {source.origin}/")
    return [line.encode() for line in lines]
