"""The URLs that a style sheet loads."""

import re

_REFERENCE = re.compile(
    r"""/\* .*? (?:\*/|\Z)
      | @namespace [^;]{0,500}
      | (?:@import\s*|\burl\(\s*) (?: "(?P<double>[^"\n]*+)" | '(?P<single>[^'\n]*+)' )
      | \burl\(\s*+ (?P<bare>(?:\\.|[^\s()"'\\])*+) \s*\)
      | image-set\( (?P<image_set>\s*["'][^()]*+) \)
      | "[^"\n]*+" | '[^'\n]*+'""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_STRING = re.compile(r"""["']([^"']*)["']""")
_ESCAPE = re.compile(r"\\(?:([0-9a-fA-F]{1,6})\s?|(.))", re.DOTALL)


def css_references(css: str) -> list[str]:
    """Return the targets of ``url()``, ``@import`` and ``image-set()``, outside comments."""
    references: list[str] = []
    for match in _REFERENCE.finditer(css):
        if match["image_set"]:
            references += _STRING.findall(match["image_set"])
        elif reference := match["double"] or match["single"] or match["bare"]:
            references.append(reference)
    return [_ESCAPE.sub(_unescape, reference) for reference in references]


def _unescape(escape: re.Match[str]) -> str:
    return escape[2] or chr(min(int(escape[1], 16), 0x10FFFF))
