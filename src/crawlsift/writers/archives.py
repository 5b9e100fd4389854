"""The exports that replay tools open: WARC, WACZ and CDXJ."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, NamedTuple

from crawlsift.page import Page, WarcLocation
from crawlsift.store.collection import Collection
from crawlsift.store.rereading import source_of
from crawlsift.writers.cdxj import CdxjIndex
from crawlsift.writers.formats import Format, Target
from crawlsift.writers.replay import ReplayPart
from crawlsift.writers.wacz import open_wacz
from crawlsift.writers.warc import WarcExport


class ArchiveOutput(NamedTuple):
    write: Callable[[ReplayPart], object]
    list_page: Callable[[Page], object] = lambda _: None
    can_hold: Callable[[ReplayPart], object] = lambda _: True


@contextmanager
def open_archive(
    collection: Collection, file: IO[bytes], target: Target
) -> Iterator[ArchiveOutput]:
    if target.format is Format.WACZ:
        with open_wacz(collection, file) as wacz:
            yield ArchiveOutput(wacz.write, wacz.list_page)
    elif target.format is Format.WARC:
        is_gzipped = bool(target.compression)
        with closing(WarcExport(collection, file, is_gzipped=is_gzipped)) as warc:
            yield ArchiveOutput(warc.write)
    else:
        with closing(CdxjIndex()) as index:

            def add(part: ReplayPart) -> None:
                if location := _place_of(collection, part):
                    index.add(part.capture, location)

            yield ArchiveOutput(add, can_hold=lambda part: _place_of(collection, part))
            file.writelines(index.lines())


def _place_of(collection: Collection, part: ReplayPart) -> WarcLocation | None:
    """Return where a replay tool can read the payload in the files as they are, if it can."""
    location, source = part.holder.warc, source_of(collection, part.holder)
    if not (location and location.length and source) or source.members or source.is_pipe:
        return None
    if ".zst" in source.path.name:
        return None
    if not isinstance(source.path, Path):
        return replace(location, file=source.name)
    is_own = source.path.parent == collection.archive_folder
    return replace(location, file=Path(location.file).name if is_own else str(source.path))
