"""An export, from the choice of records to the finished files."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import IO

from crawlsift.errors import UsageError
from crawlsift.page import FULL_MARKDOWN, MarkdownStyle, Role
from crawlsift.store.collection import Collection, is_own_file
from crawlsift.store.rereading import markdown_of, reading_of
from crawlsift.store.selection import Selection, Selections
from crawlsift.writers import entries
from crawlsift.writers.crawl_log import crawl_log_line
from crawlsift.writers.criteria import Criteria
from crawlsift.writers.entries import Change, ExportEntry
from crawlsift.writers.files import compressing, new_file, new_folder
from crawlsift.writers.folder import INDEX_NAME, FolderWriter
from crawlsift.writers.formats import Format, Target
from crawlsift.writers.tables import Record, open_table
from crawlsift.writers.union import united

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
    """Captures that were needed, but whose archive has moved or changed."""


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

    def write(self, target: Target, rejects: Target | None = None) -> ExportResult:
        self._check(target, rejects)
        result = self._result
        with ExitStack() as stack:
            if rejects:
                columns = ["rejected", *["collection"] * self._is_union]
                reject = stack.enter_context(open_table(rejects, columns))
            sink = stack.enter_context(self._sink(target))
            for collection, entry in self._entries(with_omitted=rejects is not None):
                if rejection := entry.rejection or sink(collection, entry):
                    result.rejected[rejection] += 1
                    if rejects:
                        record = entry.row.page.to_dict() | {"rejected": rejection}
                        reject(record | self._origin(collection))
                else:
                    result.written += 1
                    result.changes.update([entry.change] if entry.change else [])
        return result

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
            audited = collection.sources.outside_paths(collection.archive_folder.name)
            for path in filter(None, paths):
                if path in audited or is_own_file(path, collection.path):
                    raise UsageError(f"{path} is among the collection's own files; write elsewhere")

    def _entries(self, *, with_omitted: bool) -> Iterator[tuple[Collection, ExportEntry]]:
        members = [
            (each, Selections(each.database, each.omissions, keep_repeated=self._keep_repeated))
            for each in self._collections
        ]
        if self._is_union:
            return united(members, self._criteria)
        ((collection, selections),) = members
        if self._criteria.since:
            chosen = entries.changes(collection, selections, self._criteria)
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

        replay = Replay(self._collections[0], self._criteria)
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
