"""Blocks as plain text."""

import numpy as np
from numpy.typing import NDArray

from crawlsift.analysis.document import Document, tag_set

_IS_CELL = tag_set("td th")
_IS_LIST_ITEM = tag_set("li dt")
_SEPARATORS = np.array(["\n\n", "\n", "\t"], dtype=object)


def join_blocks(document: Document, kept: NDArray[np.bool_]) -> str:
    """Part paragraphs by an empty line, items and rows by a line end, and cells by a tab."""
    rows = np.flatnonzero(kept)
    if not len(rows):
        return ""
    elements = document.elements
    container = document.blocks.container[rows]
    tag = elements.tag[container]
    is_cell, is_item = _IS_CELL[tag], _IS_LIST_ITEM[tag]
    table_row = elements.parent[container]
    both_cells = is_cell[1:] & is_cell[:-1] & (container[1:] != container[:-1])
    same_row = both_cells & (table_row[1:] == table_row[:-1])
    separator = (both_cells | (is_item[1:] & is_item[:-1])).astype(np.intp) + same_row
    pieces = [""] * (2 * len(rows) - 1)
    pieces[0::2] = map(document.blocks.text.__getitem__, rows.tolist())
    pieces[1::2] = _SEPARATORS[separator].tolist()
    return "".join(pieces)
