"""Keeping text from the web from giving orders to a terminal."""

import re

# Control characters, and those that reverse the direction of writing.
_CONTROLS = "\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069"
_IN_TEXT = re.compile(f"[{_CONTROLS}]")
_IN_LINE = re.compile(f"[\t\n{_CONTROLS}]")


def printable(text: str, *, lines: bool = False) -> str:
    return (_IN_TEXT if lines else _IN_LINE).sub("\ufffd", text)
