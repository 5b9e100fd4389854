"""Parquet, with the types that :class:`Page` declares."""

from collections.abc import Sequence
from dataclasses import fields, is_dataclass
from datetime import datetime
from types import UnionType
from typing import IO, Any, get_args, get_origin, get_type_hints

import pyarrow as pa
import pyarrow.parquet as pq

from crawlsift.page import Page

_MOST_ROWS_IN_GROUP = 10_000
_MOST_TEXT_IN_GROUP = 32 * 2**20
_SIMPLE_TYPES = {
    bool: pa.bool_(),
    int: pa.int64(),
    float: pa.float64(),
    datetime: pa.timestamp("ms", "UTC"),
}


class ParquetWriter:
    def __init__(self, file: IO[bytes], columns: Sequence[str]) -> None:
        declared = get_type_hints(Page)
        self._schema = pa.schema([(name, _arrow_type(declared.get(name, str))) for name in columns])
        self._writer = pq.ParquetWriter(file, self._schema, compression="zstd")
        self._rows: list[dict[str, Any]] = []
        self._text_size = 0

    def write(self, record: dict[str, Any]) -> None:
        fetched_at = record["fetched_at"] and datetime.fromisoformat(record["fetched_at"])
        self._rows.append(record | {"fetched_at": fetched_at})
        self._text_size += len(record["text"] or "")
        if len(self._rows) >= _MOST_ROWS_IN_GROUP or self._text_size >= _MOST_TEXT_IN_GROUP:
            self.write_group()

    def close(self) -> None:
        with self._writer:
            self.write_group()

    def write_group(self) -> None:
        if not self._rows:
            return
        rows, self._rows, self._text_size = self._rows, [], 0
        try:
            table = pa.Table.from_pylist(rows, self._schema)
        except UnicodeEncodeError:
            table = pa.Table.from_pylist(_without_surrogates(rows), self._schema)
        self._writer.write_table(table)


def _arrow_type(annotation: Any) -> Any:
    if isinstance(annotation, UnionType):
        return _arrow_type(get_args(annotation)[0])
    if get_origin(annotation) is tuple:
        return pa.list_(_arrow_type(get_args(annotation)[0]))
    if is_dataclass(annotation):
        hints = get_type_hints(annotation)
        return pa.struct(
            {f.name: _arrow_type(hints[f.name]) for f in fields(annotation) if f.compare}
        )
    return _SIMPLE_TYPES.get(annotation, pa.string())


def _without_surrogates(value: Any) -> Any:
    """Half a surrogate pair, as a page's JSON-LD may spell one, is not valid in UTF-8."""
    if isinstance(value, dict):
        return {name: _without_surrogates(item) for name, item in value.items()}
    if isinstance(value, list):
        return list(map(_without_surrogates, value))
    return value.encode(errors="replace").decode() if isinstance(value, str) else value
