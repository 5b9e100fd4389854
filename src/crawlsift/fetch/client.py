"""How libcurl's handles are set up: identity, trust, cookies and proxies."""

import os
from collections.abc import Sequence
from contextlib import closing

import certifi
import pycurl

from crawlsift.fetch.request import ClientSettings, Request
from crawlsift.fetch.secrets import Secrets
from crawlsift.page import Role
from crawlsift.urls import split
from crawlsift.wire.codings import ACCEPT_ENCODING

_ACCEPT_PAGE = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
_CA_FILE_VARIABLES = ("SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE")


class Client:
    """Makes handles that share cookies and TLS sessions."""

    def __init__(self, settings: ClientSettings) -> None:
        self.settings = settings
        from_environment = filter(None, map(os.environ.get, _CA_FILE_VARIABLES))
        self._ca_file = settings.ca_file or next(from_environment, None) or certifi.where()
        self._proxies = _proxies(settings.proxy)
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
        handle.setopt(pycurl.CAINFO, os.fsencode(self._ca_file))
        # With a folder of certificates set, libcurl parses the bundle anew for each connection.
        handle.unsetopt(pycurl.CAPATH)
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
        proxy = self.proxy_for(request.url)
        asks_proxy = proxy and parts.scheme == "http" and not proxy.startswith("socks")
        handle.setopt(pycurl.URL, request.url)
        handle.setopt(pycurl.NOBODY, request.method == "HEAD")
        # Left to itself, libcurl changes the case of escapes.
        handle.setopt(pycurl.REQUEST_TARGET, request.url if asks_proxy else parts.target)
        handle.setopt(pycurl.PROXY, proxy.encode())
        handle.setopt(pycurl.RESOLVE, _pinned(parts.hostname, parts.port, addresses))
        handle.setopt(pycurl.TIMEOUT_MS, max(1, round(seconds * 1000)))
        handle.setopt(pycurl.HTTPHEADER, _header_lines(request, self.settings.secrets))

    def proxy_for(self, url: str) -> str:
        """Return the proxy's URL, or an empty string for a direct connection."""
        if not self._proxies:
            return ""
        from urllib import request

        parts = split(url)
        if request.proxy_bypass_environment(parts.host, self._proxies):  # type: ignore[attr-defined]
            return ""
        return self._proxies.get(parts.scheme) or self._proxies.get("all", "")


def _proxies(explicit: str | None) -> dict[str, str]:
    if explicit is not None:
        return {"all": explicit}
    # urllib.request is slow to import, and most machines have no proxy.
    if not any(name.lower().endswith("_proxy") for name in os.environ):
        return {}
    from urllib.request import getproxies_environment

    return getproxies_environment()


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
