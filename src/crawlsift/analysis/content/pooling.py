"""How the network's blocks and sections hear from each other. A section comes after its parent."""

import numpy as np
from numpy.typing import NDArray

from crawlsift.analysis.compiled import native as c
from crawlsift.analysis.content.outline import Outline

Matrix = NDArray[np.float32]


def sum_rows(rows: c.Matrix, sources: c.Ints, targets: c.Ints, count: c.Int) -> Matrix:
    """Return ``count`` sums, to which each source's row has been added at its target."""
    width: c.Int = rows.shape[1]
    sums: c.Matrix = np.zeros((count, width), dtype=np.float32)
    for index in range(len(sources)):
        source: c.Int = sources[index]
        target: c.Int = targets[index]
        for unit in range(width):
            sums[target, unit] += rows[source, unit]
    return np.asarray(sums)


def sum_within(blocks: c.Matrix, outline: Outline) -> Matrix:
    """Return for each section the sum over its blocks."""
    parent: c.Ints = outline.parent
    section_of_block: c.Ints = outline.section_of_block
    width: c.Int = blocks.shape[1]
    sums: c.Matrix = np.zeros((len(parent), width), dtype=np.float32)
    for block in range(len(section_of_block)):
        for unit in range(width):
            sums[section_of_block[block], unit] += blocks[block, unit]
    for section in range(len(parent) - 1, 0, -1):
        for unit in range(width):
            sums[parent[section], unit] += sums[section, unit]
    return np.asarray(sums)


def sum_around(sections: Matrix, outline: Outline) -> Matrix:
    """Return for each block the sum over the sections that it lies in."""
    parent: c.Ints = outline.parent
    result = sections.copy()
    sums: c.Matrix = result
    width: c.Int = sums.shape[1]
    for section in range(1, len(parent)):
        for unit in range(width):
            sums[section, unit] += sums[parent[section], unit]
    return result.take(outline.section_of_block, axis=0)
