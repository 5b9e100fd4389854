"""The steps of the model that go by passage. ``ends`` holds the row after each passage's last."""

import numpy as np
from numpy.typing import NDArray

from crawlsift.analysis.compiled import native as c


def windows(vectors: c.SmallMatrix, pieces: c.Ints, ends: c.Ints) -> NDArray[np.float32]:
    """Return each piece's vector between those of its neighbours."""
    width: c.Int = vectors.shape[1]
    result = np.zeros((len(pieces), 3 * width), dtype=np.float32)
    rows: c.Matrix = result
    start: c.Int = 0
    for passage in range(len(ends)):
        for row in range(start, ends[passage]):
            for place in range(max(row - 1, start), min(row + 2, ends[passage])):
                piece: c.Int = pieces[place]
                column: c.Int = (place - row + 1) * width
                for unit in range(width):
                    rows[row, column + unit] = vectors[piece, unit]
        start = ends[passage]
    return result


def pool(seen: c.Matrix, bias: c.Singles, ends: c.Ints) -> NDArray[np.float32]:
    """Return for each passage the greatest value of each unit, its mean, and the length."""
    width: c.Int = len(bias)
    result = np.zeros((len(ends), 2 * width + 1), dtype=np.float32)
    pooled: c.Matrix = result
    zero: c.Single = 0
    start: c.Int = 0
    for passage in range(len(ends)):
        share: c.Single = 1 / max(ends[passage] - start, 1)
        for row in range(start, ends[passage]):
            for unit in range(width):
                value: c.Single = max(seen[row, unit] + bias[unit], zero)
                pooled[passage, unit] = max(pooled[passage, unit], value)
                pooled[passage, width + unit] += value * share
        pooled[passage, 2 * width] = c.log1p(ends[passage] - start)
        start = ends[passage]
    return result
