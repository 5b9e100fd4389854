"""Passages within the few kinds of element that Markdown can tell apart."""

import re
from dataclasses import dataclass, field
from enum import Enum, auto

import numpy as np

from crawlsift.analysis.content.markdown.grids import Grid
from crawlsift.analysis.content.markdown.passages import Passage
from crawlsift.analysis.content.markdown.tree import HEADINGS, Tree

# "signature" alone is what a forum's member signs with.
_SIGNATURE = re.compile(
    r"(?:^| )(?:sig-object|memproto|code-header|(?:member|type|function|method|class|api|doc|tsd)"
    r"-signature)(?: |$)"
)
_DEEPEST = 16


class Kind(Enum):
    PAGE = auto()
    ITEM = auto()
    TERM = auto()
    DEFINITION = auto()
    QUOTATION = auto()
    GRID = auto()
    CELL = auto()
    HEADING = auto()
    LISTING = auto()
    SIGNATURE = auto()


_KIND_OF_TAG = {
    "li": Kind.ITEM,
    "dt": Kind.TERM,
    "dd": Kind.DEFINITION,
    "blockquote": Kind.QUOTATION,
    **dict.fromkeys(HEADINGS.split(), Kind.HEADING),
    **dict.fromkeys(("pre", "listing", "textarea"), Kind.LISTING),
}
_LEAVES = (Kind.HEADING, Kind.LISTING, Kind.SIGNATURE)


@dataclass(frozen=True, slots=True)
class Node:
    kind: Kind
    element: int
    children: "list[Node | Passage]" = field(default_factory=list)

    def passages(self) -> list[Passage]:
        return [
            passage
            for child in self.children
            for passage in (child.passages() if isinstance(child, Node) else [child])
        ]


def is_signature(tree: Tree, element: int) -> bool:
    return bool(_SIGNATURE.search(tree.classes(element)))


def nest(tree: Tree, grids: dict[int, Grid], passages: list[Passage]) -> Node:
    kinds = _kinds(tree, grids)
    is_marked = np.zeros(len(tree.name), dtype=np.bool_)
    is_marked[list(kinds)] = True
    nearest = tree.nearest(is_marked)
    paths: dict[int, tuple[int, ...]] = {0: ()}
    for element in sorted(kinds):
        path = paths[nearest[tree.parent[element]]]
        is_closed = bool(path) and kinds[path[-1]] in _LEAVES
        # Past the limit, containers add nothing more. A grid's cells go with their grid.
        if kinds[element] is Kind.CELL:
            is_closed = not path or kinds[path[-1]] is not Kind.GRID
        elif kinds[element] not in _LEAVES:
            is_closed = is_closed or len(path) >= _DEEPEST
        paths[element] = path if is_closed else (*path, element)
    root = Node(Kind.PAGE, 0)
    for passage in passages:
        node = root
        for element in paths[nearest[passage.element]]:
            last = node.children[-1] if node.children else None
            if not (isinstance(last, Node) and last.element == element):
                node.children.append(last := Node(kinds[element], element))
            node = last
        node.children.append(passage)
    return root


def _kinds(tree: Tree, grids: dict[int, Grid]) -> dict[int, Kind]:
    kinds = {}
    holds_listing = tree.holds(tree.tagged("pre"))
    for element in np.flatnonzero(tree.tagged(" ".join(_KIND_OF_TAG))).tolist():
        kind = _KIND_OF_TAG[tree.name[element]]
        # A heading that was never closed holds the rest of its section.
        if kind is not Kind.HEADING or (
            tree.kept_blocks[element] <= 2 and not holds_listing[element]
        ):
            kinds[element] = kind
    for element in np.flatnonzero(tree.tagged("div p") & (tree.kept_blocks > 0)).tolist():
        if is_signature(tree, element) and not holds_listing[element]:
            kinds[element] = Kind.SIGNATURE
    for item in _items_of_layouts(tree):
        kinds.pop(item, None)
    for grid in grids.values():
        kinds |= {cell: Kind.CELL for row in grid.rows for cell in row}
    # A cell that is a grid itself stays a cell.
    return kinds | {e: Kind.GRID for e in grids if kinds.get(e) is not Kind.CELL}


def _items_of_layouts(tree: Tree) -> list[int]:
    """A list without numbers whose items are sections, with headings and text, shows no bullets."""
    parent = tree.elements.parent
    is_item = tree.tagged("li") & ~tree.tagged("ol")[parent]
    is_section = is_item & (tree.kept_headings > 0) & (tree.kept_blocks > tree.kept_headings)
    sections, items = (
        np.bincount(parent[rows], minlength=len(parent))
        for rows in (is_section, is_item & (tree.kept_blocks > 0))
    )
    return list(np.flatnonzero(is_item & (2 * sections > items)[parent]).tolist())
