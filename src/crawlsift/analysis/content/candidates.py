"""A page's blocks with all that the rules of selection ask about them."""

from dataclasses import dataclass

from crawlsift.analysis.content.features import Column, Features, Matrix, read_features
from crawlsift.analysis.content.links import Links, read_links
from crawlsift.analysis.content.model import BlockModel
from crawlsift.analysis.document import Document, Indices, Mask, tag_set

_IS_HEADING = tag_set("h1 h2 h3 h4 h5 h6")
_IS_PART = tag_set("li dt dd td th pre")


@dataclass(frozen=True, slots=True)
class Candidates:
    document: Document
    base_url: str | None
    links: Links
    features: Features
    log_odds: Matrix
    page_type: str
    tag: Indices
    """Of each block's container."""
    linked: Column
    """The share of each block that is the text of links."""
    is_heading: Mask
    is_part: Mask
    """Of a list, a table or a code listing."""


def read_candidates(document: Document, base_url: str | None, model: BlockModel) -> Candidates:
    elements, blocks = document.elements, document.blocks
    links = read_links(document, base_url)
    features = read_features(document, links, base_url)
    log_odds, page_type = model.predict(features)
    tag = elements.tag[blocks.container]
    return Candidates(
        document=document,
        base_url=base_url,
        links=links,
        features=features,
        log_odds=log_odds,
        page_type=page_type,
        tag=tag,
        linked=blocks.link_length / blocks.length,
        is_heading=_IS_HEADING[tag],
        is_part=_IS_PART[tag] | _IS_PART[elements.tag[features.outline.element_of_block]],
    )
