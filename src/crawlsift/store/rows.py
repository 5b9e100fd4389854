"""Reading rows of the ``records`` table."""

import json
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from itertools import chain
from typing import Any, NamedTuple, Self

from crawlsift.analysis.corrections import corrected, major_kinds
from crawlsift.analysis.result import Analysis
from crawlsift.analysis.settings import Favor
from crawlsift.capture import Original
from crawlsift.labels import Correction
from crawlsift.page import Kind, Page, Sign, signs_of, with_signs
from crawlsift.store.database import Database, compact_json
from crawlsift.store.needs import NeedState, read_missing
from crawlsift.store.spellings import UNMARKED_SIGNS
from crawlsift.values import changed
from crawlsift.wire.compression import zstd

_SELECT = f"""
SELECT seq, key, fetched_us, warc_id, length, pictures, favor, likeness, certainty,
    correction, duplicate_of, record, data,
    (SELECT state FROM needs WHERE needs.seq = records.seq),
    (SELECT data FROM needs WHERE needs.seq = records.seq AND state = {NeedState.WITHOUT_ASSETS})
FROM records LEFT JOIN texts ON texts.id = text_id
"""


class Overlay(NamedTuple):
    """A correction as it was applied to a record."""

    correction: Correction
    text: str | None = None
    """The main text under it, without the site's template."""
    template: int = 0
    """Tells which template that was."""
    astray: int = 0
    """How many of its blocks and links the page does not have."""

    def over(self, page: Page) -> Page:
        return corrected(page, self.correction, self.text, self.astray)

    def pack(self) -> str:
        said = self.correction
        problems = None if said.problems is None else sorted(said.problems)
        blocks = [[*name, kept] for name, kept in said.blocks.items()]
        return json.dumps([problems, blocks, said.links, *self[1:]])

    @classmethod
    def unpack(cls, packed: str) -> Self:
        problems, blocks, links, *effect = json.loads(packed)
        kinds = None if problems is None else frozenset(map(Kind, problems))
        by_name = {(words, occurrence): kept for words, occurrence, kept in blocks}
        return cls(Correction(kinds, by_name, links), *effect)


class Row(NamedTuple):
    seq: int
    key: str
    fetched_us: int
    warc_id: str
    length: int
    pictures: int
    favor: Favor | None
    likeness: int | None
    certainty: int | None
    overlay: Overlay | None
    uncorrected: Page
    """What the model said."""
    page: Page

    @property
    def correction(self) -> Correction:
        return self.overlay.correction if self.overlay else Correction()

    @property
    def analysis(self) -> Analysis:
        return Analysis(self.uncorrected, length=self.length, pictures=self.pictures)

    @property
    def as_original(self) -> Original:
        """The record as a revisit refers to it."""
        return Original(self.warc_id, self.page.url or "", from_microseconds(self.fetched_us))

    @property
    def has_corrected_text(self) -> bool:
        return self.overlay is not None and self.overlay.text is not None


def read_rows(database: Database, condition: str, parameters: Mapping[str, object]) -> list[Row]:
    """``condition`` is what follows WHERE."""
    rows = []
    for *columns, correction, duplicate_of, record, data, state, needs in database.execute(
        f"{_SELECT} WHERE {condition}", parameters
    ).fetchall():
        text = None if data is None else unpack_text(data)
        page = _unpack_page(json.loads(record) | {"text": text, "duplicate_of": duplicate_of})
        if (missing := read_missing(database, columns[0], state, needs)) is not None:
            page = changed(page, missing=missing)
        overlay = correction and Overlay.unpack(correction)
        rows.append(Row._make([*columns, overlay, page, overlay.over(page) if overlay else page]))
    return rows


def pack_page(page: Page) -> str:
    """Return the column ``record``: the page record without its text, and with its signs."""
    signs = {"signs": signs_of(page)} if page._signs else {}
    record = page.to_dict() | {"text": None, "missing": None, **signs, "stated": page._stated}
    del record["opt_out"]  # It depends on the site's files; see opt_outs.py.
    return compact_json(record)


def _unpack_page(record: dict[str, Any]) -> Page:
    page = Page.from_dict(record)
    if (stated := record.get("stated")) is not None:
        page = changed(page, _stated=tuple(stated))
    if "signs" in record:
        signs = {Sign(name): line for name, line in record["signs"].items()}
    else:
        lines = chain(page.notes, *(problem.evidence for problem in page.problems))
        signs = {UNMARKED_SIGNS[line]: line for line in lines if line in UNMARKED_SIGNS}
    return with_signs(page, signs) if signs else page


def page_without_text(record: str, correction: str | None) -> Page:
    """Read the two columns of these names, for a query that has no use for texts."""
    page = _unpack_page(json.loads(record))
    said = Overlay.unpack(correction).correction if correction else Correction()
    return corrected(page, Correction(said.problems))


def kinds_column(page: Page) -> str:
    return " ".join(sorted(major_kinds(page)))


def unpack_text(data: bytes) -> str:
    return zstd.decompress(data).decode()


def from_microseconds(count: int) -> datetime:
    return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(microseconds=count)


def microseconds(moment: datetime | None) -> int:
    return round(moment.timestamp() * 1e6) if moment else 0
