"""Lists, texts, paths and host names, as every reader of options takes them."""

import os
import unicodedata
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from crawlsift.errors import UsageError
from crawlsift.seeds import seed_url
from crawlsift.urls import split


def several(value: Any) -> Iterable[Any]:
    is_one = isinstance(value, str | bytes | Mapping) or not isinstance(value, Iterable)
    return [value] if is_one else list(value)


def string(value: object) -> str:
    """``str`` would make a host of ``True``, and "b'...'" of bytes."""
    if not isinstance(value, str | os.PathLike):
        raise UsageError(f"takes text, not {type(value).__name__}")
    return str(value)


def path(value: object) -> Path:
    if not isinstance(value, str | os.PathLike):  # Not quoted, since it may be a jar of cookies.
        raise UsageError(f"takes the path of a file or folder, not {type(value).__name__}")
    if value == "":
        raise UsageError("'' is not a path")
    if "\0" in (name := os.path.expanduser(value)):  # noqa: PTH111, as Path's fails on "~$list"
        raise UsageError(f"{value!r} is not a path")
    # An accent is one character as it is typed, and often two in a name that was made on a Mac.
    spellings = (name, *(unicodedata.normalize(form, name) for form in ("NFC", "NFD")))
    return Path(next(filter(os.path.exists, spellings), name))


def file_contents(value: object) -> tuple[bytes, ...]:
    try:
        return tuple(path(name).read_bytes() for name in several(value))
    except OSError as error:
        raise UsageError(f"cannot read {error.filename}: {error.strerror}") from None


def host_names(value: object) -> tuple[str, ...]:
    hosts = []
    for text in map(string, several(value)):
        try:
            host = split(seed_url(text if "://" in text else f"http://{text}")).host
        except ValueError:
            host = "*"
        if "*" in host:
            raise UsageError(f"{text!r} is not a host name; each host must be named")
        hosts.append(host)
    return tuple(hosts)
