"""Completing a certificate chain as browsers do: by the address that each names for its issuer.

What is fetched here only helps to build a chain, which must still end at a root of the user's.
OpenSSL takes any self-issued certificate in its store for such a root, so none is ever passed on.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from typing import Any

import pycurl
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7
from cryptography.x509.oid import AuthorityInformationAccessOID

from crawlsift.fetch.client import verify_nothing
from crawlsift.urls import web_url

_MOST_DOWNLOADS = 4
_UNREADABLE = (ValueError, TypeError, x509.InvalidVersion, x509.DuplicateExtension, Warning)
_READERS: tuple[Callable[[bytes], list[x509.Certificate]], ...] = (
    lambda content: [x509.load_der_x509_certificate(content)],
    x509.load_pem_x509_certificates,
    pkcs7.load_der_pkcs7_certificates,
    pkcs7.load_pem_pkcs7_certificates,
)


def missing_intermediates(handle: pycurl.Curl, download: Callable[[str], bytes]) -> bytes:
    """Return, as PEM, what the server at which a handle is aimed leaves out. This blocks."""
    known = _certificates_sent(handle)
    fetched: list[x509.Certificate] = []
    with suppress(*_UNREADABLE):
        last = _last_of_chain(known) if known else None
        urls = _issuer_urls(last) if last else []
        for _ in range(_MOST_DOWNLOADS):
            if not (last and urls):
                break
            offered = [each for each in _read(download(urls.pop(0))) if not _is_self_issued(each)]
            if (further := _last_of_chain([last, *offered])) != last:
                fetched += offered
                last, urls = further, _issuer_urls(further)
    return b"".join(certificate.public_bytes(Encoding.PEM) for certificate in fetched)


def _certificates_sent(handle: pycurl.Curl) -> list[x509.Certificate]:
    """A failed handshake shows none, so another is made that checks nothing and sends nothing."""
    with closing(handle):
        handle.unsetopt(pycurl.SHARE)  # See `lenient`. A resumed session shows none either.
        handle.setopt(pycurl.CONNECT_ONLY, True)
        handle.setopt(pycurl.OPT_CERTINFO, True)
        verify_nothing(handle)
        try:
            handle.perform()
        except pycurl.error:
            return []
        described = handle.getinfo_raw(pycurl.INFO_CERTINFO)
    return _read(b"".join(dict(fields).get(b"Cert", b"") for fields in described))


def _read(content: bytes) -> list[x509.Certificate]:
    for read in _READERS:
        with suppress(*_UNREADABLE):
            return read(content)
    return []


def _last_of_chain(certificates: list[x509.Certificate]) -> x509.Certificate:
    """Follow the first one's issuers. Servers also send strangers, and in any order."""
    last = certificates[0]
    by_subject = {certificate.subject: certificate for certificate in certificates[1:]}
    while issuer := by_subject.pop(last.issuer, None):
        last = issuer
    return last


def _issuer_urls(certificate: x509.Certificate) -> list[str]:
    return [url for address in _issuer_addresses(certificate) if (url := web_url(address))]


def _issuer_addresses(certificate: x509.Certificate) -> Iterator[str]:
    for extension in certificate.extensions:
        if isinstance(extension.value, x509.AuthorityInformationAccess):
            for access in extension.value:
                is_url = isinstance(access.access_location, x509.UniformResourceIdentifier)
                if is_url and access.access_method == AuthorityInformationAccessOID.CA_ISSUERS:
                    yield access.access_location.value


def _is_self_issued(certificate: x509.Certificate) -> bool:
    """OpenSSL compares names whatever their case, spaces and string types. This is looser still."""
    subject, issuer = (
        sorted(map(_bare_value, name)) for name in (certificate.subject, certificate.issuer)
    )
    return subject == issuer


def _bare_value(attribute: x509.NameAttribute[Any]) -> str:
    """Only ASCII letters and digits count, since libraries may decode other bytes differently."""
    return re.sub("[^A-Za-z0-9]", "", str(attribute.value)).lower()
