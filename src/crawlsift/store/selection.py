"""Which records stand for their URLs, now or at an earlier time, and why the others do not."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from datetime import datetime
from enum import Enum, StrEnum

from crawlsift.analysis.template import split_off_template
from crawlsift.capture import Reason
from crawlsift.store.database import Database
from crawlsift.store.omissions import Omissions
from crawlsift.store.rows import Row, microseconds, read_rows
from crawlsift.urls import origin_of

BESIDE = "('probe', 'rendering')"
"""The roles that share a page's URL without being a capture of it."""
NOW = {"before": 2**62}
"""The parameter of this module's conditions that leaves no record out for its date."""

# A reader that stayed open for a whole export would keep the writer's log from being reused.
_BATCH_SIZE = 200
_LONGEST_QUOTE = 80


class RejectReason(StrEnum):
    """Why a selection leaves a record out."""

    DATE = "date"
    NOT_OK = "not_ok"
    SUPERSEDED = "superseded"
    GONE = "gone"
    MIRROR = "mirror"
    NOINDEX = "noindex"
    DUPLICATE = "duplicate"


def has_later(than: str, condition: str = "TRUE") -> str:
    """A page that another has loaded in the browser, as for "load more", is still that page."""
    return f"""({than}.is_followed AND EXISTS (SELECT 1 FROM records AS later
        WHERE later.key = {than}.key AND later.role NOT IN {BESIDE} AND later.fetched_us < :before
        AND (later.role != 'asset' OR {than}.role NOT IN ('page', 'file'))
        AND (later.fetched_us, later.seq) > ({than}.fetched_us, {than}.seq) AND {condition}))"""


_IS_GONE = "later.status IN (404, 410)"
# Such a page is not looked at any more, so its old text would stand beside the kept site's new one.
_IS_LEFT_TO_THE_KEPT_SITE = f"later.reason = '{Reason.MIRROR}'"


def stands(page: str) -> str:
    """The condition that a record holds its URL's text. An error or a wall does not end that."""
    return f"""{page}.role = 'page' AND {page}.ok AND {page}.fetched_us < :before
        AND NOT {has_later(page, f"(later.ok OR {_IS_GONE} OR {_IS_LEFT_TO_THE_KEPT_SITE})")}"""


def _is_on_a_copy(page: str) -> str:
    return f"""EXISTS (SELECT 1 FROM mirrors WHERE mirrors.copy BETWEEN {page}.origin AND {page}.key
        AND substr({page}.key, 1, length(mirrors.copy)) = mirrors.copy)"""


def _precedence(page: str) -> str:
    """Of duplicates that stand, the least is kept: the cluster's head, or else the earliest."""
    return (
        f"({_is_on_a_copy(page)}, {page}.duplicate_of IS NOT NULL, {page}.fetched_us, {page}.seq)"
    )


_HAS_BETTER_DUPLICATE = f"""(records.duplicate_of IS NOT NULL OR {_is_on_a_copy("records")})
AND EXISTS (
    SELECT 1 FROM records AS twin
    WHERE twin.cluster = records.cluster AND NOT twin.noindex AND {stands("twin")}
    AND {_precedence("twin")} < {_precedence("records")}
)"""
_SET_ASIDE = (
    (RejectReason.NOINDEX, "records.noindex"),
    (RejectReason.DUPLICATE, _HAS_BETTER_DUPLICATE),
)


def _first_of(*reasons: tuple[RejectReason, str]) -> str:
    branches = " ".join(f"WHEN {test} THEN '{reason}'" for reason, test in reasons)
    return f"CASE {branches} END"


_IS_SPARE_PROBE = f"""records.role = 'probe' AND EXISTS (
    SELECT 1 FROM records AS other WHERE other.key = records.key AND other.fetched_us < :before
    AND (other.role NOT IN {BESIDE} OR other.role = 'probe' AND other.seq > records.seq)
)"""


class Selection(Enum):
    """The records in question, and for each :class:`RejectReason` in turn the condition for it."""

    ALL = "TRUE", ()
    LATEST = "role IN ('page', 'file', 'asset')", ((RejectReason.SUPERSEDED, has_later("records")),)
    EVERY_URL = (
        "role != 'rendering'",
        (
            (RejectReason.SUPERSEDED, has_later("records")),
            (RejectReason.SUPERSEDED, _IS_SPARE_PROBE),
        ),
    )
    KEPT_FILES = (
        "role IN ('file', 'asset') AND key NOT LIKE '%#POST:%'",
        (
            (RejectReason.NOT_OK, "NOT records.ok"),
            (RejectReason.SUPERSEDED, has_later("records", "later.ok")),
            (RejectReason.GONE, has_later("records", _IS_GONE)),
        ),
    )
    KEPT = (
        "role = 'page'",
        (
            (RejectReason.NOT_OK, "NOT records.ok"),
            (RejectReason.SUPERSEDED, has_later("records", "later.ok")),
            (RejectReason.GONE, has_later("records", _IS_GONE)),
            (RejectReason.MIRROR, has_later("records", _IS_LEFT_TO_THE_KEPT_SITE)),
            *_SET_ASIDE,
        ),
    )

    def __init__(self, candidates: str, reasons: tuple[tuple[RejectReason, str], ...]) -> None:
        self.candidates = candidates
        self.reason = _first_of((RejectReason.DATE, "records.fetched_us >= :before"), *reasons)
        self.condition = f"{candidates} AND {self.reason} IS NULL"


class Selections:
    """Records come in the order in which they were first stored, without site templates.

    With ``before``, the answer is that of a collection without any record from then on.
    """

    def __init__(
        self,
        database: Database,
        omissions: Omissions,
        *,
        keep_repeated: bool = False,
        with_opt_out: Callable[[Row], Row] = lambda row: row,
    ) -> None:
        self._with_opt_out = with_opt_out
        self._database = database
        self._omissions = omissions
        self._keep_repeated = keep_repeated

    def rows(self, selection: Selection, before: datetime | None = None) -> Iterator[Row]:
        for batch in self._batches(selection.condition, _bound(before)):
            yield from batch

    def where(self, condition: str, after_seq: int) -> Iterator[Row]:
        for batch in self._batches(condition, NOW, after_seq):
            yield from batch

    def candidates(
        self, selection: Selection, before: datetime | None = None
    ) -> Iterator[tuple[Row, RejectReason | None]]:
        """Yield the records that are left out too, with the reason."""
        for batch in self._batches(selection.candidates, {}):
            query = f"""SELECT seq, {selection.reason} FROM records
                        WHERE seq BETWEEN :first AND :last AND {selection.candidates}"""
            span = {"first": batch[0].seq, "last": batch[-1].seq}
            reasons = dict(self._database.execute(query, _bound(before) | span).fetchall())
            for row in batch:
                yield row, RejectReason(name) if (name := reasons.get(row.seq)) else None

    def kept_only_at(
        self, selection: Selection, moment: datetime | None, other: datetime | None
    ) -> Iterator[Row]:
        """Yield the records that are kept at one time and not at another."""
        kept = selection.condition
        condition = f"{kept} AND NOT ({kept.replace(':before', ':other')})"
        for batch in self._batches(condition, _bound(moment) | {"other": _bound(other)["before"]}):
            yield from batch

    def of_key(self, key: str, selection: Selection, before: datetime | None) -> Row | None:
        rows = self._read(f"key = :key AND {selection.condition}", _bound(before) | {"key": key})
        return rows[-1] if rows else None

    def with_seq(self, seq: int) -> Row:
        return self._read("seq = :seq", {"seq": seq})[0]

    def reject_reason(self, row: Row) -> RejectReason | None:
        """Say why the default export leaves a page out."""
        query = f"SELECT {Selection.KEPT.reason} FROM records WHERE seq = :seq"
        (name,) = self._database.execute(query, NOW | {"seq": row.seq}).fetchone()
        return RejectReason(name) if name else None

    def cluster_of(self, row: Row) -> str | None:
        query = "SELECT cluster FROM records WHERE seq = ?"
        cluster: str | None = self._database.execute(query, (row.seq,)).fetchone()[0]
        return cluster

    def best_first(self, cluster: str | None, before: datetime | None) -> Iterator[Row]:
        """Yield the duplicates that could be kept, in the order of their claim to that."""
        query = f"""SELECT seq FROM records WHERE cluster = :cluster AND NOT noindex
                    AND {stands("records")} ORDER BY {_precedence("records")[1:-1]}"""
        for (seq,) in self._database.execute(
            query, _bound(before) | {"cluster": cluster}
        ).fetchall():
            yield self.with_seq(seq)

    def of_url(self, key: str) -> list[Row]:
        return self._read("key = :key", {"key": key})

    def _batches(
        self, condition: str, parameters: Mapping[str, int], seq: int = 0
    ) -> Iterator[list[Row]]:
        condition = f"seq > :seq AND {condition} ORDER BY seq LIMIT {_BATCH_SIZE}"
        while rows := self._read(condition, {**parameters, "seq": seq}):
            seq = rows[-1].seq
            yield rows

    def _read(self, condition: str, parameters: Mapping[str, object]) -> list[Row]:
        rows = list(map(self._with_opt_out, read_rows(self._database, condition, parameters)))
        return rows if self._keep_repeated else list(map(self._without_template, rows))

    def _without_template(self, row: Row) -> Row:
        page, template = row.page, self._omissions.repeated_blocks(origin_of(row.key))
        if not (page.text and page.ok and template):
            return row
        text, blocks = split_off_template(row.uncorrected.text or "", template)
        if row.has_corrected_text:
            text, blocks = page.text, [block for block in blocks if block not in page.text]
        notes = (*page.notes, *map(_note_on, blocks))
        return row._replace(page=replace(page, text=text, notes=notes))


def _note_on(block: str) -> str:
    quote = block if len(block) <= _LONGEST_QUOTE else f"{block[: _LONGEST_QUOTE - 1]}…"
    return f"left out, as repeated on this site: {' '.join(quote.split())}"


def _bound(before: datetime | None) -> dict[str, int]:
    return NOW if before is None else {"before": microseconds(before)}
