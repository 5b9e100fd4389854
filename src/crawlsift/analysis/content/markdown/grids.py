"""Which elements hold data in rows and columns, whether they are tables or only look so."""

import re
from dataclasses import dataclass

import numpy as np

from crawlsift.analysis.content.markdown.tree import Tree
from crawlsift.analysis.document import Mask
from crawlsift.analysis.document.tags import IS_BLOCK_LEVEL

Rows = list[list[int]]

_CUE = re.compile(rb"[Rr]ow|head|Head|grid-|(?<![a-z])t[rh](?![a-z])")
_TABLE = re.compile(r"(?<![a-z])(?:table|tbl)|Table|(?:^| )(?:data-?)?grid$")
_ROW = re.compile(r"(?<![a-z])(?:(?:table)?row|tr)(?![a-z])|Row(?![a-z])")
_GROUP = re.compile(r"body|head|foot|group|rows", re.IGNORECASE)
_HEADER = re.compile(r"head|(?<![a-z])th(?![a-z])", re.IGNORECASE)
_SHOWN_AS = re.compile(r"display\s*:\s*(?:inline-)?(table[\w-]*)")
_COLUMNS = re.compile(r"grid-template-columns\s*:([^;]{1,200})")
_REPEAT = re.compile(r"\s*repeat\(\s*(\d{1,2})\s*,[^()]*(?:\([^()]*\))?\s*\)\s*")
_TRACK = re.compile(r"[^\s(]+(?:\([^()]*\))?")
_COLUMNS_BY_CLASS = re.compile(r"(?<![a-z])grid-cols-(\d{1,2})\b")
_LONGEST_CELL = 1000
_LONGEST_PLAIN_CELL = 200
_LEAST_UNNAMED_ROWS = 3


@dataclass(frozen=True, slots=True)
class Grid:
    rows: Rows
    """The elements that are its cells."""
    headers: frozenset[int]


def find_grids(tree: Tree) -> dict[int, Grid]:
    """Return those with kept text, by their element. The cells of any other are ordinary blocks."""
    finder, grids = _Finder(tree), {}
    is_box = tree.tagged("table div section figure") | (tree.elements.tag == 0)
    for element in np.flatnonzero(is_box & (tree.kept_blocks > 1)).tolist():
        if grid := finder.grid_of(element):
            grids[element] = grid
    return grids


def _may_be_grid(tree: Tree) -> Mask:
    """Most boxes have no word of rows or columns at them, or in the two levels below."""
    elements = tree.elements
    is_cued = np.zeros(len(elements), dtype=np.bool_)
    for attribute in map(elements.attribute, ("class", "role", "style")):
        values = attribute.values(attribute.rows)
        cued = set(filter(_CUE.search, set(values)))
        is_cued[attribute.rows] |= np.array([value in cued for value in values], dtype=np.bool_)
    for _ in range(2):
        is_cued[elements.parent[is_cued]] = True
    return is_cued


class _Finder:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._holds_frame = tree.holds(tree.tagged("h1 form nav"))
        self._holds_table = tree.holds(tree.tagged("table"))
        self._holds_exhibit = tree.holds(tree.tagged("table pre img"))
        self._bold = tree.total(tree.blocks.emphasis_length * tree.kept)
        self._end_tags = np.zeros(len(tree.name), dtype=np.intp)
        np.maximum.at(self._end_tags, tree.elements.of_tag, np.arange(len(tree.elements.of_tag)))
        self._may_be_grid = _may_be_grid(tree)
        # The text of inline cells is one block, which counts for the first.
        self._may_say_something = (tree.kept_length > 0) | ~IS_BLOCK_LEVEL[tree.elements.tag]
        self._may_say_something |= tree.holds(tree.tagged("svg i"))
        self._taken: set[int] = set()
        """Rows and their groups, which are no grids in their turn."""

    def grid_of(self, element: int) -> Grid | None:
        tree = self._tree
        if element in self._taken or tree.attribute(element, "role") in ("presentation", "none"):
            return None
        is_table = tree.name[element] == "table"
        if not (is_table or self._may_be_grid[element]):
            return None
        is_named = is_table or self._is(element, "table grid treegrid", _TABLE)
        groups, rows = self._rows_of(element)
        if is_table or sum(map(self._is_row, rows)) >= max(2, len(rows) - 2):
            cells = list(filter(None, map(self._cells_of, rows)))
        else:
            groups, rows, cells = [], [], self._flat_rows(element)
            is_named = is_named or bool(_COLUMNS.search(tree.attribute(element, "style")))
        grid = Grid(cells, self._headers(cells))
        if not (self._is_data(element, grid) and (is_named or self._is_plain(cells))):
            return None
        self._taken.update(groups, rows)
        return grid

    def _is(self, element: int, roles: str, classes: re.Pattern[str]) -> bool:
        tree = self._tree
        shown_as = _SHOWN_AS.search(tree.attribute(element, "style"))
        role = shown_as[1].removeprefix("table-") if shown_as else tree.attribute(element, "role")
        return role in roles.split() or bool(classes.search(tree.classes(element)))

    def _is_row(self, element: int) -> bool:
        return self._tree.name[element] == "tr" or self._is(element, "row", _ROW)

    def _rows_of(self, element: int) -> tuple[list[int], list[int]]:
        tree, groups = self._tree, []
        rows: list[int] = []
        for child in tree.children(element):
            is_group = tree.name[child] in ("thead", "tbody", "tfoot") or (
                self._is(child, "rowgroup row-group header-group footer-group", _GROUP)
                and any(map(self._is_row, tree.children(child)))
            )
            if is_group:
                groups.append(child)
                rows += tree.children(child)
            elif self._is_row(child) or (tree.kept_blocks[child] and tree.name[child] != "caption"):
                rows.append(child)
        return groups, rows

    def _cells_of(self, row: int) -> list[int]:
        """A title or a note among the rows is a row of one cell."""
        tree = self._tree
        if tree.name[row] == "tr":
            return [cell for cell in tree.children(row) if tree.name[cell] in ("td", "th")]
        cells = list(tree.children(row))
        is_row = self._is_row(row) or _HEADER.search(tree.classes(row))
        return cells if is_row and cells and not self._has_loose_text(row, cells) else [row]

    def _has_loose_text(self, parent: int, children: list[int]) -> bool:
        starts = self._tree.elements.markup.start_tags
        tags = (*(starts[children] - 1).tolist(), int(self._end_tags[parent]) - 1)
        return any(self._tree.runs.after(tag)[0].strip() for tag in tags)

    def _flat_rows(self, element: int) -> Rows:
        """A CSS grid has no rows. Its style, or the headers it starts with, give the width."""
        tree = self._tree
        cells = list(tree.children(element))
        if tracks := _COLUMNS.search(tree.attribute(element, "style")):
            repeat = _REPEAT.fullmatch(tracks[1])
            width = int(repeat[1]) if repeat else len(_TRACK.findall(tracks[1]))
        elif counts := _COLUMNS_BY_CLASS.findall(tree.classes(element)):
            width = max(map(int, counts))
        else:
            width = next((n for n, cell in enumerate(cells) if not self._is_header(cell)), 0)
        if width < 2 or len(cells) % width or len(cells) == width:
            return []
        if self._has_loose_text(element, cells):
            return []
        return [cells[start : start + width] for start in range(0, len(cells), width)]

    def _is_header(self, cell: int) -> bool:
        tree = self._tree
        return tree.name[cell] == "th" or self._is(cell, "columnheader rowheader", _HEADER)

    def _headers(self, rows: Rows) -> frozenset[int]:
        tree = self._tree
        headers = {cell for row in rows for cell in row if self._is_header(cell)}
        first = next((row for row in rows if len(row) > 1), [])
        if first:
            around = (tree.parent[first[0]], tree.parent[tree.parent[first[0]]])
            is_in_head = tree.name[around[1]] == "thead" or any(
                _HEADER.search(tree.classes(each)) and tree.end[each] <= rows[-1][0]
                for each in around
            )
            is_bold = (self._bold[first] == tree.kept_length[first]).all()
            if is_in_head or (is_bold and tree.kept_length[first].any()):
                headers.update(first)
        return frozenset(headers)

    def _is_data(self, element: int, grid: Grid) -> bool:
        """Tables also lay out pages, posts and boxes. A heading across the table only parts it."""
        tree = self._tree
        rows = [row for row in grid.rows if len(row) > 1 and tree.kept_length[row].any()]
        cells = [cell for row in rows for cell in row]
        if not rows or self._holds_frame[cells].any():
            return False
        if len(rows) > 1 and any(
            cell in grid.headers and tree.name[cell] != "td" for cell in cells
        ):
            return True
        filled = sum(np.count_nonzero(self._may_say_something[row]) > 1 for row in rows)
        if not grid.headers and (not filled or 3 * filled < len(rows)):
            return False
        if tree.kept_headings[cells].any():
            return False
        longest = tree.kept_length[cells].max()
        if len(rows) == 1:
            return bool(tree.kept_blocks[cells].max() == 1 and longest < 2 * _LONGEST_PLAIN_CELL)
        is_lopsided = longest > _LONGEST_CELL or self._holds_table[cells].any()
        return not (is_lopsided and 3 * longest > tree.kept_length[element])

    def _is_plain(self, rows: Rows) -> bool:
        """Frameworks set out cards and whole pages in "rows" too."""
        tree, cells = self._tree, [cell for row in rows for cell in row]
        return bool(
            len(rows) >= _LEAST_UNNAMED_ROWS
            and len(set(map(len, rows))) == 1
            and tree.kept_length[cells].max() < _LONGEST_PLAIN_CELL
            and tree.kept_blocks[cells].max() == 1
            and not (tree.kept_headings[cells].any() or self._holds_exhibit[cells].any())
        )
