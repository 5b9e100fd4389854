"""Whether a page's main text has changed between two captures."""

import re

from crawlsift.analysis.volatile import lasting_words

# Between two pages these may be a race's result or a part's number. Within one they are a clock.
_CLOCK = re.compile(r"\b\d\d?:\d\d:\d\d(?:\.\d+)?\b|\b1\d{9}(?:\d{3})?\b")
_EDIT_DATE = re.compile(r"\blast (?:modified|updated|edited|changed)\b.{0,30}\d", re.IGNORECASE)
_LONGEST_FOOTER = 120


def has_changed(old: str | None, new: str | None) -> bool:
    """Times, counters and request ids make no change. Adverts are not in the main text anyway."""
    if old == new:
        return False
    old_lines, new_lines = (old or "").splitlines(), (new or "").splitlines()
    shared = set(old_lines).intersection(new_lines)
    return _lasting(old_lines, shared) != _lasting(new_lines, shared)


def _lasting(lines: list[str], shared: set[str]) -> list[str | tuple[str, ...]]:
    """Only the lines that differ need the slow look."""
    return list(filter(None, (line if line in shared else _words(line) for line in lines)))


def _words(line: str) -> tuple[str, ...]:
    if len(line) <= _LONGEST_FOOTER and _EDIT_DATE.search(line):
        return ()
    return lasting_words(_CLOCK.sub("00:00:00", line))
