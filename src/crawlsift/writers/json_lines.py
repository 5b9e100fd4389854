import json
import re

# JSON lets these stand bare, but terminals obey control characters and changes of direction, and
# some readers end a line at U+2028 and U+2029.
_UNSAFE_IN_A_LINE = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def json_line(record: object) -> bytes:
    text = json.dumps(record, ensure_ascii=False)
    if not text.isascii() or "\x7f" in text:
        text = _UNSAFE_IN_A_LINE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
    return text.encode(errors="replace") + b"\n"
