"""Renderings that crawlsift spoilt itself, by blocking what a script relied on."""

from crawlsift.analysis.document import parse_document, tag_set
from crawlsift.analysis.limits import fit_for_parsing
from crawlsift.analysis.rendered.own_part import own_part
from crawlsift.rendering import BROKEN_WITHOUT_POST, Rendering

# Characters. A shell's plea for scripts is shorter.
_LEAST_CONTENT = 400
_LEAST_SHARE_LEFT = 1 / 3
_NOSCRIPT = tag_set("noscript")


def unless_broken(rendering: Rendering, html: bytes, charset: str | None) -> Rendering:
    """Applications answer a failed request by putting an error, or nothing, in the text's place."""
    if not (rendering.dom and rendering.layout and rendering.layout.blocked):
        return rendering
    served = own_length(html, charset)
    left = own_length(rendering.dom.encode(errors="replace"), "utf-8")
    if served < _LEAST_CONTENT or left >= _LEAST_SHARE_LEFT * served:
        return rendering
    if rendering.layout.blocked_posts:
        return Rendering(failure=BROKEN_WITHOUT_POST)
    return Rendering(failure="its scripts took its text away when requests were blocked")


def own_length(html: bytes, charset: str | None) -> int:
    """Hidden text counts, since only a browser knows what the style sheets hide."""
    document = parse_document(fit_for_parsing(html), charset=charset)
    elements, blocks = document.elements, document.blocks
    is_own = own_part(document) & ~elements.inherit(_NOSCRIPT[elements.tag])
    return int(blocks.length @ is_own[blocks.element])
