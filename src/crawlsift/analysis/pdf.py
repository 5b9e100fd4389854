"""The text layer of a PDF, by PDFium, within limits on the work."""

import re
import threading
import zlib
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from crawlsift.extensions import Document

MOST_PAGES = 5000
LARGEST_DRAWING = 4 * 2**20
"""Bytes of one stream of drawing instructions, unpacked. A page of small print has 50,000."""
MOST_TEXTS_OF_A_PAGE = 20_000
"""PDFium takes quadratic time to put the pieces of one line in order."""
MOST_CHARACTERS = 20_000_000

# PDFium must not be called from two threads at once, not even for different files.
_ONE_AT_A_TIME = threading.Lock()
# It marks a hyphen at the end of a line with one of these.
_BROKEN_WORD = re.compile("[\x02\ufffe](?:\r\n)?")
_STREAM_START = re.compile(rb">>\s{0,9}stream\r?\n")
_LONGEST_DICTIONARY = 2000
# Pictures, fonts, colour profiles and attachments say what they are. A page's content does not.
_OTHER_STREAM = re.compile(rb"/(?:Type|Subtype|Length1|N|FunctionType|ShadingType)\b")
_INFORMATION = ("Title", "Author", "Subject", "CreationDate")
_FORM = re.compile(rb"/Subtype\s*/Form\b")


@dataclass(frozen=True)
class PdfDocument(Document):
    information: Mapping[str, str] = field(default_factory=dict)
    """The file's information dictionary: Author, CreationDate and so on."""


class PdfReader:
    media_types = ("application/pdf", "application/x-pdf")

    def read(self, body: bytes, *, charset: str | None) -> Document:
        if any(size > LARGEST_DRAWING for size in _drawing_sizes(body)):
            raise ValueError(f"a page has over {LARGEST_DRAWING >> 20} MB of drawing instructions")
        with _ONE_AT_A_TIME:
            return _read(body)


def _drawing_sizes(body: bytes) -> Iterator[int]:
    """PDFium reads a page whole before it tells its size, and takes gigabytes for a large one."""
    position = 0
    while found := _STREAM_START.search(body, position):
        head = body[max(position, found.start() - _LONGEST_DICTIONARY) : found.start()]
        head = head.rpartition(b" obj")[2]
        position = body.find(b"endstream", found.end())
        position = len(body) if position < 0 else position
        if _FORM.search(head) or not _OTHER_STREAM.search(head):
            stream = body[found.end() : position]
            try:
                yield len(zlib.decompressobj().decompress(stream, LARGEST_DRAWING + 1))
            except zlib.error:
                yield len(stream)


def _read(body: bytes) -> Document:
    try:
        import pypdfium2
    except ImportError:
        raise ValueError('it needs the pdf extra: pip install ".[pdf]"') from None
    try:
        with closing(pypdfium2.PdfDocument(body)) as pdf:
            if len(pdf) > MOST_PAGES:
                raise ValueError(f"it has over {MOST_PAGES:,} pages")
            text = "\n\n".join(filter(None, _page_texts(pdf)))
            information = {key: pdf.get_metadata_value(key) for key in _INFORMATION}
            return PdfDocument(text, information["Title"], information=information)
    except pypdfium2.PdfiumError as error:
        raise ValueError(str(error)) from error


def _page_texts(pdf: Any) -> Iterator[str]:
    characters = 0
    for number in range(len(pdf)):
        with closing(pdf[number]) as page:
            if _has_too_many_texts(page):
                raise ValueError(f"a page has over {MOST_TEXTS_OF_A_PAGE:,} pieces of text")
            with closing(page.get_textpage()) as layer:
                characters += layer.count_chars()
                if characters > MOST_CHARACTERS:
                    raise ValueError(f"it has over {MOST_CHARACTERS:,} characters")
                text = layer.get_text_range()
        yield _BROKEN_WORD.sub("", text).strip()


def _has_too_many_texts(page: Any) -> bool:
    from pypdfium2 import raw

    count = raw.FPDFPage_CountObjects(page)
    if count <= MOST_TEXTS_OF_A_PAGE:
        return False
    kinds = (raw.FPDFPageObj_GetType(raw.FPDFPage_GetObject(page, n)) for n in range(count))
    texts = (kind for kind in kinds if kind == raw.FPDF_PAGEOBJ_TEXT)
    return next(islice(texts, MOST_TEXTS_OF_A_PAGE, None), None) is not None
