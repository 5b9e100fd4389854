"""The block half of the table: a page's text, cut at block-level tags."""

import re
from dataclasses import dataclass

import numpy as np
import turbohtml
from numpy.typing import NDArray

from crawlsift.analysis.document.elements import Elements
from crawlsift.analysis.document.markup import Indices, Markup, Mask
from crawlsift.analysis.document.tags import IS_BLOCK_LEVEL, tag_code, tag_set

Bytes = NDArray[np.uint8]

_HIDDEN_STYLE = re.compile(rb"display\s*:\s*none|visibility\s*:\s*hidden")
_SPACE_AROUND_LINE_END = re.compile(r" ?\n[ \n]*")
_SPACES = re.compile(r"[\x00- \xa0]+")
# Documentation tools end each heading with a pilcrow that links to it.
_PADDING = " \u2002\u2003\u2009\u200b\u3000\ufeff¶"
_LINK, _EMPHASIS, _PREFORMATTED, _HIDDEN = 1, 2, 4, 8
_STYLE_OF_TAG = (
    tag_set("a") * _LINK
    | tag_set("b strong em i") * _EMPHASIS
    | tag_set("pre listing textarea") * _PREFORMATTED
).astype(np.uint8)
# While the text is one array of bytes, these stand in the place of tags.
_NEW_BLOCK, _NEW_LINE, _NOTHING = 0, 1, 2
# And these in the place of white space that must not collapse.
_WHITE_SPACE, _SET_ASIDE = b" \t\n\f\r", bytes(range(3, 8))
_SETTING_ASIDE = np.frombuffer(bytes.maketrans(_WHITE_SPACE, _SET_ASIDE), dtype=np.uint8)
_CONTROLS_AS_SPACES = bytes.maketrans(bytes(range(ord("\t"), ord(" "))), b" " * 23)
_RESTORING = bytes.maketrans(bytes([_NEW_LINE]) + _SET_ASIDE, b"\n" + _WHITE_SPACE)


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
    """By an attribute or an inline style."""
    first_tag: Indices
    last_tag: Indices
    """The block's text is what follows each tag of the markup from the first to the last."""

    def __len__(self) -> int:
        return len(self.text)


def read_blocks(elements: Elements) -> Blocks:
    """Work on gaps: the text, often none, that follows each tag."""
    is_block_level = IS_BLOCK_LEVEL[elements.tag]
    container = elements.nearest(is_block_level)
    style = elements.inherit(_STYLE_OF_TAG[elements.tag] | _hidden_flags(elements))
    gap_style = style[elements.open_after_tag]
    # A hidden block is flagged, since scripts reveal many; hidden words within a line are dropped.
    is_hidden_inline = (style & ~style[container] & _HIDDEN)[elements.open_after_tag] > 0
    text, gap_size = _cut_out_tags(elements.markup, is_hidden_inline)
    gap_start = gap_size.cumsum() - gap_size
    starts_character = (text > ord(" ")) & (text & 0xC0 != 0x80)
    gap_length = np.add.reduceat(starts_character, gap_start, dtype=np.intp) - 1

    is_break = elements.tag[elements.of_tag] == tag_code("br")
    is_boundary = is_block_level[elements.of_tag]
    is_boundary[1:] |= is_break[1:] & is_break[:-1] & (gap_length[:-1] == 0)
    filled = gap_length.nonzero()[0]
    run = np.append(0, is_boundary.cumsum()[filled])
    first = (run[1:] != run[:-1]).nonzero()[0]
    text[gap_start] = np.where(is_break, _NEW_LINE, _NOTHING)
    text[gap_start[is_boundary.nonzero()[0][run[1:][first] - 1]]] = _NEW_BLOCK

    keeps_spacing = gap_style & _PREFORMATTED > 0
    if keeps_spacing.any():
        preformatted = keeps_spacing.repeat(gap_size)
        text[preformatted] = _SETTING_ASIDE.take(text[preformatted])
    texts = _split(_collapse(text), keeps_spacing[filled[first]])
    # A block of nothing but no-break spaces has a length by now, but no text.
    kept = np.fromiter(map(bool, texts), np.bool_, len(texts))
    element = elements.open_after_tag[filled[first[kept]]]
    lengths, styles = gap_length[filled], gap_style[filled]
    return Blocks(
        text=list(filter(None, texts)),
        element=element,
        container=container[element],
        length=np.add.reduceat(lengths, first)[kept],
        link_length=np.add.reduceat(lengths * (styles & _LINK > 0), first)[kept],
        emphasis_length=np.add.reduceat(lengths * (styles & _EMPHASIS > 0), first)[kept],
        hidden=style[element] & _HIDDEN > 0,
        first_tag=filled[first[kept]],
        last_tag=filled[np.append(first, len(filled))[1:][kept] - 1],
    )


def text_runs(elements: Elements, blocks: Blocks) -> list[list[tuple[str, int]]]:
    """Return each block's text in pieces, each with the innermost element around it.

    White space is collapsed within a piece only. This takes a Python call per tag.
    """
    markup = elements.markup
    hidden = elements.inherit(_hidden_flags(elements))
    is_dropped = (hidden > hidden[elements.nearest(IS_BLOCK_LEVEL[elements.tag])]).tolist()
    is_break = (elements.tag[elements.of_tag] == tag_code("br")).tolist()
    owners = elements.open_after_tag.tolist()

    def run(tag: int) -> tuple[str, int]:
        text = "" if is_dropped[owners[tag]] else markup.text_after(tag)
        return "\n" * is_break[tag] + _SPACES.sub(" ", turbohtml.unescape(text)), owners[tag]

    spans = zip(blocks.first_tag.tolist(), blocks.last_tag.tolist(), strict=True)
    return [[run(tag) for tag in range(first, last + 1)] for first, last in spans]


def _hidden_flags(elements: Elements) -> Bytes:
    flags = np.zeros(len(elements), dtype=np.uint8)
    hidden, style = elements.attribute("hidden"), elements.attribute("style")
    for row, value in zip(hidden.rows.tolist(), hidden.values(hidden.rows), strict=True):
        flags[row] = _HIDDEN * (value != b"until-found")
    for row, value in zip(style.rows.tolist(), style.values(style.rows), strict=True):
        if _HIDDEN_STYLE.search(value.lower()):
            flags[row] = _HIDDEN
    return flags


def _cut_out_tags(markup: Markup, drop_gap: Mask) -> tuple[Bytes, Indices]:
    """Return the text with one byte left in each tag's place, and each gap's size with it."""
    next_tag = np.append(markup.tag_first[1:], len(markup.bytes))
    kept_until = np.where(drop_gap, markup.tag_last + 1, next_tag)
    gap_size = kept_until - markup.tag_last
    stretches = np.empty(2 * len(gap_size), dtype=np.intp)
    stretches[0::2] = markup.tag_last - np.append(0, kept_until[:-1])
    stretches[1::2] = gap_size
    is_gap = np.zeros(len(stretches), dtype=np.bool_)
    is_gap[1::2] = True
    text = markup.bytes[: kept_until[-1]][is_gap.repeat(stretches)]
    text[text < ord("\t")] = ord(" ")
    return text, gap_size


def _collapse(text: Bytes) -> str:
    """Make one space of each run of white space, as a browser does."""
    text = np.frombuffer(text.tobytes().translate(_CONTROLS_AS_SPACES, bytes([_NOTHING])), np.uint8)
    keep = text != ord(" ")
    keep[1:] |= keep[:-1].copy()
    collapsed = text[keep].tobytes().translate(_RESTORING)
    return turbohtml.unescape(collapsed.replace(b"&nbsp;", b" ").decode())


def _split(text: str, keeps_spacing: Mask) -> list[str]:
    blocks = text.split(chr(_NEW_BLOCK))[1:]
    return [
        _tidy(block, spaced) if spaced or "\n" in block else block.strip(_PADDING)
        for block, spaced in zip(blocks, keeps_spacing.tolist(), strict=True)
    ]


def _tidy(block: str, keeps_spacing: bool) -> str:
    if keeps_spacing:
        return block.rstrip().lstrip("\n")
    return _SPACE_AROUND_LINE_END.sub("\n", block).strip()
