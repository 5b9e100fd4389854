"""The tree as the model sees it: nested runs of blocks, without wrappers that add no text."""

from dataclasses import dataclass

import cython
import numpy as np

from crawlsift.analysis.compiled import native as c
from crawlsift.analysis.document import Document, Indices


@dataclass(frozen=True, slots=True)
class Outline:
    """One row per section: an element around several blocks. Row 0 is the page."""

    start: Indices
    stop: Indices
    """A section holds the blocks from its start up to, not including, its stop."""
    parent: Indices
    element: Indices
    """The outermost of the elements that hold just these blocks."""
    section_of_block: Indices
    element_of_block: Indices
    """The outermost element that holds only this block, or else the innermost around it."""
    node_of_element: Indices
    """The block, or the number of blocks plus the section, that an element stands for; or -1."""


def read_outline(document: Document) -> Outline:
    parent: c.Ints = document.elements.parent
    count: c.Ints = _count_blocks(parent, document.blocks.element)
    first: c.Ints = document.blocks.first_tag.searchsorted(document.elements.markup.start_tags)
    element_of_block: c.Ints = document.blocks.element.copy()
    section: c.Ints = np.zeros(len(parent), dtype=np.intp)
    node: c.Ints = np.empty(len(parent), dtype=np.intp)
    outermost: c.Ints = np.zeros(len(parent), dtype=np.intp)
    sections: c.Int = 1
    for row in range(len(parent)):
        section[row] = section[parent[row]]
        if count[row] != count[parent[row]] and count[row] > 1:
            section[row], outermost[sections] = sections, row
            sections += 1
        elif count[row] != count[parent[row]] and count[row] == 1:
            element_of_block[first[row]] = row
        if count[row] > 1:
            node[row] = len(element_of_block) + section[row]
        else:
            node[row] = first[row] if count[row] else -1
    element, section_of_element = np.asarray(outermost)[:sections], np.asarray(section)
    start = np.asarray(first)[element]
    return Outline(
        start=start,
        stop=start + np.asarray(count)[element],
        parent=section_of_element[document.elements.parent[element]],
        element=element,
        section_of_block=section_of_element[document.blocks.element],
        element_of_block=np.asarray(element_of_block),
        node_of_element=np.asarray(node),
    )


@cython.cfunc
def _count_blocks(parent: c.Ints, element_of_block: c.Ints) -> c.Ints:
    """Return for each element how many blocks start within it."""
    count: c.Ints = np.zeros(len(parent), dtype=np.intp)
    for block in range(len(element_of_block)):
        count[element_of_block[block]] += 1
    for row in range(len(parent) - 1, 0, -1):
        count[parent[row]] += count[row]
    return count
