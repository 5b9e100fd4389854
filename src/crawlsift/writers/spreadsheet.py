"""CSV in which text from the web stays text."""

import codecs
import csv
import json
import re
from collections.abc import Iterable
from typing import IO

# Spreadsheets pass over blanks before a formula, and some know the full-width signs too.
_MAY_BE_FORMULA = re.compile(r"[\t\r\n]|[\s\ufeff\x00-\x1f]*[=+\-@＝＋－＠]")
# CSV has no escapes, and is often shown in a terminal.
_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202d\u202e]")


class CsvWriter:
    def __init__(self, file: IO[bytes], columns: Iterable[str], *, for_excel: bool = False) -> None:
        """Excel takes a file for UTF-8 only if it has a byte order mark, which programs dislike."""
        text = codecs.getwriter("utf-8-sig" if for_excel else "utf-8")(file, "replace")
        self._writer = csv.writer(text)
        self.write(columns)

    def write(self, values: Iterable[object]) -> None:
        self._writer.writerow(map(_cell, values))


def _cell(value: object) -> str:
    if value is None:
        return ""
    if not isinstance(value, str):
        return _CONTROLS.sub("\ufffd", json.dumps(value, ensure_ascii=False))
    text = _CONTROLS.sub("\ufffd", value)
    return f"'{text}" if _MAY_BE_FORMULA.match(text) else text
