"""The readers that options name. Each takes text or a Python value, or raises ``UsageError``."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from crawlsift.analysis.trained import TrainedModel
from crawlsift.capture import Reason
from crawlsift.errors import UsageError, require_extra
from crawlsift.extensions import Extension, checked
from crawlsift.options.credentials import cookie_file as cookie_file
from crawlsift.options.credentials import host_headers as host_headers
from crawlsift.options.credentials import host_logins as host_logins
from crawlsift.options.declarations import BROWSER_MODES
from crawlsift.options.domain_lists import domain_list as domain_list
from crawlsift.options.gates import Gate
from crawlsift.options.values import file_contents, path, several, string
from crawlsift.options.values import host_names as host_names
from crawlsift.page import Kind
from crawlsift.store.address import StoreAddress
from crawlsift.store.models import read_model
from crawlsift.units import parse_count, parse_duration, parse_pattern, parse_rate, parse_size
from crawlsift.urls import EVERY_HOST

_PROXY = re.compile(r"(?:(?:https?|socks4a?|socks5h?)://)?[^\s/]+/?")
_FILE_PREFIX = re.compile(r"\w[\w.-]{0,99}", re.ASCII)
_FIELD_NAME = re.compile(r"\w[\w.-]*", re.ASCII)
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_OWN_WARC_FIELDS = ("software", "format", "robots", "http-header-user-agent")


def _positive(read: Callable[[Any], float]) -> Callable[[Any], float]:
    def read_positive(value: object) -> float:
        if (number := read(value)) <= 0:
            raise UsageError("must be more than 0")
        return number

    return read_positive


count, positive_count = parse_count, _positive(parse_count)
duration, positive_duration = parse_duration, _positive(parse_duration)
size, rate = _positive(parse_size), _positive(parse_rate)
store_address = StoreAddress.parse


def switch(value: object) -> bool:
    if not isinstance(value, bool):
        raise UsageError(f"{value!r} is neither true nor false")
    return value


def patterns(value: object) -> tuple[str, ...]:
    sources = []
    for compiled in map(parse_pattern, several(value)):
        lost_flag = compiled.flags & ~re.compile(compiled.pattern).flags & re.IGNORECASE
        sources.append(f"(?i){compiled.pattern}" if lost_flag else compiled.pattern)
    return tuple(sources)


def one_of(choices: Sequence[str], value: object) -> str:
    if (name := str(value).strip().lower()) not in choices:
        raise UsageError(f"{value!r} is not one of {', '.join(choices)}")
    return name


def gates(value: object) -> tuple[Gate, ...]:
    return tuple(Gate.parse(str(text)) for text in several(value))


def kind_scores(value: object) -> tuple[tuple[Kind, float], ...]:
    """Read a mapping from kinds to scores, or texts like ``captcha=0.9``."""
    thresholds = []
    for text in _assignments(value):
        kind, _, score = text.lower().replace(" ", "").replace(",", ".").partition("=")
        if not re.fullmatch(r"0?\.\d+|0|1(?:\.0*)?", score):
            raise UsageError(f"{text!r} is not like captcha=0.9, with a score from 0 to 1")
        if Kind.parse(kind).startswith("x_"):
            raise UsageError(f"{kind} has none: its detector says what is major")
        thresholds.append((Kind.parse(kind), float(score)))
    return tuple(sorted(dict(thresholds).items()))


def faults(value: object) -> tuple[str, ...]:
    """Read what can go wrong with a page: kinds of problems, and reasons for a failure."""
    others = {"junk", "failed", *(reason.value for reason in Reason if not reason.is_our_choice)}
    names = (name.strip().lower() for text in several(value) for name in str(text).split(","))
    try:
        return tuple(name if name in others else Kind.parse(name).value for name in names)
    except UsageError as error:
        raise UsageError(f"{error}; nor of {', '.join(sorted(others))}") from None


def texts(value: object) -> tuple[str, ...]:
    return tuple(filter(None, (str(text).strip() for text in several(value))))


def words(value: object) -> tuple[str, ...]:
    return tuple(dict.fromkeys(texts([w for text in texts(value) for w in text.split(",")])))


def extensions(value: object) -> tuple[Extension, ...]:
    return tuple(map(checked, several(value)))


def function(value: object) -> Callable[..., object]:
    if not callable(value):
        raise UsageError(f"takes a function, not {type(value).__name__}")
    return value


def header_text(value: object) -> str:
    if not (text := string(value)).isprintable():
        raise UsageError(f"{value!r} holds control characters")
    return text.strip()


def host_names_or_all(value: object) -> tuple[str, ...]:
    names = list(several(value))
    hosts = host_names(name for name in names if name != EVERY_HOST)
    return (EVERY_HOST,) if EVERY_HOST in names else hosts


def file_prefix(value: object) -> str:
    if not _FILE_PREFIX.fullmatch(name := string(value).strip()):
        raise UsageError(
            f"{name!r} cannot begin a file's name; use up to 100 of A-Z, a-z, 0-9, '_', '-' and '.'"
        )
    return name


def warc_fields(value: object) -> tuple[tuple[str, str], ...]:
    """Read a mapping, or texts like ``operator=Ann``."""
    fields = []
    for text in _assignments(value):
        name, _, content = (part.strip() for part in text.partition("="))
        if not (_FIELD_NAME.fullmatch(name) and content and not _CONTROL.search(content)):
            raise UsageError(f"{text!r} is not like 'operator=City Archive', all on one line")
        if name.lower() in _OWN_WARC_FIELDS:
            raise UsageError(f"{name} is written by crawlsift, and says what was done")
        fields.append((name, content))
    return tuple(fields)


def _assignments(value: object) -> list[str]:
    if isinstance(value, Mapping):
        return [f"{name}={item}" for name, items in value.items() for item in several(items)]
    return list(map(str, several(value)))


def proxy_url(value: object) -> str:
    if value != "" and not _PROXY.fullmatch(str(value)):
        raise UsageError("write it like http://proxy.example:3128 or socks5h://localhost:1080")
    return str(value)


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
    return one_of(BROWSER_MODES, value)
