"""Blocks as plain text."""

import numpy as np

from crawlsift.analysis.document import Document, Mask, tag_set
from crawlsift.analysis.template import PARAGRAPH_BREAK, template_marks

_IS_CELL = tag_set("td th")
_IS_LIST_ITEM = tag_set("li dt")
_MOST_TABS = 8
_SEPARATORS = np.array(
    [PARAGRAPH_BREAK, "\n", *("\t" * (count + 1) for count in range(_MOST_TABS))], dtype=object
)


def join_blocks(document: Document, kept: Mask) -> str:
    """Part paragraphs by an empty line, items and rows by a line end, and cells by a tab."""
    return "".join(_pieces(document, kept))


def template_blocks(document: Document, kept: Mask, template: frozenset[int]) -> Mask:
    """Tell which kept blocks leave nothing in the text once the template is stripped from it."""
    is_template = np.zeros_like(kept)
    if template and kept.any():
        pieces = _pieces(document, kept)
        paragraphs = "".join(pieces).split(PARAGRAPH_BREAK)
        staying = np.append(0, np.cumsum(np.logical_not(template_marks(paragraphs, template))))
        paragraph_ends = np.cumsum([len(p) + len(PARAGRAPH_BREAK) for p in paragraphs])
        edges = np.cumsum([0, *map(len, pieces)])
        first, last = paragraph_ends.searchsorted((edges[0::2], edges[1::2]), side="right")
        is_template[kept] = staying[last + 1] == staying[first]
    return is_template


def _pieces(document: Document, kept: Mask) -> list[str]:
    """Return the kept blocks' texts with a separator between each two."""
    rows = np.flatnonzero(kept)
    if not len(rows):
        return []
    elements = document.elements
    container = document.blocks.container[rows]
    # Documentation tools wrap the only paragraph of a cell or an item in a <p>.
    outer = elements.parent[container]
    is_only = (container == outer + 1) & (elements.end[container] == elements.end[outer])
    is_part = _IS_CELL[elements.tag[outer]] | _IS_LIST_ITEM[elements.tag[outer]]
    container = np.where(is_only & is_part, outer, container)
    tag = elements.tag[container]
    is_cell, is_item = _IS_CELL[tag], _IS_LIST_ITEM[tag]
    table_row = elements.parent[container]
    both_cells = is_cell[1:] & is_cell[:-1] & (container[1:] != container[:-1])
    same_row = both_cells & (table_row[1:] == table_row[:-1])
    separator = (both_cells | (is_item[1:] & is_item[:-1])).astype(np.intp)
    if same_row.any():  # An empty cell keeps its tab, or later values would change their column.
        cell_number = _IS_CELL[elements.tag].cumsum()[container]
        separator += same_row * np.diff(cell_number).clip(1, _MOST_TABS)
    pieces = [""] * (2 * len(rows) - 1)
    pieces[0::2] = map(document.blocks.text.__getitem__, rows.tolist())
    pieces[1::2] = _SEPARATORS[separator].tolist()
    return pieces
