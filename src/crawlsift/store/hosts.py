"""Hosts and their leases. Whoever holds a host's lease is the only one to send it requests."""

import json
import math
import sqlite3
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import lru_cache

from crawlsift.frontier.politeness import Pace, Trouble


@dataclass(frozen=True, slots=True)
class Lease:
    host_id: int
    host: str
    epoch: int
    pace: Pace


class HostTable:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self.id_of = lru_cache(maxsize=10_000)(self._id_of)

    def resume(self, now: float) -> None:
        """Take back the leases of a run that died, and give every host another look."""
        # That run may have sent a request in its last moment.
        self._database.execute(
            "UPDATE hosts SET leased = 0, pace = json_set(pace, '$.answered_at', ?) WHERE leased",
            (now,),
        )
        self._database.execute("UPDATE hosts SET trouble = NULL, ready_at = NULL")
        self.wake_all()

    def wake_all(self) -> None:
        self._database.execute(
            """UPDATE hosts SET ready_at = rest_until WHERE NOT leased AND trouble IS NULL
               AND EXISTS (SELECT 1 FROM urls WHERE host_id = hosts.id AND state = 1)"""
        )

    def wake(self, host_ids: Iterable[int], at: float = 0) -> None:
        """Note that hosts have work from some time on."""
        self._database.executemany(
            """UPDATE hosts SET ready_at = max(rest_until, :at)
               WHERE id = :id AND NOT leased AND trouble IS NULL
               AND (ready_at IS NULL OR ready_at > :at)""",
            ({"id": host_id, "at": at} for host_id in host_ids),
        )

    def lease(self, now: float, *, until: float, most: int) -> list[Lease]:
        rows = self._database.execute(
            """SELECT id, name, epoch + 1, pace FROM hosts
               WHERE ready_at <= ? ORDER BY ready_at LIMIT ?""",
            (now, most),
        )
        leases = [Lease(id_, name, epoch, Pace(**json.loads(p))) for id_, name, epoch, p in rows]
        for lease in leases:
            self._database.execute(
                "UPDATE hosts SET leased = 1, epoch = ?, ready_at = ? WHERE id = ?",
                (lease.epoch, until, lease.host_id),
            )
        return leases

    def release(
        self, lease: Lease, *, rest_until: float, work_at: float | None, trouble: Trouble | None
    ) -> None:
        """End a lease. ``work_at`` is when the host next has work, if it has any."""
        pace = json.dumps(asdict(lease.pace))
        ready_at = None if work_at is None else max(work_at, rest_until)
        self._database.execute(
            """UPDATE hosts SET leased = 0, ready_at = ?, rest_until = ?, trouble = ?, pace = ?
               WHERE id = ? AND epoch = ?""",
            (ready_at, rest_until, trouble and trouble.name, pace, lease.host_id, lease.epoch),
        )

    def forget_crawl_delay(self, host: str) -> None:
        """A name without a port stands for all its ports."""
        self._database.execute(
            """UPDATE hosts SET pace = json_set(pace, '$.crawl_delay', 0),
                   rest_until = coalesce(json_extract(pace, '$.rest_until'), 0)
               WHERE name = :host OR instr(name, :host || ':') = 1""",
            {"host": host},
        )

    def end_trouble(self, host: str) -> None:
        self._database.execute("UPDATE hosts SET trouble = NULL WHERE name = ?", (host,))
        self.wake([self.id_of(host)])

    def troubles(self) -> dict[str, Trouble]:
        rows = self._database.execute("SELECT name, trouble FROM hosts WHERE trouble IS NOT NULL")
        return {host: Trouble[name] for host, name in rows}

    def next_ready_at(self) -> float:
        query = "SELECT min(ready_at) FROM hosts WHERE ready_at IS NOT NULL"
        ready_at: float | None = self._database.execute(query).fetchone()[0]
        return math.inf if ready_at is None else ready_at

    def robots(self, origin: str) -> tuple[float, bytes] | None:
        """Return when an origin's robots.txt was fetched, and what it said."""
        query = "SELECT fetched_at, content FROM robots WHERE origin = ?"
        row: tuple[float, bytes] | None = self._database.execute(query, (origin,)).fetchone()
        return row

    def put_robots(self, origin: str, fetched_at: float, content: bytes) -> None:
        self._database.execute(
            "INSERT OR REPLACE INTO robots VALUES (?, ?, ?)", (origin, fetched_at, content)
        )

    def expire_robots(self) -> None:
        self._database.execute("UPDATE robots SET fetched_at = 0")

    def _id_of(self, name: str) -> int:
        self._database.execute("INSERT OR IGNORE INTO hosts (name) VALUES (?)", (name,))
        query = "SELECT id FROM hosts WHERE name = ?"
        host_id: int = self._database.execute(query, (name,)).fetchone()[0]
        return host_id
