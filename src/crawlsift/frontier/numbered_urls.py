"""URLs that count, by a number or by a date, and where they lead in time."""

import re
from datetime import date, timedelta
from typing import NamedTuple

from crawlsift.urls import split

_NUMBER = re.compile(r"(\d{1,18})")
_COMPACT_DATE = re.compile(r"((?:19|20|09|10)\d\d)(0[1-9]|1[0-2])([0-3]\d)?")
_YEARS = range(1500, 2200)
_YEARS_AHEAD, _YEARS_BACK = 20, 1000
LEAP = 10**9
"""It keeps a count within 32 bits."""
_LONG_WAY = 1000
_LONGEST_STEP = 1000
"""Numbers that lie further apart are ids, and count nothing."""
_STEPS_AHEAD = (6, 12, 18, 24, 36, 48, 72, 120)
_DAYS_AHEAD = (10, 30, 90, 180, 365, 730, 1100, 1500)


class _Spelling(NamedTuple):
    """A URL as its numbers, and the text around them."""

    around: tuple[str, ...]
    numbers: tuple[str, ...]

    @classmethod
    def of(cls, url: str) -> "_Spelling":
        parts = split(url)
        first, *rest = _NUMBER.split(parts.target)
        around, numbers = [parts.origin + first], []
        for number, after in zip(rest[::2], rest[1::2], strict=True):
            compact = _COMPACT_DATE.fullmatch(number)
            pieces = list(filter(None, compact.groups())) if compact else [number]
            numbers += pieces
            around += [""] * (len(pieces) - 1) + [after]
        return cls(tuple(around), tuple(numbers))

    def values(self, places: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(int(self.numbers[place]) for place in places)

    def date_places(self) -> tuple[int, ...]:
        """Return where its year, month and day stand, as far as it has them."""
        values = list(map(int, self.numbers))
        year = next((at for at, value in enumerate(values) if value in _YEARS), None)
        if year is None:
            return ()
        for side in (1, -1):
            month, day = year + side, year + 2 * side
            if 0 <= month < len(values) and 1 <= values[month] <= 12:
                has_day = 0 <= day < len(values) and 1 <= values[day] <= 31
                return (year, month, day) if has_day else (year, month)
        return (year,)


class Series(NamedTuple):
    """A URL that is the one before it, counted on."""

    spelling: _Spelling
    places: tuple[int, ...]
    """Of the number that counts, or of year, month and day."""
    step: int
    """Negative for counting down. For a date, only the sign has a meaning."""

    @property
    def direction(self) -> int:
        return 1 if self.step > 0 else -1

    def far_ahead(self, this_year: int) -> str | None:
        """Return a URL that only a generator has. A count that goes down ends by itself."""
        first, *rest = self.spelling.values(self.places)
        if not rest:
            return self._at(first + LEAP) if self.step > 0 else None
        year = max(first, this_year) + _YEARS_AHEAD if self.step > 0 else first - _YEARS_BACK
        return self._at(year, *(min(value, 28) for value in rest))

    def long_way_ahead(self) -> str | None:
        """Return a URL that a generator with some limit has, and a very long chain too."""
        first, *rest = self.spelling.values(self.places)
        return None if rest or self.step < 0 else self._at(first + self.step * _LONG_WAY)

    def samples_ahead(self) -> list[str]:
        """Return URLs at growing distances, where real pages may follow on a gap."""
        match self.spelling.values(self.places):
            case (year, month, day):
                start = date(year, month, 1) + timedelta(day - 1)
                days = (start + timedelta(self.direction * ahead) for ahead in _DAYS_AHEAD)
                return [self._at(each.year, each.month, each.day) for each in days]
            case (year, month):
                months = (12 * year + month - 1 + self.direction * n for n in _STEPS_AHEAD)
                return [self._at(count // 12, count % 12 + 1) for count in months]
            case values:
                counts = (values[0] + self.step * ahead for ahead in _STEPS_AHEAD)
                return [self._at(count) for count in counts if count >= 0]

    def goes_on(self, url: str, link: str) -> bool:
        """Whether a link of one of its pages leads further in the same direction."""
        here, there = _Spelling.of(url), _Spelling.of(link)
        if not here.around == there.around == self.spelling.around:
            return False
        before, after = here.values(self.places), there.values(self.places)
        return after > before if self.step > 0 else after < before

    def _at(self, *values: int) -> str:
        around, numbers = self.spelling.around, list(self.spelling.numbers)
        for place, value in zip(self.places, values, strict=True):
            # Of "12" one cannot tell. In a path or a whole date, zeros are the custom.
            is_padded = numbers[place][0] == "0" or (
                len(self.places) > 1 and not around[place].endswith("=")
            )
            numbers[place] = str(value).zfill(len(numbers[place]) * is_padded)
        return around[0] + "".join(map("".join, zip(numbers, around[1:], strict=True)))


def series_of(url: str, before: str) -> Series | None:
    now, earlier = _Spelling.of(url), _Spelling.of(before)
    # A day may lead to the next week, under another path.
    candidates = [(now.date_places(), earlier.date_places())]
    if now.around == earlier.around:
        candidates += [((at,), (at,)) for at in range(len(now.numbers))]
    for places, earlier_places in candidates:
        pairs = zip(now.values(places), earlier.values(earlier_places), strict=False)
        if step := next((one - other for one, other in pairs if one != other), 0):
            return Series(now, places, step) if abs(step) <= _LONGEST_STEP else None
    return None


def date_numbers(url: str) -> set[int]:
    """Return the numbers of a URL's date, and the years beside it."""
    spelling = _Spelling.of(url)
    values = spelling.values(spelling.date_places())
    return {*values, values[0] - 1, values[0] + 1} if len(values) > 1 else set()
