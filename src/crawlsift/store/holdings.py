"""What a collection's archives hold for a URL, whichever file it lies in and whenever it came."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple
from urllib.parse import unquote

from crawlsift.analysis.completeness.verdict import Holding, Lack
from crawlsift.capture import Reason
from crawlsift.media import HTML_TYPES, guess_role
from crawlsift.page import Kind, Outcome, Page, Role
from crawlsift.request import FilterReason
from crawlsift.store.database import Database
from crawlsift.store.needs import unpack_needs
from crawlsift.store.spellings import UrlState
from crawlsift.urls import duplicate_key, origin_of

_KEYS_AT_ONCE = 500
_MOST_REMEMBERED = 50_000
_MOST_REDIRECTS = 20
# Common Crawl's files hold the odd picture that a page had linked to.
_PAGES_PER_STRAY_ASSET = 50
_LACK_BY_REASON: dict[str | None, Lack] = {
    Reason.ROBOTS: Lack.ROBOTS,
    **{
        reason: Lack.EXCLUDED
        for reason in Reason
        if reason.is_our_choice and reason != Reason.ROBOTS
    },
}
_RECORDS = """
SELECT key, ok, outcome, reason, status, kinds, record, needs.data
FROM records LEFT JOIN needs ON needs.seq = records.seq AND role != 'page'
WHERE key IN ({}) AND role NOT IN ('probe', 'rendering') ORDER BY fetched_us DESC, records.seq DESC
"""


class _Capture(NamedTuple):
    ok: bool
    outcome: str
    reason: str | None
    status: int | None
    kinds: str
    record: str
    needs: bytes | None


class Holdings:
    """It remembers its answers, and so serves for one pass."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._known: dict[str, Holding] = {}

    def look_up(self, urls: list[str]) -> list[Holding]:
        if len(self._known) > _MOST_REMEMBERED:
            self._known.clear()
        new = [url for url in urls if url not in self._known]
        if (names := self._names_of_strays) is not None:
            absent = [u for u in new if _name(u) not in names and guess_role(u) is Role.ASSET]
            self._known.update((url, Holding(Lack.NEVER_REQUESTED, (url,))) for url in absent)
        keys = {url: duplicate_key(url) for url in new if url not in self._known}
        captures = self._captures(keys.values())
        for url, key in keys.items():
            self._known[url] = self._holding((url,), captures[key])
        return [self._known[url] for url in urls]

    def has_assets_after(self, seq: int) -> bool:
        query = "SELECT 1 FROM records WHERE seq > ? AND role = 'asset' LIMIT 1"
        return self._database.execute(query, (seq,)).fetchone() is not None

    def last_seq(self) -> int:
        return int(self._database.execute("SELECT max(seq) FROM records").fetchone()[0] or 0)

    @cached_property
    def has_next_to_no_assets(self) -> bool:
        return self._counts[Role.ASSET] * _PAGES_PER_STRAY_ASSET < self._counts[Role.PAGE]

    @cached_property
    def _counts(self) -> dict[str, int]:
        """The census must be up to date."""
        query = "SELECT role, CAST(sum(size) AS BIGINT) FROM totals GROUP BY role"
        return defaultdict(int, self._database.execute(query).fetchall())

    @cached_property
    def _names_of_strays(self) -> set[str] | None:
        """In a large archive without assets, these spare nearly every look-up."""
        if self._has_queue or self._counts[Role.PAGE] < _PAGES_PER_STRAY_ASSET:
            return None
        query = "SELECT key FROM records WHERE role IN ('asset', 'file')"
        return (
            {_name(key) for (key,) in self._database.execute(query)}
            if self.has_next_to_no_assets
            else None
        )

    def has_assets_near(self, page: Page) -> bool:
        """Whether any lies in the page's file or is of its origin."""
        files, origins = self._places_of_assets
        is_in_file = page.warc is not None and page.warc.file in files
        return is_in_file or origin_of(duplicate_key(page.url or "")) in origins

    @cached_property
    def _places_of_assets(self) -> tuple[set[str | None], set[str | None]]:
        files, origins, seq = set[str | None](), set[str | None](), 0
        query = """SELECT seq, origin, record FROM records WHERE role = 'asset' AND seq > ?
                   ORDER BY seq LIMIT 5000"""
        while rows := self._database.execute(query, (seq,)).fetchall():
            seq = rows[-1][0]
            origins.update(origin for _, origin, _ in rows)
            files.update((json.loads(record)["warc"] or {}).get("file") for *_, record in rows)
        return files, origins

    def _holding(self, way: tuple[str, ...], captures: list[_Capture]) -> Holding:
        """A good capture of any time will do, as it does for a replay tool."""
        if not captures:
            return Holding(self._why_not_requested(way[-1]), way)
        good = [(each, _is_markup(each)) for each in captures if each.ok or _is_shell(each)]
        if good:
            best, is_markup = min(good, key=lambda pair: pair[1])
            return Holding(None, way, is_markup, unpack_needs(best.needs) if best.needs else ())
        if redirect := next((each for each in captures if each.outcome == Outcome.REDIRECT), None):
            target = json.loads(redirect.record)["location"] or ""
            if target in way or len(way) > _MOST_REDIRECTS:
                return Holding(Lack.ERROR, way)
            key = duplicate_key(target)
            return self._holding((*way, target), self._captures([key])[key])
        return Holding(_lack_of(captures[0]), way)

    def _why_not_requested(self, url: str) -> Lack:
        query = f"SELECT refusal FROM urls WHERE key = ? AND state = {UrlState.FILTERED}"
        row = (
            self._database.execute(query, (duplicate_key(url),)).fetchone()
            if self._has_queue
            else None
        )
        is_excluded = row and row[0] in (FilterReason.EXCLUDED, FilterReason.UNSAFE)
        return Lack.EXCLUDED if is_excluded else Lack.NEVER_REQUESTED

    @cached_property
    def _has_queue(self) -> bool:
        return self._database.execute("SELECT 1 FROM urls LIMIT 1").fetchone() is not None

    def _captures(self, keys: Iterable[str]) -> dict[str, list[_Capture]]:
        by_key: dict[str, list[_Capture]] = defaultdict(list)
        for key, *columns in self._rows(iter(set(keys))):
            by_key[key].append(_Capture(*columns))
        return by_key

    def _rows(self, keys: Iterator[str]) -> Iterator[Any]:
        while batch := list(islice(keys, _KEYS_AT_ONCE)):
            yield from self._database.execute(_RECORDS.format(", ".join("?" * len(batch))), batch)


def _name(url: str) -> str:
    """Return a file's name, in what all spellings of its URL share."""
    return unquote(url.partition("?")[0].partition(";")[0].rpartition("/")[2])


def _is_markup(capture: _Capture) -> bool:
    return json.loads(capture.record)["media_type"] in HTML_TYPES


def _is_shell(capture: _Capture) -> bool:
    """A player in a frame is nothing but scripts."""
    return Kind.UNRENDERED in capture.kinds and Kind.TRUNCATED not in capture.kinds


def _lack_of(capture: _Capture) -> Lack:
    if capture.reason or (capture.status or 0) >= 400:
        return _LACK_BY_REASON.get(capture.reason, Lack.ERROR)
    return Lack.CUT_OFF if Kind.TRUNCATED in capture.kinds else Lack.JUNK_PAGE
