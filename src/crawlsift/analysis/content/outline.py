"""The tree as the model sees it: nested runs of blocks, without wrappers that add no text."""

from dataclasses import dataclass

import numpy as np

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
    elements, blocks = document.elements, document.blocks
    first = blocks.first_tag.searchsorted(elements.markup.start_tags)
    running = np.zeros(len(elements) + 1, dtype=np.intp)
    np.bincount(blocks.element, minlength=len(elements)).cumsum(out=running[1:])
    count = running[elements.end] - running[:-1]
    is_outermost = count != count[elements.parent]
    is_section = is_outermost & (count > 1)
    is_section[0] = True
    element = is_section.nonzero()[0]
    section = (is_section.cumsum() - 1)[elements.nearest(is_section)]
    element_of_block = blocks.element.copy()
    around_one = (is_outermost & (count == 1)).nonzero()[0]
    element_of_block[first[around_one]] = around_one
    node = np.where(count == 1, first, len(blocks) + section)
    node[count == 0] = -1
    return Outline(
        start=first[element],
        stop=(first + count)[element],
        parent=section[elements.parent[element]],
        element=element,
        section_of_block=section[blocks.element],
        element_of_block=element_of_block,
        node_of_element=node,
    )
