"""Kept blocks as GitHub-flavoured Markdown. Whatever the page's text holds stays text."""

import re
from collections.abc import Iterator
from itertools import groupby
from urllib.parse import quote

import numpy as np

from crawlsift.analysis.document import Document, Mask, tag_code, tag_set, text_runs
from crawlsift.urls import resolve

_HEADING_LEVELS = {tag_code(f"h{level}"): level for level in range(1, 7)}
_IS_HEADING = tag_set("h1 h2 h3 h4 h5 h6")
_IS_LISTING = tag_set("pre listing")
_IS_CELL = tag_set("td th")
_INDENTS = tag_set("li blockquote")
# A table that holds one of these lays out the page, and its cells are ordinary blocks.
_SHOWS_LAYOUT = tag_set("table h1 h2 h3 pre form")
_INLINE_MARKS = (
    *((tag_set("code"), "`"), (tag_set("del s strike"), "~~")),
    *((tag_set("b strong"), "**"), (tag_set("i em"), "*")),
)
# Between one of these and a letter, a mark does not count (CommonMark, section 6.2).
_UNSPACED_PUNCTUATION = "：，。、；！？（）「」『』《》【】“”"
_LONGEST_CELL = 1000
_WIDEST_SPAN = 20
_DEEPEST_INDENT = 8

_MARKUP = re.compile(r"[\\`*\[\]<~|]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|!$")
_LINE_MARKUP = re.compile(r"^(?:\d+(?=[.)](?: |$))|(?=[#>+=-]))", re.MULTILINE)
_SPACES = re.compile(r" *\n[ \n]*| {2,}")
_BACKTICKS = re.compile(r"`+")
_LANGUAGE = re.compile(r"\b(?:language|lang|highlight(?:-source)?)-(?!default|none)([\w+#]+)")
_SCHEME = re.compile(r"[^/?#]*:")
_SAFE_SCHEMES = ("http:", "https:", "mailto:", "ftp:")


def render_markdown(
    document: Document, kept: Mask, base_url: str | None, unlinked: frozenset[str] = frozenset()
) -> str:
    """Links to the URLs in ``unlinked`` leave only their words."""
    rows = np.flatnonzero(kept).tolist()
    return _Writer(document, base_url, unlinked).write(rows) if rows else ""


class _Writer:
    def __init__(self, document: Document, base_url: str | None, unlinked: frozenset[str]) -> None:
        self._unlinked = unlinked
        self._elements = elements = document.elements
        self._blocks = document.blocks
        self._base_url = base_url
        self._runs = text_runs(elements, document.blocks)
        self._link = self._nearest(tag_set("a"))
        self._heading = self._nearest(_IS_HEADING)
        self._listing = self._nearest(_IS_LISTING)
        self._indent = self._nearest(_INDENTS)
        self._cell = self._nearest(_IS_CELL)
        self._table = self._nearest(tag_set("table"))
        self._marks = [(self._nearest(tags), mark) for tags, mark in _INLINE_MARKS]
        self._data_tables = self._find_data_tables()
        self._item_markers: dict[int, str] = {}
        self._next_numbers: dict[int, int] = {}

    def _nearest(self, tags: Mask) -> list[int]:
        """For each element, the closest one with such a tag, or 0."""
        return list(self._elements.nearest(tags[self._elements.tag]).tolist())

    def _find_data_tables(self) -> set[int]:
        elements, blocks = self._elements, self._blocks
        table, cell = np.array(self._table), np.array(self._cell)
        cell_length = np.bincount(cell[blocks.element], blocks.length, minlength=len(elements))
        cells_in_row = np.bincount(elements.parent[_IS_CELL[elements.tag]], minlength=len(elements))
        layout = np.append(
            table[elements.parent[_SHOWS_LAYOUT[elements.tag]]], table[cell_length > _LONGEST_CELL]
        )
        return set(table[cells_in_row > 1].tolist()) - set(layout.tolist()) - {0}

    def write(self, rows: list[int]) -> str:
        pieces, previous_list = [], None
        for _, group in groupby(rows, self._unit):
            unit = list(group)
            element = int(self._blocks.element[unit[0]])
            nesting = self._nesting(element)
            is_item = bool(nesting) and self._elements.tag[nesting[-1]] == tag_code("li")
            this_list = self._elements.parent[nesting[0]] if is_item else None
            is_tight = is_item and this_list == previous_list
            is_tight = is_tight and nesting[-1] not in self._item_markers
            pieces += ["\n" if is_tight else "\n\n", self._indented(self._body(unit), nesting)]
            previous_list = this_list
        return "".join(pieces[1:])

    def _unit(self, row: int) -> int:
        """The blocks of one table or listing are written together."""
        element = int(self._blocks.element[row])
        if self._cell[element] and self._table[self._cell[element]] in self._data_tables:
            return self._table[self._cell[element]]
        return self._listing[element] or -1 - row

    def _body(self, rows: list[int]) -> str:
        element, unit = self._blocks.element[rows[0]], self._unit(rows[0])
        if unit in self._data_tables:
            return "\n".join(self._table_lines(rows))
        if unit > 0:
            return self._fenced(unit, "\n".join(self._blocks.text[row] for row in rows))
        text = self._inline(rows[0])
        if heading := self._heading[element]:
            level = _HEADING_LEVELS[int(self._elements.tag[heading])]
            return f"{'#' * level} " + re.sub(r"#$", r"\\#", text.replace("\n", " "))
        return _LINE_MARKUP.sub(r"\g<0>\\", text).replace("\n", "  \n")

    def _nesting(self, element: int) -> list[int]:
        """Return the list items and quotations around an element, outermost first."""
        if self._table[element] in self._data_tables:
            element = self._table[element]
        nesting: list[int] = []
        while (element := self._indent[element]) and len(nesting) < _DEEPEST_INDENT:
            nesting.insert(0, element)
            element = self._elements.parent[element]
        return nesting

    def _indented(self, body: str, nesting: list[int]) -> str:
        first = rest = ""
        for element in nesting:
            if self._elements.tag[element] == tag_code("blockquote"):
                first, rest = first + "> ", rest + "> "
                continue
            is_new = element not in self._item_markers
            if is_new:
                self._item_markers[element] = self._next_marker(self._elements.parent[element])
            blank = " " * len(self._item_markers[element])
            first, rest = first + (self._item_markers[element] if is_new else blank), rest + blank
        return first + body.replace("\n", "\n" + rest)

    def _next_marker(self, parent: int) -> str:
        if self._elements.tag[parent] != tag_code("ol"):
            return "- "
        number = self._next_numbers.get(parent, self._number(parent, "start"))
        self._next_numbers[parent] = number + 1
        return f"{number}. "

    def _number(self, element: int, attribute: str) -> int:
        value = self._elements.attribute(attribute).text(element)
        return int(value) if value.isdecimal() and len(value) < 9 else 1

    def _fenced(self, listing: int, code: str) -> str:
        parent, classes = self._elements.parent, self._elements.attribute("class")
        near = (listing, listing + 1, parent[listing], parent[parent[listing]])
        language = _LANGUAGE.search(" ".join(classes.text(e) for e in near if e < len(parent)))
        fence = _fence(code, least=3)
        code = code.replace("\r", "\n")
        return f"{fence}{language[1] if language else ''}\n{code}\n{fence}"

    def _table_lines(self, rows: list[int]) -> Iterator[str]:
        elements = self._elements
        texts = {
            cell: " ".join(self._inline(row, in_table=True) for row in group).replace("\n", " ")
            for cell, group in groupby(rows, lambda row: self._cell[self._blocks.element[row]])
        }
        grid: list[list[str]] = []
        spanned_until: dict[int, int] = {}
        for table_row in dict.fromkeys(elements.parent[list(texts)].tolist()):
            line: list[str] = []
            inside = np.arange(table_row + 1, elements.end[table_row])
            for cell in inside[_IS_CELL[elements.tag[inside]]].tolist():
                while spanned_until.get(len(line), 0) > len(grid):
                    line.append("")
                spanned_until[len(line)] = len(grid) + self._span(cell, "rowspan")
                line += [texts.get(cell, "")] + [""] * (self._span(cell, "colspan") - 1)
            grid.append(line)
        width = max(map(len, grid))
        header = grid[0] + [""] * (width - len(grid[0]))
        return (f"| {' | '.join(line)} |" for line in (header, ["---"] * width, *grid[1:]))

    def _span(self, cell: int, attribute: str) -> int:
        return min(self._number(cell, attribute), _WIDEST_SPAN)

    def _inline(self, row: int, *, in_table: bool = False) -> str:
        pieces = []
        # An empty run would part two code spans, whose marks would then touch.
        filled = (run for run in self._runs[row] if run[0])
        for target, runs in groupby(filled, lambda run: self._target(self._link[run[1]])):
            styled = [
                (mark, "".join(text for text, _ in same))
                for mark, same in groupby(runs, lambda run: self._mark(run[1]))
            ]
            if target and "".join(text for _, text in styled).strip() in ("¶", "\u200b"):
                continue
            text = "".join(_marked(text, mark, in_table=in_table) for mark, text in styled)
            pieces.append(_wrapped(text, "[", f"]({target})") if target else text)
        return _SPACES.sub(lambda run: "\n" if "\n" in run[0] else " ", "".join(pieces)).strip()

    def _mark(self, element: int) -> str:
        return next((mark for nearest, mark in self._marks if nearest[element]), "")

    def _target(self, link: int) -> str | None:
        if not link or not (reference := self._elements.attribute("href").text(link).strip()):
            return None
        url = resolve(reference, self._base_url)
        if url is None and self._base_url is None and not _SCHEME.match(reference):
            url = reference
        elif url is None or url in self._unlinked or not url.startswith(_SAFE_SCHEMES):
            return None
        # An entity in a destination is decoded, so that "javascript&colon;" would gain a scheme.
        return re.sub(r"&(?=#?\w+;)", "&amp;", quote(url, safe="%/:?#@!$&'*+,;=[]"))


def _marked(text: str, mark: str, *, in_table: bool) -> str:
    if mark != "`":
        text = _MARKUP.sub(r"\\\g<0>", text)
        core = text.strip().strip(_UNSPACED_PUNCTUATION)
        return text.replace(core, _wrapped(core, mark, mark), 1)
    fence, padding = _fence(text, least=1), " " * ("`" in text)
    code = text.replace("\n", " ")
    return _wrapped(
        code.replace("|", "\\|") if in_table else code, fence + padding, padding + fence
    )


def _fence(code: str, *, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in _BACKTICKS.findall(code))])


def _wrapped(text: str, opening: str, closing: str) -> str:
    """Marks count only where they touch the text, so white space stays outside."""
    core = text.strip()
    return text.replace(core, f"{opening}{core}{closing}", 1) if core else text
