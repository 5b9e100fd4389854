"""Gathering seeds from arguments and files."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from crawlsift.errors import UsageError
from crawlsift.frontier.seeds import SeedList, parse_seeds, seed_file_entries


def gather_seeds(
    arguments: Iterable[str], files: Iterable[Path], other_schemes: Sequence[str]
) -> SeedList:
    """A file named ``-`` is standard input."""
    entries = [(f"seed {number}", text) for number, text in enumerate(arguments, start=1)]
    for path in files:
        try:
            content = sys.stdin.buffer.read() if str(path) == "-" else path.read_bytes()
        except OSError as error:
            raise UsageError(f"cannot read the seed file {path}: {error.strerror}") from error
        entries += seed_file_entries(str(path), content)
    return parse_seeds(entries, other_schemes)
