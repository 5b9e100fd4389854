"""How two versions of a page's main text differ, and which of the differences mean nothing.

A line is a wording with fields: dates, ages, numbers and ids. A field that differs is volatile if
it agrees with the time of capture, or was seen to vary. Its looks only decide whether a second
request is worth making.
"""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from datetime import datetime
from itertools import takewhile
from operator import eq
from typing import NamedTuple

from crawlsift.analysis.clocks import AGE, STAMP, Shown, follow_the_clock, name_one_moment
from crawlsift.analysis.volatile import WORD

_FIELD = re.compile(
    rf"""(?<![a-z\d])(?:
        (?:(?P<age>{AGE}) | (?P<stamp>{STAMP}))(?![a-z\d]|[-.,]\d|-[a-z])
        | (?P<value>\d{{4}}(?=-20\d\d\b) | (?:[a-z]{{1,40}}+[-_]){{0,4}}[a-z]{{0,60}}+\d
            (?:[a-z\d]|[-_](?=[a-z\d])|(?<=\d)[.,](?=\d))*+))""",
    re.VERBOSE | re.IGNORECASE,
)
_NUMBER, _DIGIT = re.compile(r"[\d.,]+"), re.compile(r"\d")
# On another page, "12 visits" may be what a ticket buys.
_LEAST_WORDS_AROUND_A_NUMBER = 3
_MOST_ROTATING_LINES, _LONGEST_ROTATING_LINE = 3, 300
# A line beyond this is a table or a dump. Reading its fields would take seconds.
_LONGEST_LINE = 5000
# Each is tried in every time zone. No page has so many clocks.
_MOST_STAMPS = 200


class Version(NamedTuple):
    text: str
    captured_at: datetime | None


class Variation(NamedTuple):
    """The names under which it is remembered that something varies."""

    on_page: str
    on_site: tuple[str, ...] = ()
    """These also say where the line stands, counted from the top and from the bottom."""


class _Field(NamedTuple):
    kind: str
    text: str


class _Line(NamedTuple):
    number: int
    fields: list[_Field]


class Comparison:
    def __init__(self, old: Version, new: Version) -> None:
        self._old, self._new = old, new
        self._old_lines, self._new_lines = old.text.split("\n"), new.text.split("\n")
        self._partners: dict[int, int] = {}
        """The old line that has the wording of a new one."""
        self._differences: dict[int, list[Variation]] = {}
        """For each such new line, the fields that differ and that no clock explains."""
        self._stamps = 0
        self._pair_lines()

    def settled(self, known: Container[str]) -> str:
        """Return the new text, with the old line wherever only volatile text differs."""
        return "\n".join(self._settled_lines(known))

    def may_be_volatile(self, known: Container[str]) -> bool:
        """Whether a second request could explain all that is left."""
        lines = self._settled_lines(known)
        old, reworded = set(self._old_lines), []
        for number, line in enumerate(lines):
            if line not in old and number not in self._partners:
                reworded.append(line)
        if not reworded:
            return any(lines[new] != self._old_lines[old] for new, old in self._partners.items())
        return (
            len(lines) == len(self._old_lines)
            and len(reworded) <= _MOST_ROTATING_LINES
            and max(map(len, reworded)) <= _LONGEST_ROTATING_LINE
            and sum(map(len, reworded)) < len(self._new.text) / 2
        )

    def seen_to_vary(self, again: Version) -> list[Variation]:
        """Return those differences that differ once more in a capture right after the new one."""
        later = Comparison(self._new, again)
        varying = {each.on_page for line in later._differences.values() for each in line}
        fields = (each for line in self._differences.values() for each in line)
        return [*(each for each in fields if each.on_page in varying), *self._rotating(later)]

    def _rotating(self, later: "Comparison") -> Iterator[Variation]:
        """Yield lines whose very words vary. What comes in their place later is not vouched for."""
        versions = (self._old_lines, self._new_lines, later._new_lines)
        if len(set(map(len, versions))) > 1:
            return
        for number, (old, new, again) in enumerate(zip(*versions, strict=True)):
            has_one_wording = number in self._partners and number in later._partners
            if old != new != again and not has_one_wording and _has_steady_part(old, new, again):
                yield Variation(_name(new))

    def _settled_lines(self, known: Container[str]) -> list[str]:
        lines = self._new_lines.copy()
        if len(lines) == len(self._old_lines):
            for number, (old, new) in enumerate(zip(self._old_lines, lines, strict=True)):
                if old != new and _name(new) in known:
                    lines[number] = old
        for number, differences in self._differences.items():
            if all(any(name in known for name in (d.on_page, *d.on_site)) for d in differences):
                lines[number] = self._old_lines[self._partners[number]]
        return lines

    def _pair_lines(self) -> None:
        """Lines of one wording are told apart by their order, so their number must be the same."""
        before, after = Counter(self._old_lines), Counter(self._new_lines)
        # Prose that has stayed as it was is most of a page, and needs no reading.
        read = {
            line: _read(line) if before[line] != after[line] or _DIGIT.search(line) else (line, [])
            for line in before | after
        }
        old_by_wording: dict[str, list[_Line]] = defaultdict(list)
        new_by_wording: dict[str, list[_Line]] = defaultdict(list)
        for lines, found in ((self._old_lines, old_by_wording), (self._new_lines, new_by_wording)):
            for number, line in enumerate(lines):
                wording, fields = read[line]
                found[wording].append(_Line(number, fields))
        for wording, new_lines in new_by_wording.items():
            if len(old_lines := old_by_wording[wording]) != len(new_lines):
                continue
            for rank, (old, new) in enumerate(zip(old_lines, new_lines, strict=True)):
                if self._old_lines[old.number] != self._new_lines[new.number]:
                    line_name = _name(wording, rank, len(new_lines))
                    self._partners[new.number] = old.number
                    self._differences[new.number] = list(self._differ(old, new, wording, line_name))

    def _differ(self, old: _Line, new: _Line, wording: str, line_name: str) -> Iterator[Variation]:
        is_telling = len(WORD.findall(wording)) >= _LEAST_WORDS_AROUND_A_NUMBER
        places = (new.number, new.number - len(self._new_lines))
        for index, (before, after) in enumerate(zip(old.fields, new.fields, strict=True)):
            if before.text != after.text and not self._is_clock(before, after):
                may_spread = is_telling or not _NUMBER.fullmatch(after.text)
                on_site = (_name(line_name, index, place) for place in places if may_spread)
                yield Variation(_name(line_name, index), tuple(on_site))

    def _is_clock(self, old: _Field, new: _Field) -> bool:
        then, now = self._old.captured_at, self._new.captured_at
        if then is None or now is None or old.kind != new.kind or new.kind == "value":
            return False
        shown = Shown(old.text, then), Shown(new.text, now)
        if new.kind == "age":
            return name_one_moment(*shown)
        self._stamps += 1
        return self._stamps <= _MOST_STAMPS and follow_the_clock(*shown)


def _read(line: str) -> tuple[str, list[_Field]]:
    """Return a line's wording and its fields."""
    fields = []

    def mask(match: re.Match[str]) -> str:
        fields.append(_Field(match.lastgroup or "", match[0]))
        return "\0"

    line = " ".join(line.replace("\0", "").split())
    return _FIELD.sub(mask, line) if len(line) <= _LONGEST_LINE else line, fields


def _has_steady_part(old: str, new: str, again: str) -> bool:
    """Whether the old line has the start, the end and the numbers that did not vary."""
    before, first, second = old.split(), new.split(), again.split()
    steady = set(first) & set(second)
    if len(steady) < len(first) / 2:  # Two sentences share small words by chance.
        steady = {word for word in steady if any(map(str.isdigit, word))}
    return steady <= set(before) and all(
        _shared_start(before[::way], first[::way]) >= _shared_start(first[::way], second[::way])
        for way in (1, -1)
    )


def _shared_start(one: list[str], other: list[str]) -> int:
    return sum(takewhile(bool, map(eq, one, other)))


def _name(*parts: object) -> str:
    return hashlib.blake2b(ascii(parts).encode(), digest_size=8).hexdigest()
