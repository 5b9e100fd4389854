"""The export, as the command and the library both run it."""

from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from crawlsift.api.arguments import ExportArguments
from crawlsift.engine.corrections import open_corrected
from crawlsift.errors import UsageError
from crawlsift.options import readers
from crawlsift.options.suggestions import intended_option
from crawlsift.options.values import path, several, string
from crawlsift.page import MarkdownStyle, Page
from crawlsift.store.address import StoreAddress
from crawlsift.store.selection import Selection
from crawlsift.summary.missing_archives import missing_archives
from crawlsift.terminal import printable
from crawlsift.units import format_count
from crawlsift.writers.criteria import Criteria
from crawlsift.writers.formats import Format, Target
from crawlsift.writers.run import NOT_INDEXABLE, Export, ExportResult

Warn = Callable[[str], object]


@dataclass(frozen=True, slots=True, kw_only=True)
class ExportOrder:
    folders: list[Path]
    store: StoreAddress | None
    criteria: Criteria
    target: Target
    rejects: Target | None
    with_markdown: bool
    style: MarkdownStyle
    keep_repeated: bool

    @classmethod
    def parse(cls, collections: object, output: object, flags: Mapping[str, Any]) -> Self:
        """``flags`` are named as in ``ExportArguments``. None stands for the default."""
        given = _checked(flags)
        folders = list({each.resolve(): each for each in map(path, several(collections))}.values())
        if not folders:
            raise UsageError("nothing to export; name at least one collection")
        if "store" in given and len(folders) > 1:
            raise UsageError("--store belongs to one collection; a folder remembers its store")
        name = None if output is None else string(output)
        target = Target.parse(name, given.get("format"), given.get("shard_size"))
        return cls(
            folders=folders,
            store=given.get("store"),
            criteria=Criteria.parse(
                _selection(given, target), **{n: v for n, v in given.items() if n in _FILTERS}
            ),
            target=target,
            rejects=Target.parse(given["rejects"]) if given.get("rejects") else None,
            with_markdown=given.get("markdown", False),
            style=MarkdownStyle(
                no_links=given.get("no_links", False), no_pictures=given.get("no_pictures", False)
            ),
            keep_repeated=given.get("keep_repeated", False),
        )

    def write(self, warn: Warn) -> ExportResult:
        with self._opened(warn) as export:
            result = export.write(self.target, self.rejects)
        if count := result.rejected[NOT_INDEXABLE]:
            cause = "replay tools cannot seek in their files; export a WARC or WACZ instead"
            warn(f"{format_count(count, 'record')} not indexed: {cause}")
        if result.unreadable:
            lost = format_count(result.unreadable, "capture")
            causes = printable("; ".join(result.causes[:5])) or "an archive has moved or changed"
            warn(f"{lost} not read: {causes}")
        if result.opt_out_unknown:
            unknown = format_count(result.opt_out_unknown, "record")
            warn(f"{unknown} written with opt_out null: a site's file or a capture is not at hand")
        return result

    def pages(self, warn: Warn) -> Generator[Page, None, None]:
        with self._opened(warn) as export:
            yield from export.pages()

    @contextmanager
    def _opened(self, warn: Warn) -> Iterator[Export]:
        with ExitStack() as stack:
            opened = [stack.enter_context(open_corrected(f, self.store)) for f in self.folders]
            for damage in (damage for each in opened for damage in missing_archives(each)):
                warn(f"{damage.file}: {damage.message}")
            yield Export(
                opened,
                self.criteria,
                with_markdown=self.with_markdown,
                style=self.style,
                keep_repeated=self.keep_repeated,
            )


def _texts(value: object) -> list[str]:
    return list(map(string, several(value)))


_FILTERS: dict[str, Callable[[Any], object]] = {
    **dict.fromkeys(("lang", "host", "kind", "drop"), _texts),
    **dict.fromkeys(("after", "before", "since"), str),
    "exclude": several,
}
_READERS: dict[str, Callable[[Any], object]] = {
    **_FILTERS,
    "format": lambda name: readers.one_of(tuple(Format), string(name).lower()),
    "rejects": string,
    "shard_size": str,
    "store": readers.store_address,
}


def _checked(flags: Mapping[str, Any]) -> dict[str, Any]:
    given, known = {}, ExportArguments.__annotations__
    for name, value in flags.items():
        if name not in known:
            hint = f"; did you mean {meant!r}?" if (meant := intended_option(name, known)) else ""
            raise UsageError(f"there is no option {name!r}{hint}")
        try:
            if value is not None:
                given[name] = _READERS.get(name, readers.switch)(value)
        except UsageError as error:
            raise UsageError(f"--{name.replace('_', '-')}: {error}") from None
    return given


def _selection(given: Mapping[str, Any], target: Target) -> Selection:
    if given.get("latest") and given.get("all"):
        raise UsageError("give --latest or --all, not both")
    if given.get("latest") or given.get("all"):
        return Selection.ALL if given.get("all") else Selection.LATEST
    is_log = target.format is Format.CRAWL_LOG and not given.get("since")
    return Selection.EVERY_URL if is_log else Selection.KEPT
