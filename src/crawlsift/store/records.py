"""Page records, and their texts."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import datetime
from functools import cache
from typing import NamedTuple

from crawlsift.analysis.corrections import certainty
from crawlsift.analysis.opt_outs.pages import as_revisited
from crawlsift.analysis.result import Analysis, RenderingNeed
from crawlsift.analysis.soft_errors import likeness, without_site_findings
from crawlsift.capture import Capture
from crawlsift.page import Kind, Outcome, Page, Problem, Role
from crawlsift.store.database import Database, Frequent
from crawlsift.store.links import LinkTable
from crawlsift.store.needs import NeedTable
from crawlsift.store.rows import (
    Row,
    kinds_column,
    microseconds,
    pack_page,
    page_without_text,
    read_rows,
)
from crawlsift.store.selection import BESIDE
from crawlsift.store.sites import SiteTable
from crawlsift.store.spellings import ARCHIVE
from crawlsift.urls import duplicate_key, is_same_site, origin_of
from crawlsift.wire.compression import zstd

# A reader that stayed open for a whole export would keep the writer's log from being reused.
_BATCH_SIZE = 200

_SOME_ORIGINALS = "SELECT seq FROM records WHERE digest = :digest AND has_payload LIMIT 20"
# The mark spares most records a search for later ones, which would be half of a summary's work.
# A new record can change it only for itself and for the one before it.
_MARK_FOLLOWED = Frequent("""
UPDATE records SET is_followed = TRUE WHERE seq IN (
    SELECT seq FROM records WHERE key = :key AND (fetched_us, seq) <= (:fetched_us, :seq)
    ORDER BY fetched_us DESC, seq DESC LIMIT 2
) AND seq != (SELECT seq FROM records WHERE key = :key ORDER BY fetched_us DESC, seq DESC LIMIT 1)
""")
_WITH_PAYLOAD = Frequent("""
SELECT seq, record FROM records WHERE digest = ? AND has_payload AND status = 200
    AND role NOT IN ('probe', 'robots', 'sitemap')""")
_NEW_TEXT = Frequent(
    "INSERT OR FAIL INTO texts (digest, data) VALUES (?, ?) ON CONFLICT DO NOTHING RETURNING id"
)

_Columns = dict[str, str | float | None]


class Transfer(NamedTuple):
    """What is known of a record's exchange besides the page record."""

    hop_path: str | None
    body_size: int | None
    duration: float | None
    digest: str | None


class RecordTable:
    def __init__(
        self, database: Database, sites: SiteTable, links: LinkTable, needs: NeedTable
    ) -> None:
        self._database = database
        self._sites = sites
        self._links = links
        self._needs = needs
        self._compressor = zstd.ZstdCompressor(level=1)

    def put(self, capture: Capture, analysis: Analysis) -> None:
        """Store a capture's record, or replace the one with its id."""
        page, key = analysis.page, capture.key
        origin, fetched_us = origin_of(key), microseconds(page.fetched_at)
        columns = self._content_columns(page) | {
            "id": page.id,
            "certainty": _certainty(page, analysis.suspicion),
            "key": key,
            "fetched_us": fetched_us,
            "origin": origin,
            "site": page.seed or (f"{origin}/" if origin else key.partition(":")[0] + ":"),
            "digest": capture.payload_digest,
            "refers_to": capture.refers_to and duplicate_key(capture.refers_to),
            "length": analysis.length,
            "favor": analysis.favor,
            "informed": len(capture.context) + (capture.rendering is not None),
            "rendering_need": analysis.rendering_need.value,
            "has_payload": not (capture.is_revisit or capture.lacks_payload or capture.failure),
            "warc_id": capture.record_id,
            "address": capture.address,
            "hop_path": capture.discovery.hop_path,
            "body_size": capture.body_size,
            "duration": capture.duration,
            "fingerprint": analysis.fingerprint,
            "bands": " ".join(map(str, analysis.bands)),
            "pictures": analysis.pictures,
            "cluster": None,
            "duplicate_of": None,
        }
        seq = self._insert_or_update(columns)
        place = {"key": key, "fetched_us": fetched_us, "seq": seq}
        self._database.execute_soon(_MARK_FOLLOWED, place)
        is_page = page.role is Role.PAGE
        if analysis.needs or (is_page and analysis.needs is not None):
            self._needs.put(seq, analysis.needs or (), is_page=is_page)
        if origin is not None:
            self._note_for_site(origin, capture, analysis)
        if page.role is Role.PAGE and page.ok:
            leads_to = (*page.links, *analysis.outlinks.frames, *analysis.outlinks.assets)
            self._links.put(key, fetched_us, leads_to)

    def update(self, page: Page) -> None:
        """Change the model's verdict in a stored record."""
        self._update(page.id, _verdict_columns(page) | {"certainty": _certainty(page)})

    def without_text(self, seq: int) -> Page:
        """Return the model's record."""
        query = "SELECT record FROM records WHERE seq = ?"
        return page_without_text(self._database.execute(query, (seq,)).fetchone()[0], None)

    def put_incompleteness(self, seq: int, page: Page, problem: Problem | None) -> None:
        """Unlike a verdict, it leaves a person's correction in place."""
        others = [each for each in page.problems if each.kind is not Kind.INCOMPLETE]
        if (problems := (*others, *filter(None, [problem]))) == page.problems:
            return
        record, query = (
            pack_page(replace(page, problems=problems)),
            "SELECT correction FROM records WHERE seq = ?",
        )
        shown = page_without_text(record, self._database.execute(query, (seq,)).fetchone()[0])
        self._update(page.id, {"record": record, "kinds": kinds_column(shown)})

    def latest(self, url: str) -> Page | None:
        row = self._first(
            f"""key = :key AND role NOT IN {BESIDE}
                ORDER BY role = 'asset', fetched_us DESC, seq DESC""",
            {"key": duplicate_key(url)},
        )
        return row.page if row else None

    def with_id(self, record_id: str) -> Row | None:
        return self._first("records.id = :id", {"id": record_id})

    def transfer_of(self, row: Row) -> Transfer:
        query = "SELECT hop_path, body_size, duration, digest FROM records WHERE seq = ?"
        return Transfer(*self._database.execute(query, (row.seq,)).fetchone())

    def redirect_chain(self, url: str) -> list[Page]:
        """Return a URL's latest record and those of its redirects, as far as they were followed."""
        chain: list[Page] = []
        page = self.latest(url)
        while page is not None and page not in chain:
            chain.append(page)
            page = self.latest(page.location) if page.location else None
        return chain

    def nearest(self, key: str, moment: datetime | None) -> Row | None:
        return self._first(
            f"""key = :key AND role NOT IN {BESIDE} AND outcome NOT IN ('failed', 'skipped')
                ORDER BY coalesce(status, 200) >= 400, abs(fetched_us - :at)""",
            {"key": key, "at": microseconds(moment)},
        )

    def with_payload(self, capture: Capture, *, in_own_archive: bool = False) -> Row | None:
        """Return a record that holds the same payload."""
        for seq, record in self._database.execute(_WITH_PAYLOAD, (capture.payload_digest,)):
            location = json.loads(record)["warc"]
            if not in_own_archive or (location and location["file"].startswith(f"{ARCHIVE}/")):
                return self._first("seq = :seq", {"seq": seq})
        return None

    def unrendered(self, need: RenderingNeed) -> Iterator[Row]:
        return self._page_through(f"role = 'page' AND rendering_need >= {need.value}")

    def unresolved_revisits(self) -> Iterator[Row]:
        return self._page_through("reason = 'original_missing'")

    def resolve_revisit(self, record_id: str) -> Row:
        """Give a 304 or a revisit its original's verdict and text, if that is stored."""
        return self._resolve(read_rows(self._database, "records.id = :id", {"id": record_id})[0])

    def original_of(self, revisit: Row) -> Row | None:
        digest, key, before, status = self._database.execute(
            """SELECT digest, coalesce(refers_to, key), fetched_us, status
               FROM records WHERE seq = ?""",
            (revisit.seq,),
        ).fetchone()
        parameters = {"digest": digest, "key": key, "before": before, "status": status}
        if status == 304:
            condition = """key = :key AND records.digest = :digest AND has_payload AND status = 200
                AND outcome = 'content' ORDER BY fetched_us > :before, fetched_us DESC"""
        else:
            condition = f"""seq IN ({_SOME_ORIGINALS}) AND outcome = 'content'
                ORDER BY coalesce(status, 0) != coalesce(:status, 0), text_id IS NULL, key != :key,
                    fetched_us, records.id"""
        original = self._first(condition, parameters)
        if original is None and (status in (None, 304) or digest is None):
            # "Not modified" vouches for the last answer, whatever its digest.
            return self._first(
                """outcome = 'content' AND key = :key AND fetched_us <= :before AND status < 300
                   ORDER BY fetched_us DESC""",
                parameters,
            )
        return original

    def _resolve(self, revisit: Row) -> Row:
        """Return the model's verdict. Corrections are laid on it afterwards."""
        page = revisit.uncorrected
        if original := self.original_of(revisit):
            page = _revisit_of(original.uncorrected, page)
            revisit = revisit._replace(length=original.length, pictures=original.pictures)
            self._update(page.id, self._content_columns(page))
            self._database.execute(
                """UPDATE records SET (length, fingerprint, bands, pictures) =
                   (SELECT length, fingerprint, bands, pictures FROM records WHERE seq = ?)
                   WHERE seq = ?""",
                (original.seq, revisit.seq),
            )
            # In another folder, its references would mean other URLs.
            if _folder_of(original.key) == _folder_of(revisit.key):
                self._needs.lend(original.seq, revisit.seq)
            self._sites.mark_stale(origin_of(revisit.key) or "")
        return revisit._replace(page=page, uncorrected=page, overlay=None)

    def _note_for_site(self, origin: str, capture: Capture, analysis: Analysis) -> None:
        page = analysis.page
        if page.role in (Role.PAGE, Role.PROBE, Role.RENDERING):
            self._sites.mark_stale(origin)
        if analysis.kept_links:
            self._sites.put_kept_links(origin, page.id, analysis.kept_links)
        if page.location and not is_same_site(capture.url, page.location):
            self._sites.put_offsite_redirect(capture.url)
        # What a page loads from its own site stands in its markup, or tells nothing.
        if capture.loaded_by and not is_same_site(capture.url, capture.loaded_by):
            self._sites.put_load(capture.loaded_by, capture.url)
            self._sites.mark_stale(origin_of(duplicate_key(capture.loaded_by)) or "")

    def _first(self, condition: str, parameters: Mapping[str, object]) -> Row | None:
        return next(iter(read_rows(self._database, f"{condition} LIMIT 1", parameters)), None)

    def _page_through(self, condition: str) -> Iterator[Row]:
        condition = f"seq > :seq AND {condition} ORDER BY seq LIMIT {_BATCH_SIZE}"
        seq = 0
        while rows := read_rows(self._database, condition, {"seq": seq}):
            seq = rows[-1].seq
            yield from rows

    def _insert_or_update(self, columns: _Columns) -> int:
        """In two steps, since SQLite prepares to undo a statement that might update."""
        row = self._database.execute(_insert(*columns), [*columns.values()]).fetchone()
        if row is None:
            update = f"UPDATE records SET {_assignments(columns)} WHERE id = :id RETURNING seq"
            row = self._database.execute(update, columns).fetchone()
        return int(row[0])

    def _update(self, record_id: str, columns: _Columns) -> None:
        self._database.execute(
            f"UPDATE records SET {_assignments(columns)} WHERE id = :id",
            columns | {"id": record_id},
        )

    def _content_columns(self, page: Page) -> _Columns:
        return _verdict_columns(page) | {
            "text_id": None if page.text is None else self._text_id(page.text),
            "likeness": _likeness(page) if page.role is Role.PAGE else None,
        }

    def _text_id(self, text: str) -> int:
        data = text.encode(errors="replace")
        digest = hashlib.sha1(data, usedforsecurity=False).digest()
        packed = self._compressor.compress(data, zstd.ZstdCompressor.FLUSH_FRAME)
        row = self._database.execute(_NEW_TEXT, (digest, packed)).fetchone()
        known = "SELECT id FROM texts WHERE digest = ?"
        return int((row or self._database.execute(known, (digest,)).fetchone())[0])


@cache
def _insert(*columns: str) -> Frequent:
    return Frequent(
        f"""INSERT OR FAIL INTO records ({", ".join(columns)})
            VALUES ({", ".join("?" * len(columns))}) ON CONFLICT (id) DO NOTHING RETURNING seq"""
    )


def _verdict_columns(page: Page) -> _Columns:
    """Any correction is taken off, for the corrector to lay on the new verdict."""
    return {
        "role": page.role.value,
        "outcome": page.outcome.value,
        "reason": page.reason,
        "status": page.status,
        "ok": page.ok,
        "noindex": page.noindex,
        "kinds": kinds_column(page),
        "correction": None,
        "record": pack_page(page),
    }


def _certainty(page: Page, suspicion: float = 0) -> int | None:
    return certainty(page, suspicion) if page.role is Role.PAGE else None


def _likeness(page: Page) -> int | None:
    """Error pages and pages without text have look-alikes too, but only among themselves."""
    if page.text is None or (page.text and (page.status or 200) < 400):
        return likeness(page)
    return likeness(replace(page, text=f"{page.status}\n{page.text or origin_of(page.url or '')}"))


def _folder_of(key: str) -> str:
    return key.partition("?")[0].partition("#")[0].rpartition("/")[0]


def _assignments(columns: _Columns) -> str:
    return ", ".join(f"{name} = :{name}" for name in columns if name != "id")


def _stated_by_revisit(original: Page, revisit: Page) -> tuple[str, ...] | None:
    if Role.ROBOTS in (original.role, revisit.role):
        return original._stated if original.role is revisit.role else None
    return as_revisited(original._stated, revisit._stated, is_304=revisit.status in (None, 304))


def _revisit_of(original: Page, revisit: Page) -> Page:
    own = without_site_findings(original)
    return replace(
        own,
        duplicate_of=None,
        id=revisit.id,
        url=revisit.url,
        seed=revisit.seed,
        referrer=revisit.referrer,
        depth=revisit.depth,
        fetched_at=revisit.fetched_at,
        role=original.role if revisit.role in (Role.PAGE, Role.FILE) else revisit.role,
        outcome=Outcome.UNCHANGED,
        status=revisit.status or original.status,
        notes=revisit.notes,
        warc=revisit.warc,
        missing=None,
        _stated=_stated_by_revisit(original, revisit),
        problems=tuple(p for p in own.problems if p.kind is not Kind.INCOMPLETE),
    )
