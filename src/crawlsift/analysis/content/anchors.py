"""The links in a page's text, as a reader sees them."""

from itertools import groupby
from typing import NamedTuple

from crawlsift.analysis.document import Document, tag_code, text_runs
from crawlsift.urls import resolve


class Anchor(NamedTuple):
    block: int
    text: str
    url: str


def read_anchors(document: Document, base_url: str | None) -> list[Anchor]:
    elements = document.elements
    href = elements.attribute("href")
    link_around = elements.nearest(elements.tag == tag_code("a")).tolist()
    anchors = []
    for block, runs in enumerate(text_runs(elements, document.blocks)):
        for link, inside in groupby(runs, lambda run: link_around[run[1]]):
            reference = href.text(link).strip() if link else ""
            text = " ".join("".join(words for words, _ in inside).split())
            if reference and text:
                anchors.append(Anchor(block, text, resolve(reference, base_url) or reference))
    return anchors
