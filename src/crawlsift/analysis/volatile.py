"""The parts of a text that change from one request to the next without meaning anything."""

import re
from urllib.parse import unquote

import cython

from crawlsift.analysis.compiled import native as c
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

# A repeat is bounded or starts only once in a run, or "1,1,1,…" would take quadratic time.
_TIME = r"""
    \d{4}-\d\d-\d\d,?(?:T|\s|\sat\s)\d\d:\d\d:\d\d[\d.]*Z?
    | \d\d?:\d\d:\d\d\s?(?:utc|gmt|z) | 1\d{9}\.\d+
    | (?:\d+|an?|one|few)\s+\w+\s+(?:ago|назад) | (?:vor|hace|il\sy\sa)\s\d+\s\w+
    | (?:in|took)\s[\d.,]+\s*ms
    | (?:generated|rendered|loaded|served|processed|executed)\sin\s[\d.,]+\s*(?:s|secs?|seconds?)"""
_REQUEST_ID = r"""
    (?=[a-z-]{0,40}\d)(?=[\d-]{0,40}[a-z])(?:[0-9a-f]{8}[0-9a-f-]{4,130} | [a-z\d]{16,})
    | (?:session|request|trace|ray)\W?id\W{1,3}[\w-]+
    | (?:token:|nonce:|served\s(?:by|request))\s[a-z-]*\d[\w-]*"""
_COUNTED = r"""
    views|visits|visitors|hits|reads|likes|aufrufe|besucher|zugriffe|vues|visites|visitas
    |visualizzazioni|odsłon|просмотр\w*|閲覧数|浏览量|阅读量"""
_COUNTER = rf"""
    (?<![\d.,])[\d.,]++\s*(?:{_COUNTED} | (?:users?|guests?|members?|people)\sonline)
    | (?:{_COUNTED})\s?[:#\uff1a]\W{{0,2}}\d[\d,]*+(?!\s?(?-i:[a-z€$£]))
    | (?:visitors?|viewed|(?:visit|visitor|view|hit)\scount(?:er)?)
        \W{{0,3}}(?:number|no\.?)?\W{{0,3}}\d[\d,]*
    | (?:accessed|read|visited|seen)\s[\d.,]+\stimes"""
_SURE_STAMP = f"{_TIME}|{_REQUEST_ID}|{_COUNTER}"
# On a real page these may be an event's start, a part's number or a setting's default.
_LIKELY_STAMP = r"""
    \d{4}-\d\d-\d\d[T ]\d\d:\d\dZ? | (?<![\d.,])[\d.,]++\s*(?:ms|milliseconds)
    | (?=[a-z-]{0,40}\d)(?=[\d-]{0,40}[a-z])[0-9a-f]{8}[0-9a-f-]{0,130}"""
_FLAGS = re.VERBOSE | re.IGNORECASE
_STAMP = re.compile(rf"\b(?:{_SURE_STAMP})\b", _FLAGS)
_ANY_STAMP = re.compile(rf"\b(?:{_SURE_STAMP}|{_LIKELY_STAMP})\b", _FLAGS)
# No stamp reaches further than this many words from a digit or from one of a few words.
_REACH = cython.declare(c.Int, 6)
_SIGNS_WITHOUT_DIGITS = ("ago", "назад", "id")
_CHECKSUM = re.compile(r"\b(?:checksum|sha-?\d*|md5|hash|commit)\b", re.IGNORECASE)
# A date is content ("the concert is on 3 May") unless its line is about the page itself.
_ABOUT_THE_PAGE = re.compile(
    r"\b(?:updated|modified|generated|rendered|served|printed|retrieved|accessed|cached|timestamp"
    r"|last (?:built|edited|changed)|page loaded|today is|it is now|(?:current|server) time|stand:"
    r"|aktualisiert|erzeugt|generiert|mis à jour|actualizado|обновлено)(?!\w)|更新|©",
    re.IGNORECASE,
)
# A date that comes with the time to the second is a clock. One without may be news.
_YEAR_AND_CLOCK = re.compile(r"(?=.*(?<!\d)20\d\d(?!\d)).*(?<!\d)\d\d?:\d\d:\d\d")
_LONE_FIGURE = re.compile(r"[^\d©]*\d{1,8}(?:[.,]\d\d)?(?! ?m?s\b)[^\d©]*")
_LONGEST_STATUS_LINE = 160
# "C++" is not "C#", and "+2.5" is not "-2.5".
_WORD_OR_SIGN = re.compile(rf"{WORD.pattern}|[+#*=%$€£¥₽]|(?<!\w)-(?=\d)|(?<=\w)-(?![\w-])")


def without_stamps(text: str) -> str:
    """Remove whatever may be a time, a request id or a counter."""
    return _without(_ANY_STAMP, text)


@cython.cfunc
def _without(stamp: re.Pattern[str], text: str) -> str:
    """Trying all kinds of stamps at each word is dear, so only the likely stretches are tried."""
    pieces: list[str] = []
    done: c.Int = 0
    position: c.Int = 0
    while (position := _next_sign(text, position, len(text))) < len(text):
        start: c.Int = max(done, _words_away(text, position, -1))
        stop: c.Int = _words_away(text, position, 1)
        # What follows must be clear of signs for twice the reach, or a stamp could be cut in two.
        while (position := _last_sign(text, position + 1, _words_away(text, stop, 1))) >= 0:
            stop = _words_away(text, position, 1)
        pieces += [text[done:start], stamp.sub("", text[start:stop])]
        position = done = stop
    return "".join([*pieces, text[done:]]) if pieces else text


@cython.cfunc
def _next_sign(text: str, start: c.Int, stop: c.Int) -> c.Int:
    for position in range(start, stop):
        if _is_sign(text, position):
            return position
    return stop


@cython.cfunc
def _last_sign(text: str, start: c.Int, stop: c.Int) -> c.Int:
    for position in range(stop - 1, start - 1, -1):
        if _is_sign(text, position):
            return position
    return -1


@cython.cfunc
def _is_sign(text: str, position: c.Int) -> c.Bool:
    """Whether a digit stands here, or the last letter of a word that is a sign."""
    if text[position].isdecimal():
        return True
    if text[position] not in "oOdDдД":
        return False
    if position + 1 < len(text) and text[position + 1].isalpha():
        return False
    return text[max(position - 4, 0) : position + 1].lower().endswith(_SIGNS_WITHOUT_DIGITS)


@cython.cfunc
def _words_away(text: str, position: c.Int, step: c.Int) -> c.Int:
    """Return the place of the white space beyond the reach, or else that end of the text."""
    gaps: c.Int = 0
    in_gap: c.Bool = False
    while 0 <= position < len(text):
        is_space: c.Bool = text[position].isspace()
        gaps += is_space and not in_gap
        if gaps > _REACH:
            return position
        position, in_gap = position + step, is_space
    return max(position, 0)


def without_echo(text: str, url: str | None) -> str:
    """Remove where a page repeats its own address."""
    if (url := web_url(url or "")) is None:
        return text
    for echo in (url, split(url).target, split(url).path):
        if len(echo) > 1:
            text = text.replace(echo, "").replace(unquote(echo), "")
    return text


def lasting_words(line: str) -> tuple[str, ...]:
    """Return those words and signs of a line that another request for it would bring too."""
    if _is_status_line(line):
        words = WORD.findall(without_stamps(line).lower())
        return tuple(word for word in words if word.isalpha() and word not in CALENDAR_WORDS)
    lasting = _without(_STAMP, line)
    if lasting != line and _CHECKSUM.search(line):
        lasting = line
    return tuple(_WORD_OR_SIGN.findall(lasting.lower()))


def _is_status_line(line: str) -> bool:
    """A date or a time has several parts, unlike "printed in 1923" and "updated price: 100"."""
    if len(line) > _LONGEST_STATUS_LINE:
        return False
    if _ANY_STAMP.fullmatch(line):
        return True
    if _ABOUT_THE_PAGE.search(line):
        names_a_month = not CALENDAR_WORDS.isdisjoint(WORD.findall(line.lower()))
        return names_a_month or not _LONE_FIGURE.fullmatch(line)
    return bool(_YEAR_AND_CLOCK.match(line)) and _is_bare_date(line)


def _is_bare_date(line: str) -> bool:
    """One word may be its label or its time zone."""
    return sum(w.isalpha() and w not in CALENDAR_WORDS for w in WORD.findall(line.lower())) <= 1
