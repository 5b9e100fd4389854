"""Whether a page is worth the cost of a browser."""

import re
from itertools import compress

import numpy as np

from crawlsift.analysis.document import Document, tag_set
from crawlsift.analysis.document.markup import Mask
from crawlsift.analysis.problems.lexicon import find_cues, words_of
from crawlsift.analysis.rendered.own_part import holding, own_part
from crawlsift.page import Kind, Problem

# Characters, without white space.
_FEW_WORDS, _FEW_SENTENCES, _FEW_PARAGRAPHS = 100, 400, 1500
_FEW_LINKS = 10
_LONGEST_LOADING_NOTE = 50
_LONGEST_SCRIPT = 100_000
_MOUNT_POINT = re.compile(
    rb"(?:_*(?:app|root|next|nuxt|gatsby|svelte|react|vue|ember|main|content|page|view|outlet"
    rb"|results?|posts?|articles?|products?|items|list|feed)[_-]*){1,2}(?:container|wrapper)?",
    re.IGNORECASE,
)
_MENU = re.compile(rb"(?:main-?|site-?)?(?:nav|navigation|menu|links|toc)", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"\{\{[^{}]{1,60}\}\}")
# Counters and trackers write too, but only scripts and images.
_WRITES = re.compile(
    r"\.(?:innerHTML|textContent|innerText)\s*\+?=[^=]|insertAdjacentHTML|body\.append\("
    r"|document\.write(?:ln)?\((?!.{0,40}(?:scr|img))"
)
_MAKES_LINK = re.compile(r"""<a\s[^>]{0,200}href|createElement\(["'`]a["'`]\)""")
_LEADS_AWAY = re.compile(r"location(?:\.href)?\s*=[^=]|location\.(?:assign|replace|reload)\(")
_CODE = tag_set("pre code textarea")
_NAV, _NOSCRIPT = tag_set("nav"), tag_set("noscript")
_BOXES = tag_set("div section main article nav ul ol tbody")
_MEANT_FOR_CONTENT = tag_set("main article tbody")
_FILLING = tag_set("img video audio object embed iframe input")


def needs_rendering(document: Document, problems: tuple[Problem, ...]) -> bool:
    """True for script shells, and where content or links evidently come from scripts."""
    junk = {problem.kind for problem in problems if problem.makes_junk}
    if Kind.CAPTCHA in junk:
        return False  # To run a challenge's script would be an attempt to pass it.
    if Kind.UNRENDERED in junk:
        return True
    if not document.script_sources and not document.inline_scripts:
        return False
    blocks, elements = document.blocks, document.elements
    is_read = ~blocks.hidden & ~elements.inherit(_NOSCRIPT[elements.tag])[blocks.element]
    is_own = is_read & own_part(document)[blocks.element]
    filled = np.append(blocks.element[is_read], np.flatnonzero(_FILLING[elements.tag]))
    is_vacant = _BOXES[elements.tag] & ~holding(document, filled)
    code = "\n".join(script[:_LONGEST_SCRIPT] for script in document.inline_scripts)
    return (
        not is_read.any()
        or _awaits_content(document, is_own, is_vacant, code)
        or _awaits_links(document, is_vacant, code)
        or _has_unfilled_template(document, is_own)
    )


def _awaits_content(document: Document, is_own: Mask, is_vacant: Mask, code: str) -> bool:
    blocks = document.blocks
    length, prose = blocks.length @ is_own, (blocks.length - blocks.link_length) @ is_own
    if prose >= _FEW_PARAGRAPHS:
        return False
    has_vacant_place = (is_vacant & _MEANT_FOR_CONTENT[document.elements.tag]).any()
    if has_vacant_place or any(map(_MOUNT_POINT.fullmatch, _ids(document, is_vacant))):
        return True
    if prose >= _FEW_SENTENCES:
        return False
    is_bare = length < _FEW_WORDS
    is_note = is_own & (blocks.length <= _LONGEST_LOADING_NOTE) & (blocks.link_length == 0)
    return bool(
        (is_bare and (document.script_sources or _LEADS_AWAY.search(code)))
        or any(map(_says_loading, compress(blocks.text, is_note)))
        or _WRITES.search(code)
    )


def _says_loading(text: str) -> bool:
    return not find_cues(words_of(text)).keys().isdisjoint(("loading", "wait"))


def _awaits_links(document: Document, is_vacant: Mask, code: str) -> bool:
    """Where there are plenty of links, a script that adds one more is not worth a browser."""
    if len(document.references.links) >= _FEW_LINKS:
        return False
    has_vacant_menu = (is_vacant & _NAV[document.elements.tag]).any()
    names_vacant_menu = any(map(_MENU.fullmatch, _ids(document, is_vacant)))
    return bool(has_vacant_menu or names_vacant_menu or _MAKES_LINK.search(code))


def _ids(document: Document, wanted: Mask) -> list[bytes]:
    ids = document.elements.attribute("id")
    return ids.values(ids.rows[wanted[ids.rows]])


def _has_unfilled_template(document: Document, is_own: Mask) -> bool:
    blocks, elements = document.blocks, document.elements
    rows = [row for row, text in enumerate(blocks.text) if "{{" in text]
    if not rows:
        return False
    # Manuals of template languages quote placeholders, as code.
    quoting = holding(document, np.flatnonzero(_CODE[elements.tag]))
    unfilled = sum(
        len(placeholder)
        for row in rows
        if not quoting[blocks.container[row]] and not blocks.hidden[row]
        for placeholder in _PLACEHOLDER.findall(blocks.text[row])
    )
    return bool(unfilled > 0.05 * (blocks.length @ is_own))
