"""Problems over time, and the dates on which sites went bad."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import pairwise
from typing import Any, NamedTuple

from crawlsift.features.report.queries import Period, ReportQueries
from crawlsift.store.lookalikes import leading_kind
from crawlsift.store.rows import from_microseconds, microseconds

_MINUTE, _HOUR, _DAY = 60, 3600, 86400
_MOST_COLUMNS = 60
_SECONDS_IN_A_COLUMN = (1, 5, 15, _MINUTE, 5 * _MINUTE, 15 * _MINUTE, _HOUR, 6 * _HOUR, _DAY)
_MONTHS_IN_A_COLUMN = (1, 3, 12, 120, 2400)

# A site has gone bad if at least four in five captures since are junk, and most before were not.
_JUNK_PER_GOOD_PAGE = 4
_FEWEST_IN_ONE_SITTING = 5
_MOST_CHANCE_OF_A_RUN = 1e-4


@dataclass(slots=True)
class Column:
    start: datetime
    ok: int = 0
    junk: Counter[str] = field(default_factory=Counter)

    def to_dict(self) -> dict[str, Any]:
        return {"start": _instant(self.start), "ok": self.ok, "junk": dict(self.junk.most_common())}


class Downturn(NamedTuple):
    site: str
    last_good: datetime
    first_bad: datetime
    kind: str
    junk: int
    """Captures since then."""

    def __str__(self) -> str:
        dates = f"since {self.first_bad:%Y-%m-%d %H:%M}, last good {self.last_good:%Y-%m-%d %H:%M}"
        return f"{self.site}: {self.kind} {dates}"

    def to_dict(self) -> dict[str, Any]:
        dates = {"last_good": _instant(self.last_good), "first_bad": _instant(self.first_bad)}
        return self._asdict() | dates


def timeline(queries: ReportQueries) -> list[Column]:
    """Count the captures of pages in periods of a round length, empty ones included."""
    if (span := queries.span()) is None:
        return []
    columns = list(map(Column, _column_starts(*map(from_microseconds, span))))
    bounds = [span[0], *(microseconds(column.start) for column in columns[1:]), span[1] + 1]
    for column, (start, end) in zip(columns, pairwise(bounds), strict=True):
        column.ok, junk = queries.pages_between(start, end)
        for kinds, size in junk.items():
            column.junk[leading_kind(kinds)] += size
    return columns


def _column_starts(first: datetime, last: datetime) -> list[datetime]:
    for seconds in _SECONDS_IN_A_COLUMN:
        step = timedelta(seconds=seconds)
        start = first - (first - from_microseconds(0)) % step
        if (count := (last - start) // step + 1) <= _MOST_COLUMNS:
            return [start + number * step for number in range(count)]
    begin, end = (12 * moment.year + moment.month - 1 for moment in (first, last))
    length = next(n for n in _MONTHS_IN_A_COLUMN if end // n - begin // n < _MOST_COLUMNS)
    months = (max(12, month) for month in range(begin - begin % length, end + 1, length))
    return [datetime(n // 12, n % 12 + 1, 1, tzinfo=first.tzinfo) for n in months]


def downturns(queries: ReportQueries) -> list[Downturn]:
    """Return the sites that were good and have stayed bad since some date, worst first."""
    good, junk = Counter[str](), Counter[str]()
    for group in queries.groups:
        (good if group.ok else junk)[group.site] += group.size * group.is_visit
    found: list[Downturn] = []
    for site in sorted(good & junk):
        # All of a site's junk could not outweigh more good pages than these.
        periods = queries.last_periods(site, _MINUTE * 10**6, junk[site] // _JUNK_PER_GOOD_PAGE)
        found += _downturn(site, periods, good[site], good[site] + junk[site])
    return sorted(found, key=lambda turn: -turn.junk)


def _downturn(
    site: str, periods: Sequence[Period], all_good: int, all_pages: int
) -> Iterator[Downturn]:
    """Split where the captures that follow are most clearly junk."""
    lead, best_lead, turn = 0, -1, 0
    for position, period in reversed(list(enumerate(periods))):
        lead += -_JUNK_PER_GOOD_PAGE * period.size if period.ok else period.size
        if lead > best_lead:
            best_lead, turn = lead, position
    junk = [period for period in periods[turn:] if not period.ok]
    before = all_pages - _size(periods[turn:])
    good = all_good - _size(period for period in periods[turn:] if period.ok)
    if best_lead < 0 or 2 * good <= before:
        return
    last_good = [period for period in periods[:turn] if period.ok][-1].end_us
    first_bad = junk[0].start_us
    # The last few pages of a crawl may be bad by chance, the more so the more were bad before.
    usual_share = 1 - (good + 1) / (before + 2)
    chance = usual_share ** _size(junk)
    is_long_run = _size(junk) >= _FEWEST_IN_ONE_SITTING and chance < _MOST_CHANCE_OF_A_RUN
    is_later_visit = first_bad - last_good >= _DAY * 10**6
    if first_bad > last_good and (is_later_visit or is_long_run):
        kinds: Counter[str] = Counter()
        for period in junk:
            kinds[leading_kind(period.kinds)] += period.size
        dates = from_microseconds(last_good), from_microseconds(first_bad)
        yield Downturn(site, *dates, kinds.most_common(1)[0][0], _size(junk))


def _size(periods: Iterable[Period]) -> int:
    return sum(period.size for period in periods)


def _instant(moment: datetime) -> str:
    return f"{moment.isoformat()[:19]}Z"
