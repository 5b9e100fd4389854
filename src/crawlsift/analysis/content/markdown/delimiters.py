"""TeX that stands in a page's text, for MathJax or KaTeX to set in the browser."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from crawlsift.analysis.document import Document
from crawlsift.analysis.document.formulas import TEX_SYNTAX

_TYPESETTER = re.compile("mathjax|katex", re.IGNORECASE)
_ASKS_FOR_DOLLARS = re.compile(r"""(?:\[\s*["']\$["']\s*,|left["']?\s*:)\s*["']\$["']""")
# No body runs past the next opening, so a text of openings alone is read once.
_FORMULA = re.compile(
    r"""  \\\( (?P<inline> (?:[^\\]|\\[^()])++ ) \\\)
        | \\\[ (?P<display> (?:[^\\]|\\[^\[\]])++ ) \\\]
        | \$\$ (?P<dollars> (?:[^\\$]|\\.|\$(?!\$))++ ) \$\$
        | (?P<environment> \\begin\{
            (?P<name> (?:equation|align(?:at)?|eqnarray|gather|multline)\*? ) \}
            (?:(?!\\(?:begin|end)\{(?P=name)\}).)*+ \\end\{(?P=name)\} )
        | (?<!\\) \$ (?P<single> (?:[^\\$]|\\.)++ ) \$ (?!\d)
    """,
    re.VERBOSE | re.DOTALL,
)
_NO_SENTENCE = re.compile(r"[^\W\d_]|[^\W\d_]\w?(?:\(.*\)| ?[-+=<>,/] ?.*\S)")


class Formula(NamedTuple):
    start: int
    stop: int
    tex: str
    is_display: bool


class Delimiters:
    """Prices have dollars too, and a regular expression has ``\\(``. So each takes evidence."""

    def __init__(self, document: Document) -> None:
        scripts = (*document.script_sources, *document.inline_scripts)
        typesetting = list(filter(_TYPESETTER.search, scripts))
        self._is_typeset = bool(typesetting)
        self._takes_dollars = self._is_typeset and any(map(_ASKS_FOR_DOLLARS.search, scripts))

    def find(self, text: str, *, is_marked: bool) -> Iterator[Formula]:
        """``is_marked``: an element around some of the text has a class such as "math"."""
        position = 0
        while found := _FORMULA.search(text, position):
            kind = found.lastgroup or ""
            if found[kind].strip() and self._is_formula(found[kind], kind, is_marked=is_marked):
                yield Formula(*found.span(), found[kind], kind not in ("inline", "single"))
                position = found.end()
            else:
                position = found.end() - (kind == "single")

    def _is_formula(self, tex: str, kind: str, *, is_marked: bool) -> bool:
        is_typeset, is_tex = self._is_typeset or is_marked, bool(TEX_SYNTAX.search(tex))
        if kind != "single":
            return is_typeset or is_tex
        if is_marked or (self._takes_dollars and tex == tex.strip()):
            return True
        # The settings may lie in a file of their own.
        return is_typeset and (is_tex or bool(_NO_SENTENCE.fullmatch(tex)))
