"""Labelled pages, changed into kinds of page that the public sets have too few of."""

import re
from dataclasses import replace

import numpy as np

from crawlsift.analysis.document import Document, parse_document

_NAMES = re.compile(rb' (?:class|id)="[^"]*"')
_POST = re.compile(rb"(?<![a-z])(?:post|message|reply|answer|msg)", re.IGNORECASE)
_HTML5_TAG = re.compile(rb"<(/?)(?:article|main|section|nav|aside|header|footer|fig\w+)(?=[ >])")
_HTML5_ATTRIBUTE = re.compile(rb' (?:role|itemprop|itemtype)="[^"]*"')
_PARAGRAPH = re.compile(rb"<p(?: [^>]*)?>")
_TOP_HEADING = re.compile(rb"<(/?)h1(?=[ >])")
_SHORT_REPORT = (300, 1500)


def with_posts_as_comments(document: Document) -> Document:
    """Many forums call their replies comments, which under an article are noise."""
    markup = document.elements.markup.data
    return _reparsed(document, _NAMES.sub(lambda names: _POST.sub(b"comment", names[0]), markup))


def shortened(document: Document, labels: np.ndarray, random: np.random.Generator) -> Document:
    """A news agency's report of a few lines has as much around it as a long read."""
    blocks, markup = document.blocks, document.elements.markup
    is_content = labels > 0.5
    length = blocks.length * is_content
    surplus = is_content & (length.cumsum() - length > random.integers(*_SHORT_REPORT))
    starts = markup.tag_last[blocks.first_tag[surplus]] + 1
    stops = markup.tag_first[blocks.last_tag[surplus] + 1]
    staying = zip([0, *stops], [*starts, None], strict=True)
    return _reparsed(document, b"".join(markup.data[start:stop] for start, stop in staying))


def aged(document: Document, random: np.random.Generator) -> Document:
    """Before HTML5 and Open Graph, no tag said what an article or a side bar is."""
    markup = _HTML5_ATTRIBUTE.sub(b"", _HTML5_TAG.sub(rb"<\1div", document.elements.markup.data))
    if random.random() < 0.4:
        markup = _PARAGRAPH.sub(b"<br><br>", markup).replace(b"</p>", b"<br><br>")
    if random.random() < 0.4:
        markup = _TOP_HEADING.sub(rb"<\1h2" if random.random() < 0.6 else rb"<\1div", markup)
    meta = [(name, content) for name, content in document.meta if ":" not in name]
    references = replace(document.references, canonical=None)
    bare = replace(
        document, meta=meta, meta_names=frozenset(dict(meta)), linked_data=[], references=references
    )
    return _reparsed(bare, markup)


def _reparsed(document: Document, markup: bytes) -> Document:
    """The markup has lost its head, so what that said is carried over."""
    body = parse_document(markup, charset="utf-8")
    return replace(document, elements=body.elements, blocks=body.blocks)
