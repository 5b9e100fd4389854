"""Readers of option values. Each takes text or a Python value, or raises ``UsageError``."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from crawlsift.analysis.trained import TrainedModel
from crawlsift.capture import Reason
from crawlsift.errors import UsageError, require_extra
from crawlsift.extensions import Extension, checked
from crawlsift.options.gates import Gate
from crawlsift.options.url_lists import list_entries
from crawlsift.page import Kind
from crawlsift.seeds import BadSeed, seed_url
from crawlsift.store.models import read_model
from crawlsift.units import parse_pattern
from crawlsift.urls import split, without_www
from crawlsift.wire.text import decode_typed_text

# What hosts files, ad blockers and proxies write around a domain.
_AROUND_A_DOMAIN = re.compile(
    r"^[ \t]*(?:(?:0\.0\.0\.0|127\.0\.0\.1|::1?)[ \t]+|\|\||\*?\.|![^\r\n]*)|\^(?=\s|\Z)",
    re.MULTILINE,
)
_PLAIN_DOMAINS = re.compile(r"(?:(?:[a-z\d-]++\.)++[a-z]++\r?\n)++")
_PROXY = re.compile(r"(?:(?:https?|socks4a?|socks5h?)://)?[^\s/]+/?")


def positive(read: Callable[[Any], float]) -> Callable[[Any], float]:
    def read_positive(value: object) -> float:
        if (number := read(value)) <= 0:
            raise UsageError("must be more than 0")
        return number

    return read_positive


def switch(value: object) -> bool:
    if not isinstance(value, bool):
        raise UsageError(f"{value!r} is neither true nor false")
    return value


def several(value: Any) -> Iterable[Any]:
    is_one = isinstance(value, str | bytes | Mapping) or not isinstance(value, Iterable)
    return [value] if is_one else list(value)


def string(value: object) -> str:
    """``str`` would make a host of ``True``, and "b'...'" of bytes."""
    if not isinstance(value, str | os.PathLike):
        raise UsageError(f"takes text, not {type(value).__name__}")
    return str(value)


def regular_expressions(value: object) -> tuple[str, ...]:
    patterns = []
    for compiled in map(parse_pattern, several(value)):
        lost_flag = compiled.flags & ~re.compile(compiled.pattern).flags & re.IGNORECASE
        patterns.append(f"(?i){compiled.pattern}" if lost_flag else compiled.pattern)
    return tuple(patterns)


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


def one_of(*choices: str) -> Callable[[object], str]:
    def read_choice(value: object) -> str:
        if (name := str(value).strip().lower()) not in choices:
            raise UsageError(f"{value!r} is not one of {', '.join(choices)}")
        return choices[choices.index(name)]

    return read_choice


def gates(value: object) -> tuple[Gate, ...]:
    return tuple(Gate.parse(str(text)) for text in several(value))


def kind_scores(value: object) -> tuple[tuple[Kind, float], ...]:
    """Read a mapping from kinds to scores, or texts like ``captcha=0.9``."""
    texts = (
        map("{0[0]}={0[1]}".format, value.items()) if isinstance(value, Mapping) else several(value)
    )
    thresholds = []
    for text in map(str, texts):
        kind, _, score = text.lower().replace(" ", "").replace(",", ".").partition("=")
        if not re.fullmatch(r"0?\.\d+|0|1(?:\.0*)?", score):
            raise UsageError(f"{text!r} is not like captcha=0.9, with a score from 0 to 1")
        if Kind.parse(kind).startswith("x_"):
            raise UsageError(f"{kind} has none: its detector says what is major")
        thresholds.append((Kind.parse(kind), float(score)))
    return tuple(sorted(dict(thresholds).items()))


def faults(value: object) -> frozenset[str]:
    """Read what can go wrong with a page: kinds of problems, and reasons for a failure."""
    others = {"junk", "failed", *(reason.value for reason in Reason if not reason.is_our_choice)}
    names = (name.strip().lower() for text in several(value) for name in str(text).split(","))
    try:
        return frozenset(name if name in others else Kind.parse(name).value for name in names)
    except UsageError as error:
        raise UsageError(f"{error}; nor of {', '.join(sorted(others))}") from None


def texts(value: object) -> tuple[str, ...]:
    return tuple(filter(None, (str(text).strip() for text in several(value))))


def words(value: object) -> tuple[str, ...]:
    return tuple(dict.fromkeys(texts([w for text in texts(value) for w in text.split(",")])))


def extensions(value: object) -> tuple[Extension, ...]:
    return tuple(map(checked, several(value)))


def domain_list(value: object) -> frozenset[str]:
    """Read a list of domains or URLs, or a hosts file."""
    content = file_contents(value)[0]
    if not content.startswith(b"PK\x03\x04"):
        text = _AROUND_A_DOMAIN.sub("", re.sub(r"\r(?!\n)", "\n", decode_typed_text(content)))
        # Published lists have millions of lines, and nothing in them to tidy.
        if _PLAIN_DOMAINS.fullmatch(text):
            return frozenset(map(without_www, text.split()))
        content = text.encode(errors="replace")
    return frozenset(map(_listed_domain, list_entries(str(value), content)))


def _listed_domain(entry: tuple[str, str] | BadSeed) -> str:
    if isinstance(entry, BadSeed):
        raise UsageError(str(entry))
    where, text = entry
    try:
        url = seed_url(text if "://" in text or "@" in text else f"http://{text}")
    except ValueError:
        raise UsageError(f"{where}: {text!r:.200} is not a domain; write one a line") from None
    return without_www(split(url).hostname.removesuffix("."))


def file_contents(value: object) -> tuple[bytes, ...]:
    try:
        return tuple(path(name).read_bytes() for name in several(value))
    except OSError as error:
        raise UsageError(f"cannot read {error.filename}: {error.strerror}") from None


def header_text(value: object) -> str:
    if not (text := string(value)).isprintable():
        raise UsageError(f"{value!r} holds control characters")
    return text.strip()


def proxy_url(value: object) -> str:
    if value != "" and not _PROXY.fullmatch(str(value)):
        raise UsageError("write it like http://proxy.example:3128 or socks5h://localhost:1080")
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


def existing_file(value: object) -> Path:
    if not path(value).is_file():
        raise UsageError(f"there is no file {value}")
    return path(value)


def trained_model(value: object) -> TrainedModel:
    return TrainedModel() if value == "shipped" else read_model(path(value))


def image_files(value: object) -> tuple[bytes, ...]:
    names = list(several(value))
    if not names:
        return ()
    require_extra("browser", "PIL", "cv2", needed_by="--captcha-logo")
    from crawlsift.analysis import screenshots

    images = file_contents(names)
    for name, image in zip(names, images, strict=True):
        if screenshots.read_pixels(image) is None:
            raise UsageError(f"{name} is not an image")
    return images


def browser_mode(value: object) -> str:
    if isinstance(value, bool):
        return "always" if value else "never"
    return one_of("never", "auto", "always")(value)
