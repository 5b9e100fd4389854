"""Numbers, sizes, times and patterns as people write them: ``10,000``, ``1,5 GB``, ``1h30m``."""

import re
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from crawlsift.errors import UsageError

_LONGEST_VALUE = 100
_NUMBER = r"(\d+(?:[ _'’]\d{3}(?!\d))*(?:[.,]\d+)*\.?|[.,]\d+)"
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*(?:(?!\1)[.,](\d+))?")
_SIZE = re.compile(rf"{_NUMBER} ?(?:([kmgt])(i?)|(kilo|mega|giga|tera))?(?:b|bytes?)?")
_DURATION_PART = re.compile(rf"(?:,? (?:and )?)?{_NUMBER} ?([a-z]*)")
_CLOCK = re.compile(r"(\d+):([0-5]\d):([0-5]\d)")
_SECONDS_PER_UNIT = {
    **dict.fromkeys(("ms", "millisecond", "milliseconds"), 0.001),
    **dict.fromkeys(("", "s", "sec", "secs", "second", "seconds"), 1),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), 60),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), 3600),
    **dict.fromkeys(("d", "day", "days"), 86400),
    **dict.fromkeys(("w", "week", "weeks"), 7 * 86400),
}
_DATE_AND_TIME = re.compile(r"(.+?)(?:(?:T|,? )(\d\d?):(\d\d[\d:.]*) ?([AP]M)? ?(Z|[+-][\d:]+)?)?")
_DATE_FORMATS = (
    *("%Y", "%Y-%m", "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y"),
    *("%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y", "%d-%b-%Y"),
    *("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%b %Y", "%B %Y"),
)


def parse_count(value: object) -> int:
    """Return a whole number, which may be written ``10,000``, ``10.000`` or ``10 000``."""
    match = re.fullmatch(_NUMBER, _plain(value))
    number = _amount(match[1], groups=".,") if match else None
    if number is not None and number.is_integer() and number < 2**53:
        return int(number)
    raise UsageError(f"{value!r} is not a whole number from 0 up")


def parse_size(value: int | str) -> int:
    """Return a number of bytes. ``kB`` is 1,000 and ``KiB`` 1,024."""
    if match := _SIZE.fullmatch(_plain(value)):
        number, letter, binary, word = match.groups("")
        power = "kmgt".index((letter or word)[0]) + 1 if letter or word else 0
        unit: int = (1024 if binary else 1000) ** power
        if (amount := _amount(number, groups="" if power else ".,")) is not None:
            return round(amount * unit)
    raise UsageError(f"{value!r} is not a size; write it like 500MB or 2GiB")


def parse_duration(value: float | str | timedelta) -> float:
    """Return a number of seconds, which is also what a bare number means."""
    text = _plain(value.total_seconds() if isinstance(value, timedelta) else value)
    text = _CLOCK.sub(r"\1h\2m\3s", text)
    parts = [
        (_amount(number, decimal="."), _SECONDS_PER_UNIT.get(unit), unit)
        for number, unit in _DURATION_PART.findall(text)
    ]
    seconds = [amount * factor for amount, factor, _ in parts if amount is not None and factor]
    # "1h30" may lack its minutes or its seconds.
    lacks_unit = len(parts) > 1 and not all(unit for *_, unit in parts)
    if not parts or len(seconds) < len(parts) or lacks_unit or _DURATION_PART.sub("", text):
        raise UsageError(f"{value!r} is not a duration; write it like 0.5, 90s or 1h30m")
    return sum(seconds)


def parse_rate(value: str) -> float:
    """Return how many a second ``500/h`` or ``10 pages per 5 min`` are."""
    match = re.fullmatch(rf"{_NUMBER}(?: pages?)? ?(?:/ ?|(?:per|an?) )(\S.*)", _plain(value))
    if match and (amount := _amount(match[1], groups=",")) is not None:
        with suppress(UsageError, ZeroDivisionError):
            return amount / parse_duration(match[2] if match[2][0].isdigit() else f"1{match[2]}")
    raise UsageError(f"{value!r} is not a rate; write it like 500/h or 10000/day")


def parse_moment(value: str) -> datetime:
    """Read a date, or the start of a year or month. A time without a zone is in UTC.

    A duration with its unit, such as ``7d``, means so long ago.
    """
    text = re.sub(r" ?(?:UTC|GMT)$", "", _plain(value).upper())
    if len(text) == 14 and text.isdigit():  # As in the URLs of replay tools.
        text = f"{text[:8]}T{text[8:]}"
    for reading in (text, *_iso_spellings(text)):
        with suppress(ValueError):
            moment = datetime.fromisoformat(reading)
            return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    if text[-1:].isalpha():
        with suppress(UsageError, OverflowError):
            return datetime.now(UTC) - timedelta(seconds=parse_duration(text.removesuffix(" AGO")))
    raise UsageError(f"{value!r} is not a date; write it like 2026-01-31, 2026-01-31T08:00Z or 7d")


def parse_pattern(value: str | re.Pattern[str]) -> re.Pattern[str]:
    try:
        return re.compile(value)
    except (re.error, TypeError, OverflowError, RecursionError) as error:
        hint = r"; write \.pdf$ for *.pdf" if str(value).startswith("*") else ""
        raise UsageError(f"{value!r} is not a regular expression: {error}{hint}") from None


def _iso_spellings(text: str) -> list[str]:
    if (match := _DATE_AND_TIME.fullmatch(text)) is None:
        return []
    day, hour, rest, half, zone = match.groups("")
    day = re.sub(r"(?<=\d)(?:ST|ND|RD|TH)\b|,", "", day)
    days = set()
    for layout in _DATE_FORMATS:
        with suppress(ValueError):
            days.add(datetime.strptime(day, layout).replace(tzinfo=UTC).date().isoformat())
    if len(days) > 1:
        raise UsageError(f"{day!r} may be {' or '.join(sorted(days))}; write one of these")
    hours = int(hour or 0) % 12 + 12 * (half == "PM") if half else int(hour or 0)
    return [f"{each}T{hours:02}:{rest or '00'}{zone}" for each in days]


def _plain(value: object) -> str:
    """One kind of space, one case, no quotes; and nothing if it is too long to be a value."""
    text = f"{value:f}" if isinstance(value, float) else str(value)
    return " ".join(text.lower().split()).strip("\"'“”") if len(text) <= _LONGEST_VALUE else ""


def _amount(text: str, *, groups: str = "", decimal: str = "") -> float | None:
    """Where ``1,500`` could be read both ways, ``groups`` or ``decimal`` must name its mark."""
    mark = re.fullmatch(r"[1-9]\d{0,2}([.,])\d{3}", text)
    if mark and mark[1] not in groups + decimal:
        readings = f"{text.replace(mark[1], '')} or {float(text.replace(',', '.')):g}"
        raise UsageError(f"{text!r} may mean {readings}; write it with no mark or fewer decimals")
    digits = re.sub("[ _'’]", "", text)
    if (grouped := _GROUPED.fullmatch(digits)) and not (mark and mark[1] in decimal):
        digits = digits.replace(grouped[1], "")
    try:
        return float(digits.replace(",", "."))
    except ValueError:
        return None


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def breakdown(counts: Counter[str]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.most_common())
