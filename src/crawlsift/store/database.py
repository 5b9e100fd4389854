"""What the tables need of a database, be it one process's SQLite or a shared PostgreSQL."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol

from crawlsift.errors import CollectionError

Parameters = Sequence[Any] | Mapping[str, Any]

LONGEST_NAME = 600
"""Characters of a text that is indexed. PostgreSQL takes 2,700 bytes there."""


class StoreUnreachableError(CollectionError):
    """The connection to a shared store was not to be had, or has ended with all its leases."""


class Cursor(Protocol):
    @property
    def rowcount(self) -> int: ...

    def fetchone(self) -> Any: ...

    def fetchall(self) -> list[Any]: ...

    def __iter__(self) -> Iterator[Any]: ...


class Database(Protocol):
    """Takes the SQL that SQLite and PostgreSQL share, with ``?`` or ``:name`` for values.

    Where it is shared, each statement takes effect at once and on its own. So a step that marks
    work as done must come after the steps that do it.
    """

    is_shared: bool
    takes_writes: bool
    run: int
    """Names this connection. What it takes or leases is its own for as long as it lives."""
    clock_lead: tuple[float, float]
    """The least and the most by which the store's clock may be ahead of this machine's."""

    def execute(self, statement: str, parameters: Parameters = ..., /) -> Cursor: ...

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
