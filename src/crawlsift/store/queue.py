"""Every URL that a crawl has met: the seen set and the queues of all hosts, in one table."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from enum import IntEnum
from typing import Any, NamedTuple

from crawlsift.frontier.scope import ScopeReason
from crawlsift.page import Role
from crawlsift.request import (
    ASSET_RANK,
    BREADTH_FIRST_RANKS,
    RECRAWL_RANKS,
    URGENT_RANK,
    Candidate,
    Task,
    recrawl_rank,
)
from crawlsift.store.database import LONGEST_NAME, Database
from crawlsift.store.hosts import HostTable
from crawlsift.urls import duplicate_key, split


class State(IntEnum):
    REFUSED = 0
    QUEUED = 1
    TAKEN = 2
    DEFERRED = 3
    """It has a record, but has not had a fair chance. The next run tries again."""
    REDIRECTED = 4
    DONE = 5
    SHELVED = 6
    """Skipped under robots.txt, the guard or a learnt rule, for as long as that holds."""


# Stored by position. The later a role stands, the more is done with the response.
ROLES = (Role.ASSET, Role.FILE, Role.SITEMAP, Role.PAGE, Role.PROBE)
_ASSET, _FILE, _SITEMAP, _PROBE = map(
    ROLES.index, (Role.ASSET, Role.FILE, Role.SITEMAP, Role.PROBE)
)
_IN_RECRAWL = f"rank BETWEEN {RECRAWL_RANKS[0]} AND {RECRAWL_RANKS[-1]}"
# These hold of every queued URL, and let an index that begins with the column be entered past it.
_OF_ANY_HOST = "host_id IN (SELECT id FROM hosts)"
_OF_ANY_SEED = "seed_id IN (SELECT id FROM seeds)"
_QUEUED_IN_RECRAWL = f"{_OF_ANY_HOST} AND state = {State.QUEUED} AND {_IN_RECRAWL}"
_IS_DEFERRED_SEED = f"state = {State.DEFERRED} AND depth = 0 AND role != {_PROBE}"
_IS_REVISIT = "EXISTS (SELECT 1 FROM histories WHERE url_id = urls.id)"

_ADD = f"""
INSERT INTO urls
    (key, url, state, refusal, role, host_id, seed_id, referrer_id, rank, depth, hops, vouched,
     detour)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
ON CONFLICT (key) DO UPDATE SET
    (url, state, refusal, role, host_id, seed_id, referrer_id, hops, attempts) = (
        excluded.url, excluded.state, NULL, excluded.role, excluded.host_id, excluded.seed_id,
        excluded.referrer_id, excluded.hops, 0
    ),
    rank = CASE WHEN urls.role = excluded.role AND urls.rank < excluded.rank
        THEN urls.rank ELSE excluded.rank END,
    depth = CASE WHEN urls.role = excluded.role AND urls.depth < excluded.depth
        THEN urls.depth ELSE excluded.depth END,
    vouched = urls.vouched OR excluded.vouched,
    detour = excluded.detour
WHERE excluded.state = {State.QUEUED} AND (
    -- One page's words for a link are warning enough, whatever others call it.
    urls.state = {State.REFUSED} AND urls.refusal != '{ScopeReason.UNSAFE}'
    -- It was only archived, and now it must be read.
    OR excluded.role > urls.role AND excluded.role >= {_SITEMAP}
    -- A better way to it has turned up. To a recrawl, only what is new counts.
    OR urls.state = {State.QUEUED} AND excluded.rank < urls.rank AND NOT excluded.{_IN_RECRAWL}
        AND (excluded.role = urls.role OR urls.role = {_FILE})
    -- A page with new content names what only barren ones did.
    OR excluded.vouched > urls.vouched AND excluded.role = urls.role
        AND urls.state IN ({State.QUEUED}, {State.SHELVED})
    -- It is asked for by name, as a seed or a redirect's target.
    OR urls.state = {State.SHELVED} AND excluded.rank = {URGENT_RANK}
    -- A redirect may lead back to where it began, now with a cookie or in another spelling.
    OR urls.state = {State.REDIRECTED} AND excluded.hops > 0 AND excluded.role >= urls.role
)
"""
_TASKS = f"""
SELECT urls.id, coalesce(urls.url, urls.key), urls.role, urls.seed_id, urls.depth, urls.hops,
       urls.attempts, urls.referrer_id, coalesce(referrer.url, referrer.key), urls.vouched,
       urls.detour, {_IS_REVISIT}
FROM urls LEFT JOIN urls AS referrer ON referrer.id = urls.referrer_id
"""
_PAGE_SIZE = 5000


class Share(NamedTuple):
    """The part of a host's queue that the budget pays for."""

    host_id: int
    highest_rank: int
    spent_seeds: Set[int] = frozenset()

    @property
    def values(self) -> dict[str, int]:
        return {"host_id": self.host_id, "highest_rank": self.highest_rank}

    @property
    def condition(self) -> str:
        spent = ", ".join(map(str, (0, *self.spent_seeds)))
        return f"""urls.host_id = :host_id AND urls.state = {State.QUEUED}
            AND urls.rank <= :highest_rank
            AND (urls.rank = {ASSET_RANK} OR urls.seed_id NOT IN ({spent}))"""


class UrlQueue:
    def __init__(self, database: Database, hosts: HostTable) -> None:
        self._database = database
        self._hosts = hosts
        self.last_rank_of_reopened = BREADTH_FIRST_RANKS[-1]
        """A course that does not go through the whole queue must still reach what it reopens."""

    def resume_deferred(self) -> None:
        """What shut a seed out has most likely shut out its sitemaps and probes too."""
        self._database.execute(
            f"""UPDATE urls SET state = {State.DEFERRED}, rank = {URGENT_RANK}
                WHERE seed_id IN (SELECT seed_id FROM urls WHERE {_IS_DEFERRED_SEED})
                AND state IN ({State.REDIRECTED}, {State.DONE}) AND role IN ({_SITEMAP}, {_PROBE})
                AND NOT EXISTS (
                    SELECT 1 FROM records WHERE key = urls.key AND (ok OR status IN (404, 410))
                )"""
        )
        self._requeue(f"state = {State.DEFERRED}", {})

    def deferred_seeds(self) -> set[str]:
        """Return their keys or, where they redirect, those of the ends."""
        query = f"SELECT key FROM urls WHERE {_IS_DEFERRED_SEED}"
        return {key for (key,) in self._database.execute(query)}

    def start_over(self, start: str, end: str) -> None:
        """Queue the start of a redirect again. Its end is asked for only if it leads there anew."""
        self._database.execute(
            f"""UPDATE urls SET state = {State.REDIRECTED}
                WHERE key = ? AND key NOT IN (SELECT key FROM seeds)""",
            (end,),
        )
        self._database.execute("UPDATE urls SET hops = 0, attempts = 0 WHERE key = ?", (start,))
        self._requeue(f"state = {State.REDIRECTED} AND key = :key", {"key": start})

    def holders(self) -> set[int]:
        """Return the runs that have taken URLs."""
        query = f"SELECT DISTINCT taken_by FROM urls WHERE state = {State.TAKEN}"
        return {run for (run,) in self._database.execute(query)}

    def reclaim(self, dead_run: int) -> None:
        self._requeue(f"state = {State.TAKEN} AND taken_by = :run", {"run": dead_run})

    def add(self, candidates: Sequence[Candidate]) -> None:
        if not candidates:
            return
        rows = [self._row(candidate) for candidate in candidates]
        self._database.executemany(_ADD, rows)
        # A URL that is being held for its request cannot be queued anew, but can be vouched for.
        self._database.executemany(
            f"""UPDATE urls SET vouched = TRUE
                WHERE key = ? AND state = {State.TAKEN} AND NOT vouched""",
            [(c.key,) for c in candidates if c.is_vouched and c.refusal is None],
        )
        self._hosts.wake({row[5] for row in rows} - {None})
        hints = [
            (found.lastmod and found.lastmod.timestamp(), found.changefreq, found.priority, c.key)
            for c in candidates
            if (found := c.hints)
        ]
        if hints:
            self._database.executemany(
                """UPDATE urls SET lastmod = coalesce(?, lastmod),
                       changefreq = coalesce(?, changefreq), priority = coalesce(?, priority)
                   WHERE key = ?""",
                hints,
            )

    def take(self, share: Share, now: float, most: int) -> list[Task]:
        """Remove the next URLs from a host's queue until they are finished or put back."""
        rows = self._database.execute(
            f"""{_TASKS} WHERE {share.condition} AND urls.due_at <= :now
                ORDER BY urls.rank, urls.id LIMIT :most""",
            share.values | {"now": now, "most": most},
        )
        tasks = list(map(_task, rows))
        self._move(tasks, State.TAKEN)
        return tasks

    def next_due_at(self, share: Share) -> float | None:
        due_at: float | None = self._database.execute(
            f"SELECT min(due_at) FROM urls WHERE {share.condition}",
            share.values,
        ).fetchone()[0]
        return due_at

    def find_queued(self, url: str) -> Task | None:
        row = self._database.execute(
            f"{_TASKS} WHERE urls.key = ? AND urls.state = {State.QUEUED}", (duplicate_key(url),)
        ).fetchone()
        return _task(row) if row else None

    def put_back(self, tasks: Iterable[Task]) -> None:
        self._move(tasks, State.QUEUED)

    def finish(self, task: Task, state: State) -> None:
        self._move([task], state)

    def shelve(self, task: Task, rule: str) -> None:
        self._database.execute(
            f"UPDATE urls SET state = {State.SHELVED}, rule = ? WHERE id = ?",
            (rule[:LONGEST_NAME], task.id),
        )

    def reopen(self, rule: str) -> None:
        """Queue again what was shelved under a rule."""
        self._reopen("rule = :rule", {"rule": rule[:LONGEST_NAME]})

    def reopen_all(self, prefix: str = "") -> None:
        """Have the URLs shelved under rules that begin so be judged again."""
        self._reopen("substr(rule, 1, length(:prefix)) = :prefix", {"prefix": prefix})

    def knows(self, key: str) -> bool:
        return bool(self._database.execute("SELECT 1 FROM urls WHERE key = ?", (key,)).fetchone())

    def is_past(self, key: str) -> bool:
        """Whether a URL has left the queue."""
        query = f"SELECT 1 FROM urls WHERE key = ? AND state > {State.QUEUED}"
        return self._database.execute(query, (key,)).fetchone() is not None

    def rerank(self, ranks: Mapping[str, int]) -> None:
        self._database.executemany(
            f"""UPDATE urls SET rank = :rank WHERE key = :key
                AND state = {State.QUEUED} AND rank > {URGENT_RANK} AND rank != :rank""",
            [{"key": key, "rank": rank} for key, rank in ranks.items()],
        )
        self._hosts.wake_all()

    def is_vouched(self, task: Task) -> bool:
        """Say so as of now; a page may have named the URL since it was taken."""
        query = "SELECT vouched FROM urls WHERE id = ?"
        return bool(self._database.execute(query, (task.id,)).fetchone()[0])

    def retry(self, task: Task, due_at: float) -> None:
        self._database.execute(
            f"UPDATE urls SET state = {State.QUEUED}, attempts = ?, due_at = ? WHERE id = ?",
            (task.attempts + 1, due_at, task.id),
        )
        self._hosts.wake([self._host_id(task.url)], due_at)

    def plan_revisits(self, url_ids: Iterable[int], turn: int = 0) -> None:
        """Queue known pages in this order, on every other place."""
        self._database.executemany(
            f"""UPDATE urls SET state = {State.QUEUED}, rank = ?, attempts = 0, hops = 0, due_at = 0
                WHERE id = ? AND state IN ({State.DONE}, {State.REDIRECTED})""",
            [(recrawl_rank(n, turn), url_id) for n, url_id in enumerate(url_ids)],
        )
        self._hosts.wake_all()

    def retry_assets(self, url_ids: Iterable[int]) -> None:
        """Queue those of some URLs that are assets."""
        self._database.executemany(
            f"""UPDATE urls SET state = {State.QUEUED}, attempts = 0, due_at = 0
                WHERE id = ? AND role = {_ASSET} AND state = {State.DONE}""",
            [(url_id,) for url_id in url_ids],
        )

    def line_up_new_links(self, turn: int) -> int:
        """Move what recrawls have found and not yet fetched to the front. Return how many."""
        rows = self._database.execute(
            f"""SELECT id FROM urls WHERE {_QUEUED_IN_RECRAWL}
                AND role != {_SITEMAP} AND NOT {_IS_REVISIT} ORDER BY id"""
        ).fetchall()
        self._database.executemany(
            "UPDATE urls SET rank = ? WHERE id = ?",
            [(recrawl_rank(number, turn), url_id) for number, (url_id,) in enumerate(rows)],
        )
        return len(rows)

    def drop_revisits(self) -> int:
        return self._database.execute(
            f"UPDATE urls SET state = {State.DONE} WHERE {_QUEUED_IN_RECRAWL} AND {_IS_REVISIT}"
        ).rowcount

    def requeue_sitemaps(self, rank: int) -> None:
        self._database.execute(
            f"""UPDATE urls SET state = {State.QUEUED}, rank = ?, attempts = 0, due_at = 0
                WHERE role = {_SITEMAP} AND state IN ({State.DONE}, {State.REDIRECTED})""",
            (rank,),
        )
        self._hosts.wake_all()

    def unfetched(self) -> Iterator[list[Candidate]]:
        """Yield, in batches, the URLs that are queued or were refused."""
        last_id = 0
        while rows := self._database.execute(
            f"""SELECT id, key, url, role, seed_id, depth, hops, referrer_id, refusal FROM urls
                WHERE id > ? AND state <= {State.QUEUED} ORDER BY id LIMIT {_PAGE_SIZE}""",
            (last_id,),
        ).fetchall():
            last_id = rows[-1][0]
            yield [
                Candidate(
                    url=url or key,
                    key=key,
                    role=ROLES[role],
                    seed_id=seed_id,
                    depth=depth,
                    hops=hops,
                    referrer_id=referrer_id,
                    refusal=refusal and ScopeReason(refusal),
                )
                for _, key, url, role, seed_id, depth, hops, referrer_id, refusal in rows
            ]

    def refuse(self, candidates: Iterable[Candidate]) -> None:
        """Store their refusals. One that has none can then be added."""
        self._database.executemany(
            f"UPDATE urls SET state = {State.REFUSED}, refusal = ? WHERE key = ?",
            ((candidate.refusal or "", candidate.key) for candidate in candidates),
        )

    def last_id(self) -> int:
        """Roughly how many URLs are known, without counting them."""
        return int(self._database.execute("SELECT max(id) FROM urls").fetchone()[0] or 0)

    def count_queued(self) -> int:
        query = f"SELECT count(*) FROM urls WHERE {_OF_ANY_SEED} AND state = {State.QUEUED}"
        count: int = self._database.execute(query).fetchone()[0]
        return count

    def tally(self) -> dict[int, Counter[str]]:
        """Count each seed's unfetched URLs under "queued" and under the refusals."""
        tally: dict[int, Counter[str]] = defaultdict(Counter)
        # Counting a range of an index takes a fifth of the time of grouping it.
        for seed_id, reason, count in self._database.execute(
            f"""SELECT id, 'queued', (
                    SELECT count(*) FROM urls
                    WHERE seed_id = seeds.id AND state IN ({State.QUEUED}, {State.TAKEN})
                ) FROM seeds
                UNION ALL SELECT seed_id, refusal, count(*) FROM urls
                WHERE {_OF_ANY_SEED} AND state = {State.REFUSED}
                GROUP BY seed_id, refusal"""
        ):
            tally[seed_id][reason] = count
        return tally

    def _reopen(self, condition: str, parameters: Mapping[str, object]) -> None:
        condition, last = f"state = {State.SHELVED} AND {condition}", self.last_rank_of_reopened
        update = f"UPDATE urls SET rank = {last} WHERE {condition} AND rank > {last}"
        self._database.execute(update, parameters)
        self._requeue(condition, parameters)

    def _requeue(self, condition: str, parameters: Mapping[str, object]) -> None:
        update = f"UPDATE urls SET state = {State.QUEUED} WHERE {condition} RETURNING host_id"
        self._hosts.wake({host_id for (host_id,) in self._database.execute(update, parameters)})

    def _move(self, tasks: Iterable[Task], state: State) -> None:
        run = self._database.run if state is State.TAKEN else None
        # A URL whose role has risen meanwhile is a new task, which the old one must not end.
        self._database.executemany(
            "UPDATE urls SET state = ?, taken_by = ? WHERE id = ? AND role = ?",
            [(state.value, run, task.id, ROLES.index(task.role)) for task in tasks],
        )

    def _host_id(self, url: str) -> int:
        return self._hosts.id_of(split(url).host)

    def _row(self, candidate: Candidate) -> tuple[Any, ...]:
        refusal = candidate.refusal
        return (
            candidate.key,
            None if candidate.url == candidate.key else candidate.url,
            (State.REFUSED if refusal else State.QUEUED).value,
            refusal and refusal.value,
            ROLES.index(candidate.role),
            None if refusal else self._host_id(candidate.url),
            candidate.seed_id,
            candidate.referrer_id,
            candidate.rank,
            candidate.depth,
            candidate.hops,
            candidate.is_vouched,
            candidate.detour,
        )


def _task(row: tuple[Any, ...]) -> Task:
    task_id, url, role, *rest = row
    return Task(task_id, url, ROLES[role], *rest)
