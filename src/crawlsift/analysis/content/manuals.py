"""Pages made by a documentation generator, whose markup says exactly what is content.

No model is needed for them, and none could be trusted to keep every line of an index.
"""

from dataclasses import dataclass

import numpy as np

from crawlsift.analysis.content.reasons import DropReason
from crawlsift.analysis.document import Document, Elements, Indices, tag_set

_Name = tuple[str, bytes]
"""An attribute, and a word of its value."""


@dataclass(frozen=True, slots=True)
class _Generator:
    sign: str
    """Part of the generator's name, or of a script that all its pages load."""
    content: _Name | None
    """The innermost element so named holds the content. With None, the whole page does."""
    boilerplate: frozenset[bytes] = frozenset()
    """Classes of navigation within the content."""


_GENERATORS = (
    _Generator("DocBook XSL", None, frozenset({b"navheader", b"navfooter", b"breadcrumbs"})),
    _Generator(
        "/doctools.js", ("role", b"main"), frozenset({b"prev-next-area", b"bd-header-article"})
    ),
    _Generator("mkdocs-material", ("class", b"md-content__inner"), frozenset({b"md-feedback"})),
)
_IS_BOILERPLATE = tag_set("button footer form")
_IS_NAVIGATION = tag_set("nav header aside")
_IS_BOX = tag_set("div section main article form")


def manual_reasons(document: Document) -> Indices | None:
    """Return for each block why it goes, if it does; or None if this is no such page."""
    signs = " ".join([*document.meta_contents("generator"), *document.script_sources])
    generator = next((known for known in _GENERATORS if known.sign in signs), None)
    if generator is None:
        return None
    elements, blocks = document.elements, document.blocks
    roots = _named(elements, *generator.content) if generator.content else [0]
    if not roots:
        return None
    root, classes = roots[-1], elements.attribute("class")
    is_boilerplate = _IS_BOILERPLATE[elements.tag]
    if root == 0:
        is_boilerplate |= _IS_NAVIGATION[elements.tag]
    boxes = classes.rows[_IS_BOX[elements.tag[classes.rows]]]
    is_boilerplate[boxes] |= np.fromiter(
        (not generator.boilerplate.isdisjoint(value.split()) for value in classes.values(boxes)),
        bool,
    )
    is_boilerplate[: root + 1] = False
    is_boilerplate[elements.end[root] :] = True
    is_outside = elements.inherit(is_boilerplate)[blocks.element] | (blocks.element < root)
    reasons = np.where(
        blocks.hidden, DropReason.HIDDEN.value, is_outside * DropReason.NAVIGATION.value
    )
    return None if reasons.all() else reasons


def _named(elements: Elements, attribute: str, word: bytes) -> list[int]:
    column = elements.attribute(attribute)
    rows = column.rows[_IS_BOX[elements.tag[column.rows]]]
    pairs = zip(rows.tolist(), column.values(rows), strict=True)
    return [row for row, value in pairs if word in value.split()]
