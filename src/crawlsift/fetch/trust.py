"""Which certificates are trusted."""

import os
from pathlib import Path

import certifi

from crawlsift.errors import UsageError

_VARIABLES = ("SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE")


def trusted_certificates(ca_file: Path | None = None) -> Path:
    """Return a bundle or a folder. A useless one would fail each site as if by its own fault."""
    given = {"--ca-file": ca_file} | {name: os.environ.get(name) for name in _VARIABLES}
    for source, name in given.items():
        if name:
            return _checked(Path(name).absolute(), source)
    return Path(certifi.where())


def _checked(path: Path, source: str) -> Path:
    import ssl

    try:
        if not path.is_dir():
            ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(path)
    except ssl.SSLError:
        raise UsageError(
            f"{source}: {path} holds no certificates in PEM form; `openssl x509 -inform der`"
            " converts a binary one"
        ) from None
    except OSError as error:
        raise UsageError(f"{source}: cannot read {path}: {error.strerror}") from None
    return path
