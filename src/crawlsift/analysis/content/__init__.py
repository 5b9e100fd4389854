"""Main text: which of a page's blocks are its content.

Start reading at :func:`crawlsift.analysis.content.extraction.extract`.
"""

from crawlsift.analysis.content.extraction import BlockVerdict, Extraction, extract
from crawlsift.analysis.content.model import shipped_model

__all__ = ["BlockVerdict", "Extraction", "extract", "model_version"]


def model_version() -> str:
    return shipped_model().version
