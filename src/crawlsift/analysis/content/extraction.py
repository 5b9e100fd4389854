"""The main text of one page, in each of its forms."""

from dataclasses import dataclass
from typing import Literal

from crawlsift.analysis.content.markdown import render_markdown
from crawlsift.analysis.content.model import shipped_model
from crawlsift.analysis.content.text import join_blocks
from crawlsift.analysis.document import Document, Mask
from crawlsift.analysis.template import strip_template


@dataclass(frozen=True, slots=True)
class BlockVerdict:
    text: str
    kept: bool
    score: float
    reason: str | None


@dataclass(frozen=True, slots=True)
class Extraction:
    text: str
    empty_reason: str | None
    kept_links: tuple[str, ...]
    _document: Document
    _base_url: str | None
    _kept: Mask

    def markdown(self) -> str:
        return render_markdown(self._document, self._kept, self._base_url)

    def blocks(self) -> list[BlockVerdict]:
        return [
            BlockVerdict(text, kept, float(kept), None if kept else "boilerplate")
            for text, kept in zip(self._document.blocks.text, self._kept.tolist(), strict=True)
        ]


def extract(
    document: Document,
    *,
    base_url: str | None,
    favor: Literal["precision", "recall"] | None = None,
    template: frozenset[int] = frozenset(),
    redirects: frozenset[str] = frozenset(),
) -> Extraction:
    kept = shipped_model().select(document)
    text = strip_template(join_blocks(document, kept), template)
    return Extraction(text, None, (), document, base_url, kept)
