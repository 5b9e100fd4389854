"""Why a block is not main text."""

from enum import IntEnum

import numpy as np

from crawlsift.analysis.content.links import Links, Signal
from crawlsift.analysis.document import Document, Indices, tag_set


class DropReason(IntEnum):
    """The name, in small letters and with spaces, is what users read."""

    NONE = 0
    HIDDEN = 1
    COOKIE_NOTICE = 2
    REPEATED_ON_THE_PAGE = 3
    SITE_TEMPLATE = 4
    MARKED_AS_ADVERT = 5
    SPONSORED_LINK = 6
    AFFILIATE_LINK = 7
    CLICK_COUNTING_LINK = 8
    LINK_REDIRECTS_OFF_SITE = 9
    ADVERT_BANNER = 10
    TEASER = 11
    NAVIGATION = 12
    HEADER = 13
    FOOTER = 14
    SIDEBAR = 15
    FORM_CONTROL = 16
    CAPTION = 17
    MOSTLY_LINKS = 18
    UNLIKE_THE_MAIN_TEXT = 19
    OUTSIDE_THE_MAIN_TEXT = 20
    CORRECTED_BY_A_PERSON = 21
    LIKE_CORRECTED_BLOCKS = 22
    COMMENTS = 23
    TABLE_OF_CONTENTS = 30

    def __str__(self) -> str:
        return self.name.lower().replace("_", " ")


_SURROUNDINGS = (
    (DropReason.NAVIGATION, tag_set("nav menu")),
    (DropReason.FOOTER, tag_set("footer")),
    (DropReason.HEADER, tag_set("header")),
    (DropReason.SIDEBAR, tag_set("aside")),
    (DropReason.FORM_CONTROL, tag_set("button label select textarea")),
    (DropReason.CAPTION, tag_set("figcaption")),
)


def describe_noise(document: Document, links: Links, kept_rows: Indices) -> Indices:
    """Name the plainest trait of each block, for those that the model has dropped."""
    elements, blocks = document.elements, document.blocks
    rows = np.arange(len(blocks))
    is_amid = (kept_rows.min(initial=len(rows)) < rows) & (rows < kept_rows.max(initial=0))
    is_link = 2 * blocks.link_length > blocks.length
    traits = {
        reason: elements.inherit(tags[elements.tag])[blocks.element]
        for reason, tags in _SURROUNDINGS
    }
    traits[DropReason.TEASER] = is_amid & is_link & (links.block_signals & Signal.HEADLINE > 0)
    traits[DropReason.MOSTLY_LINKS] = is_link
    traits[DropReason.UNLIKE_THE_MAIN_TEXT] = is_amid
    return np.select(list(traits.values()), list(traits), DropReason.OUTSIDE_THE_MAIN_TEXT)
