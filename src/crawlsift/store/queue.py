"""Every URL that a crawl has met: the seen set and the queues of all hosts, in one table.

Only the frontier changes it, and all decisions are the frontier's. A request's priority is the
column ``rank``; the column ``priority`` is what a sitemap says.
"""

from collections.abc import Iterable, Iterator, Mapping, Set
from itertools import islice
from typing import Any, NamedTuple

from crawlsift.discovery import UNKNOWN, Discovery
from crawlsift.page import Role
from crawlsift.request import UNFOLLOWED, FilterReason, Priority, Request
from crawlsift.store.database import LONGEST_NAME, Database, Frequent
from crawlsift.store.hosts import HostTable
from crawlsift.store.spellings import ROLES, UrlState
from crawlsift.urls import duplicate_key, split

_SITEMAP, _PROBE = ROLES.index(Role.SITEMAP), ROLES.index(Role.PROBE)
# These hold of every queued URL, and let an index that begins with the column be entered past it.
_OF_ANY_HOST = "host_id IN (SELECT id FROM hosts)"
OF_ANY_SEED = "seed_id IN (SELECT id FROM seeds)"
QUEUED_BY_A_RECRAWL = f"""{_OF_ANY_HOST} AND state = {UrlState.QUEUED}
    AND rank BETWEEN {Priority.RECRAWL[0]} AND {Priority.RECRAWL[-1]}"""
IS_REVISIT = "EXISTS (SELECT 1 FROM histories WHERE url_id = urls.id)"
_IS_DEFERRED_SEED = f"state = {UrlState.DEFERRED} AND depth = 0 AND role != {_PROBE}"

_COLUMNS = """url, state, refusal, role, host_id, seed_id, referrer_id, rank, depth, hops, vouched,
    detour, due_at"""
_DISCOVERY_COLUMNS = "via_id, links_from_seed, hop_path"
_ALL_COLUMNS = f"{_COLUMNS}, {_DISCOVERY_COLUMNS}"
_UNFOLLOWED = ", ".join(f"'{reason}'" for reason in UNFOLLOWED)
_INSERT = f"""
INSERT INTO urls (key, {_ALL_COLUMNS}) VALUES (?{", ?" * len(_ALL_COLUMNS.split())})
ON CONFLICT (key) DO"""
_INSERT_NEW = Frequent(f"{_INSERT} NOTHING")
_INSERT_FILTERED = Frequent(f"""{_INSERT}
UPDATE SET ({_ALL_COLUMNS}) = (excluded.{" excluded.".join(_ALL_COLUMNS.split())})
WHERE urls.refusal IN ({_UNFOLLOWED}) AND excluded.refusal NOT IN ({_UNFOLLOWED})""")
_MOVE = Frequent("UPDATE urls SET state = ?, taken_by = ? WHERE id = ? AND role = ?")
# The first columns are in the order of the fields of `Request`.
_REQUESTS = f"""
SELECT coalesce(urls.url, urls.key), urls.role, urls.seed_id, seeds.url, urls.referrer_id,
       coalesce(referrer.url, referrer.key), urls.depth, urls.hops, urls.vouched, urls.detour,
       coalesce(via.url, via.key), urls.links_from_seed, urls.hop_path, via.id,
       urls.refusal, urls.rank, urls.id, urls.attempts, {IS_REVISIT}
FROM urls LEFT JOIN seeds ON seeds.id = urls.seed_id
     LEFT JOIN urls AS referrer ON referrer.id = urls.referrer_id
     LEFT JOIN urls AS via ON via.id =
         coalesce(urls.via_id, CASE WHEN urls.hop_path IS NULL THEN urls.referrer_id END)
"""
_ROWS_AT_ONCE, _KEYS_AT_ONCE = 5000, 500


class KnownUrl(NamedTuple):
    id: int
    state: UrlState
    filtered: str | None
    role: Role
    priority: int
    depth: int
    is_trusted: bool


class QueueWindow(NamedTuple):
    """The part of a host's queue that the budget pays for."""

    host_id: int
    cutoff: int
    spent_seeds: Set[int] = frozenset()

    @property
    def values(self) -> dict[str, int]:
        return {"host_id": self.host_id, "cutoff": self.cutoff}

    @property
    def condition(self) -> str:
        spent = ", ".join(map(str, (0, *self.spent_seeds)))
        return f"""urls.host_id = :host_id AND urls.state = {UrlState.QUEUED}
            AND urls.rank <= :cutoff
            AND (urls.rank = {Priority.ASSET} OR urls.seed_id NOT IN ({spent}))"""


class UrlQueue:
    def __init__(self, database: Database, hosts: HostTable) -> None:
        self._database = database
        self._hosts = hosts

    def insert(self, requests: Iterable[Request]) -> int | None:
        """Store those whose URL is new. Return how many were, if the database tells."""
        result = self._database.executemany(_INSERT_NEW, self._new_rows(requests))
        return result.rowcount if result else None

    def insert_filtered(self, requests: Iterable[Request]) -> None:
        self._database.executemany(_INSERT_FILTERED, self._new_rows(requests))

    def look_up(self, keys: Iterable[str]) -> dict[str, KnownUrl]:
        known, rest = {}, iter(keys)
        while batch := list(islice(rest, _KEYS_AT_ONCE)):
            for key, url_id, state, filtered, role, *others in self._database.execute(
                f"""SELECT key, id, state, refusal, role, rank, depth, vouched FROM urls
                    WHERE key IN ({", ".join("?" * len(batch))})""",
                batch,
            ):
                known[key] = KnownUrl(url_id, UrlState(state), filtered, ROLES[role], *others)
        return known

    def overwrite(self, request: Request, *, if_still: KnownUrl) -> None:
        """Replace a known URL's row, unless another run has changed it meanwhile.

        If the request's discovery is unknown, the stored one stays.
        """
        columns, values = _COLUMNS, self._row(request)
        if request.discovery is not UNKNOWN:
            columns, values = _ALL_COLUMNS, (*values, *_stored(request.discovery))
        was = if_still.state.value, ROLES.index(if_still.role), if_still.priority
        self._database.execute(
            f"""UPDATE urls SET ({columns}, attempts) = ({"?, " * len(values)}0)
                WHERE id = ? AND state = ? AND role = ? AND rank = ? AND vouched = ?""",
            (*values, request.id, *was, bool(if_still.is_trusted)),
        )

    def trust(self, url_id: int) -> None:
        self._database.execute(
            f"UPDATE urls SET vouched = TRUE WHERE id = ? AND state = {UrlState.LEASED}", (url_id,)
        )

    def put_hints(self, requests: Iterable[Request]) -> None:
        rows = [
            (hints.lastmod and hints.lastmod.timestamp(), hints.changefreq, hints.priority, r.key)
            for r in requests
            if (hints := r.hints)
        ]
        if rows:
            self._database.executemany(
                """UPDATE urls SET lastmod = coalesce(?, lastmod),
                       changefreq = coalesce(?, changefreq), priority = coalesce(?, priority)
                   WHERE key = ?""",
                rows,
            )

    def wake_hosts_of(self, requests: Iterable[Request], at: float = 0) -> None:
        self._hosts.wake({self._host_id(request) for request in requests}, at)

    def lease(self, window: QueueWindow, now: float, most: int) -> list[Request]:
        """Remove the next URLs from a host's queue until they are moved to another state."""
        requests = self._read(
            f"{window.condition} AND urls.due_at <= :now ORDER BY urls.rank, urls.id LIMIT :most",
            window.values | {"now": now, "most": most},
        )
        self.move(requests, UrlState.LEASED)
        return requests

    def next_due_at(self, window: QueueWindow) -> float | None:
        query = f"SELECT min(due_at) FROM urls WHERE {window.condition}"
        due_at: float | None = self._database.execute(query, window.values).fetchone()[0]
        return due_at

    def find_queued(self, url: str) -> Request | None:
        condition = f"urls.key = :key AND urls.state = {UrlState.QUEUED}"
        return next(iter(self._read(condition, {"key": duplicate_key(url)})), None)

    def find(self, url: str) -> Request | None:
        return next(iter(self._read("urls.key = :key", {"key": duplicate_key(url)})), None)

    def unfetched(self, *, filtered_as: FilterReason | None = None) -> Iterator[list[Request]]:
        """Yield, in batches, the URLs that are queued, and those filtered for one reason or any."""
        reason = f"urls.refusal = '{filtered_as}'" if filtered_as else "TRUE"
        condition = f"""urls.id > :last AND urls.state <= {UrlState.QUEUED}
            AND (urls.state = {UrlState.QUEUED} OR {reason})
            ORDER BY urls.id LIMIT {_ROWS_AT_ONCE}"""
        last: int | None = 0
        while requests := self._read(condition, {"last": last}):
            last = requests[-1].id
            yield requests

    def move(self, requests: Iterable[Request], state: UrlState) -> None:
        run = self._database.run if state is UrlState.LEASED else None
        # A URL whose role has risen meanwhile is a new request, which the old one must not end.
        self._database.executemany(
            _MOVE,
            [(state.value, run, request.id, ROLES.index(request.role)) for request in requests],
        )

    def retry(self, request: Request, due_at: float) -> None:
        self._database.execute(
            f"UPDATE urls SET state = {UrlState.QUEUED}, attempts = ?, due_at = ? WHERE id = ?",
            (request.attempts + 1, due_at, request.id),
        )
        self.wake_hosts_of([request], due_at)

    def postpone(self, request: Request, priority: int) -> None:
        self._database.execute(
            f"""UPDATE urls SET state = {UrlState.QUEUED}, taken_by = NULL, rank = ?
                WHERE id = ? AND state = {UrlState.LEASED}""",
            (priority, request.id),
        )

    def revisit(self, priorities: Iterable[tuple[int, int]]) -> None:
        """Queue fetched URLs again. Each pair is a URL's id and its priority."""
        self._database.executemany(
            f"""UPDATE urls
                SET state = {UrlState.QUEUED}, rank = ?, attempts = 0, hops = 0, due_at = 0
                WHERE id = ? AND state IN ({UrlState.DONE}, {UrlState.REDIRECTED})""",
            [(priority, url_id) for url_id, priority in priorities],
        )
        self._hosts.wake_all()

    def cancel_revisits(self) -> int:
        return self._database.execute(
            f"UPDATE urls SET state = {UrlState.DONE} WHERE {QUEUED_BY_A_RECRAWL} AND {IS_REVISIT}"
        ).rowcount

    def reprioritize(self, priorities: Mapping[str, int]) -> None:
        self._database.executemany(
            f"""UPDATE urls SET rank = :rank WHERE key = :key
                AND state = {UrlState.QUEUED} AND rank > {Priority.URGENT} AND rank != :rank""",
            [{"key": key, "rank": priority} for key, priority in priorities.items()],
        )
        self._hosts.wake_all()

    def requeue_suspended(self, rule: str, *, is_prefix: bool, cutoff: int) -> None:
        """Queue what was suspended under a rule, no further back than the cutoff."""
        name = "substr(rule, 1, length(:rule))" if is_prefix else "rule"
        condition = f"state = {UrlState.SUSPENDED} AND {name} = :rule"
        values = {"rule": rule[:LONGEST_NAME]}
        update = f"UPDATE urls SET rank = {cutoff} WHERE {condition} AND rank > {cutoff}"
        self._database.execute(update, values)
        self._requeue(condition, values)

    def requeue_deferred(self) -> None:
        """What shut a seed out has most likely shut out its sitemaps and probes too."""
        self._database.execute(
            f"""UPDATE urls SET state = {UrlState.DEFERRED}, rank = {Priority.URGENT}
                WHERE seed_id IN (SELECT seed_id FROM urls WHERE {_IS_DEFERRED_SEED})
                AND state IN ({UrlState.REDIRECTED}, {UrlState.DONE})
                AND role IN ({_SITEMAP}, {_PROBE}) AND NOT EXISTS (
                    SELECT 1 FROM records WHERE key = urls.key AND (ok OR status IN (404, 410))
                )"""
        )
        self._requeue(f"state = {UrlState.DEFERRED}", {})

    def deferred_seeds(self) -> set[str]:
        """Return their keys or, where they redirect, those of the ends."""
        query = f"SELECT key FROM urls WHERE {_IS_DEFERRED_SEED}"
        return {key for (key,) in self._database.execute(query)}

    def start_over(self, start: str, end: str) -> None:
        """Queue the start of a redirect again. Its end is asked for only if it leads there anew."""
        self._database.execute(
            f"""UPDATE urls SET state = {UrlState.REDIRECTED}
                WHERE key = ? AND key NOT IN (SELECT key FROM seeds)""",
            (end,),
        )
        self._database.execute("UPDATE urls SET hops = 0, attempts = 0 WHERE key = ?", (start,))
        self._requeue(f"state = {UrlState.REDIRECTED} AND key = :key", {"key": start})

    def holders(self) -> set[int]:
        """Return the runs that have leased URLs."""
        query = f"SELECT DISTINCT taken_by FROM urls WHERE state = {UrlState.LEASED}"
        return {run for (run,) in self._database.execute(query)}

    def reclaim(self, dead_run: int) -> None:
        self._requeue(f"state = {UrlState.LEASED} AND taken_by = :run", {"run": dead_run})

    def last_id(self) -> int:
        """Roughly how many URLs are known, without counting them."""
        return int(self._database.execute("SELECT max(id) FROM urls").fetchone()[0] or 0)

    def count_queued(self) -> int:
        query = f"SELECT count(*) FROM urls WHERE {OF_ANY_SEED} AND state = {UrlState.QUEUED}"
        return int(self._database.execute(query).fetchone()[0])

    def count_by_seed(self) -> dict[int, int]:
        # Counting a range of an index takes a fifth of the time of grouping it.
        query = f"""SELECT id, (
            SELECT count(*) FROM urls
            WHERE seed_id = seeds.id AND state IN ({UrlState.QUEUED}, {UrlState.LEASED})
        ) FROM seeds"""
        return dict(self._database.execute(query))

    def _requeue(self, condition: str, parameters: Mapping[str, object]) -> None:
        update = f"UPDATE urls SET state = {UrlState.QUEUED} WHERE {condition} RETURNING host_id"
        self._hosts.wake({host_id for (host_id,) in self._database.execute(update, parameters)})

    def _read(self, condition: str, parameters: Mapping[str, object]) -> list[Request]:
        rows = self._database.execute(f"{_REQUESTS} WHERE {condition}", parameters)
        return list(map(_request, rows))

    def _new_rows(self, requests: Iterable[Request]) -> list[tuple[Any, ...]]:
        return [(r.key, *self._row(r), *_stored(r.discovery)) for r in requests]

    def _host_id(self, request: Request) -> int:
        return self._hosts.id_of(split(request.url).host)

    def _row(self, request: Request) -> tuple[Any, ...]:
        filtered = request.filtered
        return (
            None if request.url == request.key else request.url,
            (UrlState.FILTERED if filtered else UrlState.QUEUED).value,
            filtered and filtered.value,
            ROLES.index(request.role),
            None if filtered else self._host_id(request),
            request.seed_id,
            request.referrer_id,
            request.priority,
            request.depth,
            request.hops,
            bool(request.is_trusted),
            request.tunnelling_depth,
            request.not_before,
        )


def _stored(discovery: Discovery) -> tuple[int | None, int | None, str | None]:
    return discovery.via_id, discovery.depth, discovery.hop_path


def _request(row: tuple[Any, ...]) -> Request:
    url, role, *how_it_was_found, via, depth, hop_path, via_id = row[:-5]
    reason, rank, url_id, attempts, is_revisit = row[-5:]
    request = Request(url, ROLES[role], *how_it_was_found)
    if via is None and hop_path:  # A probe is queued before the seed that it is for.
        via = request.seed
    if depth is None and request.may_be_page:
        depth = request.depth
    return request._replace(
        discovery=Discovery(via, depth, hop_path, via_id),
        filtered=FilterReason(reason) if reason else None,
        priority=rank,
        id=url_id,
        attempts=attempts,
        is_revisit=is_revisit,
    )
