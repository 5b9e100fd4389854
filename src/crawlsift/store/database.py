"""What the tables need of a database, be it one process's SQLite or a shared PostgreSQL."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol

from crawlsift.errors import CollectionError

Parameters = Sequence[Any] | Mapping[str, Any]

LONGEST_NAME = 600
"""Characters of a text that is indexed. PostgreSQL takes 2,700 bytes there."""

compact_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class StoreUnreachableError(CollectionError):
    """The connection to a shared store was not to be had, or has ended with all its leases."""


class Frequent(str):
    """A statement that runs for each page, and that PostgreSQL should not plan anew each time.

    The type of each value must follow from its place. There must be few such statements.
    """

    __slots__ = ()


class Cursor(Protocol):
    @property
    def rowcount(self) -> int: ...

    def fetchone(self) -> Any: ...

    def fetchall(self) -> list[Any]: ...

    def __iter__(self) -> Iterator[Any]: ...


class Database(Protocol):
    """Takes the SQL that SQLite and PostgreSQL share, with ``?`` or ``:name`` for values.

    ``INDEXED BY`` and ``OR FAIL`` are for SQLite alone. The second spares it a copy of each page
    that a statement changes; after an error nothing is committed anyway.

    Where it is shared, statements take effect in their order, and wait for no commit. So a step
    that marks work as done must come after the steps that do it.
    """

    is_shared: bool
    takes_writes: bool
    run: int
    """Names this connection. What it takes or leases is its own for as long as it lives."""
    clock_lead: tuple[float, float]
    """The least and the most by which the store's clock may be ahead of this machine's."""

    def execute(self, statement: str, parameters: Parameters = ..., /) -> Cursor: ...

    def execute_soon(self, statement: str, parameters: Parameters, /) -> object:
        """For a change that no other run waits for. It may travel with the next statement."""

    def executemany(self, statement: str, rows: Iterable[Parameters], /) -> Cursor | None: ...

    def commit(self) -> None:
        """Make all changes so far outlast a crash."""

    def live_runs(self) -> list[int]:
        """Return the writers that are connected, this one included."""

    def is_alive(self) -> bool:
        """Whether this run's leases are sure to hold for some seconds more. For any thread."""

    def locked(self, key: int) -> AbstractContextManager[None]:
        """Keep other runs out of a block that has the same key."""

    def scratch(self, tables: Sequence[str]) -> AbstractContextManager[None]:
        """Let a reader write to some tables: to private copies, unless it may change the store."""
