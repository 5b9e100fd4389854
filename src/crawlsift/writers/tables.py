"""Page records as rows: JSON Lines, CSV and Parquet, in one file or in shards."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

from crawlsift.errors import require_extra
from crawlsift.page import Page
from crawlsift.writers.files import compressing, new_file, replacing_folder
from crawlsift.writers.formats import Format, Target
from crawlsift.writers.json_lines import json_line
from crawlsift.writers.spreadsheet import CsvWriter

Record = dict[str, Any]

_SHARD_NAME = re.compile(r"part-\d{5,}\.(?:jsonl|csv|parquet)(?:\.gz|\.zst)?")
# To fill the last tenth would take ever smaller blocks and row groups.
_FULL_SHARE = 0.9


class Table(NamedTuple):
    write: Callable[[Record], object]
    flush: Callable[[], object]


@contextmanager
def open_table(
    target: Target, added_columns: Sequence[str]
) -> Iterator[Callable[[Record], object]]:
    """Provide a function that takes page records which have these further fields."""
    columns = [*Page(id="", url=None).to_dict(), *added_columns]
    if target.path and target.shard_size:
        with replacing_folder(target.path, _SHARD_NAME) as folder:
            with closing(_Shards(folder, target, target.shard_size, columns)) as shards:
                yield shards.write
            # Only now, so that no pattern finds the shards of an export that was killed.
            for path in list(folder.iterdir()):
                path.rename(f"{path}.{target.format}{target.compression}")
    else:
        with new_file(target.path) as file, _table(file, target, columns) as table:
            yield table.write


@contextmanager
def _table(file: IO[bytes], target: Target, columns: Sequence[str]) -> Iterator[Table]:
    with compressing(file, target.compression) as lines:
        if target.format is Format.JSONL:
            yield Table(lambda record: lines.write(json_line(record)), lines.flush)
        elif target.format is Format.CSV:
            sheet = CsvWriter(lines, columns)
            yield Table(lambda record: sheet.write(map(record.get, columns)), lines.flush)
        else:
            require_extra("parquet", "pyarrow", needed_by="Parquet")
            from crawlsift.writers.parquet import ParquetWriter

            with closing(ParquetWriter(file, columns)) as parquet:
                yield Table(parquet.write, parquet.write_group)


class _Shards:
    """Each is a whole table. There is always one, since readers take none for a wrong path."""

    def __init__(self, folder: Path, target: Target, size: int, columns: Sequence[str]) -> None:
        self._folder, self._target, self._size, self._columns = folder, target, size, columns
        self._open = ExitStack()
        self._count = self._room = 0
        self._start()

    def write(self, record: Record) -> None:
        if self._room <= 0:
            self._start()
        self._table.write(record)
        # What a compressor holds back has no known size, so it is asked once that may matter.
        self._room -= len(json_line(record))
        if self._room <= 0:
            self._table.flush()
            written = self._file.tell()
            self._room = 0 if written >= _FULL_SHARE * self._size else self._size - written

    def close(self) -> None:
        self._open.close()

    def _start(self) -> None:
        self.close()
        self._file = self._open.enter_context((self._folder / f"part-{self._count:05}").open("wb"))
        self._table = self._open.enter_context(_table(self._file, self._target, self._columns))
        self._count += 1
        self._room = self._size
