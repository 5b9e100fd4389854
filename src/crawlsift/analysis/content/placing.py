"""The features of where blocks and sections stand, and of where the page's prose does."""

import cython
import numpy as np
from numpy.typing import NDArray

from crawlsift.analysis.compiled import native as c
from crawlsift.analysis.content.outline import Outline
from crawlsift.analysis.content.words import slots
from crawlsift.analysis.document import Document, Indices

PLACING_FEATURES, _SECTION_FEATURES = 10, 28
_KIND_BITS = 11


@cython.cfunc
def _signatures(document: Document, rows: c.Ints) -> Indices:
    """Hash tag, depth and class, which elements made by one part of a template share."""
    classes = document.elements.attribute("class")
    markup: c.Bytes = classes.markup
    start: c.Ints = classes.start
    stop: c.Ints = classes.stop
    tag: c.Ints = document.elements.tag
    depth: c.Ints = document.elements.depth
    signatures: c.Ints = np.empty(len(rows), dtype=np.intp)
    for index in range(len(rows)):
        row: c.Int = rows[index]
        size: c.Int = min(stop[row] - start[row], 12)
        name: c.Int = size + 16 * (markup[start[row]] + 256 * markup[start[row] + size // 2])
        signatures[index] = (name * 128 + tag[row]) * 64 + depth[row]
    return np.asarray(signatures)


def _kinds(signatures: Indices, context: Indices) -> Indices:
    return slots((signatures * 1_000_003 + context).astype(np.uint64), _KIND_BITS)


@cython.cfunc
def _signed_log(distance: c.Int) -> c.Float:
    return c.asinh(distance) / 3.5


def add_placing(
    rows: c.Matrix,
    first: c.Int,
    document: Document,
    outline: Outline,
    prose: NDArray[np.float64],
    headline: c.Int,
) -> None:
    """Fill each block's columns from the first on."""
    container, shares = document.blocks.container, prose / (prose.sum() + 1)
    parent = document.elements.parent[container]
    kinds = _kinds(_signatures(document, container), _signatures(document, parent))
    kind: c.Ints = kinds
    section: c.Ints = outline.section_of_block
    share: c.Floats = shares
    running: c.Floats = shares.cumsum()
    blocks_of_kind: c.Ints = np.bincount(kinds)
    of_kind: c.Floats = _sums_by(kind, share, 2**_KIND_BITS)
    of_section: c.Floats = _sums_by(section, share, len(outline.start))
    most_of_a_kind: c.Float = of_kind[_largest(of_kind)] + 1e-6
    most_of_a_section: c.Float = of_section[_largest(of_section)] + 1e-6
    for row in range(len(share)):
        rows[row, first] = row / len(share)
        rows[row, first + 1] = running[row]
        rows[row, first + 2] = running[row] - running[headline]
        rows[row, first + 3] = c.sqrt(share[row])
        rows[row, first + 4] = _signed_log(row - headline)
        rows[row, first + 5] = row == headline
        rows[row, first + 6] = of_kind[kind[row]]
        rows[row, first + 7] = of_kind[kind[row]] / most_of_a_kind
        rows[row, first + 8] = c.log(blocks_of_kind[kind[row]]) / 3
        rows[row, first + 9] = of_section[section[row]] / most_of_a_section


@cython.cfunc
def _sums_by(group: c.Ints, values: c.Floats, groups: c.Int) -> c.Floats:
    sums: c.Floats = np.zeros(groups)
    for index in range(len(values)):
        sums[group[index]] += values[index]
    return sums


@cython.cfunc
def _largest(values: c.Floats) -> c.Int:
    best: c.Int = 0
    for index in range(len(values)):
        if values[index] > values[best]:
            best = index
    return best


@cython.cfunc
def _sums_before(values: c.Floats) -> c.Floats:
    """Return the sum of all before each value, and lastly that of all."""
    sums: c.Floats = np.zeros(len(values) + 1)
    for index in range(len(values)):
        sums[index + 1] = sums[index] + values[index]
    return sums


def section_features(
    document: Document,
    outline: Outline,
    size: NDArray[np.float64],
    prose: NDArray[np.float64],
    headline: c.Int,
    is_discussion: bool,
) -> NDArray[np.float32]:
    result = np.empty((len(outline.start), _SECTION_FEATURES), dtype=np.float32)
    prose_before: c.Floats = _sums_before(prose)
    own: c.Floats = _add_amounts(result, document, outline, size, prose_before)
    _add_position(result, outline, prose, prose_before, headline)
    _add_kinship(result, document, outline, own)
    result[:, 27] = is_discussion
    return result


@cython.cfunc
def _add_amounts(
    rows: c.Matrix,
    document: Document,
    outline: Outline,
    size: NDArray[np.float64],
    prose_before: c.Floats,
) -> c.Floats:
    """Return each section's prose."""
    start: c.Ints = outline.start
    stop: c.Ints = outline.stop
    parent: c.Ints = outline.parent
    size_before: c.Floats = _sums_before(size)
    blocks = document.blocks
    links_before: c.Floats = _sums_before(size * blocks.link_length / blocks.length)
    own: c.Floats = np.empty(len(start))
    whole: c.Float = prose_before[stop[0]] + 1
    for row in range(len(start)):
        count: c.Int = stop[row] - start[row]
        total: c.Float = size_before[stop[row]] - size_before[start[row]]
        own[row] = prose_before[stop[row]] - prose_before[start[row]]
        rows[row, 0] = own[row] / whole
        rows[row, 1] = c.sqrt(own[row] / whole)
        rows[row, 2] = own[row] / (own[parent[row]] + 1)
        rows[row, 3] = total / size_before[stop[0]]
        rows[row, 4] = count / (stop[parent[row]] - start[parent[row]])
        rows[row, 5] = own[row] / total
        rows[row, 6] = (links_before[stop[row]] - links_before[start[row]]) / total
        rows[row, 7] = c.log(total) / 3 - 2
        rows[row, 8] = c.log(count) / 2 - 1
        rows[row, 9] = c.log(total / count) / 2 - 1.5
        rows[row, 21] = c.log(whole + 100) / 2 - 4
        rows[row, 23] = whole / (size_before[stop[0]] + 1)
    return own


@cython.cfunc
def _add_position(
    rows: c.Matrix,
    outline: Outline,
    prose: NDArray[np.float64],
    prose_before: c.Floats,
    headline: c.Int,
) -> c.Int:
    """Where each section stands to the headline, and to the section with most prose near it."""
    start: c.Ints = outline.start
    stop: c.Ints = outline.stop
    parent: c.Ints = outline.parent
    direct: c.Floats = _sums_by(outline.section_of_block, prose, len(start))
    near: c.Floats = np.array(direct)
    for row in range(1, len(start)):
        near[parent[row]] += direct[row] / 2
    best: c.Int = _largest(near)
    whole: c.Float = prose_before[stop[0]] + 1
    for row in range(len(start)):
        rows[row, 10] = direct[row] / whole
        rows[row, 11] = near[row] / (near[best] + 1)
        rows[row, 12] = prose_before[start[row]] / whole
        rows[row, 13] = start[row] <= headline < stop[row]
        rows[row, 14] = start[row] > headline
        rows[row, 15] = start[row] <= start[best] and stop[best] <= stop[row]
        rows[row, 16] = start[row] >= stop[best]
        rows[row, 22] = near[best] / whole
        rows[row, 24] = c.log(near[best] + 100) / 2 - 3.5
        rows[row, 25] = (prose_before[start[row]] - prose_before[headline]) / whole
        rows[row, 26] = _signed_log(start[row] - headline)
    return 0


@cython.cfunc
def _add_kinship(rows: c.Matrix, document: Document, outline: Outline, own: c.Floats) -> c.Int:
    """How many siblings are made like each section, and of how many elements it is made."""
    kinds = _kinds(_signatures(document, outline.element), outline.parent)
    kind: c.Ints = kinds
    sections_of_kind: c.Ints = np.bincount(kinds)
    prose_of_kind: c.Floats = _sums_by(kind, own, 2**_KIND_BITS)
    element: c.Ints = outline.element
    end: c.Ints = document.elements.end
    blocks: c.Ints = outline.stop - outline.start
    for row in range(len(element)):
        rows[row, 17] = c.log(sections_of_kind[kind[row]]) / 2
        rows[row, 18] = prose_of_kind[kind[row]] / (own[0] + 1)
        rows[row, 19] = c.log((end[element[row]] - element[row]) / blocks[row] + 0.1) / 2
        rows[row, 20] = element[row] == 0
    return 0
