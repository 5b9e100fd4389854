"""A number that two answers share if they may be one and the same notice.

Every page gets one, so it must be cheap. It is blind to figures, and so only grounds for a check.
"""

from collections.abc import Iterable
from zlib import crc32

from crawlsift.analysis.volatile import without_echo, without_stamps

# Times, counters and most ids are made of these. The rest is what an echoed URL leaves behind.
_UNSTEADY = b"0123456789abcdefABCDEF-.,:/ \t\r\n"
_LONGEST_NOTICE = 600


def look_of(lines: Iterable[str], url: str) -> int:
    text = without_echo("\n".join(lines), url)
    if len(text) <= _LONGEST_NOTICE:
        text = without_stamps(text)
    return crc32(text.encode(errors="replace").translate(None, _UNSTEADY))
