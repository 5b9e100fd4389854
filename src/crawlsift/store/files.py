"""How far each file has been taken into the database."""

import json
import os
from collections.abc import Container, Iterable
from contextlib import suppress
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import NamedTuple

from crawlsift.events import Signature
from crawlsift.page import WarcLocation
from crawlsift.store.database import LONGEST_NAME, Database
from crawlsift.streams.addresses import is_url
from crawlsift.streams.downloads import Download
from crawlsift.streams.inputs import Input
from crawlsift.streams.pipes import Pipe
from crawlsift.warc.segments import LACKS_SEGMENT
from crawlsift.warc.sources import InputFile, Segments
from crawlsift.warc.unpacking import Damage
from crawlsift.warc.writer import OPEN_SUFFIX

# A shared store lists the WARCs of all machines. An empty file in here marks each of this folder's.
_WRITTEN_HERE = "state/written"
# With the name of a WACZ file, the name of a note.
_SIGNATURE_OF = "signature of "
# The column `path` has an absolute path, a URL without its credentials, or this and a pipe's name.
_PIPE = "pipe:"
_MOST_OPEN_DOWNLOADS = 4


class ArchiveLoss(NamedTuple):
    size: int | None
    """None if the file is gone."""
    recorded_size: int


class ArchiveLedger:
    """The collection's own WARCs, each with the offset up to which it is committed."""

    def __init__(self, database: Database, folder: Path) -> None:
        self._database, self._folder = database, folder

    def offsets(self) -> dict[str, int]:
        return dict(self._database.execute("SELECT name, settled FROM archives"))

    def put_offset(self, name: str, end: int) -> None:
        self._database.execute(
            """INSERT INTO archives VALUES (?, ?)
               ON CONFLICT (name) DO UPDATE SET settled = excluded.settled""",
            (name, end),
        )
        if self._database.is_shared:
            self._mark(name).parent.mkdir(parents=True, exist_ok=True)
            self._mark(name).touch()

    def losses(self) -> dict[str, ArchiveLoss]:
        """Return the files that are gone, or shorter than they were."""
        losses = {}
        for name, recorded in sorted(self.offsets().items()):
            size = self._size(name)
            is_elsewhere = self._database.is_shared and not self._mark(name).exists()
            if (size or 0) < recorded and not (size is None and is_elsewhere):
                losses[name] = ArchiveLoss(size, recorded)
        return losses

    @cached_property
    def known_losses(self) -> dict[str, ArchiveLoss]:
        """As they were when first asked for, which spares each capture a look at the disk."""
        return self.losses()

    def has_lost(self, location: WarcLocation | None) -> bool:
        if location is None or (loss := self.known_losses.get(location.file)) is None:
            return False
        return location.offset + (location.length or 1) > (loss.size or 0)

    def _size(self, name: str) -> int | None:
        # In this order, since its writer may seal it meanwhile.
        for spelling in (name + OPEN_SUFFIX, name):
            with suppress(FileNotFoundError, NotADirectoryError):
                return (self._folder / spelling).stat().st_size
        return None

    def _mark(self, name: str) -> Path:
        return self._folder / _WRITTEN_HERE / Path(name).stem


class SourceProgress(NamedTuple):
    position: int
    has_records: bool
    finished: bool


class SourceLedger:
    """The files that audits read."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.segments = Segments(self.inputs)
        self.out_of_reach: dict[str, str] = {}
        """Why records could not be read again, by the name of their download or pipe."""
        self._streams: dict[str, Download | Pipe] = {}
        self._in_use: list[Download] = []

    def attach(self, stream: Download | Pipe) -> None:
        """While the collection is open, records are read again with the credentials given."""
        self._streams[_place(stream)] = stream

    def register(self, name: str, origin: Input, fingerprint: str) -> bool:
        """Note a file, and return whether it is new or has changed. If so, it starts over."""
        if not isinstance(origin, Path):
            self.attach(origin)
        changed = self._database.execute(
            """INSERT INTO sources (name, path, fingerprint) VALUES (?, ?, ?)
               ON CONFLICT (name) DO UPDATE
               SET fingerprint = excluded.fingerprint, position = 0,
                   has_records = FALSE, finished = FALSE
               WHERE sources.fingerprint != excluded.fingerprint""",
            (name, os.fsencode(_place(origin)), _PIPE if isinstance(origin, Pipe) else fingerprint),
        ).rowcount
        if changed:
            self._forget_findings(name)
        return bool(changed)

    def start_over_if_lacking_segments(self, names: Container[str]) -> None:
        query = "SELECT DISTINCT source FROM damage WHERE message LIKE ?"
        for (name,) in self._database.execute(query, (f"% {LACKS_SEGMENT} %",)).fetchall():
            if name in names:
                self.start_over(name)

    def start_over(self, name: str) -> None:
        self._forget_findings(name)
        self._database.execute(
            "UPDATE sources SET position = 0, finished = FALSE WHERE name = ?", (name,)
        )

    def _forget_findings(self, name: str) -> None:
        self._database.execute("DELETE FROM damage WHERE source = ?", (name,))
        self._database.execute("DELETE FROM notes WHERE name = ?", (_SIGNATURE_OF + name,))

    def start_over_if_finished(self) -> None:
        """Have everything read again, unless that is what an interrupted audit was doing."""
        others = f"fingerprint != '{_PIPE}'"
        query = f"SELECT 1 FROM sources WHERE NOT finished AND {others}"
        if not self._database.execute(query).fetchone():
            self._database.execute(
                f"UPDATE sources SET position = 0, finished = FALSE WHERE {others}"
            )

    def outside_origins(self, own_folder: str) -> list[Input]:
        """Return what was audited, but for the files named after the collection's own folder."""
        rows = self._database.execute(
            """SELECT path FROM sources WHERE substr(name, 1, length(:own)) != :own
               GROUP BY path ORDER BY min(id)""",
            {"own": f"{own_folder}/"},
        )
        return [self._origin(path) for (path,) in rows]

    def finished_downloads(self) -> dict[str, tuple[str, list[tuple[str, ...]]]]:
        """By name, the fingerprint of each that was read to its end, and the archives in it."""
        found: dict[str, tuple[str, list[tuple[str, ...]]]] = {}
        unfinished = set()
        query = "SELECT name, path, fingerprint, finished FROM sources ORDER BY id"
        for name, path, fingerprint, is_finished in self._database.execute(query):
            if is_url(url := os.fsdecode(path)):
                found.setdefault(url, (fingerprint, []))[1].append(_members(name, url))
                unfinished |= set() if is_finished else {url}
        return {url: found[url] for url in found.keys() - unfinished}

    def unused_name(self, name: str) -> str:
        """What comes through a pipe is never what came through it before."""
        query = "SELECT 1 FROM sources WHERE name = ?"
        names = (f"{name} ({number})" if number > 1 else name for number in count(1))
        return next(each for each in names if not self._database.execute(query, (each,)).fetchone())

    def names(self) -> list[str]:
        return [name for (name,) in self._database.execute("SELECT name FROM sources ORDER BY 1")]

    def inputs(self) -> list[InputFile]:
        rows = self._database.execute("SELECT name, path FROM sources")
        return [self._input(*row) for row in rows]

    def input_named(self, name: str) -> InputFile | None:
        row = self._database.execute("SELECT path FROM sources WHERE name = ?", (name,)).fetchone()
        source = self._input(name, row[0]) if row else None
        if source and isinstance(source.path, Download):
            self._in_use = [*(d for d in self._in_use if d is not source.path), source.path]
            if len(self._in_use) > _MOST_OPEN_DOWNLOADS:
                self._in_use.pop(0).release()
        return source

    def _input(self, name: str, stored_path: bytes) -> InputFile:
        origin = self._origin(stored_path)
        return InputFile(origin, _members(name, InputFile(origin).name))

    def _origin(self, stored_path: bytes) -> Input:
        place = os.fsdecode(stored_path)
        if place not in self._streams:
            if place.startswith(_PIPE):
                self.attach(Pipe(place.removeprefix(_PIPE)))
            elif is_url(place):
                self.attach(Download(place))
        return self._streams.get(place) or Path(place)

    def progress(self, name: str) -> SourceProgress:
        query = "SELECT position, has_records, finished FROM sources WHERE name = ?"
        return SourceProgress(*self._database.execute(query, (name,)).fetchone())

    def advance(self, name: str, position: int) -> None:
        self._database.execute(
            "UPDATE sources SET position = ?, has_records = TRUE WHERE name = ?", (position, name)
        )

    def finish(self, name: str) -> None:
        self._database.execute("UPDATE sources SET finished = TRUE WHERE name = ?", (name,))

    def put_damage(self, name: str, damage: Damage) -> None:
        self._database.execute(
            "INSERT INTO damage VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
            (name, damage.offset, damage.message[:LONGEST_NAME]),
        )

    def damage(self, name: str) -> list[Damage]:
        query = "SELECT position, message FROM damage WHERE source = ? ORDER BY position"
        return [Damage(*row) for row in self._database.execute(query, (name,))]

    def put_signature(self, signature: Signature) -> None:
        finding = {"status": signature.status, "detail": signature.detail}
        self._database.execute(
            """INSERT INTO notes VALUES (?, ?)
               ON CONFLICT (name) DO UPDATE SET value = excluded.value""",
            (_SIGNATURE_OF + signature.file, json.dumps(finding)),
        )

    def signatures(self, names: Iterable[str]) -> list[Signature]:
        """Return what was found of those that are WACZ files, the unsigned ones last."""
        query = "SELECT name, value FROM notes WHERE name LIKE ?"
        notes = dict(self._database.execute(query, (f"{_SIGNATURE_OF}%",)))
        stored = ((name, notes.get(_SIGNATURE_OF + name)) for name in names)
        found = (Signature(**json.loads(note), file=name) for name, note in stored if note)
        return sorted(found, key=lambda each: (each.status == "absent", each.status))


def _place(origin: Input) -> str:
    return str(origin) if isinstance(origin, Path) else _PIPE * origin.is_pipe + origin.name


def _members(name: str, outer_name: str) -> tuple[str, ...]:
    return tuple(name.removeprefix(outer_name).split("!")[1:])
