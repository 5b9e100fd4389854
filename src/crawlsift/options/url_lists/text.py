"""The rows of a text file. URLs may hold commas and semicolons, so a table must prove itself."""

import csv
import re
from collections.abc import Iterator
from itertools import islice

from crawlsift.errors import UsageError
from crawlsift.options.url_lists.sheet import (
    Sheet,
    SheetRow,
    is_comment,
    is_header,
    is_url,
    tidy_cell,
)

_SEPARATORS = "\t;,|"
_SAMPLED_LINES = 200
_LONGEST_SAMPLE = 10_000
_LINE_END = re.compile(r"\r\r\n|\r\n?|[\n\x85\u2028]")
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_PATH_PARAMETER = re.compile(r";\w+=")  # As in /cart;jsessionid=1
_NO_ROW = re.compile(r"$|#(?!\d*[\t;,|])")
_NO_ROW_OF_A_TABLE = re.compile(r"$|#(?:\s|\w+://)")
_COMMENT = re.compile(r"(?:^|\s)#")


def text_sheet(name: str, text: str) -> Sheet:
    lines = _LINE_END.split(text.rstrip("\x1a"))
    if hint := _EXCEL_HINT.fullmatch(lines[0]):
        lines[0] = ""
    separator = hint[1] if hint and hint[1] in _SEPARATORS else _find_separator(name, lines)
    rows = _table_rows(name, lines, separator) if separator else _list_rows(lines)
    return Sheet(f"{name}, line", list(rows))


def _list_rows(lines: list[str]) -> Iterator[SheetRow]:
    for number, line in enumerate(lines, start=1):
        text = tidy_cell(_without_comment(line).rstrip(",; \t"))
        if text and not text.startswith("#"):
            yield SheetRow(number, [text])


def _table_rows(name: str, lines: list[str], separator: str) -> Iterator[SheetRow]:
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=separator, skipinitialspace=True)
    number, width = 1, 0
    try:
        for raw in reader:
            if any(_swallows_a_row(cell, separator) for cell in raw):
                raise csv.Error("a quotation mark is not closed")
            cells = [tidy_cell(cell) for cell in raw]
            if any(cells) and not is_comment(cells):
                # A comma in a sentence has a space after it; one in a URL has not.
                surplus = any(cells[width:]) and f"{separator} " not in lines[number - 1]
                yield SheetRow(number, cells, surplus and width > 1 and separator != "\t")
                width = len(cells) if is_header(cells) else width
            number = reader.line_num + 1
    except csv.Error as error:
        raise UsageError(f"{name}, line {number}: {error}") from None


def _swallows_a_row(cell: str, separator: str) -> bool:
    """A note may span lines, but those do not look like rows of the table."""
    if "\n" not in cell:
        return False
    rows = (line.split(separator) for line in cell.split("\n")[1:])
    return any(len(row) > 1 and any(is_url(part.strip()) for part in row) for row in rows)


def _find_separator(name: str, lines: list[str]) -> str | None:
    filled = (line[:_LONGEST_SAMPLE].strip() for line in lines)
    no_row = _NO_ROW_OF_A_TABLE if name.lower().endswith((".csv", ".tsv")) else _NO_ROW
    sample = list(islice((line for line in filled if not no_row.match(line)), _SAMPLED_LINES))
    for separator in _SEPARATORS:
        for cells in (_cells(line, separator) for line in sample):
            if any(map(is_url, cells)):
                break
            if len(cells) > 1 and is_header(cells) and _split_lines(sample, separator):
                return separator
    split = {separator: _split_lines(sample, separator) for separator in _SEPARATORS}
    separator = max(split, key=lambda each: len(split[each]))
    rows = split[separator]
    others = sum(is_url(tidy_cell(line)) for line in sample if line not in rows)
    if len(rows) <= others:
        return None
    if any(_is_no_url(line, separator) for line in rows):
        return separator
    if is_header([tidy_cell(sample[0])]):
        return None
    if name.lower().endswith(".csv"):
        return separator
    is_even = len(rows) > 1 and not others and len({row.count(separator) for row in rows}) == 1
    if is_even and not name.lower().endswith(".txt"):
        number = next(n for n, line in enumerate(lines, start=1) if rows[0] in line)
        raise UsageError(
            f"{name}, line {number}: is the {separator!r} in {rows[0][:200]!r} part of the URL?"
            " Put the heading 'url' above the list, with a heading for each other column"
        )
    return None


def _split_lines(sample: list[str], separator: str) -> list[str]:
    """Return the lines that fall into several cells, one of them a URL."""
    return [
        line
        for line in sample
        if len(cells := _cells(_PATH_PARAMETER.sub("", line), separator)) > 1
        and any(map(is_url, cells))
        and not cells[1].startswith("# ")
        and (separator in _without_comment(line) or not is_url(cells[0].partition(" ")[0]))
    ]


def _is_no_url(line: str, separator: str) -> bool:
    line, mark = _without_comment(line).strip(), re.escape(separator)
    at_a_border = rf"""[\s"]|/{mark}|{mark}(?:$|{mark}|https?://|www\.|[^/]*@)"""
    return not is_url(line) or re.search(at_a_border, line) is not None


def _cells(line: str, separator: str) -> list[str]:
    return list(
        map(tidy_cell, next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
    )


def _without_comment(line: str) -> str:
    return _COMMENT.split(line, maxsplit=1)[0] if "#" in line else line
