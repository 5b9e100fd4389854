"""Loops over whole columns of the table. A parent's row always comes before its children's."""

import numpy as np

from crawlsift.analysis.compiled import native as c


def inherit(parent: c.Ints, flags: c.Buffer) -> None:
    """Add to each element's flags those of its ancestors."""
    row: c.Int
    for row in range(1, len(parent)):
        flags[row] |= flags[parent[row]]


def nearest(parent: c.Ints, wanted: c.Mask) -> np.ndarray:
    result = np.zeros(len(parent), dtype=np.intp)
    found: c.Ints = result
    row: c.Int
    for row in range(1, len(parent)):
        found[row] = row if wanted[row] else found[parent[row]]
    return result


def slices(data: bytes, start: c.Ints, stop: c.Ints, rows: c.Ints, longest: c.Int) -> list[bytes]:
    values = []
    for index in range(len(rows)):
        first: c.Int = start[rows[index]]
        last: c.Int = min(stop[rows[index]], first + longest)
        values.append(data[first:last])
    return values
