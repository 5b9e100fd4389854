"""The block half of the table: a page's text, cut at block-level tags."""

import re
from dataclasses import dataclass

import turbohtml

from crawlsift.analysis.document.elements import Elements
from crawlsift.analysis.document.markup import Indices, Mask
from crawlsift.analysis.document.scanner import Scanner
from crawlsift.analysis.document.tags import tag_code

_SPACES = re.compile(r"[\x00- \xa0]+")


@dataclass(frozen=True, slots=True)
class Blocks:
    """One row per run of text between block-level tags. Lengths leave out white space."""

    text: list[str]
    utf8: bytes
    """All texts in a row, to be searched at once."""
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


def read_blocks(elements: Elements, scanner: Scanner) -> Blocks:
    text, (element, length, link_length, emphasis_length, first_tag, last_tag) = scanner.blocks()
    return Blocks(
        text=text,
        utf8=scanner.utf8(),
        element=element,
        container=elements.container[element],
        length=length,
        link_length=link_length,
        emphasis_length=emphasis_length,
        hidden=elements.hidden[element],
        first_tag=first_tag,
        last_tag=last_tag,
    )


class Runs:
    """Text in pieces, each with the innermost element around it. A Python call per tag."""

    def __init__(self, elements: Elements) -> None:
        self._markup = elements.markup
        self._is_dropped = (elements.hidden > elements.hidden[elements.container]).tolist()
        self._is_break = (elements.tag[elements.of_tag] == tag_code("br")).tolist()
        self._owners: list[int] = elements.open_after_tag.tolist()

    def after(self, tag: int) -> tuple[str, int]:
        """White space is collapsed within the piece only."""
        owner = self._owners[tag]
        text = "" if self._is_dropped[owner] else self._markup.text_after(tag)
        return "\n" * self._is_break[tag] + _SPACES.sub(" ", turbohtml.unescape(text)), owner


def text_runs(elements: Elements, blocks: Blocks) -> list[list[tuple[str, int]]]:
    """Return the runs of each block."""
    runs = Runs(elements)
    spans = zip(blocks.first_tag.tolist(), blocks.last_tag.tolist(), strict=True)
    return [list(map(runs.after, range(first, last + 1))) for first, last in spans]
