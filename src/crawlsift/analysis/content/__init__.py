"""Main text: which of a page's blocks are its content."""

from crawlsift.analysis.content.model import shipped_model
from crawlsift.analysis.content.text import join_blocks
from crawlsift.analysis.document import Document


def main_text(document: Document) -> str:
    return join_blocks(document, shipped_model().select(document))


def model_version() -> str:
    return shipped_model().version
