"""The blocks of Markdown: paragraphs, headings, listings, lists, quotations and tables."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from crawlsift.analysis.content.markdown.escaping import code_span, escaped, fenced, paragraph
from crawlsift.analysis.content.markdown.grids import Grid
from crawlsift.analysis.content.markdown.icons import icon_in
from crawlsift.analysis.content.markdown.inline import InlineWriter
from crawlsift.analysis.content.markdown.nesting import Kind, Node, is_signature
from crawlsift.analysis.content.markdown.passages import Passage
from crawlsift.analysis.content.markdown.tables import Cell, html_table, pipe_table
from crawlsift.analysis.content.markdown.tree import Tree

Parts = Sequence[Node | Passage]

_LISTED = (Kind.ITEM, Kind.TERM, Kind.DEFINITION)
_LANGUAGE = re.compile(
    r"\b(?:(?:language|lang|highlight(?:-source)?|source)-|brush: ?|sourceCode (?=[a-z]))"
    r"(?!default|none|numberSource)([\w+#]+)"
)
_STARTS_LIST = re.compile(r"(?:[-*]|1[.)]) ")
_LOOSE_IN_A_SIGNATURE = re.compile(r"(?<=\() | (?=[,)])")


class Writer:
    def __init__(self, tree: Tree, grids: dict[int, Grid], inline: InlineWriter) -> None:
        self._tree, self._grids, self._inline = tree, grids, inline

    def write(self, node: Node) -> str:
        return "\n\n".join(self._blocks(node.children))

    def _blocks(self, parts: Parts) -> list[str]:
        blocks: list[str] = []
        # Two lists in a row are one, unless their markers differ.
        is_second = False
        for list_element, same in groupby(parts, self._list_of):
            if list_element is None:
                found = [block for part in same for block in self._block(part) if block]
                is_second = is_second and not found
            else:
                items = [part for part in same if isinstance(part, Node)]
                found = list(filter(None, [self._list(list_element, items, is_second=is_second)]))
                is_second = is_second != bool(found)
            blocks += found
        return blocks

    def _list_of(self, part: Node | Passage) -> int | None:
        if isinstance(part, Passage) or part.kind not in _LISTED:
            return None
        tree, parent = self._tree, self._tree.parent[part.element]
        return tree.parent[parent] if tree.name[parent] == "div" else parent

    def _block(self, part: Node | Passage) -> list[str]:
        if isinstance(part, Passage):
            return list(map(paragraph, self._inline.paragraphs(part)))
        match part.kind:
            case Kind.HEADING:
                text = re.sub(
                    "#$", r"\\#", self._title(part, "", in_table=False).replace("\n", " ")
                )
                return [text and f"{'#' * int(self._tree.name[part.element][1])} {text}"]
            case Kind.LISTING:
                return [fenced(self._code(part), self._language(part.element))]
            case Kind.SIGNATURE:
                return [fenced(self._signature(part))]
            case Kind.QUOTATION:
                return [_indented(self.write(part), "> ", "> ")]
            case Kind.GRID:
                return list(self._grid(part))
        return self._blocks(part.children)

    def _title(self, node: Node, mark: str, *, in_table: bool) -> str:
        if is_signature(self._tree, node.element) and (code := self._signature(node)):
            return code_span(" ".join(code.split()), in_table=in_table)
        passages = node.passages()
        return self._inline.line(passages, in_table=in_table, mark=mark)

    def _code(self, listing: Node) -> str:
        rows = dict.fromkeys(passage.block for passage in listing.passages())
        return "\n".join(self._tree.blocks.text[row] for row in rows if row is not None)

    def _language(self, listing: int) -> str:
        tree = self._tree
        inner = next(tree.children(listing), listing)
        near = (listing, inner, tree.parent[listing], tree.parent[tree.parent[listing]])
        stated = (tree.attribute(e, name) for e in near for name in ("data-language", "data-lang"))
        names = (*map(tree.classes, near), *(f"lang-{name}" for name in stated))
        return language[1] if (language := _LANGUAGE.search(" ".join(names))) else ""

    def _signature(self, node: Node) -> str:
        """Some generators align a signature's parts in the cells of a table."""
        tree = self._tree
        text = "".join(
            (" " if tree.name[tree.elements.container[passage.element]] == "td" else "\n")
            + self._inline.words(passage)
            for passage in node.passages()
            if passage.block is not None
        )
        lines = (" ".join(line.split()) for line in text.splitlines())
        return _LOOSE_IN_A_SIGNATURE.sub("", "\n".join(filter(None, lines)))

    def _list(self, element: int, items: list[Node], *, is_second: bool) -> str:
        entries = [entry for entry in self._entries(items) if entry]
        tree, bullet = self._tree, "* " if is_second else "- "
        markers = [bullet] * len(entries)
        if tree.name[element] == "ol":
            start = self._number_of(element, items[0].element)
            markers = [f"{start + n}{'.)'[is_second]} " for n in range(len(entries))]
        return "\n".join(
            _indented(_item(blocks), marker, " " * len(marker))
            for marker, blocks in zip(markers, entries, strict=True)
        )

    def _number_of(self, element: int, item: int) -> int:
        stated = (self._tree.number(item, "value"), self._tree.number(element, "start"), 1)
        return next(number for number in stated if number is not None)

    def _entries(self, items: list[Node]) -> list[list[str]]:
        """A term is an item in bold, and its definitions are the item's further blocks."""
        entries: list[list[str]] = []
        for is_definition, same in groupby(items, lambda item: item.kind is Kind.DEFINITION):
            if is_definition:
                blocks = self._blocks([part for item in same for part in item.children])
                entries = entries or [[]]
                entries[-1] += blocks
            else:
                entries += map(self._entry, same)
        return entries

    def _entry(self, item: Node) -> list[str]:
        is_line = len(item.children) == 1 and isinstance(item.children[0], Passage)
        if item.kind is Kind.TERM and (is_line or is_signature(self._tree, item.element)):
            return list(filter(None, [paragraph(self._title(item, "**", in_table=False))]))
        return self._blocks(item.children)

    def _grid(self, node: Node) -> Iterator[str]:
        """A caption comes first, and a row that is one heading parts the table."""
        cells = {c.element: c for c in node.children if isinstance(c, Node) and c.kind is Kind.CELL}
        yield from self._blocks(
            [c for c in node.children if isinstance(c, Passage) or c.kind is not Kind.CELL]
        )
        grid = self._grids[node.element]
        for is_apart, same in groupby(grid.rows, self._stands_apart):
            rows = list(same)
            if is_apart:
                yield from self._blocks([cells[row[0]] for row in rows if row[0] in cells])
            else:
                yield from self._table(grid, rows, cells)

    def _stands_apart(self, row: list[int]) -> bool:
        return len(row) == 1 and self._tree.kept_headings[row[0]] > 0

    def _table(self, grid: Grid, rows: list[list[int]], cells: dict[int, Node]) -> Iterator[str]:
        present = [cells[cell] for row in rows for cell in row if cell in cells]
        is_flat = all(self._fits_a_line(cell, depth=0) for cell in present)
        texts = {
            cell.element: "<br>".join(self._lines(cell)) if is_flat else self.write(cell)
            for cell in present
        }
        if not any(texts.values()):
            return
        for row in (row for row in rows if any(cell in texts for cell in row)):
            texts |= {
                cell: paragraph(escaped(icon_in(self._tree, cell)))
                for cell in row
                if cell not in texts
            }
        table = [
            [
                Cell(
                    texts.get(cell, ""),
                    cell in grid.headers,
                    self._tree.number(cell, "colspan") or 1,
                    self._tree.number(cell, "rowspan") or 1,
                )
                for cell in row
            ]
            for row in rows
        ]
        yield pipe_table(table) if is_flat else html_table(table)

    def _fits_a_line(self, node: Node, depth: int) -> bool:
        if node.kind in (Kind.GRID, Kind.QUOTATION) or depth > 1:
            return False
        if node.kind is Kind.LISTING:
            return "\n" not in self._code(node)
        inner = (child for child in node.children if isinstance(child, Node))
        return all(self._fits_a_line(child, depth + (child.kind in _LISTED)) for child in inner)

    def _lines(self, node: Node) -> Iterator[str]:
        """Yield what a cell holds, for a table that can part it only by ``<br>``."""
        bullets = self._bullets(node)
        for child in node.children:
            if isinstance(child, Passage):
                lines = self._inline.line([child], in_table=True).split("\n")
            elif child.kind in (Kind.LISTING, Kind.SIGNATURE):
                code = self._code(child) if child.kind is Kind.LISTING else self._signature(child)
                lines = [
                    code_span(x.strip(), in_table=True) for x in code.splitlines() if x.strip()
                ]
            elif child.kind in (Kind.HEADING, Kind.TERM):
                lines = self._title(child, "**", in_table=True).split("\n")
            else:
                lines = list(self._lines(child))
                lines[:1] = (bullets.get(child.element, "") + line for line in lines[:1])
            yield from filter(None, lines)

    def _bullets(self, cell: Node) -> dict[int, str]:
        """A list of one item is only a wrapper."""
        tree, bullets = self._tree, {}
        items = (c.element for c in cell.children if isinstance(c, Node) and c.kind is Kind.ITEM)
        for parent, same in groupby(items, tree.parent.__getitem__):
            if len(listed := list(same)) > 1:
                for number, item in enumerate(listed, start=1):
                    bullets[item] = f"{number}. " if tree.name[parent] == "ol" else "• "
        return bullets


def _item(blocks: list[str]) -> str:
    """A list may follow an item's line directly, if it starts with a bullet or with 1."""
    first, *others = blocks
    is_tight = len(others) == 1 and _STARTS_LIST.match(others[0]) and "\n" not in first
    return ("\n" if is_tight else "\n\n").join(blocks)


def _indented(text: str, first: str, rest: str) -> str:
    head, *lines = text.split("\n")
    return text and "\n".join((first + head, *(rest + x if x else rest.rstrip() for x in lines)))
