"""The element half of the table."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from crawlsift.analysis.document.markup import Attribute, Indices, Markup, Mask
from crawlsift.analysis.document.tags import IS_VOID

_Flags = TypeVar("_Flags", np.bool_, np.uint8, np.uint64)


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
    _leaps: list[Indices]
    """Each element's ancestors 1, 2, 4, ... levels up."""

    def __len__(self) -> int:
        return len(self.tag)

    def attribute(self, name: str) -> Attribute:
        return self.markup.attribute(name)

    def inherit(self, flags: NDArray[_Flags]) -> NDArray[_Flags]:
        """Give each element its ancestors' flags too."""
        for ancestor in self._leaps:
            flags = flags | flags[ancestor]
        return flags

    def nearest(self, wanted: Mask) -> Indices:
        """Return each element itself if it is wanted, or else its closest wanted ancestor."""
        nearest = np.where(wanted, np.arange(len(self)), self.parent)
        for _ in self._leaps:
            nearest = nearest[nearest]
        return nearest

    def subtree_sums(self, rows: Indices, values: Indices) -> NDArray[np.float64]:
        """Return for each element the sum of the values whose rows lie in its subtree."""
        running = np.zeros(len(self) + 1)
        np.bincount(rows, values, minlength=len(self)).cumsum(out=running[1:])
        return running[self.end] - running[:-1]


def read_elements(markup: Markup) -> Elements:
    starts, ends, tag_count = markup.start_tags, markup.end_tags, len(markup.tag_first)
    tag = markup.tag_codes()
    has_end = ~IS_VOID[tag]
    step = np.full(tag_count, -1)
    step[starts] = has_end
    depth_after = step.cumsum()
    depth = depth_after[starts] - has_end

    # Sorted by depth, the elements of one level lie in document order, as do their end tags.
    by_depth = depth.astype(np.uint16).argsort(kind="stable")
    place = (depth * tag_count + starts)[by_depth]
    parent = np.empty_like(tag)
    parent[by_depth] = by_depth[place.searchsorted(place - tag_count) - 1]
    parent[0] = 0
    closed = by_depth[has_end[by_depth]]
    end_tags = ends[depth_after[ends].astype(np.uint16).argsort(kind="stable")]

    of_tag = np.empty(tag_count, dtype=np.intp)
    of_tag[starts] = np.arange(len(tag))
    of_tag[end_tags] = closed
    end = np.arange(1, len(tag) + 1)
    end[closed] = (step >= 0).cumsum()[end_tags]
    leaps = [parent]
    while 2 ** len(leaps) <= depth[by_depth[-1]]:
        leaps.append(leaps[-1][leaps[-1]])
    open_after = np.where(step > 0, of_tag, parent[of_tag])
    return Elements(markup, tag, parent, end, depth, of_tag, open_after, leaps)
