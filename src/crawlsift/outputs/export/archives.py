"""The exports that replay tools open: WARC, WACZ and CDXJ."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, NamedTuple

from crawlsift.outputs.export.cdxj import CdxjIndex
from crawlsift.outputs.export.formats import Format, Target
from crawlsift.outputs.export.replay import Part
from crawlsift.outputs.export.wacz import open_wacz
from crawlsift.outputs.export.warc import WarcExport
from crawlsift.outputs.rereading import source_of
from crawlsift.page import Page, WarcLocation
from crawlsift.store.collection import Collection


class Archive(NamedTuple):
    write: Callable[[Part], object]
    list_page: Callable[[Page], object] = lambda _: None
    can_hold: Callable[[Part], object] = lambda _: True


@contextmanager
def open_archive(collection: Collection, file: IO[bytes], target: Target) -> Iterator[Archive]:
    if target.format is Format.WACZ:
        with open_wacz(collection, file) as wacz:
            yield Archive(wacz.write, wacz.list_page)
    elif target.format is Format.WARC:
        with closing(WarcExport(collection, file, is_gzipped=target.is_gzipped)) as warc:
            yield Archive(warc.write)
    else:
        with closing(CdxjIndex()) as index:

            def add(part: Part) -> None:
                if location := _place_of(collection, part):
                    index.add(part.capture, location)

            yield Archive(add, can_hold=lambda part: _place_of(collection, part))
            file.writelines(index.lines())


def _place_of(collection: Collection, part: Part) -> WarcLocation | None:
    """Return where a replay tool can read the payload in the files as they are, if it can."""
    location, source = part.holder.warc, source_of(collection, part.holder)
    if (
        not (location and location.length and source)
        or source.members
        or ".zst" in source.path.name
    ):
        return None
    is_own = source.path.parent == collection.archive_folder
    return replace(location, file=Path(location.file).name if is_own else str(source.path))
