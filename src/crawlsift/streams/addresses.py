"""The URL of an archive, and the name without credentials under which it is stored and shown."""

import hashlib
import re
from urllib.parse import unquote

from crawlsift.errors import UsageError

_URL = re.compile(r"(?:[a-z][a-z0-9]+::)*[a-z][a-z0-9+.-]+://", re.IGNORECASE)
_USER = re.compile(r"([a-z][a-z0-9+.-]+)://([^/]*)@", re.IGNORECASE)
_BROKEN_USER = re.compile(r"://[^/@:\[]*:(?!:|\d*/|\d*$)[^/@]*/[^@]*@")
# Any parameter may be a secret. These say which file is meant, and are kept.
_NAMING = re.compile(
    r"(?:download|dl|raw|format|file|filename|name|path|id|version|versionid|ref)(?:=|$)",
    re.IGNORECASE,
)
# These differ each time that a link to one file is signed: by S3, GCS, CloudFront or Azure.
_SIGNING = re.compile(
    r"(?:x-(?:amz|goog)-[\w-]+|awsaccesskeyid|googleaccessid|signature|expires|policy|key-pair-id"
    r"|(?:access_)?token|sig|s[eprtv]|spr|sk[a-z]+)=",
    re.IGNORECASE,
)
_WITHHELD = "withheld-"


def is_url(text: str) -> bool:
    return _URL.match(text) is not None


def is_web_url(url: str) -> bool:
    return url.lower().startswith(("http://", "https://"))


def public_name(url: str) -> str:
    """Other parameters stay as a hash, so that two files never get one name."""
    if _BROKEN_USER.search(url):
        raise UsageError("a URL has a / in its password; write that as %2F")
    place, _, query = _USER.sub(_without_user, url).partition("?")
    if lacks_parameters(url):
        return f"{place}?{query}"
    parameters = [each for each in query.split("&") if each and not _SIGNING.match(each)]
    shown = list(filter(_NAMING.match, parameters))
    if others := [each for each in parameters if each not in shown]:
        shown.append(_WITHHELD + hashlib.blake2b(ascii(others).encode(), digest_size=5).hexdigest())
    return f"{place}?{'&'.join(shown)}".removesuffix("?")


def lacks_parameters(url: str) -> bool:
    return re.search(rf"[?&]{_WITHHELD}[0-9a-f]{{10}}$", url) is not None


def without_secrets(message: str, url: str) -> str:
    """For what other libraries say, which may quote the URL or parts of it."""
    message = message.replace(url, public_name(url))
    users = (part for _, user in _USER.findall(url) for part in user.split(":", 1))
    parameters = (each for each in url.partition("?")[2].split("&") if not _NAMING.match(each))
    secrets = {*users, *(each.partition("=")[2] or each for each in parameters)}
    for secret in sorted(secrets | set(map(unquote, secrets)), key=len, reverse=True):
        if secret:
            message = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "[redacted]", message)
    return message


def _without_user(match: re.Match[str]) -> str:
    """On the web a token may stand as the user. Elsewhere that can name a container."""
    scheme, user = match.groups()
    return f"{scheme}://" if ":" in user or is_web_url(match[0]) else match[0]
