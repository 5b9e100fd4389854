"""In a table of features, an icon says yes or no, and only its label or its name tells which."""

import re

from crawlsift.analysis.content.markdown.tree import Tree

_SIGNS = (
    (re.compile(r"(?<![a-z])(?:times|xmark|cross|close|(?:x|no)(?![\w-]))(?![a-z])"), "✗"),
    (re.compile(r"(?<![a-z])(?:check(?:mark)?|tick|yes)(?![a-z])"), "✓"),
)
_REACH = 5


def icon_in(tree: Tree, cell: int) -> str:
    """Return what a font or a drawing says in a cell without text."""
    if tree.all_blocks[cell]:
        return ""
    inside = range(cell, min(tree.end[cell], cell + _REACH))
    shown = [e for e in inside if not tree.elements.hidden[e] and tree.name[e] != "input"]
    labels = (tree.attribute(each, name) for each in shown for name in ("aria-label", "title"))
    if label := next(filter(str.strip, labels), None):
        return " ".join(label.split())
    return sign_named(
        " ".join(tree.classes(e) for e in shown if tree.name[e] in ("i", "span", "svg"))
    )


def sign_named(name: str) -> str:
    """Go by classes, or by the name of a file."""
    return next((sign for pattern, sign in _SIGNS if pattern.search(name.lower())), "")
