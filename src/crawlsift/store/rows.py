"""Reading rows of the ``records`` table."""

import json
import sqlite3
from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple

from crawlsift.analysis.settings import Favor
from crawlsift.page import Page
from crawlsift.wire.compression import zstd

_SELECT = """
SELECT seq, key, length, favor, record, data FROM records LEFT JOIN texts ON texts.id = text_id
"""


class Row(NamedTuple):
    seq: int
    key: str
    length: int
    favor: Favor | None
    page: Page


def read_rows(
    database: sqlite3.Connection, condition: str, parameters: Mapping[str, object]
) -> list[Row]:
    """``condition`` is what follows WHERE."""
    rows = []
    for *columns, record, data in database.execute(f"{_SELECT} WHERE {condition}", parameters):
        text = None if data is None else unpack_text(data)
        rows.append(Row._make([*columns, Page.from_dict(json.loads(record) | {"text": text})]))
    return rows


def unpack_text(data: bytes) -> str:
    return zstd.decompress(data).decode()


def microseconds(moment: datetime | None) -> int:
    return round(moment.timestamp() * 1e6) if moment else 0
