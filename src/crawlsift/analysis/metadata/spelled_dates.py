"""Days, in the ways that machines and people write them."""

import datetime
import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from crawlsift.analysis.calendar_names import month_names

# Vowel signs are no letters to Python. Thai abbreviates with dots inside, Arabic has two words.
_MONTH = r"(?:(?:كانون|تشرين)[ ])?[^\s\d,./|:()\[\]'’–-]{1,15}+(?:\.[ก-๎]\.)?"
_ORDINAL = r"(?:st|nd|rd|th|er|\.?[º°]|-?го|-?е|\.)?+"
_END = r"(?:(?!\d)|(?=\d\d?:))"
"""A time may follow without a space."""
# The groups of each form are numbered alike. In the last, the month stands before the match.
_DATE = re.compile(
    rf"""(?=\d)(?<!\d)(?:
      (?P<y1>\d{{4}}) (?P<mark>[-/.])[ ]? (?P<m1>\d\d?) (?P=mark)[ ]? (?P<d1>\d\d?) {_END}
    | (?P<y2>\d{{4}}) [ ]?[年년][ ]? (?P<m2>\d\d?) [ ]?[月월][ ]? (?P<d2>\d\d?)
    | (?<!\d[./-]) (?P<d3>\d\d?) (?P<sign>[-/.])[ ]? (?P<m3>\d\d?) (?P=sign)
        (?:[ ]?(?P<y3>\d{{4}}) {_END} | (?P<short>\d\d)(?![.-]?\d))
    | (?P<d4>\d\d?) [ ]tháng[ ] (?P<m4>\d\d?) (?:,|[ ]năm)?[ ] (?P<y4>\d{{4}})
    | (?P<d5>\d\d?) {_ORDINAL} [ /-]? (?:of[ ]|de[ ]|d['’])? (?P<m5>{_MONTH}) [.,]{{0,2}} [ /-]?
        (?:del?[ ])? (?P<y5>\d{{4}}) {_END}
    | (?P<y6>\d{{4}}) (?:\.|[ ]m\.)?[ /-] (?!gada)(?P<m6>{_MONTH}) \.?[ /-] (?P<d6>\d\d?)(?![\d:])
    | (?P<y7>\d{{4}}) \.[ ]gada[ ] (?P<d7>\d\d?) \.[ ] (?P<m7>{_MONTH})
    | (?P<d8>\d\d?) {_ORDINAL} (?:[ ]?,[ ]?|[ /-]) (?:\d\d:\d\d:\d\d[ ](?:[A-Z]{{3,4}}[ ])?)?
        (?P<y8>\d{{4}}) {_END}
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_MONTH_BEFORE = re.compile(r"([^\s\d,./|:()\[\]'’–-]+)[.,]?[ /-]{0,2}$")
_COMPACT = re.compile(r"(?:D:)?((?:19|20)\d\d)(\d\d)(\d\d)(?:\d{4}|\d{6})?(?!\d)")
# From 1995 to 2033, in seconds or milliseconds. Later ones would look like 2024030112.
_UNIX_TIME = re.compile(r"(?:/Date\(|@)?([89]\d{8}|1\d{9})(?:\d{3}|\.\d+)?(?:\)/)?")
_MAIL_YEAR = re.compile(r"(?<=\d[ -][A-Z][a-z]{2})[ -](\d\d)(?= \d\d:)")
_BUDDHIST_ERA = 543
_UNACCENTED = str.maketrans("éûçάέίόύΐ", "eucαειουι")
# What stands for "unknown" in Unix, .NET, spreadsheets and databases.
_PLACEHOLDERS = ("1970-01-01", "1969-12-31", "1900-01-01", "1899-12-30", "1601-01-01", "1753-01-01")


class Day(NamedTuple):
    iso: str
    start: int
    stop: int
    form: str
    other_reading: str | None = None
    """With day and month swapped, as 03/04/2024 may be meant."""


class Convention(NamedTuple):
    language: str = ""
    is_month_first: bool = False


def stated_day(value: str, convention: Convention) -> Day | None:
    """Read a value that is meant to be a date, and so may be a bare number."""
    if not (value := value[:100].strip()):
        return None
    if unix := _UNIX_TIME.fullmatch(value):
        day = datetime.datetime.fromtimestamp(int(unix[1]), datetime.UTC).date()
        return Day(day.isoformat(), 0, len(value), "unix")
    if (compact := _COMPACT.match(value) or _COMPACT.fullmatch(value[:-2])) and (
        iso := iso_day(*map(int, compact.groups()))
    ):
        return Day(iso, 0, len(value), "compact")
    return next(days_in(_MAIL_YEAR.sub(_in_full, value), convention), None)


def _in_full(short: re.Match[str]) -> str:
    return f" {_full_year(int(short[1]))}"


def _full_year(short: int) -> int:
    return short + (1900 if short > 90 else 2000)


def days_in(text: str, convention: Convention) -> Iterator[Day]:
    position = 0
    while match := _DATE.search(text, position):
        day = _read(match, convention)
        position = match.end() if day else match.start() + 1
        if day:
            yield day


def iso_day(year: int, month: int, day: int) -> str | None:
    try:
        iso = datetime.date(year - _BUDDHIST_ERA * (2500 < year < 2600), month, day).isoformat()
    except ValueError:
        return None
    return iso if iso not in _PLACEHOLDERS and "1500" < iso < "2100" else None


def _read(match: re.Match[str], convention: Convention) -> Day | None:
    if match["d3"]:
        return _read_numbers(match, convention)
    form, start = (match.lastgroup or "")[1], match.start()
    if form != "8":
        month = match[f"m{form}"]
    elif before := _MONTH_BEFORE.search(match.string, max(0, start - 20), start):
        month, start = before[1], before.start()
    else:
        return None
    number = int(month) if month.isdecimal() else _month_number(month, convention.language)
    iso = iso_day(int(match[f"y{form}"]), number, int(match[f"d{form}"]))
    return Day(iso, start, match.end(), "iso" if form == "1" else "words") if iso else None


def _read_numbers(match: re.Match[str], convention: Convention) -> Day | None:
    day, month = int(match["d3"]), int(match["m3"])
    if short := match["short"]:
        if match["sign"] != "/" and len(match["m3"]) + len(match["d3"]) < 4:
            return None  # As in "version 1.2.10".
        year = _full_year(int(short))
    else:
        year = int(match["y3"])
    first, second = iso_day(year, month, day), iso_day(year, day, month)
    if match["sign"] == ".":
        second = None if first else second
    elif convention.is_month_first:
        first, second = second, first
    if (iso := first or second) is None:
        return None
    return Day(
        iso, *match.span(), "short" if short else "digits", second if second != iso else None
    )


def is_month(word: str) -> bool:
    """In English or German, whose datelines give a month a capital, as they do a name."""
    return not _months().get(word.lower().rstrip("."), {}).keys().isdisjoint(("en", "de"))


def _month_number(word: str, language: str) -> int:
    """Return 0 for no month. "Listopada" is October in Croatian, and November in Polish."""
    meanings = _months().get(word.replace("İ", "i").lower().replace(".", ""), {})
    numbers = set(meanings.values())
    return (
        meanings.get(language) or meanings.get("en") or (min(numbers) if len(numbers) == 1 else 0)
    )


@cache
def _months() -> dict[str, dict[str, int]]:
    meanings = {"mrz": {"de": 3}, "maerz": {"de": 3}, "fév": {"fr": 2}}
    for language, months in month_names():
        for number, spellings in enumerate(months, start=1):
            for word in spellings.replace("_", " ").split(","):
                # Hebrew and Basque join "in" and "of" to the month.
                joined = {"he": f"ב{word}", "eu": f"{word}ren"}.get(language, word)
                for spelling in (word, joined, word.translate(_UNACCENTED)):
                    meanings.setdefault(spelling, {})[language] = number
    return meanings
