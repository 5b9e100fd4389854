"""Finding the URLs among the titles, headings, names and notes of a sheet."""

import re
from collections import Counter
from collections.abc import Iterator

from crawlsift.errors import UsageError
from crawlsift.options.url_lists.sheet import Sheet, SheetRow, heading_rank, is_header, is_url
from crawlsift.seeds import BadSeed, ListEntry
from crawlsift.urls import has_public_suffix

_SAMPLED_ROWS = 1000
_MOST_ROWS_ABOVE_A_HEADER = 30
_MEANT_AS_URL = re.compile(r"\S*(?::/|//|\w[.,:]\w)\S*$|(?:h?t+ps?\b|www\b)", re.IGNORECASE)
_COMMENT = re.compile(r"\s#")
# Only the name of a file or folder shows that the words after a space still belong to the URL.
_SPACE_IN_A_NAME = re.compile(r"\S+[^\s/](?: [^\s/(-]\S*)+(?:/|\.[a-z\d]{2,5})", re.IGNORECASE)


def url_column(sheet: Sheet) -> Iterator[ListEntry | BadSeed]:
    header = _header(sheet.rows)
    if all(is_header(row.cells) for row in sheet.rows):
        yield BadSeed(
            f"{sheet.place} {header.number + 1 if header else 1}", "", "the list is empty"
        )
        return
    column = _choose_column(sheet, header)
    below = header.number if header and sum(map(bool, header.cells)) > 1 else 0
    first = next((row.number for row in sheet.rows if is_url(row.cell(column))), 0)
    # In a bare list, nothing tells a title from a mistake, which must not pass in silence.
    may_have_title = header is not None or any(len(row.cells) > 1 for row in sheet.rows)
    for row in sheet.rows:
        where, text = f"{sheet.place} {row.number}", row.cell(column)
        text = _COMMENT.split(text, maxsplit=1)[0].strip()
        if row.number <= below:
            if is_url(text):
                yield BadSeed(where, text, "stands above the header")
        elif is_url(text):
            yield _entry(where, text, row)
        elif (may_have_title and _is_title(row, text, first)) or (
            header and row.cells == header.cells
        ):
            continue
        elif text:
            yield where, text
        else:
            content = ", ".join(filter(None, row.cells))
            yield BadSeed(where, content, f"has no URL in {_column_name(column, header)}")


def _entry(where: str, text: str, row: SheetRow) -> ListEntry | BadSeed:
    if row.surplus:
        return BadSeed(where, text, "is in a row with more cells than the header; quote the cells")
    if len(text.split(maxsplit=1)) > 1 and not _is_name_with_spaces(text):
        return BadSeed(where, text, "holds a space; write it as %20, or put # before a note")
    return where, text


def _is_name_with_spaces(text: str) -> bool:
    return len(text) < 500 and text.count("//") < 2 and bool(_SPACE_IN_A_NAME.fullmatch(text))


def _is_title(row: SheetRow, text: str, first_url: int) -> bool:
    return row.number < first_url and not _MEANT_AS_URL.match(text[:500])


def _header(rows: list[SheetRow]) -> SheetRow | None:
    """A title may also speak of URLs, but it is narrower, or further from them."""
    found = []
    for row in rows[:_MOST_ROWS_ABOVE_A_HEADER]:
        if is_header(row.cells):
            found.append(row)
        elif found and any(map(is_url, row.cells)):
            break
    header = max(reversed(found), key=lambda row: sum(map(bool, row.cells)), default=None)
    if header is None:
        return None
    # A row such as "Old site, none yet" is no header, as the URLs above it show.
    above = sum(any(map(is_url, row.cells)) for row in rows[: rows.index(header)])
    has_plain_name = max(map(heading_rank, header.cells)) > 1
    return header if has_plain_name or not above else None


def _choose_column(sheet: Sheet, header: SheetRow | None) -> int:
    rows = [row for row in sheet.rows if header is None or row.number > header.number]
    rows = [row for row in rows[:_SAMPLED_ROWS] if any(map(is_url, row.cells))]
    counts = _url_counts(rows, header)
    if not counts:
        return 0
    # A column of notes may hold the odd URL.
    columns = [
        column
        for column, count in sorted(counts.items())
        if 2 * count > max(counts.values()) or (header and heading_rank(header.cell(column)))
    ]
    if header is not None:
        best = max(heading_rank(header.cell(column)) for column in columns)
        columns = [column for column in columns if heading_rank(header.cell(column)) == best]
    for row in rows:
        if len({row.cell(column).rstrip("/") for column in columns}) > 1:
            names = " and ".join(_column_name(column, header) for column in columns[:5])
            raise UsageError(
                f"{sheet.place} {row.number}: there are URLs in {names}; put the heading 'seed'"
                " above the one to use, or write one URL a line"
            )
    return columns[0]


def _url_counts(rows: list[SheetRow], header: SheetRow | None) -> Counter[int]:
    """``j.smith`` and ``list.pdf`` could be hosts, and count only for want of anything better."""
    cells = [(n, cell) for row in rows for n, cell in enumerate(row.cells) if is_url(cell)]
    possible = Counter(column for column, _ in cells)
    if len(possible) < 2:
        return possible
    likely = Counter(
        column
        for column, cell in cells
        if "/" in cell or has_public_suffix(cell) or (header and heading_rank(header.cell(column)))
    )
    return likely or possible


def _column_name(column: int, header: SheetRow | None) -> str:
    heading = header.cell(column)[:60] if header else ""
    return f"column {column + 1}" + (f" ({heading!r})" if heading else "")
