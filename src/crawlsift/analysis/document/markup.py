"""The serialised page, and where its tags and attributes stand."""

import re
from typing import NamedTuple

import numpy as np
import turbohtml
from numpy.typing import NDArray

from crawlsift.analysis.document.columns import slices
from crawlsift.analysis.document.scanner import Scanner

Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]


class Attribute(NamedTuple):
    """One attribute of all elements. Values are UTF-8, with ``& " < >`` still escaped."""

    markup: bytes
    rows: Indices
    """The elements that have the attribute."""
    start: Indices
    stop: Indices

    def values(self, rows: Indices, *, longest: int | None = None) -> list[bytes]:
        if not len(rows):
            return []
        rows = np.ascontiguousarray(rows, dtype=np.intp)
        return slices(self.markup, self.start, self.stop, rows, longest or len(self.markup))

    def rows_at(self, positions: list[int]) -> Indices:
        """Return the elements whose value holds one of these sorted positions of the markup."""
        first, last = np.searchsorted(positions, (self.start[self.rows], self.stop[self.rows]))
        holding: Indices = self.rows[first < last]
        return holding

    def texts(self, rows: Indices) -> list[str]:
        values = map(bytes.decode, self.values(rows))
        return [turbohtml.unescape(value) if "&" in value else value for value in values]

    def text(self, row: int) -> str:
        """Return one element's value as the page meant it; empty if it has none."""
        value = self.markup[self.start.item(row) : self.stop.item(row)].decode()
        return turbohtml.unescape(value) if "&" in value else value


class Markup:
    """The tags of a serialised page. The n-th start tag belongs to the element in row n."""

    def __init__(self, html: bytes, scanner: Scanner) -> None:
        self.data = html
        """One search in this can rule out a look at every element."""
        tags = scanner.tags()
        self.tag_first: Indices = tags[0]
        self.tag_last: Indices = tags[1]
        self.start_tags: Indices = scanner.elements()[4]
        self._table = scanner.attributes()
        self._attributes: dict[str, Attribute] = {}
        nowhere = np.zeros(len(self.start_tags), dtype=np.intp)
        self._absent = Attribute(html, nowhere[:0], nowhere, nowhere)

    def text_after(self, tag: int) -> str:
        """Return the text, still escaped, between a tag and the next."""
        return self.data[self.tag_last[tag] + 1 : self.tag_first[tag + 1]].decode()

    def start_tag(self, row: int) -> str:
        tag = self.start_tags[row]
        return self.data[self.tag_first[tag] : self.tag_last[tag] + 1].decode()

    def named(self, names: str) -> Mask:
        """Tell which elements have one of some names that are too rare to have a tag code."""
        start_tag = re.compile(f"<(?:{'|'.join(names.split())})[ >]".encode())
        starts = [found.start() for found in start_tag.finditer(self.data)]
        return np.isin(self.tag_first[self.start_tags], starts)

    def attribute(self, name: str) -> Attribute:
        if name not in self._attributes:
            found = self._table.find(name.encode(), len(self.start_tags))
            self._attributes[name] = Attribute(self.data, *found) if found else self._absent
        return self._attributes[name]
