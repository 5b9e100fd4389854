"""The sheet of an Excel workbook (ECMA-376) that holds the URLs.

openpyxl finds no sheet in a Strict workbook, and gives hyperlinks only by building the whole
workbook, where one merged range can fill the memory. So the parts are streamed, on a budget.
"""

import io
import posixpath
import re
import zipfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError, iterparse

from crawlsift.errors import UsageError
from crawlsift.options.url_lists.sheet import (
    Sheet,
    SheetRow,
    heading_rank,
    is_comment,
    is_url,
    tidy_cell,
)

MAX_UNPACKED_SIZE = 2**26
# Sheets may share a part, cells may share a text, and a far column implies those before it.
_LIMITS = {
    "bytes when unpacked": MAX_UNPACKED_SIZE,
    "XML elements": 3_000_000,
    "cells": 2_000_000,
    "characters in its cells": 2**26,
}
_MOST_COLUMNS = 256
_DEEPEST_ELEMENT = 64
_REFERENCE = re.compile(r"\$?([A-Z]{1,3})\$?(\d{1,7})")
_ESCAPE = re.compile(r"_x(00[0-9A-F]{2})_")
# zipfile raises RuntimeError for an encrypted member, and its subclass for an unknown method.
_DAMAGE = (
    LookupError,
    ValueError,
    ParseError,
    EOFError,
    RuntimeError,
    zipfile.BadZipFile,
    zlib.error,
)

_Cells = defaultdict[int, dict[int, str]]
"""Texts by row and column, both from 1."""


def workbook_sheet(name: str, content: bytes) -> Sheet:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            sheets = dict(_Workbook(name, archive).visible_sheets())
    except UsageError:
        raise
    except _DAMAGE as error:
        raise UsageError(f"{name} is a damaged workbook ({error!s:.200}); save it again") from error
    titles = [t for t, rows in sheets.items() if any(is_url(c) for row in rows for c in row.cells)]
    if not titles:
        raise UsageError(f"{name}: no visible sheet holds a URL")
    best = max(map(heading_rank, titles))
    chosen = [title for title in titles if heading_rank(title) == best]
    if len(titles) > 1 and (len(chosen) > 1 or best < 2):
        raise UsageError(
            f"{name}: there are URLs in the sheets {' and '.join(map(repr, titles[:5]))};"
            " name the one to use 'seeds'"
        )
    return Sheet(f"{name}, sheet {chosen[0]!r}, row", sheets[chosen[0]])


class _Workbook:
    def __init__(self, name: str, archive: zipfile.ZipFile) -> None:
        self._name = name
        self._archive = archive
        self._spent: Counter[str] = Counter()
        # Names of parts ignore case, and some writers use backslashes.
        self._parts = {
            part.filename.replace("\\", "/").lower(): part for part in archive.infolist()
        }

    def visible_sheets(self) -> Iterator[tuple[str, list[SheetRow]]]:
        book = next(iter(self._related_parts("", "officeDocument").values()), "")
        if not (book.startswith("xl/") and book.endswith(".xml")):
            raise UsageError(f"{self._name} is no Excel workbook; save it as text, CSV or xlsx")
        # Some writers name a table of strings that they had no use for, and leave it out.
        tables = self._parts.keys() & self._related_parts(book, "sharedStrings").values()
        strings = [_text_of(item) for table in tables for item in self._elements(table, "si")]
        paths = self._related_parts(book, "worksheet")
        for sheet in self._elements(book, "sheet"):
            path = paths.get(_relation_id(sheet))
            if path and sheet.get("state", "visible") == "visible":
                yield sheet.get("name", ""), list(self._rows(self._cells(path, strings)))

    def _rows(self, cells: _Cells) -> Iterator[SheetRow]:
        for number, texts in sorted(cells.items()):
            self._spend("cells", width := max(texts))
            row = [texts.get(column, "") for column in range(1, width + 1)]
            if any(row) and not is_comment(row):
                yield SheetRow(number, row)

    def _cells(self, path: str, strings: list[str]) -> _Cells:
        cells: _Cells = defaultdict(dict)
        links = self._relations(path, "hyperlink")
        number = 0

        def put(number: int, column: int, text: str, link: str) -> None:
            self._spend("characters in its cells", len(text) + len(link))
            if column <= _MOST_COLUMNS and (target := _target(tidy_cell(text), tidy_cell(link))):
                cells[number][column] = target

        for element in self._elements(path, "row", "hyperlink"):
            if element.tag == "row":
                number, column = int(element.get("r", "").removesuffix(".0") or number + 1), 0
                for cell in element.iterfind("c"):
                    column = _place(cell.attrib["r"])[1] if "r" in cell.attrib else column + 1
                    put(number, column, _value(cell, strings), f"={cell.findtext('f', '')}")
            else:
                row, column = _place(element.attrib["ref"])
                text = cells.get(row, {}).get(column, "")
                put(row, column, text, links.get(_relation_id(element), ""))
        return cells

    def _related_parts(self, path: str, kind: str) -> dict[str, str]:
        folder = posixpath.dirname(f"/{path}")
        return {
            key: posixpath.normpath(posixpath.join(folder, target)).lstrip("/").lower()
            for key, target in self._relations(path, kind).items()
        }

    def _relations(self, path: str, kind: str) -> dict[str, str]:
        """Return the targets of a part's relationships of one kind, by their ids."""
        folder, name = posixpath.split(path)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        return {
            relation.attrib["Id"]: relation.attrib["Target"]
            for relation in (
                self._elements(listing, "Relationship") if listing in self._parts else ()
            )
            if relation.attrib["Type"].endswith(f"/{kind}")
        }

    def _elements(self, path: str, *tags: str) -> Iterator[Element]:
        """Yield a part's elements with these tags. Namespaces vary, and are dropped."""
        self._spend("bytes when unpacked", self._parts[path].file_size)
        if self._parts[path].compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError(f"{path} is packed in a way that workbooks are not")
        with self._archive.open(self._parts[path]) as part:
            xml, depth = part.read(self._parts[path].file_size), 0
        if b"<!DOCTYPE" in xml.replace(b"\0", b""):
            raise ValueError(f"{path} has a document type, whose entities could grow without end")
        for event, element in iterparse(io.BytesIO(xml), ("start", "end")):
            if event == "start":
                self._spend("XML elements", 1)
                if (depth := depth + 1) > _DEEPEST_ELEMENT:
                    raise ValueError(f"{path} is nested over {_DEEPEST_ELEMENT} deep")
                continue
            depth -= 1
            element.tag = element.tag.rpartition("}")[2]
            if element.tag in tags:
                yield element
                element.clear()

    def _spend(self, what: str, amount: int) -> None:
        self._spent[what] += amount
        if self._spent[what] > _LIMITS[what]:
            raise UsageError(f"{self._name} has over {_LIMITS[what]:,} {what}; save it as CSV")


def _value(cell: Element, strings: list[str]) -> str:
    if (inline := cell.find("is")) is not None:
        return _text_of(inline)
    value = cell.findtext("v", "")
    return strings[int(value)] if value and cell.get("t") == "s" else value


def _text_of(string: Element) -> str:
    """Join the runs of a text, without the pronunciation that Japanese ones carry."""
    runs = (
        part.text if part.tag == "t" else part.findtext("t") for part in string if part.tag != "rPh"
    )
    return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), "".join(filter(None, runs)))


def _place(reference: str) -> tuple[int, int]:
    """Return the row and column of a cell, or of a range's first."""
    if (match := _REFERENCE.match(reference.upper())) is None:
        raise ValueError(f"{reference!r} names no cell")
    column = 0
    for letter in match[1]:
        column = 26 * column + ord(letter) - ord("A") + 1
    return int(match[2]), column


def _relation_id(element: Element) -> str:
    return next((value for name, value in element.items() if name.endswith("}id")), "")


def _target(text: str, link: str) -> str:
    """Excel keeps a cell's old link when a new URL is typed over it, so a whole URL wins."""
    is_whole = "://" in text and is_url(text) and not text.endswith(("…", "..."))
    return link if is_url(link) and "://" in link and not is_whole and text[:1] != "#" else text
