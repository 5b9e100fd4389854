"""Telling a long chain of numbered pages from an endless one.

From inside, the two look the same. A page far ahead settles it: only a generator has one that
leads further still.
"""

import re

from crawlsift.urls import split

_NUMBER = re.compile(r"\d{1,18}")
# Alone, or at the start of a date such as 20260131.
_YEAR = re.compile(r"(?<!\d)20\d\d(?=(?:\d\d){0,2}(?!\d))")
# These keep a year at four digits, and a count within 32 bits.
_LEAP_IN_YEARS = 5000
_LEAP = 10**9


def far_ahead(url: str, before: str) -> str | None:
    """If a URL is the one before it with a number counted on, return where that leads in time."""
    parts, target_before = split(url), split(before).target
    if _NUMBER.sub("0", parts.target) != _NUMBER.sub("0", target_before):
        return None
    pairs = zip(_NUMBER.finditer(parts.target), _NUMBER.findall(target_before), strict=True)
    counter = next((now for now, earlier in pairs if int(now[0]) > int(earlier)), None)
    if counter is None:
        return None
    year = _YEAR.search(parts.target)
    number, leap = (year, _LEAP_IN_YEARS) if year else (counter, _LEAP)
    head, tail = parts.target[: number.start()], parts.target[number.end() :]
    return f"{parts.origin}{head}{int(number[0]) + leap}{tail}"


def counts_on(url: str, link: str) -> bool:
    """Whether a link is spelled like its page's URL, with a higher number."""
    own, linked = (sorted(map(int, _NUMBER.findall(each)), reverse=True) for each in (url, link))
    return linked > own and _NUMBER.sub("0", url) == _NUMBER.sub("0", link)
