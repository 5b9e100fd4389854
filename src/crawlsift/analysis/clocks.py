"""Dates and times in a text, and whether they only tell when the page was captured."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from crawlsift.analysis.calendar_names import MONTHS, UNIT_STEMS, WEEKDAYS

_MINUTE, _HOUR, _DAY = 60, 3600, 86400
_ZONE_OFFSETS = (
    *range(-12 * _HOUR, 15 * _HOUR, _HOUR),
    *(round(hours * _HOUR) for hours in (-3.5, -2.5, 3.5, 4.5, 5.5, 5.75, 6.5, 9.5, 10.5)),
)
# A server's clock may be off, but by the same amount each time, give or take a slow answer.
_CLOCK_ERROR, _SLOW_ANSWER = 120, 15
_TIME_IN_A_CACHE = 15 * _MINUTE


def _any_of(words: Iterable[str]) -> str:
    return "|".join(sorted(words, key=len, reverse=True))


_MONTH = rf"(?:{_any_of(MONTHS)})(?![^\W\d])\.?"
_DAY_OF_MONTH = r"\d\d?(?![\d:])(?:st|nd|rd|th|er|º|\.)?"
_PARTS = {
    "unix": r"1\d{9}(?:\d{3}|\.\d{1,9})?",
    # Behind a year, "03.09.37" is a time of day.
    "date": rf"""
        \d{{4}}[-/.]\s?\d\d?[-/.]\s?\d\d?
        | (?<!\d{{4}}\s)\d\d?(?:[-/]\d\d?[-/]|\.\s?\d\d?\.\s?)(?:\d{{4}}|\d\d)(?![\d:])
        | (?:\d{{4}}\s?[年년]\s?)?\d\d?\s?[月월]\s?\d\d?\s?[日일]
        | {_DAY_OF_MONTH}[\s/-]?(?:de\s|of\s)?{_MONTH}(?:,?[\s/-](?:de\s)?\d{{4}})?
        | {_MONTH}\s{_DAY_OF_MONTH}(?:,?\s\d{{4}})?""",
    "time": r"""
        (?:\d\d?[:h]\d\d(?::\d\d(?:[.,]\d{1,9})?)? | \d\d?\.\d\d(?:\.\d\d)?(?=\s(?:uhr|utc))
            | (?:(?<=\d\s)|(?<=kl\.\s))[0-2]\d(?:\.[0-5]\d){1,2}
            | \d\d?[時时시]\s?\d\d?[分분](?:\s?\d\d?[秒초])?)
        (?:\s?[ap]\.?m\b\.?)?
        (?:z | \s?(?-i:UTC|GMT|ME[S]?Z|MSK|[A-Z]{1,3}T)\b)?(?:\s?[+-](?:0\d|1[0-4]):?[034][05])?""",
    "weekday": rf"(?:{_any_of(WEEKDAYS)})(?![^\W\d])\.?",
    "year": r"20\d\d",
}
_FLAGS = re.VERBOSE | re.IGNORECASE
_PART = re.compile("|".join(f"(?P<{name}>{part})" for name, part in _PARTS.items()), _FLAGS)
_ANY_PART = "|".join(_PARTS.values())
_JOINT = r"(?:t | [,\s]{0,2}(?:(?:at|um|à|às|a\slas|alle|om|kl\.?|в|den|[-–|·])\s)?)"
STAMP = rf"(?:{_ANY_PART})(?:{_JOINT}(?:{_ANY_PART})){{0,3}}"
"""A date, a time or both. Like :data:`AGE`, a verbose pattern that ignores case."""

_UNIT_OF_STEM = {stem: unit for unit, stems in UNIT_STEMS.items() for stem in stems.split()}
_UNIT_OF_LETTER = {"s": 1, "m": _MINUTE, "h": _HOUR, "d": _DAY, "w": 7 * _DAY, "y": 365 * _DAY}
_SPAN = re.compile(
    rf"""(?:(\d{{1,4}})\s? | (?:an?|one|eine[mr]|une?|un[ao]|uma?|een)\s)
        (?:({_any_of(_UNIT_OF_STEM)})[^\W\d前전]{{0,6}} | ([smhdwy])\b)""",
    _FLAGS,
)
_SPANS = rf"(?:{_SPAN.pattern})(?:,?\s(?:{_SPAN.pattern}))?"
_NAMED_AGES = {
    **dict.fromkeys(("just now", "moments ago", "a few seconds ago", "gerade eben"), (0, _MINUTE)),
    **dict.fromkeys(("today", "heute", "hoy", "hoje", "oggi", "сегодня"), (0, _DAY)),
    **dict.fromkeys(("yesterday", "gestern", "ayer", "ontem", "ieri", "вчера"), (0, 2 * _DAY)),
}
AGE = rf"""
    {_SPANS}\s?(?:ago|fa|geleden|temu|sedan|siden|atrás|önce|yang\slalu|назад|тому|前|전)
    | (?:vor|hace|há|před|il\sy\sa)\s{_SPANS}
    | (?:{_any_of(map(re.escape, _NAMED_AGES))})"""
"""A time relative to the present, such as "3 hours ago"."""


class Shown(NamedTuple):
    """A stamp or an age, and when the page that shows it was captured."""

    text: str
    captured_at: datetime


def name_one_moment(old: Shown, new: Shown) -> bool:
    """Whether an age has only grown with the time between two captures."""
    (old_least, old_most), (new_least, new_most) = _age(old.text), _age(new.text)
    gap = (new.captured_at - old.captured_at).total_seconds()
    # "3 days" could become "4 days" in any minute, but an edit is then far likelier.
    has_aged = old_most * 0.9 <= new_most <= old_most + gap * 24
    return has_aged and new_least <= old_most + gap and old_least + gap <= new_most


def _age(text: str) -> tuple[float, float]:
    """Return the least and the most seconds. Some sites round, and others cut off."""
    if named := _NAMED_AGES.get(text.lower()):
        return named
    seconds = unit = 0
    for count, stem, letter in _SPAN.findall(text.lower()):
        unit = _UNIT_OF_STEM.get(stem) or _UNIT_OF_LETTER.get(letter, 0)
        seconds += int(count or 1) * unit
    return seconds - unit / 2 - _SLOW_ANSWER, seconds * 1.02 + unit + _SLOW_ANSWER


def follow_the_clock(old: Shown, new: Shown) -> bool:
    """Whether both stamps show the time of their capture, in one time zone."""
    before, after = _Stamp(old), _Stamp(new)
    # Nobody announces an event to the second, so these may lag as a cached page does.
    are_exact = before.is_exact and after.is_exact and bool(before.seconds or after.seconds)
    is_days_later = (new.captured_at - old.captured_at).total_seconds() > _DAY / 2
    summer_time = (0, _HOUR, -_HOUR) if are_exact and is_days_later else (0,)
    for offset in _ZONE_OFFSETS:
        if (old_lag := before.lag(offset)) is None:
            continue
        for shift in summer_time:
            if (new_lag := after.lag(offset + shift)) is None:
                continue
            most = _TIME_IN_A_CACHE if are_exact else _CLOCK_ERROR + after.resolution
            drift = most if are_exact else _SLOW_ANSWER + after.resolution
            lags = sorted((old_lag, new_lag))
            if lags[0] >= -_CLOCK_ERROR and lags[1] <= most and lags[1] - lags[0] <= drift:
                return True
    return False


class _Stamp:
    def __init__(self, shown: Shown) -> None:
        self._captured_at = shown.captured_at.astimezone(UTC)
        self._parts = [(part.lastgroup, part[0].lower()) for part in _PART.finditer(shown.text)]
        self._unix = [int(text[:10]) for kind, text in self._parts if kind == "unix"]
        times = [_time_of_day(text) for kind, text in self._parts if kind == "time"]
        self._times = [seconds for seconds, _ in times]
        self.resolution = max((resolution for _, resolution in times), default=1)
        self.seconds = bool(self._unix) or any(seconds % _MINUTE for seconds in self._times)
        has_date = any(kind == "date" for kind, _ in self._parts)
        self.is_exact = bool(self._unix or (has_date and times and self.resolution == 1))

    def lag(self, offset: int) -> float | None:
        """Return by how many seconds it is behind the capture, or None if its day is another."""
        local = self._captured_at + timedelta(seconds=offset)
        since_midnight = local.timestamp() % _DAY
        lags = [(since_midnight - time + _DAY / 2) % _DAY - _DAY / 2 for time in self._times]
        lags += [self._captured_at.timestamp() - unix for unix in self._unix]
        lag = max(lags, key=abs, default=0)
        day = local - timedelta(seconds=lag - 0.5)
        return lag if all(_fits_day(kind, text, day) for kind, text in self._parts) else None


def _time_of_day(text: str) -> tuple[int, int]:
    """Return the seconds since midnight, and those between two times that it can show."""
    without_zone = re.split(r"[+-]", text)[0]
    hour, minute, *seconds = map(int, re.findall(r"\d+", without_zone)[:3])
    if half := re.search(r"([ap])\.?m\b", text):
        hour = hour % 12 + 12 * (half[1] == "p")
    return hour * _HOUR + minute * _MINUTE + sum(seconds), 1 if seconds else _MINUTE


def _fits_day(kind: str | None, text: str, day: datetime) -> bool:
    if kind == "weekday":
        return day.isoweekday() in WEEKDAYS.get(text.rstrip("."), ())
    if kind == "year":
        return int(text) == day.year
    if kind != "date":
        return True
    numbers = tuple(map(int, re.findall(r"\d+", text)))
    if months := [MONTHS[word] for word in re.findall(r"[^\W\d]+", text) if word in MONTHS]:
        years = ((), (day.year,))
        return day.month in months[0] and numbers in [(day.day, *year) for year in years]
    orders: list[tuple[int, ...]] = [(day.month, day.day)]
    for year in (day.year, day.year % 100):
        orders += [(year, day.month, day.day), (day.day, day.month, year)]
        orders += [(day.month, day.day, year)]
    return numbers in orders
