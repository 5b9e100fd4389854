"""How much of a page analysis takes on. These bound its time and memory where no deadline does."""

import re
from itertools import islice

MAX_TAGS = 500_000
MAX_BLOCKS = 200_000
MAX_MARKUP_SIZE = 20 * 2**20
"""Bytes that are left without scripts, styles, comments and embedded files."""
MAX_LINKS = 100_000

# Of end tags, only </p> and </br> can make an element.
_NODE_START = re.compile(rb"<\0?(?:[A-Za-z!?]|/\0?(?:[Pp]|[Bb]\0?[Rr])\b)")
_EMBEDDED_FILE = re.compile(rb";base64,[A-Za-z0-9+/=]{1000,}+")


class TooLargeError(Exception):
    """The page is past a limit. The message says which."""


def check_count(count: int, most: int, what: str) -> None:
    if count > most:
        raise TooLargeError(f"it has over {most:,} {what}")


def fit_for_parsing(html: bytes) -> bytes:
    """Refuse too many tags, and leave out embedded files. An ordinary page needs neither."""
    if len(html) <= 3 * MAX_TAGS:
        return html
    tags = sum(1 for _ in islice(_NODE_START.finditer(html), MAX_TAGS + 1))
    check_count(tags, MAX_TAGS, "tags")
    return _EMBEDDED_FILE.sub(b";base64,", html) if len(html) > MAX_MARKUP_SIZE else html
