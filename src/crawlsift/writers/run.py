"""An export, from the choice of records to the finished files."""

import gzip
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from itertools import chain
from typing import IO, Any, cast

from crawlsift.analysis.opt_outs.captures import can_object
from crawlsift.errors import UsageError
from crawlsift.page import Page, Role
from crawlsift.store.collection import Collection, is_own_file
from crawlsift.store.rereading import markdown_of, reading_of
from crawlsift.store.responses import stored_page
from crawlsift.store.rows import Row
from crawlsift.store.selection import Selection
from crawlsift.writers import entries
from crawlsift.writers.crawl_log import crawl_log_line
from crawlsift.writers.criteria import OPT_OUT, Criteria
from crawlsift.writers.entries import Change, ExportEntry
from crawlsift.writers.files import new_file, new_folder
from crawlsift.writers.folder import INDEX_NAME, FolderWriter
from crawlsift.writers.formats import Format, Target
from crawlsift.writers.tables import Record, open_table

_Sink = Callable[[ExportEntry], str | None]
"""Writes an entry, or says why the format has no place for it."""

NOT_INDEXABLE = "not_indexable"


@dataclass(slots=True)
class ExportResult:
    written: int = 0
    changes: Counter[str] = field(default_factory=Counter)
    rejected: Counter[str] = field(default_factory=Counter)
    """Complete only if the rejects were asked for."""
    unreadable: int = 0
    """Captures that were needed, but whose archive has moved or changed."""
    opt_out_unknown: int = 0
    """Records that were written in spite of ``--drop opt-out``, for lack of evidence."""

    @property
    def lacks_captures(self) -> bool:
        return bool(self.unreadable or self.rejected[NOT_INDEXABLE])

    def to_dict(self) -> dict[str, Any]:
        return {
            "written": self.written,
            "changes": dict(self.changes),
            "rejected": dict(self.rejected),
            "unreadable": self.unreadable,
        }


class Export:
    def __init__(
        self,
        collection: Collection,
        criteria: Criteria,
        *,
        with_markdown: bool = False,
        keep_repeated: bool = False,
    ) -> None:
        self._collection = collection
        self._criteria = criteria
        self._with_markdown = with_markdown
        self._keep_repeated = keep_repeated
        self._result = ExportResult()
        self._withheld: list[ExportEntry] = []
        """What pages in an archive need, and go without for its own opt-out."""

    def write(self, target: Target, rejects: Target | None = None) -> ExportResult:
        self._check(target, rejects)
        result = self._result
        with ExitStack() as stack:
            if rejects:
                file = stack.enter_context(_stream(rejects))
                reject = stack.enter_context(open_table(file, rejects.format, ["rejected"]))
            sink = stack.enter_context(self._sink(target))
            for entry in chain(self._entries(with_omitted=rejects is not None), self._withheld):
                if rejection := entry.rejection or sink(entry):
                    result.rejected[rejection] += 1
                    if rejects:
                        reject(entry.row.page.to_dict() | {"rejected": rejection})
                else:
                    result.written += 1
                    result.opt_out_unknown += self._may_object(entry)
                    result.changes.update([entry.change] if entry.change else [])
        return result

    def pages(self) -> Iterator[Page]:
        """Yield what would be written, as pages that can read their captures."""
        for entry in self._entries(with_omitted=False):
            if not entry.rejection:
                yield stored_page(self._collection, entry.row, keep_repeated=self._keep_repeated)

    def _may_object(self, entry: ExportEntry) -> bool:
        page = entry.row.page
        is_open = page.opt_out is None and can_object(page) and entry.change is not Change.REMOVED
        return self._criteria.drops_opt_outs and is_open

    def _check(self, target: Target, rejects: Target | None) -> None:
        if self._with_markdown and not (target.format.is_table or target.format is Format.MARKDOWN):
            raise UsageError(f"--markdown adds a field, and the format {target.format} has none")
        if rejects and not rejects.format.is_table:
            raise UsageError("--rejects takes a file in .jsonl, .csv or .parquet")
        paths = [each.path and each.path.resolve() for each in (target, rejects) if each]
        if len(set(paths)) < len(paths):
            raise UsageError("the export and its rejects need a file each")
        audited = self._collection.sources.outside_paths(self._collection.archive_folder.name)
        for path in filter(None, paths):
            if path in audited or is_own_file(path, self._collection.path):
                raise UsageError(f"{path} is among the collection's own files; write elsewhere")

    def _entries(self, *, with_omitted: bool) -> Iterator[ExportEntry]:
        collection, keep_repeated = self._collection, self._keep_repeated
        if self._criteria.since:
            return entries.changes(collection, self._criteria, keep_repeated=keep_repeated)
        before = self._criteria.before
        selections = entries.selections_of(collection, before, keep_repeated=keep_repeated)
        choose = entries.candidates if with_omitted else entries.selected
        return choose(selections, self._criteria)

    @contextmanager
    def _sink(self, target: Target) -> Iterator[_Sink]:
        form = target.format
        if form is Format.CRAWL_LOG:
            yield from self._crawl_log(target)
        elif form.is_table:
            yield from self._table(target)
        else:
            yield from self._folder(target) if form.is_folder else self._archive(target)

    def _crawl_log(self, target: Target) -> Iterator[_Sink]:
        with _stream(target) as file:

            def sink(entry: ExportEntry) -> str | None:
                if entry.row.page.role is Role.RENDERING:
                    return "no_capture"
                file.write(
                    crawl_log_line(entry.row, self._collection.records.transfer_of(entry.row))
                )
                return None

            yield sink

    def _table(self, target: Target) -> Iterator[_Sink]:
        added = {"change": self._criteria.since, "markdown": self._with_markdown}
        columns = [name for name, is_wanted in added.items() if is_wanted]
        with _stream(target) as file, open_table(file, target.format, columns) as write:

            def sink(entry: ExportEntry) -> None:
                write(self._record(entry, with_markdown=self._with_markdown))

            yield sink

    def _folder(self, target: Target) -> Iterator[_Sink]:
        assert target.path is not None
        as_markdown = target.format is Format.MARKDOWN
        with new_folder(target.path) as folder, (folder / INDEX_NAME).open("wb") as index:
            writer = FolderWriter(folder, index, as_markdown=as_markdown)

            def sink(entry: ExportEntry) -> str | None:
                row = entry.row
                if not (row.page.text or entry.change is Change.REMOVED):
                    return "no_text"
                # A page keeps its file's name from one export to the next.
                identity = row.page.id if self._criteria.selection is Selection.ALL else row.key
                record = self._record(entry, with_markdown=as_markdown)
                writer.write(record, row.key, identity=identity)
                return None

            yield sink

    def _archive(self, target: Target) -> Iterator[_Sink]:
        from crawlsift.writers.archives import open_archive
        from crawlsift.writers.replay import Replay

        def withhold(row: Row) -> None:
            self._withheld.append(ExportEntry(row, OPT_OUT))

        replay = Replay(self._collection, self._criteria, withhold)
        with _stream(target) as file, open_archive(self._collection, file, target) as archive:

            def sink(entry: ExportEntry) -> str | None:
                page = entry.row.page
                if entry.change is Change.REMOVED:
                    return str(Change.REMOVED)
                if page.role is Role.RENDERING or (part := replay.read(entry.row)) is None:
                    is_lost = page.role is not Role.RENDERING and page.reason is None
                    self._result.unreadable += is_lost
                    return "unreadable" if is_lost else "no_capture"
                if not archive.can_hold(part):
                    return NOT_INDEXABLE
                for needed in replay.with_needs(entry.row, part):
                    archive.write(needed)
                if page.role is Role.PAGE and page.has_content:
                    archive.list_page(page)
                return None

            yield sink
        self._result.unreadable += replay.unreadable

    def _record(self, entry: ExportEntry, *, with_markdown: bool) -> Record:
        record, text = entry.row.page.to_dict(), entry.row.page.text
        if text and self._keep_repeated and entry.row.has_corrected_text:
            # A corrected text is stored without the template.
            reading = reading_of(self._collection, entry.row, keep_repeated=True)
            record["text"] = reading.extraction().text if reading else text
            self._result.unreadable += reading is None and not with_markdown
        if entry.change:
            record["change"] = entry.change.value
        if with_markdown:
            record["markdown"] = text and markdown_of(
                self._collection, entry.row, keep_repeated=self._keep_repeated
            )
            self._result.unreadable += bool(text) and record["markdown"] is None
        return record


@contextmanager
def _stream(target: Target) -> Iterator[IO[bytes]]:
    with new_file(target.path) as file:
        if target.is_gzipped and target.format.is_lines:
            # Without name and time in the header, the same records give the same bytes.
            with gzip.GzipFile("", "wb", 6, file, mtime=0) as packed:
                yield cast("IO[bytes]", packed)
        else:
            yield file
