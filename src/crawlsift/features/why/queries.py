"""Look-ups by a URL's key. Each enters an index, so none grows with the collection."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from crawlsift.store.collection import Collection
from crawlsift.store.rows import Row, read_rows
from crawlsift.store.selection import BESIDE
from crawlsift.store.spellings import UrlState
from crawlsift.urls import duplicate_key, origin_of, parent_folders, split, without_www

_NEIGHBOURS = 40
_MOST_FOLDERS = 4
_MOST_COMPARED = 300
_LEAST_LIKENESS = 0.8


class QueueState(NamedTuple):
    state: UrlState
    rule: str | None
    due_at: float
    host_status: str | None
    rests_until: float | None


class WhyQueries:
    def __init__(self, collection: Collection) -> None:
        self._database = collection.database

    def queue_state(self, url_id: int | None) -> QueueState:
        state, *others = self._database.execute(
            """SELECT state, rule, due_at, trouble, rest_until
               FROM urls LEFT JOIN hosts ON hosts.id = host_id WHERE urls.id = ?""",
            (url_id,),
        ).fetchone()
        return QueueState(UrlState(state), *others)

    def latest(self, url: str) -> Row | None:
        """A POST, a probe or a rendering counts only for want of anything else."""
        condition = f"""key = :key OR key > :key || '#POST:' AND key < :key || '#POST;'
            ORDER BY key != :key, role IN {BESIDE}, role = 'asset', fetched_us DESC, seq DESC
            LIMIT 1"""
        return next(iter(read_rows(self._database, condition, {"key": duplicate_key(url)})), None)

    def url_of_record(self, record_id: str) -> str | None:
        rows = read_rows(self._database, "records.id = :id", {"id": record_id})
        return rows[0].page.url if rows else None

    def nearest(self, url: str, most: int) -> list[str]:
        """Return known URLs that look like one: those of its site first, and no mere strangers."""
        key = duplicate_key(url)
        site = _site(key)
        matcher = SequenceMatcher(None, "", _bare(key), autojunk=False)
        scored = []
        for other in {other for start in _starts(key) for other in self._around(start)}:
            matcher.set_seq1(_bare(other))
            is_alike = SequenceMatcher(None, _site(other), site).ratio() >= _LEAST_LIKENESS
            if is_alike and (_site(other) == site or matcher.quick_ratio() >= _LEAST_LIKENESS):
                scored.append((_site(other) != site, -matcher.quick_ratio(), other))
        best = [other for *_, other in sorted(scored)[: 10 * most]]
        return sorted(best, key=lambda other: (_site(other) != site, -_likeness(key, other)))[:most]

    def _around(self, key: str) -> Iterator[str]:
        for table in ("urls", "records"):
            for side in (">= ? ORDER BY key", "< ? ORDER BY key DESC"):
                query = f"SELECT key FROM {table} WHERE key {side} LIMIT {_NEIGHBOURS}"
                yield from (other for (other,) in self._database.execute(query, (key,)))


def _starts(key: str) -> Iterator[str]:
    """People mistake the scheme, "www.", the case and the end of a path."""
    if origin_of(key) is None:
        yield key
        return
    folders = (split(folder).path for folder in parent_folders(key)[:_MOST_FOLDERS])
    for target in {split(key).target, split(key).target.lower(), *folders}:
        for start in ("http://", "https://", "http://www.", "https://www."):
            yield start + _site(key) + target


def _site(key: str) -> str:
    return without_www(split(key).host) if origin_of(key) else ""


def _bare(key: str) -> str:
    return without_www(key.partition("://")[2] or key)[:_MOST_COMPARED].lower()


def _likeness(key: str, other: str) -> float:
    return SequenceMatcher(None, _bare(key), _bare(other), autojunk=False).ratio()
