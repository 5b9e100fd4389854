"""Labels for Debian's Python and PostgreSQL manuals, whose markup says exactly what is content."""

import numpy as np

from crawlsift.analysis.document import Document, tag_set

_IS_BOILERPLATE = tag_set("button footer form")
_DOCBOOK_NAVIGATION = {b"navheader", b"navfooter", b"breadcrumbs"}


def labels_from_markup(document: Document) -> np.ndarray:
    """Sphinx gives the content a role, and DocBook gives the navigation a class."""
    elements, blocks = document.elements, document.blocks
    roles, classes = elements.attribute("role"), elements.attribute("class")
    main = [row for row in roles.rows if roles.text(row) == "main"]
    is_noise = _IS_BOILERPLATE[elements.tag]
    for row, names in zip(classes.rows, classes.values(classes.rows), strict=True):
        is_noise[row] |= not _DOCBOOK_NAVIGATION.isdisjoint(names.split())
    root = main[-1] if main else 0
    is_inside = (root <= blocks.element) & (blocks.element < elements.end[root])
    return is_inside & ~elements.inherit(is_noise)[blocks.element] & ~blocks.hidden
