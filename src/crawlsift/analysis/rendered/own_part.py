"""The part of a page that is its own, as opposed to its site's."""

import re

import numpy as np

from crawlsift.analysis.document import Document, Indices, Mask, tag_set

_FRAME_NAME = re.compile(
    rb"(?:^|\s)(?:(?:site|page|main)[_-]?)?(?:header|footer|sidebar|navbar|nav|menu)(?:\s|$)",
    re.IGNORECASE,
)
_MAIN, _H1, _FRAME = tag_set("main"), tag_set("h1"), tag_set("nav header footer aside")


def own_part(document: Document) -> Mask:
    """Return the elements after the headline, without what the site puts around every page."""
    elements = document.elements
    is_main, headlines = _MAIN[elements.tag], np.flatnonzero(_H1[elements.tag])
    is_frame = _FRAME[elements.tag]
    for names in map(elements.attribute, ("id", "class")):
        is_frame[names.rows] |= np.fromiter(map(_FRAME_NAME.search, names.values(names.rows)), bool)
    is_own = ~elements.inherit(
        is_frame & ~holding(document, np.append(headlines, is_main.argmax()))
    )
    if is_main.any():
        is_own &= elements.inherit(is_main)
    if len(headlines):
        is_own[: elements.end[headlines[0]]] = False
    return is_own


def holding(document: Document, rows: Indices) -> Mask:
    """Return the elements that are, or lie around, one of the rows."""
    return document.elements.subtree_sums(rows, np.ones_like(rows)) > 0
