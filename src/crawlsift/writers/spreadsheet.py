"""CSV in which text from the web stays text."""

import codecs
import csv
import io
import json
import re
from collections.abc import Iterable, Sequence
from typing import IO

# Spreadsheets pass over blanks before a formula, and some know the full-width signs too.
_MAY_BE_FORMULA = re.compile(r"[\t\r\n]|[\s\ufeff\x00-\x1f]*[=+\-@＝＋－＠]")
# CSV has no escapes, and is often shown in a terminal.
_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202d\u202e]")
_PLAIN_CELLS = re.compile(r"[a-z][!#-+\--~]*(?:,[a-z][!#-+\--~]*)*")


class CsvWriter:
    def __init__(self, file: IO[bytes], columns: Iterable[str], *, for_excel: bool = False) -> None:
        """Excel takes a file for UTF-8 only if it has a byte order mark, which programs dislike."""
        self._file = file
        file.write(codecs.BOM_UTF8 * for_excel + csv_line(columns))

    def write(self, values: Iterable[object]) -> None:
        self._file.write(csv_line(values))

    def write_line(self, line: bytes) -> None:
        """Take what :func:`csv_line` has made."""
        self._file.write(line)

    def write_with_each(self, start: Sequence[object], last_cells: Sequence[str]) -> None:
        """Write rows that differ only in their last cell. It is quick where those are plain."""
        if _PLAIN_CELLS.fullmatch(",".join(last_cells)) and "," not in "".join(last_cells):
            lead = csv_line((*start, "")).decode().removesuffix("\r\n")
            self._file.write((lead + f"\r\n{lead}".join(last_cells) + "\r\n").encode())
        else:
            for cell in last_cells:
                self.write((*start, cell))


def csv_line(values: Iterable[object]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerow(map(_cell, values))
    return text.getvalue().encode(errors="replace")


def _cell(value: object) -> str:
    if value is None:
        return ""
    if not isinstance(value, str):
        return _CONTROLS.sub("\ufffd", json.dumps(value, ensure_ascii=False))
    text = _CONTROLS.sub("\ufffd", value)
    return f"'{text}" if _MAY_BE_FORMULA.match(text) else text
