"""The parts of a text that change from one request to the next without meaning anything."""

import re
from urllib.parse import unquote

from crawlsift.urls import split, web_url

WORD = re.compile(r"[\u2e80-\ud7ff]|[^\W\u2e80-\ud7ff]+")
"""In scripts without spaces, each character counts as a word."""

_CALENDAR_WORDS = """
    jan feb mar apr may jun jul aug sep sept oct nov dec mon tue wed thu fri sat sun utc gmt am pm
    january february march april june july august september october november december
    monday tuesday wednesday thursday friday saturday sunday
    januar februar märz mai juni juli oktober dezember
    montag dienstag mittwoch donnerstag freitag samstag sonntag
    janvier février mars avril juin juillet août septembre octobre novembre décembre
    lundi mardi mercredi jeudi vendredi samedi dimanche
    enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre
    janeiro fevereiro março maio junho julho setembro outubro novembro dezembro
    gennaio febbraio aprile maggio giugno luglio settembre ottobre dicembre
    januari februari maart mei augustus
    styczeń luty marzec kwiecień maj czerwiec lipiec sierpień wrzesień październik listopad grudzień
    январь февраль март апрель май июнь июль август сентябрь октябрь ноябрь декабрь 年 月 日
"""
CALENDAR_WORDS = frozenset(_CALENDAR_WORDS.split())

_STAMP = re.compile(
    r"""\b(?: \d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.]*Z? | \d\d?:\d\d:\d\d\s?(?:utc|gmt|z)
            | (?=[a-z-]*\d)(?=[\d-]*[a-z])(?:[0-9a-f]{8}[0-9a-f-]* | [a-z\d]{16,}) | 1\d{9}\.\d+
            | [\d.,]+\s*(?:ms|milliseconds|views|visits|visitors|hits|reads|likes|aufrufe|besucher)
            | \d+\s+\w+\s+ago )\b""",
    re.VERBOSE | re.IGNORECASE,
)
# A date is content ("the concert is on 3 May") unless its line is about the page itself.
_ABOUT_THE_PAGE = re.compile(
    r"\b(?:updated|modified|generated|rendered|served|printed|retrieved|accessed|cached|timestamp"
    r"|last built|today is|(?:current|server) time|visitor|viewed|(?:session|request) id|stand:"
    r"|aktualisiert|mis à jour)(?!\w)|©",
    re.IGNORECASE,
)
_LONGEST_STATUS_LINE = 160


def without_stamps(text: str) -> str:
    """Remove times, request ids and counters."""
    return _STAMP.sub("", text)


def without_echo(text: str, url: str | None) -> str:
    """Remove where a page repeats its own address."""
    if (url := web_url(url or "")) is None:
        return text
    for echo in (url, split(url).target, split(url).path):
        if len(echo) > 1:
            text = text.replace(echo, "").replace(unquote(echo), "")
    return text


def lasting_words(line: str) -> tuple[str, ...]:
    """Return those words of a line that another request for the page would bring too."""
    words = WORD.findall(without_stamps(line).lower())
    if len(line) <= _LONGEST_STATUS_LINE and _ABOUT_THE_PAGE.search(line):
        return tuple(word for word in words if word.isalpha() and word not in CALENDAR_WORDS)
    return tuple(words)
