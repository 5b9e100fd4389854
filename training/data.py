"""The labelled pages that the models learn from.

The model cards in docs/methods name their sources and layout.
"""

import argparse
import json
import lzma
import os
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from crawlsift.analysis.document import Document, parse_document

Record = dict[str, Any]

HELD_OUT_FOLDS = 5


def data_folder(description: str) -> Path:
    parser = argparse.ArgumentParser(description=description)
    default = os.environ.get("CRAWLSIFT_DATA")
    parser.add_argument("data", type=Path, nargs="?" if default else None, default=default)
    return Path(parser.parse_args().data)


def read_records(path: Path) -> Iterator[Record]:
    with lzma.open(path, "rb") as lines:
        yield from map(json.loads, lines)


def parse(record: Record) -> Document:
    return parse_document(record["html"].encode(errors="replace"), charset="utf-8")


def fold_of(group: str) -> int:
    """Pages of one site or template always share a fold."""
    return zlib.crc32(group.removeprefix("www.").encode()) % HELD_OUT_FOLDS
