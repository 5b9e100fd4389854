"""Sizes and durations as people write them: ``500MB``, ``2GiB``, ``90s``, ``1h30m``."""

import math
import re
from datetime import timedelta

from crawlsift.errors import UsageError

_NUMBER = r"(\d+(?:\.\d*)?|\.\d+)"
_SIZE = re.compile(rf"{_NUMBER}\s*(?:([kmgt])(i?))?b?")
_DURATION_PART = re.compile(rf"\s*{_NUMBER}\s*([a-z]*)")
_SECONDS_PER_UNIT = {
    "ms": 0.001,
    **dict.fromkeys(("", "s", "sec", "secs", "second", "seconds"), 1),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), 60),
    **dict.fromkeys(("h", "hour", "hours"), 3600),
    **dict.fromkeys(("d", "day", "days"), 86400),
    **dict.fromkeys(("w", "week", "weeks"), 7 * 86400),
}


def parse_size(value: int | str) -> int:
    """Return a number of bytes. ``kB`` is 1,000 and ``KiB`` 1,024."""
    match = _SIZE.fullmatch(str(value).strip().lower())
    if match is None:
        raise UsageError(f"{value!r} is not a size; write it like 500MB or 2GiB")
    number, prefix, binary = match.groups()
    power = "kmgt".index(prefix) + 1 if prefix else 0
    return round(float(number) * math.pow(1024 if binary else 1000, power))


def parse_duration(value: float | str | timedelta) -> float:
    """Return a number of seconds, which is also what a bare number means."""
    if isinstance(value, timedelta):
        value = value.total_seconds()
    text = (f"{value:f}" if isinstance(value, float) else str(value)).strip().lower()
    parts = _DURATION_PART.findall(text)
    if (
        not parts
        or _DURATION_PART.sub("", text)
        or any(unit not in _SECONDS_PER_UNIT for _, unit in parts)
        or not all(unit for _, unit in parts[:-1])
    ):
        raise UsageError(f"{value!r} is not a duration; write it like 0.5, 90s or 10h")
    return sum(float(number) * _SECONDS_PER_UNIT[unit] for number, unit in parts)


def parse_rate(value: str) -> float:
    """Return how many a second ``500/h`` or ``10/5min`` are."""
    match = re.fullmatch(rf"{_NUMBER}\s*(?:/|per\s)\s*(\S.*)", str(value).strip())
    try:
        if match is not None:
            period = match[2] if match[2][0].isdigit() else f"1{match[2]}"
            return float(match[1]) / parse_duration(period)
    except (UsageError, ZeroDivisionError):
        pass
    raise UsageError(f"{value!r} is not a rate; write it like 500/h or 10000/day")


def format_size(size: float) -> str:
    for unit in ("B", "kB", "MB", "GB"):
        if size < 1000:
            return f"{size:.0f} B" if unit == "B" else f"{size:.1f} {unit}"
        size /= 1000
    return f"{size:.1f} TB"


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"
