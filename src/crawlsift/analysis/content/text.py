"""Blocks as plain text."""

import cython
import numpy as np

from crawlsift.analysis.compiled import native as c
from crawlsift.analysis.document import Document, Mask, tag_set
from crawlsift.analysis.template import PARAGRAPH_BREAK, template_marks

_IS_CELL = cython.declare(c.Mask, tag_set("td th"))
_IS_LIST_ITEM = cython.declare(c.Mask, tag_set("li dt"))
_MOST_TABS = 8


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


def _pieces(document: Document, kept: c.Mask) -> list[str]:
    """Return the kept blocks' texts with a separator between each two."""
    texts: list[str] = document.blocks.text
    container: c.Ints = document.blocks.container
    tag: c.Ints = document.elements.tag
    parent: c.Ints = document.elements.parent
    end: c.Ints = document.elements.end
    cell_number: c.Ints = np.asarray(_IS_CELL).take(tag).cumsum(dtype=np.intp)
    pieces: list[str] = []
    last: c.Int = 0
    for row in range(len(texts)):
        if not kept[row]:
            continue
        box: c.Int = container[row]
        outer: c.Int = parent[box]
        # Documentation tools wrap the only paragraph of a cell or an item in a <p>.
        is_only: c.Bool = box == outer + 1 and end[box] == end[outer]
        if is_only and (_IS_CELL[tag[outer]] or _IS_LIST_ITEM[tag[outer]]):
            box = outer
        both_cells: c.Bool = _IS_CELL[tag[last]] and _IS_CELL[tag[box]] and box != last
        if both_cells and parent[box] == parent[last]:
            # An empty cell keeps its tab, or later values would change their column.
            pieces.append("\t" * min(max(cell_number[box] - cell_number[last], 1), _MOST_TABS))
        elif both_cells or (_IS_LIST_ITEM[tag[last]] and _IS_LIST_ITEM[tag[box]]):
            pieces.append("\n")
        elif pieces:
            pieces.append(PARAGRAPH_BREAK)
        pieces.append(texts[row])
        last = box
    return pieces
