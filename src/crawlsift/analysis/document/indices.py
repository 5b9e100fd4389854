"""Raised and lowered text, which would run into its base: 10<sup>4</sup> is not 104."""

import re

from turbohtml import Element, Node, Text

_PLAIN = "0123456789+-\u2212"
_SMALL = {
    "sup": str.maketrans(_PLAIN, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻"),
    "sub": str.maketrans(_PLAIN, "₀₁₂₃₄₅₆₇₈₉₊₋₋"),
}
_MARKS = {"sup": "^", "sub": "_"}
_INDEX = re.compile(r"[-+\u2212(]?[^\W_].*")
_ONE_TERM = re.compile(r"[^\W_]+|\d+[.,]\d+|\([^()]*\)")
# 1st, XIXe, 2º, Mme and Acme™ read rightly as they are.
_ABBREVIATION = re.compile(
    r"(?:\d|\b[IVX]+) (?i:st|nd|rd|th|[eè]re?s?|res?|i?[eè]mes?|es?|de|te|[oa]s?|h|[ºª])"
    r"|\b(?:[MDP] (?:mes?|lles?|gr|rs?|e)|[Nn] os?|St? t?e?|C ie|M c)"
)
_NO_INDEX_HAS = "img, math, br, div, p, :scope :is(sub, sup) :is(sub, sup)"
_LONGEST_INDEX = 30
_REACH = 3


def restate_indices(indices: list[Element]) -> None:
    # Backwards, so that an index of an index comes first.
    for index in reversed(indices):
        if (
            not index.select_one(_NO_INDEX_HAS)
            and len(text := index.text.strip()) <= _LONGEST_INDEX
        ):
            _restate(index, text)


def _restate(index: Element, text: str) -> None:
    is_number = bool(text) and not text.strip(_PLAIN)
    if link := index.select_one("a"):
        # The mark of a footnote, which only after a number could be misread.
        if is_number and link.text.strip() == text and _base_of(index)[-1:].isdecimal():
            link.set_text(text.translate(_SMALL[index.tag]))
    elif is_number:
        index.set_text(index.text.replace(text, text.translate(_SMALL[index.tag])))
    elif _INDEX.fullmatch(text) and index.text.startswith(text):
        base = _base_of(index)
        is_abbreviation = index.tag == "sup" and any(
            _ABBREVIATION.fullmatch(f"{end} {text}")
            for end in (base, base[-1:] * base[-1:].isdigit())
        )
        is_sign = text.lower() in ("tm", "sm")
        if (base[-1:].isalnum() or base.endswith((")", "]"))) and not (is_abbreviation or is_sign):
            term = text if _ONE_TERM.fullmatch(text) else f"({text})"
            index.set_text(index.text.replace(text, _MARKS[index.tag] + term))


def _base_of(index: Element) -> str:
    """Return the word that the index touches."""
    node: Node | None = index
    for _ in range(_REACH):
        if not isinstance(node, Element) or node.matches("p, div, li, td, th, dd, dt"):
            break
        if isinstance(before := node.previous_sibling, Text | Element):
            return re.split(r"\s", before.text[-_LONGEST_INDEX:])[-1]
        node = node.parent
    return ""
