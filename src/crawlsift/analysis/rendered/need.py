"""Whether a page is worth the cost of a browser."""

import re

import numpy as np

from crawlsift.analysis.document import Document, tag_set
from crawlsift.page import Kind, Problem

_FEW_WORDS = 200
_FEW_PARAGRAPHS = 1500
_MOUNT_POINT = re.compile(
    rb"(?:_*(?:app|root|next|nuxt|gatsby|svelte|react|vue|ember|main|content|page|view|outlet"
    rb"|results?|posts?|articles?|products?|items|list|feed)[_-]*){1,2}(?:container|wrapper)?",
    re.IGNORECASE,
)
_MENU = re.compile(rb"(?:main-?|site-?)?(?:nav|navigation|menu|links|toc)", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"\{\{[^{}]{1,60}\}\}")
_LOADING = re.compile(
    r"(?:loading|please wait|wird geladen|chargement|cargando|загрузка|加载中|読み込み中).{0,20}",
    re.IGNORECASE,
)
_CODE = tag_set("pre code textarea")
_MAIN, _NAV, _NOSCRIPT = tag_set("main article"), tag_set("nav"), tag_set("noscript")
_BOXES = tag_set("div section main article nav ul ol tbody")


def needs_rendering(document: Document, problems: tuple[Problem, ...]) -> bool:
    """True for script shells, and where content or links evidently come from scripts."""
    junk = {problem.kind for problem in problems if problem.makes_junk}
    if Kind.CAPTCHA in junk:
        return False  # To run a challenge's script would be an attempt to pass it.
    if Kind.UNRENDERED in junk:
        return True
    blocks, elements = document.blocks, document.elements
    is_read = ~blocks.hidden & ~elements.inherit(_NOSCRIPT[elements.tag])[blocks.element]
    prose = int((blocks.length - blocks.link_length)[is_read].sum())
    if prose < _FEW_WORDS and document.script_sources and not document.references.links:
        return True
    if not blocks.length[is_read].any():
        return True  # Whatever there is to see, an inline script makes it.
    if _has_unfilled_template(document):
        return True
    is_empty = elements.subtree_sums(blocks.element[is_read], blocks.length[is_read]) == 0
    is_vacant = is_empty & _BOXES[elements.tag] & (elements.end - np.arange(len(elements)) <= 4)
    ids = elements.attribute("id")
    vacant_ids = ids.values(ids.rows[is_vacant[ids.rows]])
    if prose < _FEW_PARAGRAPHS and (
        (is_vacant & _MAIN[elements.tag]).any()
        or any(map(_MOUNT_POINT.fullmatch, vacant_ids))
        or (prose < 2 * _FEW_WORDS and any(map(_LOADING.fullmatch, blocks.text)))
    ):
        return True
    has_vacant_menu = (is_vacant & _NAV[elements.tag]).any() or any(
        map(_MENU.fullmatch, vacant_ids)
    )
    return len(document.references.links) < 3 and bool(has_vacant_menu)


def _has_unfilled_template(document: Document) -> bool:
    blocks, elements = document.blocks, document.elements
    rows = [row for row, text in enumerate(blocks.text) if "{{" in text]
    if not rows:
        return False
    # Manuals of template languages quote placeholders, as code.
    code = np.flatnonzero(_CODE[elements.tag])
    quoting = elements.subtree_sums(code, np.ones_like(code)) > 0
    unfilled = sum(
        len(placeholder)
        for row in rows
        if not quoting[blocks.container[row]] and not blocks.hidden[row]
        for placeholder in _PLACEHOLDER.findall(blocks.text[row])
    )
    return bool(unfilled > 0.05 * blocks.length.sum())
