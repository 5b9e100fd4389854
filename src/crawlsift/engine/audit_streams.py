"""An audit's pipes and downloads. Each is looked at only in its turn, since a list may be long."""

from collections.abc import Generator, Sequence
from functools import partial
from pathlib import Path

from crawlsift.engine.archive_source import Lull
from crawlsift.engine.background import awaited
from crawlsift.store.files import SourceLedger
from crawlsift.streams.downloads import Download
from crawlsift.streams.lists import local_entries, read_list, remote_entries
from crawlsift.streams.pipes import Pipe
from crawlsift.warc.sources import InputFile, SourceError, has_source_name

_MOST_SPOOLS = 4
# So many failures in a row tell of a server that is down, or else of a list with wrong paths.
_MOST_OUTAGES, _MOST_FAILURES = 3, 50


class AuditStreams:
    def __init__(self, ledger: SourceLedger, settings_digest: str) -> None:
        self._ledger, self._settings_digest = ledger, settings_digest
        self._finished = ledger.finished_downloads()
        self._spooled: list[Download | Pipe] = []
        self._outages = self._failures = 0

    @property
    def is_hopeless(self) -> bool:
        return self._outages >= _MOST_OUTAGES or self._failures >= _MOST_FAILURES

    def note_failure(self, error: SourceError) -> None:
        self._outages += error.may_pass
        self._failures += 1

    def finished(
        self, stream: Download | Pipe, *, is_listed: bool
    ) -> Generator[Lull, None, list[InputFile]]:
        """Return what an earlier audit has read of it, if that is all and it has not changed."""
        fingerprint, members = self._finished.get(stream.name, ("", []))
        if not (isinstance(stream, Download) and fingerprint.endswith(self._settings_digest)):
            return []
        # Continuing a list of 90,000 files must not begin with as many requests.
        version = None if is_listed else (yield from awaited(stream.look))
        if version and self._fingerprint(version) != fingerprint:
            return []
        self._ledger.attach(stream)
        return [InputFile(stream, each) for each in members]

    def listed_in(
        self, stream: Download | Pipe
    ) -> Generator[Lull, None, Sequence[str | Path] | None]:
        """Return None unless it is a list."""
        if has_source_name(stream.name.partition("?")[0]):
            return None
        return (yield from awaited(partial(_entries, stream)))

    def open(self, stream: Download | Pipe) -> Generator[Lull, None, list[InputFile]]:
        """Register it, and the archives in it."""
        if len(self._spooled) >= _MOST_SPOOLS:
            yield Lull.FLUSH  # Judging a page may take another look at its record.
            while self._spooled:
                self._spooled.pop().release()
        self._spooled.append(stream)
        if isinstance(stream, Pipe):
            stream.name = self._ledger.unused_name(stream.name)
        sources = yield from awaited(InputFile(stream).unwrap)
        version = stream.version if isinstance(stream, Download) else None
        for source in sources:
            self._ledger.register(source.name, stream, self._fingerprint(version))
            if version and not version.mark:
                self._ledger.start_over(source.name)  # Nothing tells that it is the same file.
        self._outages = self._failures = 0
        return sources

    def _fingerprint(self, version: object) -> str:
        return f"{version} {self._settings_digest}"


def _entries(stream: Download | Pipe) -> Sequence[str | Path] | None:
    with stream.open() as file:
        entries = read_list(file, stream.name)
    if entries is None:
        return None
    stream.release()
    if isinstance(stream, Download):
        return remote_entries(entries, stream)
    return local_entries(entries, stream.name, Path.cwd())
