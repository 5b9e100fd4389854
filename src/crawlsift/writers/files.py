"""Files and folders that appear whole or not at all."""

import errno
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from crawlsift.errors import CrawlsiftError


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
def _taking_the_place_of(path: Path) -> Iterator[Path]:
    path = path.resolve()
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        if partial.is_dir():
            shutil.rmtree(partial)
        partial.unlink(missing_ok=True)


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
