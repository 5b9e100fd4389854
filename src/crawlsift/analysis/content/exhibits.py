"""Formulas and grids between the paragraphs. To the model, their short blocks are noise."""

import re

import cython
import numpy as np

from crawlsift.analysis.compiled import native as c
from crawlsift.analysis.content.candidates import Candidates
from crawlsift.analysis.document import Elements, Indices, Mask, tag_code

_MATH = cython.declare(c.Int, tag_code("math"))
_OPENS_A_FORMULA = ("$$", "\\[", "\\(", "\\begin{")
_NUMBER = re.compile(r"\([\w.]{1,8}\)")
_ROW = re.compile(rb"(?:row|Row)(?![a-z])(?<![a-z]row)")
_GRID = re.compile(rb"(?<![a-z])(?:table|grid)|Table")
_LEAST_CELLS = 4
_LONGEST_CELL = cython.declare(c.Int, 200)


def exhibits(page: Candidates, kept: c.Mask, allowed: c.Mask) -> list[int]:
    """Return blocks that stay with the text around them."""
    blocks = page.document.blocks
    tag: c.Ints = page.document.elements.tag
    element: c.Ints = blocks.element
    length: c.Ints = blocks.length
    linked: c.Floats = page.linked
    texts: list[str] = blocks.text
    formulas: list[int] = []
    short: list[int] = []
    amid: c.Int = 0
    last_kept: c.Int = -2
    for row in range(len(kept)):
        if kept[row]:
            last_kept, amid = row, len(short)
        elif not allowed[row] or last_kept < 0:
            continue
        elif last_kept == row - 1 and (
            tag[element[row]] == _MATH
            or texts[row].startswith(_OPENS_A_FORMULA)
            or (not kept[last_kept] and _NUMBER.fullmatch(texts[row]))
        ):
            formulas.append(row)
            last_kept = row
        elif linked[row] < 0.5 and length[row] < _LONGEST_CELL:
            short.append(row)
    return formulas + _cells(page, np.array(short[:amid])) if amid > 1 else formulas


def _cells(page: Candidates, missing: Indices) -> list[int]:
    """Those of boxes that the markup calls a table and its rows, by role or by class."""
    elements, blocks = page.document.elements, page.document.blocks
    rows = elements.parent[blocks.container[missing]]
    if not _ROW.search(b" ".join(set(_names(elements, rows)))):
        return []
    boxes = elements.parent[rows]
    is_cell = _matches(elements, rows, _ROW) & (
        _matches(elements, boxes, _GRID) | _matches(elements, elements.parent[boxes], _GRID)
    )
    # A framework's "row" often stands alone, or holds one thing.
    cells = np.bincount(elements.parent[blocks.container], minlength=len(elements))
    in_box = np.bincount(elements.parent, cells, minlength=len(elements))[boxes]
    is_cell &= (cells[rows] > 1) & (in_box >= np.maximum(_LEAST_CELLS, 2 * cells[rows]))
    return list(missing[is_cell].tolist())


def _names(elements: Elements, rows: Indices) -> list[bytes]:
    return elements.attribute("class").values(rows) + elements.attribute("role").values(rows)


def _matches(elements: Elements, rows: Indices, pattern: re.Pattern[bytes]) -> Mask:
    found = [bool(pattern.search(name)) for name in _names(elements, rows)]
    return np.asarray(np.reshape(found, (2, -1)).any(axis=0))
