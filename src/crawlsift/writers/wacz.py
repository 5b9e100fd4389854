"""WACZ 1.1.1: a WARC, its index and a list of its pages, in one ZIP file."""

import gzip
import hashlib
import json
import shutil
import struct
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from io import RawIOBase
from typing import IO, Any, cast

from crawlsift.page import Page
from crawlsift.store.collection import Collection
from crawlsift.version import SOFTWARE
from crawlsift.writers.cdxj import CdxjIndex
from crawlsift.writers.json_lines import json_line
from crawlsift.writers.replay import ReplayPart
from crawlsift.writers.warc import UNDATED, WarcExport

_WARC_NAME = "data.warc.gz"
_INDEX_NAME = "index.cdx.gz"
# A reader fetches one block of the index for each look-up.
_LINES_IN_A_BLOCK = 1000
# Sizes are unknown when a member starts, so its local header has a ZIP64 field. ReplayWeb.page
# looks for that only if the central header has some extra field too: here, ZIP's earliest date.
_EXTENDED_TIMESTAMP = struct.pack("<2sHBI", b"UT", 5, 1, 315_532_800)


class WaczExport:
    """No date in it is that of the export, so that the same input gives the same bytes."""

    def __init__(self, warc: WarcExport, index: CdxjIndex, pages: IO[bytes]) -> None:
        self.latest = UNDATED
        self._warc = warc
        self._index = index
        self._pages = pages
        pages.write(json_line({"format": "json-pages-1.0", "id": "pages", "title": "Pages"}))

    def write(self, part: ReplayPart) -> None:
        written = self._warc.write(part)
        assert written.warc is not None
        self._index.add(written, replace(written.warc, file=_WARC_NAME))
        self.latest = max(self.latest, part.capture.fetched_at or UNDATED)

    def list_page(self, page: Page) -> None:
        moment = f"{page.fetched_at or UNDATED:%Y-%m-%dT%H:%M:%SZ}"
        entry = {"id": page.id, "url": page.url, "ts": moment, "title": page.title or page.url}
        self._pages.write(json_line(entry | {"text": page.text or ""}))


@contextmanager
def open_wacz(collection: Collection, file: IO[bytes]) -> Iterator[WaczExport]:
    with ExitStack() as stack:
        package = _Package(stack.enter_context(zipfile.ZipFile(file, "w")))
        index = stack.enter_context(closing(CdxjIndex(with_aliases=True)))
        pages = stack.enter_context(tempfile.TemporaryFile())
        with (
            package.member(f"archive/{_WARC_NAME}") as member,
            closing(WarcExport(collection, member, is_gzipped=True)) as warc,
        ):
            yield (export := WaczExport(warc, index, pages))
        _write_index(package, index.blocks(_LINES_IN_A_BLOCK))
        with package.member("pages/pages.jsonl") as member:
            pages.seek(0)
            shutil.copyfileobj(pages, member)
        package.describe(title=collection.path.resolve().name, created=export.latest.isoformat())


def _write_index(package: "_Package", blocks: Iterator[list[bytes]]) -> None:
    """Write it in gzipped blocks, and beside it where each block starts."""
    starts = [f"!meta 0 {json.dumps({'format': 'cdxj-gzip-1.0', 'filename': _INDEX_NAME})}\n"]
    offset = 0
    with package.member(f"indexes/{_INDEX_NAME}") as member:
        for block in blocks:
            packed = gzip.compress(b"".join(block), 6, mtime=0)
            place = {"offset": offset, "length": len(packed), "digest": _hash(packed)}
            key, moment, _ = block[0].decode().split(" ", 2)
            starts.append(f"{key} {moment} {json.dumps(place)}\n")
            offset += member.write(packed)
        if not offset:
            member.write(gzip.compress(b"", mtime=0))
    with package.member("indexes/index.idx") as member:
        member.write("".join(starts).encode())


class _Package:
    """Readers fetch ranges of the members, so none but the list of pages is compressed."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._resources: list[dict[str, Any]] = []

    @contextmanager
    def member(self, path: str) -> Iterator[IO[bytes]]:
        with self._archive.open(_entry(path), "w", force_zip64=True) as file:
            yield cast("IO[bytes]", measured := _Measured(file))
        digest = f"sha256:{measured.digest.hexdigest()}"
        name = path.rpartition("/")[2]
        self._resources.append({"name": name, "path": path, "hash": digest, "bytes": measured.size})

    def describe(self, **about: str) -> None:
        description = {
            "profile": "data-package",
            "wacz_version": "1.1.1",
            "software": SOFTWARE,
            **about,
            "resources": self._resources,
        }
        text = json.dumps(description, indent=2).encode()
        digest = {"path": "datapackage.json", "hash": _hash(text)}
        self._archive.writestr(_entry("datapackage.json"), text)
        self._archive.writestr(_entry("datapackage-digest.json"), json.dumps(digest, indent=2))


class _Measured(RawIOBase):
    def __init__(self, file: IO[bytes]) -> None:
        self.digest = hashlib.sha256()
        self.size = 0
        self._file = file

    def write(self, data: Any, /) -> int:
        self.digest.update(data)
        self.size += len(data)
        return self._file.write(data)


def _entry(path: str) -> zipfile.ZipInfo:
    entry = zipfile.ZipInfo(path)
    entry.extra = _EXTENDED_TIMESTAMP
    entry.external_attr = 0o100644 << 16
    entry.compress_type = zipfile.ZIP_DEFLATED if path.startswith("pages/") else zipfile.ZIP_STORED
    return entry


def _hash(data: bytes) -> str:
    return f"sha256:{hashlib.sha256(data).hexdigest()}"
