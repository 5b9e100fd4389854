"""What a user's CSS selectors match, marked in the tree so that it can be found in the table."""

import numpy as np
import turbohtml

from crawlsift.analysis.document.elements import Elements
from crawlsift.analysis.document.markup import Mask
from crawlsift.analysis.document.tags import IS_BLOCK_LEVEL, TAG_CODES
from crawlsift.analysis.selectors import Selectors

KEEP_MARK, DROP_MARK = "data-crawlsift-keep", "data-crawlsift-drop"

_BLOCK_LEVEL = ", ".join(name for name, code in TAG_CODES.items() if IS_BLOCK_LEVEL[code])


def selector_fault(selector: str) -> str | None:
    try:
        selector.encode()  # It will be stored, which a shell's undecodable bytes cannot be.
        turbohtml.Element("html").select(selector)
    except ValueError as error:
        return str(error)
    return None


def mark_matches(root: turbohtml.Element, selectors: Selectors) -> frozenset[str]:
    """Return the selectors that match nothing. All are tried before the tree changes."""
    matches = {each: _matches(root, each) for each in (*selectors.keep, *selectors.drop)}
    for element in root.select(f"[{KEEP_MARK}], [{DROP_MARK}]"):
        element.attrs.pop(KEEP_MARK, None)
        element.attrs.pop(DROP_MARK, None)
    for selector in selectors.drop:
        for element in matches[selector]:
            _mark_to_drop(element)
    kept = [element for selector in selectors.keep for element in matches[selector]]
    for element in kept:
        element.attrs[KEEP_MARK] = ""
    for element in kept:
        _set_apart(element)
    if any(element.text.strip() and not element.closest("head, script, style") for element in kept):
        # Markdown shows the pictures between kept blocks.
        root.remove(f"img:not([{KEEP_MARK}], [{KEEP_MARK}] *)")
    return frozenset(selector for selector, found in matches.items() if not found)


def within_marked(elements: Elements, mark: str) -> Mask:
    is_marked = np.zeros(len(elements), dtype=np.bool_)
    is_marked[elements.attribute(mark).rows] = True
    return elements.inherit(is_marked)


def _matches(root: turbohtml.Element, selector: str) -> list[turbohtml.Element]:
    return [root] if root.matches(selector) else root.select(selector)


def _mark_to_drop(element: turbohtml.Element) -> None:
    """Blocks stay in the table, to be shown as dropped. Words within a line just go."""
    if element.tag in ("img", "math", "script"):
        element.extract()
    elif element.matches(_BLOCK_LEVEL) or element.select_one(_BLOCK_LEVEL):
        element.attrs[DROP_MARK] = ""
        element.remove("img")
        if not element.matches(_BLOCK_LEVEL):
            element.wrap(turbohtml.Element("div"))
    else:
        element.clear()


def _set_apart(element: turbohtml.Element) -> None:
    """Words within a line become a block, or the rest of the line would be kept with them."""
    parent = element.parent
    is_outermost = isinstance(parent, turbohtml.Element) and not parent.closest(f"[{KEEP_MARK}]")
    if is_outermost and not element.matches(_BLOCK_LEVEL):
        element.wrap(turbohtml.Element("div")).attrs[KEEP_MARK] = ""
