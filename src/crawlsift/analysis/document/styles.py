"""What CSS names, in a style sheet or in markup."""

import re
from collections.abc import Callable, Iterator

import turbohtml

from crawlsift.analysis.uses import Named, Use

# The parser takes the first for something to load, and does not know the second.
_NAMESPACE_RULE = re.compile(r"@namespace[^;]{0,500}")
_IMAGE_SET = re.compile(r"""image-set\(((?:[^()]|\([^()]*+\))*+)\)""")
_OPTION = re.compile(r"""(\([^()]*+\))|"[^"]*+"|'[^']*+'""")
_IMPORT = re.compile(r"""@import\s*+(?:url\(\s*+)?["']?([^"')\s]++)""", re.IGNORECASE)
_FONT_FACE = re.compile(r"@font-face\s*+\{[^}]*+", re.IGNORECASE)


def css_references(css: str) -> list[str]:
    """Return the targets of ``url()``, ``@import`` and ``image-set()``."""
    style = turbohtml.Element("style")
    css = _IMAGE_SET.sub(lambda found: _OPTION.sub(_as_url, found[1]), css)
    style.text = _NAMESPACE_RULE.sub("", css)
    return [link.url for link in style.links()]


def named_in_css(css: str) -> Iterator[Named]:
    if not (references := css_references(css)):
        return
    uses = dict.fromkeys(_IMPORT.findall(css), Use.STYLE)
    if faces := _FONT_FACE.findall(css):
        uses |= dict.fromkeys(css_references("}".join(faces)), Use.FONT)
    for reference in references:
        yield reference, uses.get(reference, Use.PICTURE)


def relinked_css(css: str, relink: Callable[[str, Use], str]) -> str:
    """Return the CSS with each of its references replaced."""
    uses, style = dict(named_in_css(css)), turbohtml.Element("style")
    style.text = _IMAGE_SET.sub(lambda found: f"image-set({_OPTION.sub(_as_url, found[1])})", css)
    style.rewrite_links(lambda named: relink(named, uses[named]) if named in uses else None)
    return style.text


def _as_url(option: re.Match[str]) -> str:
    return option[1] or f"url({option[0]})"
