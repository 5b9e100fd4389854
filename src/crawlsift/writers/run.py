"""An export, from the choice of records to the finished files."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from itertools import chain
from typing import IO, Any

from crawlsift.analysis.opt_outs.captures import can_object
from crawlsift.errors import UsageError
from crawlsift.page import FULL_MARKDOWN, MarkdownStyle, Page, Role
from crawlsift.store.collection import Collection, is_own_file
from crawlsift.store.rereading import markdown_of, reading_of, why_unreadable
from crawlsift.store.responses import stored_page
from crawlsift.store.rows import Row
from crawlsift.store.selection import Selection
from crawlsift.writers import entries
from crawlsift.writers.crawl_log import crawl_log_line
from crawlsift.writers.criteria import OPT_OUT, Criteria
from crawlsift.writers.entries import Change, ExportEntry
from crawlsift.writers.files import compressing, new_file, new_folder
from crawlsift.writers.folder import INDEX_NAME, FolderWriter
from crawlsift.writers.formats import Format, Target
from crawlsift.writers.tables import Record, open_table
from crawlsift.writers.union import united

EntryWriter = Callable[[Collection, ExportEntry], None]
_Sink = Callable[[Collection, ExportEntry], str | None]
"""Writes an entry, or says why the format has no place for it."""

NOT_INDEXABLE = "not_indexable"


@dataclass(slots=True)
class ExportResult:
    written: int = 0
    changes: Counter[str] = field(default_factory=Counter)
    rejected: Counter[str] = field(default_factory=Counter)
    """Complete only if the rejects were asked for."""
    unreadable: int = 0
    """Captures that were needed, but whose archive has moved or changed, or is out of reach."""
    causes: list[str] = field(default_factory=list)
    """For each pipe or download that is out of reach, why."""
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
        collections: Sequence[Collection],
        criteria: Criteria,
        *,
        with_markdown: bool = False,
        style: MarkdownStyle = FULL_MARKDOWN,
        keep_repeated: bool = False,
    ) -> None:
        self._collections = collections
        self._is_union = len(collections) > 1
        self._criteria = criteria
        self._with_markdown, self._style = with_markdown, style
        self._keep_repeated = keep_repeated
        self._result = ExportResult()
        self._withheld: list[tuple[Collection, ExportEntry]] = []
        """What pages in an archive need, and go without for its own opt-out."""

    def write(self, target: Target, rejects: Target | None = None) -> ExportResult:
        self._check(target, rejects)
        result = self._result
        with ExitStack() as stack:
            if rejects:
                columns = ["rejected", *["collection"] * self._is_union]
                reject = stack.enter_context(open_table(rejects, columns))
            sink = stack.enter_context(self._sink(target))
            chosen = self._entries(with_omitted=rejects is not None)
            for collection, entry in chain(chosen, self._withheld):
                if rejection := entry.rejection or sink(collection, entry):
                    result.rejected[rejection] += 1
                    if rejects:
                        record = entry.row.page.to_dict() | {"rejected": rejection}
                        reject(record | self._origin(collection))
                else:
                    result.written += 1
                    result.opt_out_unknown += self._may_object(entry)
                    result.changes.update([entry.change] if entry.change else [])
        result.causes = [cause for each in self._collections for cause in why_unreadable(each)]
        return result

    @contextmanager
    def open(self, target: Target) -> Iterator[tuple[EntryWriter, ExportResult]]:
        """For a caller who chooses the entries."""
        self._check(target, None)
        with self._sink(target) as sink:

            def write(collection: Collection, entry: ExportEntry) -> None:
                self._result.written += not sink(collection, entry)

            yield write, self._result

    def pages(self) -> Iterator[Page]:
        """Yield what would be written, as pages that can read their captures."""
        for collection, entry in self._entries(with_omitted=False):
            if not entry.rejection:
                yield stored_page(collection, entry.row, keep_repeated=self._keep_repeated)

    def _may_object(self, entry: ExportEntry) -> bool:
        page = entry.row.page
        is_open = page.opt_out is None and can_object(page) and entry.change is not Change.REMOVED
        return self._criteria.drops_opt_outs and is_open

    def _check(self, target: Target, rejects: Target | None) -> None:
        if self._with_markdown and not (target.format.is_table or target.format is Format.MARKDOWN):
            raise UsageError(f"--markdown adds a field, and the format {target.format} has none")
        self._style.check(has_markdown=self._with_markdown or target.format is Format.MARKDOWN)
        if rejects and not rejects.format.is_table:
            raise UsageError("--rejects takes a file in .jsonl, .csv or .parquet")
        if self._is_union and not (target.format.is_table or target.format.is_folder):
            raise UsageError(f"the format {target.format} takes one collection at a time")
        if self._is_union and self._criteria.since:
            raise UsageError("--since takes one collection at a time")
        paths = [each.path and each.path.resolve() for each in (target, rejects) if each]
        if len(set(paths)) < len(paths):
            raise UsageError("the export and its rejects need a file each")
        if target.shard_size and paths[-1] and paths[0] in paths[-1].parents:
            raise UsageError("the rejects would pass for a shard; write them outside that folder")
        for collection in self._collections:
            audited = collection.sources.outside_origins(collection.archive_folder.name)
            for path in filter(None, paths):
                if path in audited or is_own_file(path, collection.path):
                    raise UsageError(f"{path} is among the collection's own files; write elsewhere")

    def _entries(self, *, with_omitted: bool) -> Iterator[tuple[Collection, ExportEntry]]:
        before, keep_repeated = self._criteria.before, self._keep_repeated
        members = [
            (each, entries.selections_of(each, before, keep_repeated=keep_repeated))
            for each in self._collections
        ]
        if self._is_union:
            return united(members, self._criteria)
        ((collection, selections),) = members
        if self._criteria.since:
            chosen = entries.changes(collection, self._criteria, keep_repeated=keep_repeated)
        else:
            choose = entries.candidates if with_omitted else entries.selected
            chosen = choose(selections, self._criteria)
        return ((collection, entry) for entry in chosen)

    def _origin(self, collection: Collection) -> Record:
        """A record names its WARC by a path inside its collection."""
        return {"collection": str(collection.path)} if self._is_union else {}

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

            def sink(collection: Collection, entry: ExportEntry) -> str | None:
                if entry.row.page.role is Role.RENDERING:
                    return "no_capture"
                file.write(crawl_log_line(entry.row, collection.records.transfer_of(entry.row)))
                return None

            yield sink

    def _table(self, target: Target) -> Iterator[_Sink]:
        added = {
            "change": self._criteria.since,
            "markdown": self._with_markdown,
            "collection": self._is_union,
        }
        columns = [name for name, is_wanted in added.items() if is_wanted]
        with open_table(target, columns) as write:

            def sink(collection: Collection, entry: ExportEntry) -> None:
                write(self._record(collection, entry, with_markdown=self._with_markdown))

            yield sink

    def _folder(self, target: Target) -> Iterator[_Sink]:
        assert target.path is not None
        as_markdown = target.format is Format.MARKDOWN
        with new_folder(target.path) as folder, (folder / INDEX_NAME).open("wb") as index:
            writer = FolderWriter(folder, index, as_markdown=as_markdown)

            def sink(collection: Collection, entry: ExportEntry) -> str | None:
                row = entry.row
                if not (row.page.text or entry.change is Change.REMOVED):
                    return "no_text"
                # A page keeps its file's name from one export to the next.
                identity = row.page.id if self._criteria.selection is Selection.ALL else row.key
                record = self._record(collection, entry, with_markdown=as_markdown)
                writer.write(record, row.key, identity=identity)
                return None

            yield sink

    def _archive(self, target: Target) -> Iterator[_Sink]:
        from crawlsift.writers.archives import open_archive
        from crawlsift.writers.replay import Replay

        def withhold(row: Row) -> None:
            self._withheld.append((self._collections[0], ExportEntry(row, OPT_OUT)))

        replay = Replay(self._collections[0], self._criteria, withhold)
        with _stream(target) as file, open_archive(self._collections[0], file, target) as archive:

            def sink(collection: Collection, entry: ExportEntry) -> str | None:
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

    def _record(self, collection: Collection, entry: ExportEntry, *, with_markdown: bool) -> Record:
        record, text = entry.row.page.to_dict(), entry.row.page.text
        if text and self._keep_repeated and entry.row.has_corrected_text:
            # A corrected text is stored without the template.
            reading = reading_of(collection, entry.row, keep_repeated=True)
            record["text"] = reading.extraction().text if reading else text
            self._result.unreadable += reading is None and not with_markdown
        if entry.change:
            record["change"] = entry.change.value
        if with_markdown:
            record["markdown"] = text and markdown_of(
                collection, entry.row, keep_repeated=self._keep_repeated, style=self._style
            )
            self._result.unreadable += bool(text) and record["markdown"] is None
        return record | self._origin(collection)


@contextmanager
def _stream(target: Target) -> Iterator[IO[bytes]]:
    """A WARC is compressed record by record, by its own writer."""
    compression = target.compression if target.format.is_lines else ""
    with new_file(target.path) as file, compressing(file, compression) as lines:
        yield lines
