"""Main text: which of a page's blocks are its content."""

from crawlsift.analysis.content.extraction import BlockVerdict, Extraction, extract
from crawlsift.analysis.content.metadata import Metadata, page_metadata
from crawlsift.analysis.content.model import shipped_model
from crawlsift.analysis.document import Document

__all__ = [
    "BlockVerdict",
    "Extraction",
    "Metadata",
    "extract",
    "main_text",
    "model_version",
    "page_metadata",
]


def main_text(document: Document) -> str:
    return extract(document, base_url=None).text


def model_version() -> str:
    return shipped_model().version
