"""Hosts and their leases. Whoever holds a host's lease is the only one to send it requests."""

import json
import math
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

from crawlsift.store.database import Database, Frequent
from crawlsift.store.spellings import THROTTLE, HostStatus

_IS_FREE = "leased_by IS NULL AND trouble IS NULL"
_DUE = Frequent("SELECT id FROM hosts WHERE ready_at <= ? ORDER BY ready_at LIMIT ?")
_WAKE = Frequent(f"""
UPDATE hosts SET ready_at = CASE WHEN rest_until > :at THEN rest_until ELSE :at END
WHERE id = :id AND {_IS_FREE} AND (ready_at IS NULL OR ready_at > :at AND ready_at > rest_until)""")


class Lease(NamedTuple):
    host_id: int
    host: str
    throttle: tuple[Any, ...]
    """The values of ``spellings.THROTTLE``."""


class HostTable:
    """Throttles are stored by the store's clock, so that a gap holds between machines.

    Either way, the doubt about that clock makes a time later, and so a gap longer.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self.id_of = lru_cache(maxsize=10_000)(self._id_of)

    def clear_statuses(self) -> None:
        self._database.execute("UPDATE hosts SET trouble = NULL WHERE trouble IS NOT NULL")
        self.wake_all()

    def holders(self) -> set[int]:
        query = "SELECT DISTINCT leased_by FROM hosts WHERE leased_by IS NOT NULL"
        return {run for (run,) in self._database.execute(query)}

    def reclaim(self, dead_run: int, answered_at: float) -> None:
        """Take back a run's leases, as if its last requests were answered at some time."""
        query = "SELECT id, pace FROM hosts WHERE leased_by = ?"
        moment = {"answered_at": answered_at + max(self._database.clock_lead)}
        self._database.executemany(
            """UPDATE hosts SET leased_by = NULL, ready_at = rest_until, pace = ?
               WHERE id = ? AND leased_by = ?""",
            [
                (json.dumps(json.loads(packed) | moment), host_id, dead_run)
                for host_id, packed in self._database.execute(query, (dead_run,))
            ],
        )

    def wake(self, host_ids: Iterable[int], at: float = 0) -> None:
        """Note that hosts have work from some time on."""
        self._database.executemany(_WAKE, ({"id": host_id, "at": at} for host_id in host_ids))

    def wake_all(self) -> None:
        self._database.execute(
            f"""UPDATE hosts SET ready_at = rest_until
                WHERE {_IS_FREE} AND (ready_at IS NULL OR ready_at > rest_until)
                AND EXISTS (SELECT 1 FROM urls WHERE host_id = hosts.id AND state = 1)"""
        )

    def lease(self, now: float, most: int) -> list[Lease]:
        due = [str(host_id) for (host_id,) in self._database.execute(_DUE, (now, most))]
        if not due:
            return []
        rows = self._database.execute(
            f"""UPDATE hosts SET leased_by = ?, ready_at = NULL
                WHERE id IN ({", ".join(due)}) AND ready_at <= ? RETURNING id, name, pace""",
            (self._database.run, now),
        ).fetchall()
        if rows and self._database.is_shared:
            self._database.commit()  # Or a crash of the store would forget that they are in use.
        return [Lease(host_id, name, self._unpacked(packed)) for host_id, name, packed in rows]

    def keep_rest(self, lease: Lease, rest_until: float) -> None:
        """Store a leased host's throttle now, in case this run does not live to release it."""
        self._database.execute(
            "UPDATE hosts SET rest_until = ?, pace = ? WHERE id = ?",
            (rest_until, self._packed(lease), lease.host_id),
        )

    def release(
        self, lease: Lease, *, rest_until: float, work_at: float | None, status: HostStatus | None
    ) -> None:
        """End a lease. ``work_at`` is when the host next has work, if it has any."""
        ready_at = None if work_at is None else max(work_at, rest_until)
        self._database.execute(
            """UPDATE hosts SET leased_by = NULL, ready_at = ?, rest_until = ?, trouble = ?,
               pace = ? WHERE id = ?""",
            (ready_at, rest_until, status and status.value, self._packed(lease), lease.host_id),
        )

    def forget_crawl_delay(self, host: str | None) -> None:
        """A name without a port stands for all its ports, and None for all hosts."""
        named = "name = :host OR name >= :host || ':' AND name < :host || ';'" if host else "TRUE"
        rows = self._database.execute(f"SELECT id, pace FROM hosts WHERE {named}", {"host": host})
        for host_id, packed in rows.fetchall():
            throttle = THROTTLE | json.loads(packed) | {"crawl_delay": 0}
            rest_until = throttle["rest_until"] - min(self._database.clock_lead)
            self._database.execute(
                "UPDATE hosts SET pace = ?, rest_until = ? WHERE id = ? AND leased_by IS NULL",
                (json.dumps(throttle), rest_until, host_id),
            )
        self._database.execute("UPDATE hosts SET ready_at = rest_until WHERE ready_at > rest_until")

    def clear_status(self, host: str) -> None:
        self._database.execute("UPDATE hosts SET trouble = NULL WHERE name = ?", (host,))
        self.wake([self.id_of(host)])

    def statuses(self) -> dict[str, HostStatus]:
        rows = self._database.execute("SELECT name, trouble FROM hosts WHERE trouble IS NOT NULL")
        return {host: HostStatus(name) for host, name in rows}

    def resting_past(self, moment: float) -> dict[str, float]:
        """Return until when each host is left alone, if that is after some moment."""
        query = "SELECT name, rest_until FROM hosts WHERE rest_until > ?"
        return dict(self._database.execute(query, (moment,)).fetchall())

    def next_ready_at(self) -> float:
        query = "SELECT min(ready_at) FROM hosts WHERE ready_at IS NOT NULL"
        ready_at: float | None = self._database.execute(query).fetchone()[0]
        return math.inf if ready_at is None else ready_at

    def count_busy(self, until: float, most: int) -> int:
        """Count the hosts that are leased, or will be ready by some time."""
        query = """SELECT (SELECT count(*) FROM hosts WHERE leased_by IS NOT NULL) + count(*)
                   FROM (SELECT 1 FROM hosts WHERE ready_at <= ? LIMIT ?) AS ready"""
        return int(self._database.execute(query, (until, most)).fetchone()[0])

    def robots(self, origin: str) -> tuple[float, bytes] | None:
        """Return when an origin's robots.txt was fetched, and what it said.

        Its tdmrep.json expires in the same way, and so has a row too: by its URL, without content.
        """
        query = "SELECT fetched_at, content FROM robots WHERE origin = ?"
        row: tuple[float, bytes] | None = self._database.execute(query, (origin,)).fetchone()
        return row

    def put_robots(self, origin: str, fetched_at: float, content: bytes) -> None:
        self._database.execute(
            """INSERT INTO robots VALUES (?, ?, ?) ON CONFLICT (origin)
               DO UPDATE SET fetched_at = excluded.fetched_at, content = excluded.content""",
            (origin, fetched_at, content),
        )

    def expire_robots(self, origin: str | None = None) -> None:
        """Without an origin, all."""
        condition, values = ("origin = ?", (origin,)) if origin else ("TRUE", ())
        self._database.execute(f"UPDATE robots SET fetched_at = 0 WHERE {condition}", values)

    def _id_of(self, name: str) -> int:
        query = "SELECT id FROM hosts WHERE name = ?"
        while (row := self._database.execute(query, (name,)).fetchone()) is None:
            insert = "INSERT INTO hosts (name) VALUES (?) ON CONFLICT DO NOTHING"
            self._database.execute(insert, (name,))
        return int(row[0])

    def _packed(self, lease: Lease) -> str:
        throttle = dict(zip(THROTTLE, lease.throttle, strict=True))
        return json.dumps(_shifted(throttle, max(self._database.clock_lead)))

    def _unpacked(self, packed: str) -> tuple[Any, ...]:
        throttle = _shifted(THROTTLE | json.loads(packed), -min(self._database.clock_lead))
        return tuple(throttle.values())


def _shifted(throttle: dict[str, Any], seconds: float) -> dict[str, Any]:
    return throttle | {key: throttle[key] + seconds for key in ("answered_at", "rest_until")}
