"""Giving a host whose certificate chain has a gap a second try, with the gap filled."""

import re
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import lru_cache

import pycurl

from crawlsift.capture import Capture
from crawlsift.fetch.client import Client
from crawlsift.fetch.exchange import Exchange
from crawlsift.page import Role
from crawlsift.request import Request
from crawlsift.urls import split
from crawlsift.wire.codings import decode_body

# X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT, ..._LOCALLY and ..._UNABLE_TO_VERIFY_LEAF_SIGNATURE.
_ISSUER_MISSING = (2, 20, 21)
# Other TLS libraries cannot be told that a certificate is no trust anchor, or fill gaps themselves.
_HAS_OPENSSL = re.search(r"(?<!\()OpenSSL/", pycurl.version) is not None
_LARGEST_DOWNLOAD = 2**16
_MOST_REDIRECTS = 3


class _NotNowError(Exception):
    """A download failed, which must not be remembered."""


class ChainRepair:
    def __init__(self, client: Client, submit: Callable[[Request], Future[Capture]]) -> None:
        """``submit`` is the fetcher's own, with its address guard."""
        self._client, self._submit = client, submit
        self._download = lru_cache(maxsize=256)(self._fetch)  # Many sites share an issuer.

    def may_help(self, exchange: Exchange, handle: pycurl.Curl, code: int) -> bool:
        return (
            _HAS_OPENSSL
            and code == pycurl.E_PEER_FAILED_VERIFICATION
            and exchange.may_repair_chain
            and handle.getinfo(pycurl.SSL_VERIFYRESULT) in _ISSUER_MISSING
        )

    def repair(self, exchange: Exchange, handle: pycurl.Curl) -> bool:
        """Tell whether a second try is worth it. This blocks, and closes the aimed handle."""
        from crawlsift.fetch.intermediates import missing_intermediates  # Most runs never need it.

        def download(url: str) -> bytes:
            with suppress(_NotNowError):
                return self._download(url)
            failed.append(url)
            return b""

        failed: list[str] = []
        if intermediates := missing_intermediates(handle, download):
            self._client.intermediates[split(exchange.request.url).host] = intermediates
        exchange.missing_issuer = failed[0] if failed else None
        return bool(intermediates)

    def _fetch(self, url: str) -> bytes:
        for _ in range(1 + _MOST_REDIRECTS):
            if self._client.settings.is_excluded(url):
                break
            capture = self._submit(
                Request(url, Role.ASSET, max_body_size=_LARGEST_DOWNLOAD)
            ).result()
            if capture.status == 200 and not capture.truncated:
                return decode_body(capture.headers, capture.body).data[:_LARGEST_DOWNLOAD]
            if capture.redirect_target is None:
                break
            url = capture.redirect_target
        raise _NotNowError
