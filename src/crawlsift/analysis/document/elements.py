"""The element half of the table."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from crawlsift.analysis.document import columns
from crawlsift.analysis.document.markup import Attribute, Indices, Markup, Mask
from crawlsift.analysis.document.scanner import Scanner

_Flags = TypeVar("_Flags", np.bool_, np.uint8)


@dataclass(frozen=True, slots=True)
class Elements:
    """One row per element, in document order. The root is row 0, and its own parent."""

    markup: Markup
    tag: Indices
    parent: Indices
    end: Indices
    """The row after the element's last descendant."""
    depth: Indices
    of_tag: Indices
    """For each tag of the markup, the element that it starts or ends."""
    open_after_tag: Indices
    """For each tag of the markup, the element that holds the text after it."""
    container: Indices
    """The element itself if it is block-level, or else its closest such ancestor."""
    hidden: Mask
    """By an attribute or an inline style, its own or an ancestor's."""

    def __len__(self) -> int:
        return len(self.tag)

    def attribute(self, name: str) -> Attribute:
        return self.markup.attribute(name)

    def inherit(self, flags: NDArray[_Flags]) -> NDArray[_Flags]:
        """Give each element its ancestors' flags too."""
        if flags.itemsize != 1:
            raise TypeError("flags must be one byte each")
        inherited = bytearray(flags.data)
        columns.inherit(self.parent, inherited)
        return np.frombuffer(inherited, dtype=flags.dtype)

    def nearest(self, wanted: Mask) -> Indices:
        """Return each element itself if it is wanted, or else its closest wanted ancestor."""
        return columns.nearest(self.parent, wanted)

    def subtree_sums(self, rows: Indices, values: Indices) -> NDArray[np.float64]:
        """Return for each element the sum of the values whose rows lie in its subtree."""
        running = np.zeros(len(self) + 1)
        np.bincount(rows, values, minlength=len(self)).cumsum(out=running[1:])
        return running[self.end] - running[:-1]


def read_elements(html: bytes, scanner: Scanner) -> Elements:
    tag, parent, end, depth, _ = scanner.elements()
    of_tag, open_after_tag = scanner.tags()[2:]
    container, hidden = scanner.containers(), scanner.hidden()
    return Elements(
        Markup(html, scanner), tag, parent, end, depth, of_tag, open_after_tag, container, hidden
    )
