"""From what a user names to a path, a download or a pipe."""

import io
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import IO, cast
from urllib.parse import urlsplit

from crawlsift.errors import UsageError
from crawlsift.streams.addresses import is_url, public_name
from crawlsift.streams.downloads import Download
from crawlsift.streams.pipes import Pipe

SourceArgument = str | os.PathLike[str] | IO[bytes]
Input = Path | Download | Pipe


def input_of(given: SourceArgument, timeout: float) -> Input:
    if hasattr(given, "read") and not isinstance(given, os.PathLike):
        return _open_file(cast("IO[bytes]", given))
    if isinstance(given, str):
        if given.lower().startswith("file://"):
            from urllib.request import url2pathname

            given = url2pathname(urlsplit(given).path)
        elif is_url(given):
            return Download(given, timeout)
        elif given == "-" and not Path(given).exists():
            return _standard_input()
    path = Path(os.path.expanduser(given))  # noqa: PTH111, as Path's fails on "~$list"
    with suppress(OSError):  # Reading it will report why.
        if path.is_fifo() or path.is_socket() or path.is_char_device():
            return Pipe(str(path), path.absolute())
    return path


def _standard_input() -> Pipe:
    if sys.stdin is None or sys.stdin.isatty():
        raise UsageError("- reads an archive from standard input; pipe one into it")
    # Python cannot exit while a thread waits in the buffered one.
    return Pipe("standard input", getattr(sys.stdin.buffer, "raw", sys.stdin.buffer))


def _open_file(file: IO[bytes]) -> Path | Pipe:
    """A plain file at its start goes by its path, under which its records can be read again."""
    if isinstance(file, io.TextIOBase):
        raise UsageError('an archive must be opened as bytes, with the mode "rb"')
    if sys.stdin and file is getattr(sys.stdin, "buffer", None):
        return _standard_input()
    name = getattr(file, "name", None)
    if not isinstance(name, str) or not name:
        return Pipe("open file", file)
    if type(file) in (io.BufferedReader, io.FileIO):
        with suppress(OSError, ValueError):
            is_named = os.path.samestat(os.fstat(file.fileno()), Path(name).stat())
            if is_named and Path(name).is_file() and file.tell() == 0:
                return Path(name)
    return Pipe(public_name(name) if is_url(name) else f"open file {name}", file)
