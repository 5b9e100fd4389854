"""Gathering seeds from arguments and files."""

import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from crawlsift.errors import UsageError
from crawlsift.options import values
from crawlsift.options.url_lists import MAX_LIST_SIZE, list_entries
from crawlsift.seeds import BadSeed, ListEntry, SeedList, parse_seeds
from crawlsift.urls import duplicate_key, without_fragment

# Taken for a host, "seeds.csv" would stay in the collection as a seed that can never be reached.
_LIST_NAME = re.compile(r"(?!\w+://)(?:[.~]*/|[^./:]+/|\w:\\)*[^/]+\.(?:txt|[ct]sv|xlsx?)", re.I)


def gather_seeds(
    arguments: Iterable[str],
    files: Iterable[Path],
    other_schemes: Sequence[str],
    settings: Mapping[str, Mapping[str, object]] | None = None,
    *,
    keeps_routes: bool = False,
) -> SeedList:
    """A file named ``-`` is standard input. ``settings`` are by seed, in any spelling."""
    entries: list[ListEntry | BadSeed] = []
    for number, text in enumerate(arguments, start=1):
        if _LIST_NAME.fullmatch(text):
            raise UsageError(f"{text} is a file's name and no URL; give a list with --seed-file")
        entries.append((f"seed {number}", text))
    for path in files:
        entries += list_entries("standard input" if str(path) == "-" else str(path), _read(path))
    seeds = parse_seeds(entries, other_schemes, keeps_routes=keeps_routes)
    if not settings:
        return seeds
    spelled = str if keeps_routes else without_fragment
    by_key = {duplicate_key(spelled(url)): own for url, own in settings.items()}
    own_settings = {url: own for url in seeds.urls if (own := by_key.get(duplicate_key(url)))}
    return replace(seeds, settings=own_settings)


def _read(path: Path) -> bytes:
    try:
        if str(path) == "-":
            return sys.stdin.buffer.read(MAX_LIST_SIZE + 1)
        with values.path(path).open("rb") as file:
            return file.read(MAX_LIST_SIZE + 1)
    except OSError as error:
        raise UsageError(f"cannot read the seed file {path}: {error.strerror}") from error
