"""However a page sets a formula, it becomes one ``<math>`` element whose text is TeX."""

import re
from itertools import islice

import turbohtml
from turbohtml import Element, Text

from crawlsift.analysis.document.mathml import local_name, tex_of_mathml
from crawlsift.analysis.document.references import ByTag

MATH_TAGS = ("math", "mml:math", "m:math")
RESTATED = "data-crawlsift-restated"
"""Marks a picture whose meaning now stands beside it as text. The page still loads it."""
_CALLED_A_FORMULA = """.math, .tex, .latex, .equation, .inlineequation, .formula, .formulaInl,
    .formulaDsp, [class*=mwe-math-fallback], [class*=ql-img-]"""
_MAY_BE_CALLED_SO = "[class*=math], [class$=tex], [class*=formula], [class*=equation]"
PICTURES_OF_FORMULAS = rf'img[alt]:is({_MAY_BE_CALLED_SO}, [alt*="\\"], [alt*="^"], [alt^="$"])'

TEX_SYNTAX = re.compile(
    r"\\(?:[A-Za-z]+[{_^]|(?:alpha|beta|gamma|delta|lambda|mu|pi|sigma|theta|omega|phi|sum|int"
    r"|infty|cdot|times|leq?|geq?|in|to|sin|cos|log|left)\b(?![\\.]\w))|_\{|[^\W_]\^[-{(\\0-9a-z]|[)}]\^"
)
_TYPESETTER = re.compile(
    r"latex\.php|codecogs\.|m(?:ime|ath)tex|cht=tx|/equation\?tex|/math/\w{32}"
)
_DELIMITED = re.compile(r"(?:\$\$(.+)\$\$|\\\[(.+)\\\])|\$([^$]+)\$|\\\((.+)\\\)", re.DOTALL)
_PROSE = re.compile(r"(?<![\w\\{])[^\W\d_]{3,}+ [^\W\d_]{2,}+ [^\W\d_]{3,}")
_COMMENT = re.compile(r"(\\.)|%[^\n]*+\n|(%.*)")
_STYLED = re.compile(r"\{\\(?:display|text)style (.*)\}")
_SOURCE = ", ".join(
    f'[encoding="{name}" i]'
    for name in ("application/x-tex", "application/x-latex", "tex", "latex")
)
# Beside the MathML, these hold the same formula once more, as positioned letters or a picture.
_WRAPPERS = ".katex, mjx-container, .MathJax, .MathJax_CHTML, .MathJax_SVG, .mwe-math-element"
_SET_APART = (
    ".katex-display, mjx-container[display], .MathJax_Display, .mwe-math-mathml-display, div.math,"
    " .formulaDsp, .mwe-math-fallback-image-display, .ql-img-displayed-equation"
)
_GROUPING = (r"\begingroup", r"\endgroup")  # Forums keep each post's macros to itself with these.
_LONGEST_ALT = 4000


def restate_formulas(by_tag: ByTag, pictures: list[Element]) -> None:
    """``pictures`` hold all that match ``PICTURES_OF_FORMULAS``."""
    for script in by_tag["script"]:
        if (kind := script.attr("type")) and kind.startswith("math/"):
            _from_script(script, kind)
    for formula in [formula for tag in MATH_TAGS for formula in by_tag[tag]]:
        # One that lay within another has gone with it.
        if formula.closest("html"):
            _from_mathml(formula)
    for picture in pictures:
        if RESTATED not in picture.attrs:
            _from_picture(picture, (picture.attr("alt") or "").strip())


def _from_script(script: Element, kind: str) -> None:
    """MathJax 2 keeps the source in a script, and puts a preview and its own work before it."""
    if kind.startswith("math/mml"):
        source = turbohtml.parse(script.text).select_one("math")
        tex = _tex_of(source) if source else ""
    else:
        tex = script.text.replace("% <![CDATA[", "").replace("%]]>", "")
    if not tex.strip():
        return
    if tex.strip() in _GROUPING:
        tex = ""
    while True:
        before = script.previous_sibling
        if isinstance(before, Text) and before.text.isspace():
            before = before.previous_sibling
        if not (isinstance(before, Element) and before.matches("[class*=MathJax], .MJXc-display")):
            break
        before.extract()
    script.insert_before(*_formula(tex, is_display="mode=display" in kind.replace(" ", "")))


def _from_mathml(formula: Element) -> None:
    is_display = formula.attr("display") == "block" or formula.attr("mode") == "display"
    restated = _formula(_tex_of(formula), is_display=is_display or _is_set_apart(formula))
    wrapper = formula.closest(_WRAPPERS)
    # MediaWiki hides the MathML, and shows a picture of it.
    hidden = formula.closest(".mwe-math-mathml-inline, .mwe-math-mathml-display")
    if wrapper is None or any(islice(wrapper.iter_elements(MATH_TAGS), 1, 2)):
        (hidden or formula).replace_with(*restated)
        return
    pictures = wrapper.select("img")
    for picture in pictures:
        picture.attrs[RESTATED] = ""
    wrapper.replace_with(*restated, *pictures)


def _tex_of(formula: Element) -> str:
    """An ``alttext`` is TeX, or else words for a screen reader."""
    annotation = formula.select_one(_SOURCE)
    if annotation and local_name(annotation) == "annotation" and annotation.text.strip():
        return annotation.text
    alt = (formula.attr("alttext") or "").strip()
    if not formula.select_one("*"):
        return alt or formula.text  # As in a wiki's source.
    return alt if TEX_SYNTAX.search(alt) else tex_of_mathml(formula) or alt


def _from_picture(picture: Element, alt: str) -> None:
    if not 0 < len(alt) <= _LONGEST_ALT:
        return
    is_tex = _DELIMITED.fullmatch(alt) or (TEX_SYNTAX.search(alt) and not _PROSE.search(alt))
    is_typeset = _TYPESETTER.search(picture.attr("src") or "")
    if is_tex or is_typeset or picture.matches(_CALLED_A_FORMULA):
        picture.attrs[RESTATED] = ""
        picture.insert_before(*_formula(alt, is_display=_is_set_apart(picture)))


def _is_set_apart(element: Element) -> bool:
    return element.closest(_SET_APART) is not None


def _formula(tex: str, *, is_display: bool) -> list[Element | Text]:
    tex = on_one_line(tex)
    if delimited := _DELIMITED.fullmatch(tex):
        tex = next(filter(None, delimited.groups())).strip()
        is_display = is_display or any(delimited.group(1, 2))
    if styled := _STYLED.fullmatch(tex):
        tex = styled[1].strip()
    if not is_display:
        return [Element("math", None, [Text(tex)])]
    return [Text(" "), Element("math", {"display": "block"}, [Text(tex)]), Text(" ")]


def on_one_line(tex: str) -> str:
    """A comment would swallow the lines that are joined to it."""
    return " ".join(_COMMENT.sub(lambda found: found[1] or found[2] or " ", tex.strip()).split())
