"""The stretches of markup that are written: kept blocks, and pictures that stand alone."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from crawlsift.analysis.content.markdown.grids import Grid
from crawlsift.analysis.content.markdown.pictures import Picture
from crawlsift.analysis.content.markdown.tree import Tree
from crawlsift.analysis.document.tags import IS_BLOCK_LEVEL


class Passage(NamedTuple):
    first_tag: int
    last_tag: int
    element: int
    """The innermost element around its start."""
    block: int | None
    """None for a picture."""


def read_passages(
    tree: Tree, grids: dict[int, Grid], pictures: dict[int, Picture]
) -> list[Passage]:
    """Return them in the page's order."""
    blocks, start_tags = tree.blocks, tree.elements.markup.start_tags
    first, last = blocks.first_tag.tolist(), blocks.last_tag.tolist()
    passages = []
    for element, picture in pictures.items():
        tag = int(start_tags[element])
        if (block := picture.block) is None:
            passages.append(Passage(tag, tag, element, None))
        else:
            first[block], last[block] = min(first[block], tag), max(last[block], tag)
    for row in np.flatnonzero(tree.kept).tolist():
        passages.append(Passage(first[row], last[row], int(blocks.element[row]), row))
    passages.sort(key=lambda passage: passage.first_tag)
    return list(_cut_at_cells(tree, grids, passages))


def _cut_at_cells(tree: Tree, grids: dict[int, Grid], passages: list[Passage]) -> Iterator[Passage]:
    """Where the cells are inline elements, a whole row is one block."""
    is_cell = np.zeros(len(tree.name), dtype=np.bool_)
    is_cell[[cell for grid in grids.values() for row in grid.rows for cell in row]] = True
    is_cell &= ~IS_BLOCK_LEVEL[tree.elements.tag]
    if not is_cell.any():
        yield from passages
        return
    cell_of_tag = tree.elements.nearest(is_cell)[tree.elements.open_after_tag].tolist()
    for passage in passages:
        tags = range(passage.first_tag, passage.last_tag + 1)
        parts = [(cell, list(part)) for cell, part in groupby(tags, cell_of_tag.__getitem__)]
        if len(parts) == 1:
            yield passage
        else:
            yield from (
                Passage(part[0], part[-1], cell or tree.runs.after(part[0])[1], passage.block)
                for cell, part in parts
            )
