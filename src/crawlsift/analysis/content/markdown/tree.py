"""The table of elements in the form that suits a walk through it."""

import re
from collections.abc import Iterator

import numpy as np

from crawlsift.analysis.document import Document, Indices, Mask, Runs, tag_set
from crawlsift.analysis.document.tags import TAG_CODES
from crawlsift.urls import resolve

HEADINGS = "h1 h2 h3 h4 h5 h6"

_NAMES = ("", *TAG_CODES)
_SCHEME = re.compile(r"[^/?#]*:")
_SAFE_SCHEMES = ("http:", "https:", "mailto:", "ftp:")
_LONGEST_CLASS = 500


class Tree:
    def __init__(
        self, document: Document, kept: Mask, base_url: str | None, unlinked: frozenset[str]
    ) -> None:
        self.document, self.kept = document, kept
        self.elements, self.blocks = elements, blocks = document.elements, document.blocks
        self._base_url, self._unlinked = base_url, unlinked
        self.runs = Runs(elements)
        self.name = [_NAMES[code] for code in elements.tag.tolist()]
        """Empty for a name that has no tag code."""
        self.parent: list[int] = elements.parent.tolist()
        self.end: list[int] = elements.end.tolist()
        self.link = self.nearest(self.tagged("a"))
        self.kept_length = self.total(blocks.length * kept)
        self.all_blocks = self.total(np.ones_like(blocks.length))
        self.kept_blocks = self.total(kept)
        self.kept_headings = self.total(kept * self.within(HEADINGS)[blocks.element])

    def tagged(self, names: str) -> Mask:
        return tag_set(names)[self.elements.tag]

    def within(self, names: str) -> Mask:
        return self.elements.inherit(self.tagged(names))

    def nearest(self, wanted: Mask) -> list[int]:
        """Return for each element the closest wanted one, be it itself, or else 0."""
        return list(self.elements.nearest(wanted).tolist())

    def total(self, of_blocks: Indices | Mask) -> Indices:
        """Return for each element the sum over the blocks that start in it."""
        sums = self.elements.subtree_sums(self.blocks.element, of_blocks.astype(np.intp))
        return sums.astype(np.intp)

    def holds(self, wanted: Mask) -> Mask:
        """Tell for each element whether a wanted one lies below it."""
        before = np.append(0, wanted.cumsum())
        holding: Mask = before[self.elements.end] > before[1:]
        return holding

    def children(self, element: int) -> Iterator[int]:
        child = element + 1
        while child < self.end[element]:
            yield child
            child = self.end[child]

    def attribute(self, element: int, name: str) -> str:
        return self.elements.attribute(name).text(element)

    def has(self, element: int, name: str) -> bool:
        return bool(self.elements.attribute(name).start[element])

    def classes(self, element: int) -> str:
        return self.attribute(element, "class")[:_LONGEST_CLASS]

    def number(self, element: int, name: str) -> int | None:
        value = self.attribute(element, name).strip().removesuffix("px")
        return int(value) if value.isdecimal() and len(value) < 9 else None

    def url(self, reference: str) -> str | None:
        """Return where a reference leads, unless it runs code or a person has struck it out."""
        if not (reference := reference.strip()):
            return None
        url = resolve(reference, self._base_url)
        if url is None:
            return reference if self._base_url is None and not _SCHEME.match(reference) else None
        return url if url.startswith(_SAFE_SCHEMES) and url not in self._unlinked else None

    def picture_url(self, reference: str) -> str | None:
        """A saved page has its pictures in a folder beside it."""
        is_saved = (self._base_url or "").startswith("file:")
        if is_saved and reference.startswith("//"):
            return self.url(f"https:{reference}")
        if is_saved and reference and not _SCHEME.match(reference):
            return resolve(reference, self._base_url)
        return self.url(reference)

    def is_struck_out(self, link: int) -> bool:
        return resolve(self.attribute(link, "href").strip(), self._base_url) in self._unlinked
