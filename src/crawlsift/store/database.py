"""What the tables need of a database connection."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Protocol

Parameters = Sequence[Any] | Mapping[str, Any]


class Cursor(Protocol):
    @property
    def rowcount(self) -> int: ...

    def fetchone(self) -> Any: ...

    def fetchall(self) -> list[Any]: ...

    def __iter__(self) -> Iterator[Any]: ...


class Database(Protocol):
    """Takes the SQL that SQLite and PostgreSQL share, with ``?`` or ``:name`` for values."""

    def execute(self, statement: str, parameters: Parameters = ..., /) -> Cursor: ...

    def executemany(self, statement: str, rows: Iterable[Parameters], /) -> object: ...

    def commit(self) -> None: ...
