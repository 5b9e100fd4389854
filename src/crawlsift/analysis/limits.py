"""How much of a page analysis takes on."""

import re
from itertools import islice

MAX_TAGS = 500_000
"""Each costs about 2 kB of memory while its page is analysed."""
MAX_LINKS = 100_000

_START_TAG = re.compile(rb"<\0?[A-Za-z]")


class TooLargeError(Exception):
    """The page is past a limit. The message says which."""


def check_tags(html: bytes) -> None:
    """Count before parsing. An ordinary page is too short to need it."""
    if len(html) > 3 * MAX_TAGS and next(islice(_START_TAG.finditer(html), MAX_TAGS, None), None):
        raise TooLargeError(f"it has over {MAX_TAGS:,} start tags")
