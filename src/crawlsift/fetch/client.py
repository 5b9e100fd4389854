"""How libcurl's handles are set up: identity, trust, cookies and proxies."""

import math
import os
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from functools import cached_property
from pathlib import Path

import pycurl

from crawlsift.fetch.cookies import Cookie
from crawlsift.fetch.proxies import Proxies
from crawlsift.fetch.secrets import Secrets
from crawlsift.fetch.settings import ClientSettings
from crawlsift.page import Role
from crawlsift.request import Request
from crawlsift.urls import split, without_fragment
from crawlsift.wire.codings import ACCEPT_ENCODING

_ACCEPT_PAGE = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"


class Client:
    """Makes handles that share cookies and TLS sessions."""

    def __init__(self, settings: ClientSettings) -> None:
        self.settings = settings
        self._trust_options = _trust_options(settings.certificates)
        self.proxies = Proxies(settings.proxy)
        self._share, self._share_without_logins = _new_share(), _new_share()
        _fill_jar(self._share, settings.secrets.cookies)
        self._idle_handles: list[pycurl.Curl] = []
        self._ordinary_handles: set[pycurl.Curl] = set()
        self.intermediates: dict[str, bytes] = {}
        """For each host that fails to send them, the certificates that complete its chain."""

    def add_cookies(self, cookies: Sequence[Cookie]) -> None:
        """None of them may take the place of a login."""
        secrets = self.settings.secrets
        _fill_jar(self._share, [c for c in cookies if not secrets.could_be_displaced_by(c)])
        _fill_jar(self._share_without_logins, cookies if secrets.withheld_from else ())

    def take_handle(self, url: str) -> pycurl.Curl:
        """A handle with unusual trust or cookies serves one request, so that none can linger."""
        is_ordinary = self.settings.verifies(url) and not (
            split(url).host in self.intermediates or self.settings.secrets.are_withheld_from(url)
        )
        if is_ordinary and self._idle_handles:
            return self._idle_handles.pop()
        handle = self.new_handle(url)
        if is_ordinary:
            self._ordinary_handles.add(handle)
        return handle

    def give_back(self, handle: pycurl.Curl) -> None:
        if handle in self._ordinary_handles:
            self._idle_handles.append(handle)
        else:
            handle.close()

    def close(self) -> None:
        for handle in self._idle_handles:
            handle.close()

    def new_handle(self, url: str) -> pycurl.Curl:
        withholds_logins = self.settings.secrets.are_withheld_from(url)
        handle = pycurl.Curl()
        handle.setopt(pycurl.PROTOCOLS, pycurl.PROTO_HTTP | pycurl.PROTO_HTTPS)
        # A WARC holds HTTP/1 messages; those of HTTP/2 would have to be made up.
        handle.setopt(pycurl.HTTP_VERSION, pycurl.CURL_HTTP_VERSION_1_1)
        handle.setopt(pycurl.HTTP_TRANSFER_DECODING, False)
        handle.setopt(pycurl.HTTP_CONTENT_DECODING, False)
        handle.setopt(pycurl.NOSIGNAL, True)
        handle.setopt(pycurl.BUFFERSIZE, 2**17)
        handle.setopt(pycurl.SHARE, self._share_without_logins if withholds_logins else self._share)
        handle.setopt(pycurl.COOKIEFILE, "")
        handle.setopt(pycurl.USERAGENT, self.settings.user_agent.encode())
        self._set_trust(handle, url)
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
        url = without_fragment(request.url)
        handle.setopt(pycurl.URL, url)
        handle.setopt(pycurl.HTTPGET, True)
        if request.method == "HEAD":
            handle.setopt(pycurl.NOBODY, True)
        elif request.method == "POST":
            handle.setopt(pycurl.COPYPOSTFIELDS, request.body)
        # Left to itself, libcurl changes the case of escapes.
        handle.setopt(pycurl.REQUEST_TARGET, url if asks_proxy else parts.target)
        handle.setopt(pycurl.PROXY, proxy.encode())
        handle.setopt(pycurl.RESOLVE, _pinned(parts.hostname, parts.port, addresses))
        handle.setopt(pycurl.TIMEOUT_MS, max(1, round(seconds * 1000)))
        handle.setopt(pycurl.HTTPHEADER, _header_lines(request, self.settings.secrets))

    def _set_trust(self, handle: pycurl.Curl, url: str) -> None:
        for option, value in self._trust_options.items():
            if value is not None:
                handle.setopt(option, value)
            else:
                with suppress(pycurl.error):  # Windows' own TLS has no folders to unset.
                    handle.unsetopt(option)
        if not self.settings.verifies(url):
            verify_nothing(handle)
        elif intermediates := self.intermediates.get(split(url).host):
            handle.setopt(pycurl.CAINFO_BLOB, self._bundle + b"\n" + intermediates)
            # libcurl would else take any certificate that it is given for a trust anchor.
            handle.setopt(pycurl.SSL_OPTIONS, pycurl.SSLOPT_NO_PARTIALCHAIN)

    @cached_property
    def _bundle(self) -> bytes:
        trusted = self.settings.certificates
        return b"" if trusted.is_dir() else trusted.read_bytes()


def verify_nothing(handle: pycurl.Curl) -> None:
    handle.setopt(pycurl.SSL_VERIFYPEER, 0)
    handle.setopt(pycurl.SSL_VERIFYHOST, 0)


def _new_share() -> pycurl.CurlShare:
    share = pycurl.CurlShare()
    share.setopt(pycurl.SH_SHARE, pycurl.LOCK_DATA_COOKIE)
    share.setopt(pycurl.SH_SHARE, pycurl.LOCK_DATA_SSL_SESSION)
    return share


def _fill_jar(share: pycurl.CurlShare, cookies: Iterable[Cookie]) -> None:
    with closing(pycurl.Curl()) as handle:
        handle.setopt(pycurl.SHARE, share)
        for cookie in cookies:
            handle.setopt(pycurl.COOKIELIST, cookie.line.encode())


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
    if request.method == "POST":  # An empty value keeps libcurl from adding its own.
        lines += [f"{name}:" for name in ("Expect", "Content-Type") if name.lower() not in fields]
    if request.referrer is not None:
        # Browsers' default policy, strict-origin-when-cross-origin.
        source, target = split(request.referrer), split(request.url)
        if source.origin == target.origin:
            lines.append(f"Referer: {without_fragment(request.referrer)}")
        elif source.scheme == "http" or target.scheme == "https":
            lines.append(f"Referer: {source.origin}/")
    return [line.encode() for line in lines]
