"""The geometry of the report's charts, in percent of their size."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import timedelta
from typing import NamedTuple

from crawlsift.features.report.timeline import Column

# So that one page in a million can still be seen.
_LEAST_PERCENT = 0.8


class Segment(NamedTuple):
    name: str
    size: int
    start: float
    length: float


def stacked(parts: Mapping[str, int], whole: int) -> Iterator[Segment]:
    start = 0.0
    for name, size in parts.items():
        if size:
            length = max(_LEAST_PERCENT, 100 * size / whole)
            yield Segment(name, size, min(start, 100 - length), length)
            start += length


def panels(columns: Sequence[Column]) -> dict[str, list[dict[str, int]]]:
    """Junk has a panel and a scale of its own, or good pages would dwarf it."""
    kinds = junk_of(columns)
    return {
        "Good captures": [{"ok": column.ok} for column in columns],
        "Junk, retries included": [{kind: c.junk[kind] for kind in kinds} for c in columns],
    }


def peak(stacks: Iterable[Mapping[str, int]]) -> int:
    return max(sum(stack.values()) for stack in stacks)


def junk_of(columns: Sequence[Column]) -> Counter[str]:
    return sum((column.junk for column in columns), Counter[str]())


def label(columns: Sequence[Column], number: int) -> str:
    step = columns[1].start - columns[0].start
    if step < timedelta(minutes=1):
        return f"{columns[number].start:%H:%M:%S}"
    digits = (
        16 if step < timedelta(days=1) else 10 if step.days < 28 else 7 if step.days < 365 else 4
    )
    return columns[number].start.isoformat(" ")[:digits]
