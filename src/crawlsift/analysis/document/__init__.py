"""A page, parsed once into flat columns. The only package that knows the HTML parser."""

from crawlsift.analysis.document.blocks import Blocks, Runs, text_runs
from crawlsift.analysis.document.elements import Elements
from crawlsift.analysis.document.language import detect_language
from crawlsift.analysis.document.markup import Attribute, Indices, Mask
from crawlsift.analysis.document.parsing import Document, parse_document
from crawlsift.analysis.document.tags import tag_code, tag_set

__all__ = [
    "Attribute",
    "Blocks",
    "Document",
    "Elements",
    "Indices",
    "Mask",
    "Runs",
    "detect_language",
    "parse_document",
    "tag_code",
    "tag_set",
    "text_runs",
]
