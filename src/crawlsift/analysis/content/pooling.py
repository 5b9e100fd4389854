"""How the network's blocks and sections hear from each other. A section comes after its parent."""

import numpy as np
from numpy.typing import NDArray

from crawlsift.analysis.compiled import native as c
from crawlsift.analysis.content.outline import Outline

Matrix = NDArray[np.float32]


def sum_rows(rows: c.Matrix, sources: c.Ints, targets: c.Ints, count: c.Int) -> Matrix:
    """Return ``count`` sums, to which each source's row has been added at its target."""
    width: c.Int = rows.shape[1]
    result = np.zeros((count, width), dtype=np.float32)
    sums: c.Matrix = result
    for index in range(len(sources)):
        source: c.Int = sources[index]
        target: c.Int = targets[index]
        for unit in range(width):
            sums[target, unit] += rows[source, unit]
    return result


def bag_scale(bags: c.Ints, count: c.Int) -> Matrix:
    """Return a factor for each bag, by which a full one says more than one word but not by much."""
    result = np.zeros((count, 1), dtype=np.float32)
    scale: c.Matrix = result
    for word in range(len(bags)):
        scale[bags[word], 0] += 1
    for bag in range(count):
        scale[bag, 0] = 2 / c.sqrt(scale[bag, 0] + 3)
    return result


def activate(rows: c.Matrix, bias: c.Singles, is_linear: c.Bool) -> None:
    width: c.Int = len(bias)
    floor: c.Single = -np.inf if is_linear else 0
    for row in range(len(rows)):
        for unit in range(width):
            rows[row, unit] = max(rows[row, unit] + bias[unit], floor)


def hear(
    around: c.Matrix, verdict: c.Matrix, mean: c.Matrix, message: c.Matrix, section: c.Ints
) -> Matrix:
    """Return five things side by side for each block.

    They are the sum of the verdicts around it, its own section's verdict and mean, and the
    messages of the blocks before and after it.
    """
    width: c.Int = message.shape[1]
    result = np.zeros((len(section), 5 * width), dtype=np.float32)
    heard: c.Matrix = result
    for block in range(len(section)):
        own: c.Int = section[block]
        for unit in range(width):
            heard[block, unit] = around[block, unit]
            heard[block, width + unit] = verdict[own, unit]
            heard[block, 2 * width + unit] = mean[own, unit]
            if block:
                heard[block, 3 * width + unit] = message[block - 1, unit]
                heard[block - 1, 4 * width + unit] = message[block, unit]
    return result


def sum_within(blocks: c.Matrix, outline: Outline) -> Matrix:
    """Return for each section the sum over its blocks."""
    parent: c.Ints = outline.parent
    section_of_block: c.Ints = outline.section_of_block
    width: c.Int = blocks.shape[1]
    result = np.zeros((len(parent), width), dtype=np.float32)
    sums: c.Matrix = result
    for block in range(len(section_of_block)):
        for unit in range(width):
            sums[section_of_block[block], unit] += blocks[block, unit]
    for section in range(len(parent) - 1, 0, -1):
        for unit in range(width):
            sums[parent[section], unit] += sums[section, unit]
    return result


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
