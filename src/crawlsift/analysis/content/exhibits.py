"""Formulas and grids between the paragraphs. To the model, their short blocks are noise."""

import re

import numpy as np

from crawlsift.analysis.content.authorship import dropped_amid
from crawlsift.analysis.content.candidates import Candidates
from crawlsift.analysis.document import Elements, Indices, Mask, tag_code

_MATH = tag_code("math")
_OPENS_A_FORMULA = ("$$", "\\[", "\\(", "\\begin{")
_NUMBER = re.compile(r"\([\w.]{1,8}\)")
_ROW = re.compile(rb"(?:row|Row)(?![a-z])(?<![a-z]row)")
_GRID = re.compile(rb"(?<![a-z])(?:table|grid)|Table")
_LEAST_CELLS = 4
_LONGEST_CELL = 200


def exhibits(page: Candidates, kept: Mask, allowed: Mask) -> list[int]:
    """Return blocks that stay with the text around them."""
    is_dropped = allowed & ~kept
    gaps = (kept[:-1] & is_dropped[1:]).nonzero()[0] + 1
    if not len(gaps):
        return []
    return _formulas(page, gaps, is_dropped) + _cells(page, dropped_amid(kept) & is_dropped)


def _formulas(page: Candidates, gaps: Indices, is_dropped: Mask) -> list[int]:
    blocks, tag = page.document.blocks, page.document.elements.tag
    found: list[int] = []
    for first in gaps.tolist():
        for row in range(first, len(blocks)):
            text = blocks.text[row]
            is_formula = tag[blocks.element[row]] == _MATH or text.startswith(_OPENS_A_FORMULA)
            if not is_dropped[row] or not (is_formula or (row > first and _NUMBER.fullmatch(text))):
                break
            found.append(row)
    return found


def _cells(page: Candidates, is_missing: Mask) -> list[int]:
    """Those of boxes that the markup calls a table and its rows, by role or by class."""
    elements, blocks = page.document.elements, page.document.blocks
    missing = is_missing.nonzero()[0]
    if len(missing) < 2:
        return []
    missing = missing[(page.linked[missing] < 0.5) & (blocks.length[missing] < _LONGEST_CELL)]
    rows = elements.parent[blocks.container[missing]]
    if not _ROW.search(b" ".join(_names(elements, rows))):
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
    by_either: Mask = np.reshape(found, (2, -1)).any(axis=0)
    return by_either
