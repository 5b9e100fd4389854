"""Text, code, TeX and URLs, each spelled so that no renderer takes it for something else."""

import re
from urllib.parse import quote

from crawlsift.analysis.document.formulas import on_one_line

# What ends a piece of text may be continued by the next, as in "&" and "amp;".
_MARKUP = re.compile(r"[\\`*\[\]<~|$]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w*+(?:;|$))|!$")
_LINE_MARKUP = re.compile(r"^(?:\d+(?=[.)](?: |$))|(?=[#>+=:-]))", re.MULTILINE)
_BACKTICKS = re.compile(r"`+")
# TeX ignores the space that keeps a renderer without mathematics from seeing a tag or a link.
_LIVE_IN_TEX = re.compile(r"<(?=[^\s=])|\](?=\()")
_DOLLARS_IN_TEX = re.compile(r"(\\.)|\$((?:[^$\\]|\\.)++)\$|[$\\]")
_BARS_IN_TEX = re.compile(r"\\.|\|")


def escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def paragraph(lines: str) -> str:
    """Keep lines from starting a block, and part them by hard breaks."""
    return _LINE_MARKUP.sub(r"\g<0>\\", lines).replace("\n", "  \n")


def code_span(code: str, *, in_table: bool) -> str:
    fence, padding = _fence(code, least=1), " " * ("`" in code)
    code = code.replace("|", "\\|") if in_table else code
    return f"{fence}{padding}{code}{padding}{fence}"


def fenced(code: str, language: str = "") -> str:
    fence, code = _fence(code, least=3), code.replace("\r", "\n")
    return f"{fence}{language}\n{code}\n{fence}"


def formula(tex: str, *, is_display: bool, in_table: bool) -> str:
    """A formula takes one line, since its next might start with "- " and so start a list."""
    tex = _DOLLARS_IN_TEX.sub(_without_dollar, on_one_line(tex)).strip()
    tex = _LIVE_IN_TEX.sub(r"\g<0> ", tex).replace("`", "\u2018")
    if in_table:
        bars = {"|": r"\|", r"\|": r"\Vert{}"}
        tex = _BARS_IN_TEX.sub(lambda found: bars.get(found[0], found[0]), tex)
    dollars = "$$" if is_display else "$"
    # Some renderers take any dollar after a backslash, or beside the closing one, for text.
    ending = "{}" if tex.endswith(("$", "\\")) else ""
    return tex and f"{dollars}{tex}{ending}{dollars}"


def _without_dollar(found: re.Match[str]) -> str:
    """Within ``\\text``, dollars set mathematics again."""
    if found[2]:
        return rf"\({found[2]}\)"
    # A backslash that escapes nothing stands at the end, where it would take the closing dollar.
    return found[1] or (r"\$" if found[0] == "$" else "")


def destination(url: str) -> str:
    # An entity in a destination is decoded, so that "javascript&colon;" would gain a scheme.
    return re.sub(r"&(?=#?\w+;)", "&amp;", quote(url, safe="%/:?#@!$&'*+,;=[]"))


def _fence(code: str, *, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in _BACKTICKS.findall(code))])
