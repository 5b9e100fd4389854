"""Cells that are written already, set out as a table."""

from collections.abc import Iterator
from typing import NamedTuple

_WIDEST_SPAN, _TALLEST_SPAN = 20, 200
_MOST_SPANNED_COLUMNS = 50


class Cell(NamedTuple):
    markdown: str
    is_header: bool
    columns: int
    rows: int


def pipe_table(rows: list[list[Cell]]) -> str:
    """Markdown's table must have a header, which stays empty if the page's has none."""
    filled = [(row, line) for row, line in zip(rows, _lines(rows), strict=True) if any(line)]
    used = {column for _, line in filled for column, text in enumerate(line) if text}
    lines = [[text for column, text in enumerate(line) if column in used] for _, line in filled]
    has_header = all(cell.is_header for cell in filled[0][0] if cell.markdown)
    header = lines.pop(0) if has_header else []
    header += [""] * (len(used) - len(header))
    return "\n".join(f"| {' | '.join(line)} |" for line in (header, ["---"] * len(used), *lines))


def _lines(rows: list[list[Cell]]) -> Iterator[list[str]]:
    """The places that a cell spans stay empty, so that all others keep their column."""
    spanned_until: dict[int, int] = {}
    for number, row in enumerate(rows):
        line: list[str] = []
        for cell in row:
            while spanned_until.get(len(line), 0) > number:
                line.append("")
            width = min(cell.columns, _WIDEST_SPAN)
            for column in range(len(line), min(len(line) + width, _MOST_SPANNED_COLUMNS)):
                spanned_until[column] = number + min(cell.rows, _TALLEST_SPAN)
            line += [cell.markdown, *[""] * (width - 1)]
        yield line


def html_table(rows: list[list[Cell]]) -> str:
    """For cells that take several lines. Between empty lines, Markdown holds again."""
    has_spans = any(cell.rows > 1 for row in rows for cell in row)
    lines = [
        f"<tr>{''.join(map(_html_cell, row))}</tr>"
        for row in rows
        if has_spans or any(cell.markdown for cell in row)
    ]
    return "\n".join(("<table>", *lines, "</table>"))


def _html_cell(cell: Cell) -> str:
    tag = "th" if cell.is_header else "td"
    spans = (("colspan", cell.columns), ("rowspan", cell.rows))
    attributes = "".join(f' {name}="{count}"' for name, count in spans if count > 1)
    content = cell.markdown and f"\n\n{cell.markdown}\n\n"
    return f"<{tag}{attributes}>{content}</{tag}>"
