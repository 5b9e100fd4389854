"""The sheet of an Excel workbook that holds the URLs.

openpyxl reads it as a stream: in its other mode, one merged range can fill the memory. A stream
has no hyperlinks, so those are looked up beside it.
"""

import io
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

from openpyxl import load_workbook
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.utils.cell import coordinate_to_tuple
from openpyxl.xml.functions import iterparse

from crawlsift.errors import UsageError
from crawlsift.frontier.url_lists.sheet import (
    Row,
    Sheet,
    heading_rank,
    is_comment,
    is_url,
    tidy_cell,
)

MAX_UNPACKED_SIZE = 2**26
_MOST_ROWS = 2**20  # Excel's own limit.
_MOST_COLUMNS = 256


def workbook_sheet(name: str, content: bytes) -> Sheet:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # They are about styles and extensions.
            _check_archive(name, archive)
            sheets = dict(_visible_sheets(archive, content))
    except UsageError:
        raise
    except Exception as error:  # openpyxl lets through whatever a damaged part causes.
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


def _check_archive(name: str, archive: zipfile.ZipFile) -> None:
    if not any(member.startswith("xl/") for member in archive.namelist()):
        raise UsageError(f"{name} is no Excel workbook; save it as text, CSV or xlsx")
    # zipfile hands out no more of a member than its stated size.
    sizes = (part.file_size for part in archive.infolist())
    if sum(sizes) > MAX_UNPACKED_SIZE:
        raise UsageError(f"{name} unpacks to over {MAX_UNPACKED_SIZE:,} bytes; save it as CSV")


def _visible_sheets(archive: zipfile.ZipFile, content: bytes) -> Iterator[tuple[str, list[Row]]]:
    values, formulas = (
        load_workbook(io.BytesIO(content), read_only=True, data_only=computed, keep_links=False)
        for computed in (True, False)
    )
    for sheet in values.worksheets:
        if sheet.sheet_state == "visible":
            links = _hyperlinks(archive, sheet._worksheet_path)
            links |= {
                (number, column): tidy_cell(cell)
                for number, cells in _cells(formulas[sheet.title])
                for column, cell in enumerate(cells, start=1)
                if cell.upper().startswith('=HYPERLINK("')
            }
            yield sheet.title, list(_rows(sheet, links))


def _rows(sheet: Any, links: dict[tuple[int, int], str]) -> Iterator[Row]:
    linked_rows = {number: 0 for number, _ in links}
    for number, column in links:
        linked_rows[number] = max(linked_rows[number], min(column, _MOST_COLUMNS))
    for number, texts in _cells(sheet):
        texts += [""] * (linked_rows.get(number, 0) - len(texts))
        cells = [
            _target(tidy_cell(text), links.get((number, column), ""))
            for column, text in enumerate(texts, start=1)
        ]
        if any(cells) and not is_comment(cells):
            yield Row(number, cells)


def _cells(sheet: Any) -> Iterator[tuple[int, list[str]]]:
    """Yield each row's number, and its cells up to the last one that is filled."""
    rows = sheet.iter_rows(max_row=_MOST_ROWS, max_col=_MOST_COLUMNS, values_only=True)
    for number, values in enumerate(rows, start=1):
        texts = []
        if filled := len(values) - values.count(None):
            for value in values:
                texts.append("" if value is None else str(value))
                if not (filled := filled - (value is not None)):
                    break
        yield number, texts


def _target(text: str, link: str) -> str:
    """Excel keeps a cell's old link when a new URL is typed over it, so a whole URL wins."""
    is_whole = "://" in text and is_url(text) and not text.endswith(("…", "..."))
    return link if is_url(link) and "://" in link and not is_whole and text[:1] != "#" else text


def _hyperlinks(archive: zipfile.ZipFile, path: str) -> dict[tuple[int, int], str]:
    if get_rels_path(path) not in archive.namelist():
        return {}
    targets = {each.Id: each.Target for each in get_dependents(archive, get_rels_path(path))}
    links = {}
    with archive.open(path) as xml:
        for _, element in iterparse(xml):
            if element.tag.endswith("}hyperlink"):
                key = next((v for name, v in element.items() if name.endswith("}id")), None)
                corner = coordinate_to_tuple(element.get("ref").partition(":")[0])
                links[corner] = targets.get(key, "")
            element.clear()
    return links
