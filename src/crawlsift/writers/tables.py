"""Page records as rows: JSON Lines, CSV and Parquet."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import IO, Any

from crawlsift.errors import require_extra
from crawlsift.page import Page
from crawlsift.writers.formats import Format
from crawlsift.writers.json_lines import json_line
from crawlsift.writers.spreadsheet import CsvWriter

Record = dict[str, Any]


@contextmanager
def open_table(
    file: IO[bytes], form: Format, added_columns: Sequence[str]
) -> Iterator[Callable[[Record], object]]:
    """Provide a function that takes page records which have these further fields."""
    columns = [*Page(id="", url=None).to_dict(), *added_columns]
    if form is Format.JSONL:
        yield lambda record: file.write(json_line(record))
    elif form is Format.CSV:
        sheet = CsvWriter(file, columns)
        yield lambda record: sheet.write(map(record.get, columns))
    else:
        require_extra("parquet", "pyarrow", needed_by="Parquet")
        from crawlsift.writers.parquet import ParquetWriter

        with closing(ParquetWriter(file, columns)) as table:
            yield table.write
