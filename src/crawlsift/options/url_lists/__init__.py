"""Lists of URLs or domains as people save them: text, CSV, TSV and Excel workbooks."""

import re
from collections.abc import Iterator

from crawlsift.errors import UsageError
from crawlsift.options.url_lists.columns import url_column
from crawlsift.options.url_lists.text import text_sheet
from crawlsift.seeds import BadSeed, ListEntry
from crawlsift.wire.text import decode_typed_text

MAX_LIST_SIZE = 2**28

_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old or encrypted Office file",
    b"%PDF-": "a PDF",
    b"{\\rtf": "rich text",
    b"\x1f\x8b": "gzipped",
}
_JSON = re.compile(r'\s*(?:\[\s*)?[\[{]\s*"')


def list_entries(name: str, content: bytes) -> Iterator[ListEntry | BadSeed]:
    """Yield what a list gives as URLs, or raise ``UsageError`` if that would take a guess."""
    if len(content) > MAX_LIST_SIZE:
        raise UsageError(f"{name} has over {MAX_LIST_SIZE:,} bytes; split it")
    if content.startswith(b"PK\x03\x04"):
        from crawlsift.options.url_lists.workbook import workbook_sheet

        return url_column(workbook_sheet(name, content))
    text = decode_typed_text(content)
    other = next((kind for magic, kind in _OTHER_FORMATS.items() if content.startswith(magic)), "")
    other = other or ("JSON" if _JSON.match(text) else "")
    if other or "\0" in text:
        raise UsageError(f"{name} is {other or 'not text'}; save it as text, CSV or xlsx")
    return url_column(text_sheet(name, text))
