"""The table of elements and text blocks.

A Python call per node costs several times the parse. So the tree is serialised, which the parser
does in C, and read back with whole-array operations: in serialised HTML every element is closed,
and ``<`` and ``>`` stand only around tags.
"""

import re
from dataclasses import dataclass
from itertools import repeat
from operator import attrgetter, methodcaller
from typing import TypeVar

import numpy as np
import turbohtml
from numpy.typing import NDArray

from crawlsift.analysis.document.tags import IS_BLOCK_LEVEL, IS_VOID, TAG_CODES, VOID_NAMES, tag_set

Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]
_Flags = TypeVar("_Flags", np.bool_, np.uint64)

_NEVER_TEXT = (
    "head, script, style, template, title, noembed, noframes, datalist, svg > *, rp, rt,"
    " annotation, annotation-xml"
)
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_IS_LINK = tag_set("a")
_IS_EMPHASIS = tag_set("b strong em i")
_IS_PREFORMATTED = tag_set("pre listing textarea")
# While the text is one array of bytes, these stand in the place of tags.
_NEW_BLOCK, _NEW_LINE, _NOTHING = 0, 1, 2


@dataclass(frozen=True, slots=True)
class Elements:
    """One row per element, in document order. The root is row 0, and its own parent."""

    tag: Indices
    parent: Indices
    end: Indices
    """The row after the element's last descendant."""
    depth: Indices
    hidden: Mask
    """By an attribute or an inline style of the element itself."""
    classes: list[str | None]
    ids: list[str | None]

    def __len__(self) -> int:
        return len(self.tag)

    def inherit(self, flags: NDArray[_Flags]) -> NDArray[_Flags]:
        """Give each element its ancestors' flags too, doubling the reach with each step."""
        ancestor = self.parent
        for _ in range(int(self.depth.max()).bit_length()):
            flags = flags | flags[ancestor]
            ancestor = ancestor[ancestor]
        return flags

    def subtree_sums(self, rows: Indices, values: Indices) -> NDArray[np.float64]:
        """Return for each element the sum of the values whose rows lie in its subtree."""
        running = np.zeros(len(self) + 1)
        np.cumsum(np.bincount(rows, values, minlength=len(self)), out=running[1:])
        return running[self.end] - running[:-1]


@dataclass(frozen=True, slots=True)
class Blocks:
    """One row per run of text between block-level tags. Lengths leave out white space."""

    text: list[str]
    element: Indices
    """The innermost element around the block's first character."""
    container: Indices
    """The innermost block-level element around the block."""
    length: Indices
    link_length: Indices
    emphasis_length: Indices
    hidden: Mask

    def __len__(self) -> int:
        return len(self.text)


@dataclass(frozen=True, slots=True)
class _Tags:
    """One row per start or end tag in the serialised page."""

    first_byte: Indices
    last_byte: Indices
    element: Indices
    """The element that the tag starts or ends."""
    open_after: Indices
    """The element that holds the text after the tag."""


def build_table(root: turbohtml.Element) -> tuple[Elements, Blocks]:
    """Tabulate a tree, which is stripped of everything but its text and structure on the way."""
    _strip(root)
    markup = np.frombuffer(root.html.encode(errors="replace"), dtype=np.uint8)
    elements, tags = _read_structure(root, markup)
    return elements, _read_blocks(markup, tags, elements)


def _strip(root: turbohtml.Element) -> None:
    """Remove what is never read as text, and whatever is serialised without escapes."""
    root.remove(_NEVER_TEXT)
    for node in root.xpath_iter("//comment() | //processing-instruction()"):
        if isinstance(node, turbohtml.Node):
            node.extract()
    for element in list(root.iter_elements(("iframe", "xmp", "plaintext", "math"))):
        if element.tag == "iframe":
            element.clear()
        elif element.tag == "math":
            # Inside MathML, elements with the names of void ones do get an end tag.
            element.strip_tags(", ".join(VOID_NAMES))
        else:
            element.tag = "pre"


def _read_structure(root: turbohtml.Element, markup: NDArray[np.uint8]) -> tuple[Elements, _Tags]:
    nodes = list(root.iter_elements(include_self=True))
    names = map(attrgetter("tag"), nodes)
    tag = np.fromiter(map(TAG_CODES.get, names, repeat(0)), np.intp, len(nodes))

    last_byte = np.flatnonzero(markup == ord(">"))
    first_byte = np.flatnonzero(markup == ord("<"))
    if len(first_byte) != len(last_byte):  # The name of an attribute or element may hold a "<".
        first_byte = first_byte[np.searchsorted(first_byte, np.append(0, last_byte[:-1]))]
    is_end = markup[first_byte + 1] == ord("/")
    starts, ends = np.flatnonzero(~is_end), np.flatnonzero(is_end)
    has_end = ~IS_VOID[tag]
    step = np.full(len(is_end), -1)
    step[starts] = has_end
    depth_after = np.cumsum(step)
    depth = depth_after[starts] - has_end

    # Sorted by depth, the elements of one level lie in document order, as do their end tags.
    by_depth = np.argsort(depth.astype(np.uint16), kind="stable")
    place = depth * len(is_end) + starts
    parent = by_depth[np.searchsorted(place[by_depth], place - len(is_end)) - 1]
    parent[0] = 0
    closed = by_depth[has_end[by_depth]]
    end_tags = ends[np.argsort(depth_after[ends].astype(np.uint16), kind="stable")]
    end = np.arange(1, len(nodes) + 1)
    end[closed] = np.searchsorted(starts, end_tags)

    element = np.empty(len(is_end), dtype=np.intp)
    element[starts] = np.arange(len(nodes))
    element[end_tags] = closed
    open_after = np.where(step > 0, element, parent[element])
    classes = list(map(methodcaller("attr", "class"), nodes))
    ids = list(map(methodcaller("attr", "id"), nodes))
    elements = Elements(tag, parent, end, depth, _hidden(root, nodes), classes, ids)
    return elements, _Tags(first_byte, last_byte, element, open_after)


def _hidden(root: turbohtml.Element, nodes: list[turbohtml.Element]) -> Mask:
    hidden = {
        node
        for node in root.select("[hidden], [style]")
        if node.attr("hidden") not in (None, "until-found")
        or _HIDDEN_STYLE.search(node.attr("style") or "")
    }
    if not hidden:
        return np.zeros(len(nodes), dtype=np.bool_)
    return np.fromiter(map(hidden.__contains__, nodes), np.bool_, len(nodes))


def _read_blocks(markup: NDArray[np.uint8], tags: _Tags, elements: Elements) -> Blocks:
    """Work on gaps: the text, often none, that follows each tag."""
    is_block_level = IS_BLOCK_LEVEL[elements.tag]
    container = _nearest(elements, is_block_level)
    hidden = elements.inherit(elements.hidden)
    # A hidden block is flagged, since scripts reveal many; hidden words within a line are dropped.
    text, gap_start = _cut_out_tags(markup, tags, (hidden & ~hidden[container])[tags.open_after])
    starts_character = (text > ord(" ")) & (text & 0xC0 != 0x80)
    gap_length = np.add.reduceat(starts_character, gap_start, dtype=np.intp) - 1

    is_break = elements.tag[tags.element] == TAG_CODES["br"]
    is_boundary = is_block_level[tags.element]
    is_boundary[1:] |= is_break[1:] & is_break[:-1] & (gap_length[:-1] == 0)
    run = np.cumsum(is_boundary) - 1
    filled = np.flatnonzero(gap_length)
    first_of_block = np.flatnonzero(np.diff(run[filled], prepend=-1))
    text[gap_start] = np.where(is_break, _NEW_LINE, _NOTHING)
    text[gap_start[np.flatnonzero(is_boundary)[run[filled[first_of_block]]]]] = _NEW_BLOCK

    owner = tags.open_after[filled]
    element = owner[first_of_block]
    preformatted = elements.inherit(_IS_PREFORMATTED[elements.tag])[element]
    texts = _split_text(text.tobytes(), preformatted.tolist())
    # A block of nothing but no-break spaces has a length by now, but no text.
    kept = np.fromiter(map(bool, texts), np.bool_, len(texts))

    def length_within(is_tag: Mask | None) -> Indices:
        lengths = gap_length[filled]
        if is_tag is not None:
            lengths = lengths * elements.inherit(is_tag[elements.tag])[owner]
        return np.add.reduceat(lengths, first_of_block)[kept]

    return Blocks(
        text=list(filter(None, texts)),
        element=element[kept],
        container=container[element[kept]],
        length=length_within(None),
        link_length=length_within(_IS_LINK),
        emphasis_length=length_within(_IS_EMPHASIS),
        hidden=hidden[element[kept]],
    )


def _nearest(elements: Elements, wanted: Mask) -> Indices:
    """Return each element's closest wanted ancestor, or itself if it is wanted."""
    nearest = np.where(wanted, np.arange(len(elements)), elements.parent)
    for _ in range(int(elements.depth.max()).bit_length()):
        nearest = nearest[nearest]
    return nearest


def _cut_out_tags(
    markup: NDArray[np.uint8], tags: _Tags, drop_gap: Mask
) -> tuple[NDArray[np.uint8], Indices]:
    """Return the text with one byte left in each tag's place, and the positions of those bytes."""
    gap_size = np.append(tags.first_byte[1:], len(markup)) - tags.last_byte - 1
    kept_size = np.where(drop_gap, 0, gap_size) + 1
    sizes = np.column_stack((tags.last_byte - tags.first_byte, kept_size, gap_size + 1 - kept_size))
    keep = np.zeros(sizes.shape, dtype=np.bool_)
    keep[:, 1] = True
    text = markup[np.repeat(keep.ravel(), sizes.ravel())]
    text[text < ord("\t")] = ord(" ")
    return text, np.cumsum(kept_size) - kept_size


def _split_text(marked: bytes, preformatted: list[bool]) -> list[str]:
    text = turbohtml.unescape(marked.replace(bytes([_NOTHING]), b"").decode())
    new_line = chr(_NEW_LINE)
    texts = []
    for block, keeps_spacing in zip(text.split(chr(_NEW_BLOCK))[1:], preformatted, strict=True):
        if keeps_spacing:
            texts.append(block.replace(new_line, "\n").rstrip().lstrip("\n"))
        elif new_line in block:
            lines = (" ".join(line.split()) for line in block.split(new_line))
            texts.append("\n".join(filter(None, lines)))
        else:
            # Documentation tools end each heading with a pilcrow that links to it.
            texts.append(" ".join(block.split()).removesuffix("¶"))
    return texts
