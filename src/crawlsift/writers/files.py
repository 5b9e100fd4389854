"""Files and folders that appear whole or not at all."""

import errno
import gzip
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, cast

from crawlsift.errors import CrawlsiftError
from crawlsift.store.collection import STORAGE_ERRORS
from crawlsift.store.sqlite import file_lock
from crawlsift.wire.compression import zstd

_DRAFT_SUFFIX = ".partial"
_LOCK, _DRAFT = "crawlsift.lock", "draft"
_REPLACED = "replaced"


@contextmanager
def new_file(path: Path | None) -> Iterator[IO[bytes]]:
    """Without a path, this is standard output."""
    with _naming_failures(path or "the output"):
        if path is None:
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
        elif path.exists() and not path.is_file():  # A pipe or a device must not be replaced.
            with path.open("wb") as file:
                yield file
        else:
            with _taking_the_place_of(path) as partial, partial.open("wb") as file:
                yield file


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    with _naming_failures(path):
        if path.exists() and (not path.is_dir() or any(path.iterdir())):
            raise CrawlsiftError(f"{path} is there already; name a new or empty folder")
        with _taking_the_place_of(path) as partial:
            partial.mkdir()
            yield partial
            if path.is_dir():
                path.resolve().rmdir()


@contextmanager
def replacing_folder(path: Path, own_names: re.Pattern[str]) -> Iterator[Path]:
    """Takes the place of a file, or of a folder that holds only files with such names."""

    def check() -> None:
        if path.is_dir():
            for name in (each.name for each in path.iterdir()):
                if not (own_names.fullmatch(name) or name == ".DS_Store"):
                    raise CrawlsiftError(f"{path} holds {name}; name a new or empty folder")
        elif path.exists() and not path.is_file():
            raise CrawlsiftError(f"{path} is a pipe or a device; name a folder")

    with _naming_failures(path):
        check()
        with _taking_the_place_of(path) as partial:
            partial.mkdir()
            yield partial
            check()
            if path.exists():  # In one step, since half of the old files would pass for all.
                path.resolve().rename(partial.with_name(_REPLACED))


@contextmanager
def compressing(file: IO[bytes], compression: str) -> Iterator[IO[bytes]]:
    if compression == ".gz":
        # Without name and time in the header, the same records give the same bytes.
        with gzip.GzipFile("", "wb", 6, file, mtime=0) as gzipped:
            yield cast("IO[bytes]", gzipped)
    elif compression == ".zst":
        options: dict[int, int] = {zstd.CompressionParameter.checksum_flag: 1}
        with zstd.ZstdFile(file, "wb", options=options) as packed:
            packed.write(b"")  # A file without a frame is an error to the zstd command.
            yield cast("IO[bytes]", packed)
    else:
        yield file


@contextmanager
def _taking_the_place_of(path: Path) -> Iterator[Path]:
    """The draft lies in a folder with a lock, which tells a later writer if this one was killed."""
    path = path.resolve()
    _remove_abandoned_drafts(path)
    folder = Path(tempfile.mkdtemp(_DRAFT_SUFFIX, f"{path.name[:40]}.", path.parent))
    try:
        with ExitStack() as lock:
            with suppress(*STORAGE_ERRORS):  # Some network drives have no locks.
                lock.enter_context(file_lock(folder / _LOCK, patience=1))
            yield folder / _DRAFT
            (folder / _DRAFT).replace(path)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _remove_abandoned_drafts(path: Path) -> None:
    """Those of any output in the same folder, since a nightly export has a new name each time."""
    abandoned = []
    for draft in path.parent.glob(f"*{_DRAFT_SUFFIX}"):
        with suppress(*STORAGE_ERRORS):
            # Until the draft is there, a free lock may be one that its writer is about to take.
            if (draft / _DRAFT).exists() and (draft / _LOCK).exists():
                with file_lock(draft / _LOCK) as is_free:
                    abandoned += [draft] * is_free
            # Drafts of format 1's release have no lock, and are hidden.
            elif re.fullmatch(rf"\.{re.escape(path.name)}\.\d+{_DRAFT_SUFFIX}", draft.name):
                abandoned.append(draft)
    for draft in abandoned:
        shutil.rmtree(draft, ignore_errors=True)
        with suppress(OSError):
            draft.unlink()


@contextmanager
def _naming_failures(target: Path | str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        # That is how Windows tells of a pipe whose reader has gone.
        if sys.platform == "win32" and error.errno == errno.EINVAL and not isinstance(target, Path):
            raise BrokenPipeError from error
        raise CrawlsiftError(f"cannot write {target}: {error.strerror or error}") from error
