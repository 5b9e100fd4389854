"""The files that an audit reads: WARC, ARC, WACZ and HTML, alone or in folders."""

import os
import re
import zipfile
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property, partial
from pathlib import Path
from typing import IO, Protocol, cast

from crawlsift.capture import Capture, Truncation, content_id
from crawlsift.errors import CrawlsiftError
from crawlsift.events import Signature
from crawlsift.media import MHTML_TYPE, sniff_media_type
from crawlsift.page import Role
from crawlsift.rendering import Rendering
from crawlsift.warc.captures import read_captures
from crawlsift.warc.packages import Package
from crawlsift.warc.records import Record
from crawlsift.warc.segments import SegmentIndex, SegmentName
from crawlsift.warc.unpacking import Damage
from crawlsift.warc.zip_members import UNREADABLE, CheckedMember, open_member
from crawlsift.wire.codings import MAX_DECODED_SIZE
from crawlsift.wire.head import Headers

_ARCHIVE_NAME = re.compile(r"\.w?arc(?:\.gz|\.zstd?|\.lz4)?(?:\.open)?$", re.IGNORECASE)
_HTML_NAME = re.compile(r"\.(?:x?html?|shtml|mhtml?|mht)$", re.IGNORECASE)
_MHTML_START = re.compile(rb"^Content-Type:\s*multipart/related", re.IGNORECASE | re.MULTILINE)
_PDF_TYPE = "application/pdf"
_SCREENSHOT_SUFFIXES = (".png", ".jpg", ".jpeg")
_WACZ_NAME = re.compile(r"\.wacz$", re.IGNORECASE)
_LZ4_MAGIC = b"\x04\x22\x4d\x18"
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)  # On Windows, `fromtimestamp` knows no time before it.
_MAX_WACZ_NESTING = 2
NEIGHBOURS_SEARCHED = 2
"""On each side of a remote file, for a record's other segments. Each is a whole download."""
MAX_WACZ_MEMBERS = 2000
"""Archives in one WACZ. The whole directory is read anew for each of them."""


class SourceError(CrawlsiftError):
    """An archive's bytes were not to be had. Unlike damage, that says nothing of the archive."""

    def __init__(self, cause: str, offset: int = 0, *, may_pass: bool = False) -> None:
        super().__init__(cause)
        self.offset, self.may_pass = offset, may_pass


class Stream(Protocol):
    """A download or a pipe."""

    name: str
    is_pipe: bool

    def open(self, *, as_a_whole: bool = False) -> IO[bytes]:
        """A pipe forgets what lies far back, unless it is wanted as a whole."""


@dataclass(frozen=True, slots=True)
class InputFile:
    """A file, or a WARC inside a WACZ, which may itself lie inside a WACZ."""

    path: Path | Stream
    members: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        outer = os.fsencode(self.path if isinstance(self.path, Path) else self.path.name)
        return "!".join((outer.decode(errors="backslashreplace"), *self.members))

    @property
    def is_local(self) -> bool:
        return isinstance(self.path, Path)

    @property
    def is_pipe(self) -> bool:
        return not isinstance(self.path, Path) and self.path.is_pipe

    @property
    def may_be_warc(self) -> bool:
        name = self.name
        return not (_WACZ_NAME.search(name) or _HTML_NAME.search(name))

    def read(
        self, offset: int = 0, *, name: str | None = None, among: "Segments | None" = None
    ) -> Generator[Capture | Damage, None, None]:
        """Yield captures and damage from an offset on. Only a stream raises: SourceError."""
        for item in self._read(offset, name, among, is_audit=False):
            if not isinstance(item, Signature):
                yield item

    def audit(
        self, offset: int, name: str, among: "Segments | None"
    ) -> Generator[Capture | Damage | Signature, None, None]:
        """Read to the end, with all that may take a look at the whole file."""
        return self._read(offset, name, among, is_audit=True)

    def _read(
        self, offset: int, name: str | None, among: "Segments | None", *, is_audit: bool
    ) -> Generator[Capture | Damage | Signature, None, None]:
        try:
            with self.open(checked=is_audit) as file:
                start = file.read(1024)
                if start.startswith(b"PK"):
                    yield from self._check_package(file)
                    return
                file_fault = file.fault if isinstance(file, CheckedMember) else None
                if not start:
                    yield Damage(0, "the file is empty")
                elif start.startswith(_LZ4_MAGIC):
                    yield Damage(0, "LZ4 is not supported; unpack the file with `lz4 -d`")
                elif self._is_page(start):
                    yield _page_capture(self._saved_page(), start + file.read(MAX_DECODED_SIZE))
                else:
                    for item in read_captures(
                        file,
                        name or self.name,
                        offset,
                        find_segment=partial(among.find, self) if among else None,
                        seeks_requests=is_audit and not (self.is_pipe and not self.members),
                        file_fault=file_fault,
                    ):
                        if isinstance(item, Capture) and item.warc:
                            offset = item.warc.offset
                        yield item
                if file_fault and (fault := file_fault()):
                    yield Damage(0, fault)
        except UNREADABLE as error:
            yield Damage(offset, f"cannot be read: {getattr(error, 'strerror', None) or error}")

    def unwrap(self) -> list["InputFile"]:
        """Return the WARCs inside, if this is a WACZ, and then the source itself."""
        if len(self.members) >= _MAX_WACZ_NESTING:
            return [self]
        try:
            with self.open() as file:
                names = _archives_in(file) if file.read(2) == b"PK" else []
        except UNREADABLE:
            return [self]  # Reading it will report why.
        if len(names) > MAX_WACZ_MEMBERS:
            return [self]
        inner = [InputFile(self.path, (*self.members, name)) for name in names]
        return [source for member in inner for source in member.unwrap()] + [self]

    @contextmanager
    def open(self, *, checked: bool = False, as_a_whole: bool = False) -> Iterator[IO[bytes]]:
        with ExitStack() as stack:
            path = self.path
            file = path.open("rb") if isinstance(path, Path) else path.open(as_a_whole=as_a_whole)
            stack.enter_context(file)
            for depth, member in enumerate(self.members, 1):
                archive = stack.enter_context(zipfile.ZipFile(file))
                if checked and depth == len(self.members) and not _WACZ_NAME.search(member):
                    file = cast("IO[bytes]", Package(archive, file).open(member))
                else:
                    file = open_member(archive, file, member)
                stack.enter_context(file)
            yield file

    def _check_package(self, file: IO[bytes]) -> Iterator[Damage | Signature]:
        archives = _archives_in(file)
        if len(archives) > MAX_WACZ_MEMBERS:
            yield Damage(0, f"the WACZ holds over {MAX_WACZ_MEMBERS:,} archives; unzip it")
        elif archives and len(self.members) >= _MAX_WACZ_NESTING:
            nested = f"WACZ files are nested over {_MAX_WACZ_NESTING} deep; unzip the outer one"
            yield Damage(0, nested)
        else:
            if not archives:
                yield Damage(0, "the ZIP file holds no WARC")
            with zipfile.ZipFile(file) as archive:
                yield from Package(archive, file).check(set(filter(_ARCHIVE_NAME.search, archives)))

    def _is_page(self, start: bytes) -> bool:
        if self.members or start.startswith((b"WARC/", b"filedesc:")):
            return False
        if not self.is_local:  # Whatever its name, it may be a server's page for an error.
            return sniff_media_type(None, start) in ("text/html", _PDF_TYPE)
        if _ARCHIVE_NAME.search(self.path.name):
            return False
        return bool(_HTML_NAME.search(self.path.name)) or (
            sniff_media_type(None, start) in ("text/html", _PDF_TYPE)
        )

    def _saved_page(self) -> Path:
        if not isinstance(self.path, Path):
            raise SourceError("this is a web page, not an archive; `crawlsift check` judges those")
        return self.path


class Segments:
    """The segments in a set of files. None is searched until a segmented record turns up."""

    def __init__(self, files: Callable[[], Iterable[InputFile]]) -> None:
        self._files = files

    @cached_property
    def _indexes(self) -> dict[InputFile, SegmentIndex]:
        files = sorted(self._files(), key=lambda file: file.name)
        return {f: _segments_in(f) for f in files if f.may_be_warc and not f.is_pipe}

    def find(self, near: InputFile, name: SegmentName) -> Record | None:
        """Writers go on in the next file, so the search spreads from the one at hand."""
        own = self._indexes.setdefault(near, _segments_in(near))
        if found := own.find(name):
            return found
        files, indexes = list(self._indexes), list(self._indexes.values())
        here = indexes.index(own) + (0.25 if name.number > 1 else -0.25)
        for place in sorted(range(len(indexes)), key=lambda place: abs(place - here)):
            is_near = not near.is_local and abs(place - here) < NEIGHBOURS_SEARCHED + 0.5
            if not (files[place].is_local or is_near):
                continue
            with suppress(*UNREADABLE, KeyError):  # Its own audit reports a file that has gone.
                if found := indexes[place].find(name):
                    return found
        return None


def _segments_in(file: InputFile) -> SegmentIndex:
    return SegmentIndex(partial(file.open, as_a_whole=True))


def _page_capture(path: Path, body: bytes) -> Capture:
    beside = (path.with_suffix(suffix) for suffix in _SCREENSHOT_SUFFIXES)
    screenshot = next((each.read_bytes() for each in beside if each.is_file()), None)
    return Capture(
        record_id=content_id(body),
        url=path.absolute().as_uri(),
        fetched_at=_EPOCH + timedelta(seconds=int(path.stat().st_mtime)),
        role=Role.PAGE,
        headers=Headers((("content-type", _saved_type(body)),)),
        rendering=Rendering(screenshot=screenshot) if screenshot else None,
        body=body[:MAX_DECODED_SIZE],
        truncated=Truncation.LENGTH if len(body) > MAX_DECODED_SIZE else None,
    )


def _saved_type(body: bytes) -> str:
    if sniff_media_type(None, body[:1024]) == _PDF_TYPE:
        return _PDF_TYPE
    is_mhtml = not body.lstrip().startswith(b"<") and _MHTML_START.search(body, 0, 4096)
    return MHTML_TYPE if is_mhtml else "text/html"


def _archives_in(file: IO[bytes]) -> list[str]:
    with zipfile.ZipFile(file) as archive:
        names = {name for name in archive.namelist() if not name.startswith("__MACOSX/")}
    return sorted(name for name in names if _ARCHIVE_NAME.search(name) or _WACZ_NAME.search(name))


def has_source_name(name: str) -> bool:
    return any(pattern.search(name) for pattern in (_ARCHIVE_NAME, _WACZ_NAME, _HTML_NAME))


def find_sources(path: Path) -> Iterator[InputFile]:
    """Yield a file whatever its name, or a folder's files that are named like archives or pages."""
    if not path.is_dir():
        yield from InputFile(path).unwrap()
        return
    unreadable: list[OSError] = []
    for folder, subfolders, names in os.walk(path, onerror=unreadable.append):
        subfolders.sort()
        for name in sorted(names):
            # macOS leaves a "._" file of metadata beside each real one on foreign disks.
            if has_source_name(name) and not name.startswith("._"):
                yield from InputFile(Path(folder, name)).unwrap()
    yield from (InputFile(Path(error.filename)) for error in unreadable)
