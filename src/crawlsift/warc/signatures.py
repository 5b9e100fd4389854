"""The signature of a WACZ (WACZ Signing and Verification 0.1.0), as far as it shows offline."""

import base64
import warnings
from collections.abc import Mapping
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any, Literal

import certifi
from cryptography import x509
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric import ec, padding, rsa
from cryptography.hazmat.primitives.asymmetric.utils import encode_dss_signature
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import load_der_public_key
from cryptography.x509.verification import PolicyBuilder, Store, VerificationError

from crawlsift.events import Signature
from crawlsift.warc.digests import digest_matches, normalize_digest

_MALFORMED = (ValueError, TypeError, KeyError, AttributeError, x509.InvalidVersion)


def check_signature(signed: Any, manifest: bytes) -> Signature:
    """Take the ``signedData`` of a package, and the bytes of its datapackage.json."""
    try:
        digest = normalize_digest(signed["hash"])
        if digest is None or not digest_matches(digest, manifest):
            return Signature("invalid", "it is not the signature of this datapackage.json")
        if "domainCert" in signed:
            chain = x509.load_pem_x509_certificates(signed["domainCert"].encode())
            _verify(chain[0].public_key(), signed)
            return _of_domain(chain, signed)
        if "publicKey" in signed:
            _verify(load_der_public_key(base64.b64decode(signed["publicKey"])), signed)
            return _signed(
                "valid", "by the key that comes with it", "whose key that is, the date", signed
            )
    except InvalidSignature:
        return Signature("invalid", "it does not fit its key")
    except UnsupportedAlgorithm:
        return Signature("unchecked", "its key is neither ECDSA nor RSA")
    except _MALFORMED:
        return Signature("invalid", "it is malformed")
    return Signature("unchecked", "it comes with neither a key nor a certificate")


def _signed(
    status: Literal["valid", "untrusted"], how: str, left_open: str, signed: Mapping[str, str]
) -> Signature:
    stamp = ", the time stamp" if signed.get("timeSignature") else ""
    return Signature(status, f"datapackage.json is signed {how}. Not checked: {left_open}{stamp}")


def _verify(key: object, signed: Mapping[str, str]) -> None:
    signature, message = base64.b64decode(signed["signature"]), signed["hash"].encode()
    if isinstance(key, rsa.RSAPublicKey):
        key.verify(signature, message, padding.PKCS1v15(), SHA256())
    elif isinstance(key, ec.EllipticCurvePublicKey):
        half = (key.curve.key_size + 7) // 8
        if len(signature) == 2 * half:  # Browsers give the two numbers bare, not in DER.
            numbers = map(int.from_bytes, (signature[:half], signature[half:]))
            signature = encode_dss_signature(*numbers)
        key.verify(signature, message, ec.ECDSA(SHA256()))
    else:
        raise UnsupportedAlgorithm(type(key).__name__)


def _of_domain(chain: list[x509.Certificate], signed: Mapping[str, str]) -> Signature:
    domain = f"{signed.get('domain')!s:.253}"
    try:
        policy = PolicyBuilder().store(_roots()).time(datetime.fromisoformat(signed["created"]))
        policy.build_server_verifier(x509.DNSName(domain)).verify(chain[0], chain[1:])
    except (VerificationError, *_MALFORMED):
        how = f"with a certificate that no known authority vouches for as that of {domain}"
        return _signed("untrusted", how, "who signed, the date", signed)
    how = f"with a certificate for {domain}, from a known authority and in force on the stated date"
    return _signed("valid", how, "revocation, that date", signed)


@cache
def _roots() -> Store:
    # Some old roots have serial numbers that are no longer allowed.
    with warnings.catch_warnings(action="ignore"):
        return Store(x509.load_pem_x509_certificates(Path(certifi.where()).read_bytes()))
