"""Reading rows of the ``records`` table."""

import json
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from crawlsift.analysis.settings import Favor
from crawlsift.page import Page
from crawlsift.store.database import Database
from crawlsift.wire.compression import zstd

_SELECT = """
SELECT seq, key, fetched_us, warc_id, length, favor, duplicate_of, record, data
FROM records LEFT JOIN texts ON texts.id = text_id
"""


class Row(NamedTuple):
    seq: int
    key: str
    fetched_us: int
    warc_id: str
    length: int
    favor: Favor | None
    page: Page


def read_rows(database: Database, condition: str, parameters: Mapping[str, object]) -> list[Row]:
    """``condition`` is what follows WHERE."""
    rows = []
    for *columns, duplicate_of, record, data in database.execute(
        f"{_SELECT} WHERE {condition}", parameters
    ):
        text = None if data is None else unpack_text(data)
        page = Page.from_dict(json.loads(record) | {"text": text, "duplicate_of": duplicate_of})
        rows.append(Row._make([*columns, page]))
    return rows


def unpack_text(data: bytes) -> str:
    return zstd.decompress(data).decode()


def from_microseconds(count: int) -> datetime:
    return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(microseconds=count)


def microseconds(moment: datetime | None) -> int:
    return round(moment.timestamp() * 1e6) if moment else 0
