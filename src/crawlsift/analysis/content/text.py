"""Blocks as plain text."""

import cython
import numpy as np

from crawlsift.analysis.compiled import native as c
from crawlsift.analysis.document import Document, Mask, tag_set
from crawlsift.analysis.template import PARAGRAPH_BREAK, template_marks

_IS_CELL = cython.declare(c.Mask, tag_set("td th"))
_IS_LIST_ITEM = cython.declare(c.Mask, tag_set("li dt"))
_NEEDS_LINES = cython.declare(c.Mask, tag_set("pre h1 h2 h3 blockquote"))
_LONGEST_CELL = cython.declare(c.Int, 300)
_MOST_WRAPPERS = cython.declare(c.Int, 4)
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
    tag: c.Ints = document.elements.tag
    parent: c.Ints = document.elements.parent
    cell_number: c.Ints = np.asarray(_IS_CELL).take(tag).cumsum(dtype=np.intp)
    boxes: c.Ints = _boxes(document, kept)
    cells: c.Ints = _cells_of_data(document, kept)
    pieces: list[str] = []
    last: c.Int = 0
    for row in range(len(texts)):
        if not kept[row]:
            continue
        box: c.Int = cells[row] or boxes[row]
        both_cells: c.Bool = _IS_CELL[tag[last]] and _IS_CELL[tag[box]] and box != last
        if cells[row] and box == last:
            pieces.append("; " if _IS_LIST_ITEM[tag[boxes[row]]] and _ends_bare(pieces) else " ")
        elif both_cells and parent[box] == parent[last]:
            # An empty cell keeps its tab, or later values would change their column.
            pieces.append("\t" * min(max(cell_number[box] - cell_number[last], 1), _MOST_TABS))
        elif both_cells or (_IS_LIST_ITEM[tag[last]] and _IS_LIST_ITEM[tag[box]]):
            pieces.append("\n")
        elif pieces:
            pieces.append(PARAGRAPH_BREAK)
        pieces.append(texts[row].replace("\n", " ") if cells[row] else texts[row])
        last = box
    return pieces


def _ends_bare(pieces: list[str]) -> bool:
    return not pieces[len(pieces) - 1].endswith((".", ",", ";", ":", "!", "?", "。"))


@cython.cfunc
def _boxes(document: Document, kept: c.Mask) -> c.Ints:
    """Return each block's container, or the cell or item that holds nothing but that."""
    tag: c.Ints = document.elements.tag
    parent: c.Ints = document.elements.parent
    end: c.Ints = document.elements.end
    boxes: c.Ints = document.blocks.container.copy()
    for row in range(len(boxes)):
        inner: c.Int = boxes[row]
        # Documentation tools wrap the only paragraph of a cell or an item in a <p>.
        for _ in range(_MOST_WRAPPERS if kept[row] else 0):
            outer: c.Int = parent[inner]
            if inner != outer + 1 or end[inner] != end[outer] or _IS_CELL[tag[inner]]:
                break
            if _IS_CELL[tag[outer]] or (_IS_LIST_ITEM[tag[outer]] and inner == boxes[row]):
                boxes[row] = outer
            inner = outer
    return boxes


@cython.cfunc
def _cells_of_data(document: Document, kept: c.Mask) -> c.Ints:
    """Return each block's cell, if that is one of several short ones in a row, or else 0.

    Such a row takes one line, whatever its cells hold. Longer cells lay out a page.
    """
    elements, blocks = document.elements, document.blocks
    tag: c.Ints = elements.tag
    parent: c.Ints = elements.parent
    length: c.Ints = blocks.length
    container: c.Ints = blocks.container
    cells: c.Ints = elements.nearest(np.asarray(_IS_CELL).take(tag)).take(container)
    # For a cell the length of its text, and for a row the number of its cells with text.
    size: c.Ints = np.zeros(len(tag), dtype=np.intp)
    is_layout: c.Mask = np.zeros(len(tag), dtype=np.bool_)
    for row in range(len(cells)):
        cell: c.Int = cells[row]
        if cell and kept[row]:
            size[parent[cell]] += int(size[cell] == 0)
            size[cell] += length[row]
            if size[cell] > _LONGEST_CELL or _NEEDS_LINES[tag[container[row]]]:
                is_layout[parent[cell]] = True
    for row in range(len(cells)):
        if size[parent[cells[row]]] < 2 or is_layout[parent[cells[row]]]:
            cells[row] = 0
    return cells
