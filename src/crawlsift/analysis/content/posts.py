"""The posts of a forum's thread. One template makes them all, so they stay or go together.

On its own, a reply of two words looks like a button, and the thirtieth like an afterthought.
"""

from dataclasses import replace

import numpy as np

from crawlsift.analysis.content.candidates import Candidates
from crawlsift.analysis.document import Document, Indices, Mask, tag_code, tag_set

_PARAGRAPH, _QUOTATION = tag_code("p"), tag_code("blockquote")
_IS_MARGIN = tag_set("nav aside footer button label")
_PULL_OF_THE_KIND = 0.5
_LEAST_SHARE_KEPT, _LEAST_SHARE_OF_THE_LARGEST = 0.25, 0.3


def with_posts_pooled(page: Candidates) -> Candidates:
    """Draw each block's odds towards the mean of its kind."""
    if page.page_type != "forum":
        return page
    elements = page.document.elements
    # On a page without classes, all blocks are of one kind.
    is_margin = elements.inherit(_IS_MARGIN[elements.tag])[page.document.blocks.element]
    kind = 2 * block_kinds(page.document) + is_margin
    weight = np.sqrt(page.features.size) * np.where(page.document.blocks.hidden, 1e-6, 1)
    mean = np.bincount(kind, weight * page.log_odds)[kind] / np.bincount(kind, weight)[kind]
    pooled = page.log_odds + _PULL_OF_THE_KIND * (mean - page.log_odds)
    return replace(page, log_odds=pooled.astype(np.float32))


def like_the_posts(document: Document, size: np.ndarray, kept: Mask) -> Mask:
    """Return the blocks of the kinds that make up the kept text."""
    kind = block_kinds(document)
    held, whole = np.bincount(kind, size * kept), np.bincount(kind, size)
    is_post = (held > _LEAST_SHARE_KEPT * whole) & (
        held >= _LEAST_SHARE_OF_THE_LARGEST * held.max()
    )
    like: Mask = is_post[kind]
    return like


def is_quoted(document: Document) -> Mask:
    elements = document.elements
    return elements.inherit(elements.tag == _QUOTATION)[document.blocks.container]


def block_kinds(document: Document) -> Indices:
    """Number the blocks by the closest class around them, at any depth, as replies are nested."""
    elements = document.elements
    classes = elements.attribute("class")
    owners = elements.nearest((classes.start > 0) & (elements.tag != _PARAGRAPH))
    names = classes.values(owners[document.blocks.container], longest=200)
    numbers: dict[tuple[bytes, bool], int] = {}
    return np.array(
        [
            numbers.setdefault((name.translate(None, b"0123456789"), quoted), len(numbers))
            for name, quoted in zip(names, is_quoted(document).tolist(), strict=True)
        ],
        dtype=np.intp,
    )
