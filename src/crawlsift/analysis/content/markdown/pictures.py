"""Which pictures belong to the main text. The model judges only text, so they follow it."""

import re
from typing import NamedTuple

import numpy as np

from crawlsift.analysis.content.markdown.grids import Grid
from crawlsift.analysis.content.markdown.icons import sign_named
from crawlsift.analysis.content.markdown.tree import HEADINGS, Tree
from crawlsift.analysis.document.assets import picture_source
from crawlsift.analysis.document.formulas import RESTATED
from crawlsift.analysis.document.tags import IS_BLOCK_LEVEL
from crawlsift.media import guess_role
from crawlsift.page import Role

_FURNITURE = re.compile(
    r"(?<![a-z])(?:ads?|advert\w*|sponsor\w*|promo|banner|related|recommend\w*|teaser|share|sharing"
    r"|social|author|byline|g?r?avatar|logo|newsletter|subscribe|signup|sidebar|comments?)(?![a-z])",
    re.IGNORECASE,
)
_ORNAMENT = re.compile(r"avatar|/(?:buttons?|icons?|ads?|banners?)/|logo(?![a-z])", re.IGNORECASE)
_FIGURE = re.compile(r"caption|figure|image|img|photo|picture|media|thumb|gallery", re.IGNORECASE)
_SIGNPOST = re.compile(r"/(?:up|down|top|next|prev|back|home|arrow|bullet|dot)\.(?:gif|png|svg)$")
_EMOJI = re.compile(r"emoji|smil(?:ey|ie)|emoticon", re.IGNORECASE)
# Pixels. Up to the first it is a counter or a spacer, and up to the second an icon.
_SPECK, _ICON = 2, 50
_MOST_CAPTION_BLOCKS = 4
_MOST_BLOCKS_OF_A_BYLINE, _LONGEST_BYLINE = 12, 80
_SHARE_OF_THE_BODY = 0.8
_REACH_OF_A_NAME = 8
_LONGEST_NAME_OF_AN_ICON = 16


class Picture(NamedTuple):
    alt: str
    url: str | None
    """None where the words stand for the picture."""
    block: int | None
    """The kept block in whose line it stands."""


def choose_pictures(
    tree: Tree, grids: dict[int, Grid], *, only_as_words: bool
) -> dict[int, Picture]:
    """Return them by their element. Without its file, an icon in a cell or a line leaves words."""
    elements = tree.elements
    is_picture = (tree.tagged("img") | elements.markup.named("amp-img")) & ~tree.within("pre")
    is_picture[elements.attribute(RESTATED).rows] = False
    if not is_picture.any():
        return {}
    setting, pictures, seen = _Setting(tree, grids), {}, set()
    for element in np.flatnonzero(is_picture).tolist():
        if (picture := _picture(tree, setting, element)) is None:
            continue
        is_word = setting.is_in_cell(element) or setting.is_amid_words(element)
        # A <noscript>, or the layout for another screen, repeats a picture.
        if picture.url in seen and (setting.is_fallback(element) or not is_word):
            continue
        seen |= {picture.url} - {None}
        if not only_as_words or picture.url is None:
            pictures[element] = picture
        elif is_word and picture.alt:
            pictures[element] = picture._replace(url=None)
    return pictures


def _picture(tree: Tree, setting: "_Setting", element: int) -> Picture | None:
    block, is_in_cell = setting.line_of(element), setting.is_in_cell(element)
    is_in_text = block is not None or is_in_cell
    if setting.is_unseen(element) or not (is_in_text or setting.is_figure(element)):
        return None
    alt = " ".join((tree.attribute(element, "alt") or tree.attribute(element, "title")).split())
    if alt and is_in_text and _EMOJI.search(tree.classes(element)):
        return Picture(alt, None, block)
    sides = [
        side for name in ("width", "height") if (side := tree.number(element, name)) is not None
    ]
    if min(sides, default=_ICON) <= _SPECK:
        return None
    url = _url(tree, element)
    if is_in_cell and url and not alt:
        name = url.rpartition("/")[2].partition(".")[0]
        alt = sign_named(name) if len(name) <= _LONGEST_NAME_OF_AN_ICON else ""
    if not is_in_cell and _SIGNPOST.search(url or "") and len(alt) <= _LONGEST_NAME_OF_AN_ICON:
        return Picture(alt, None, block) if alt and setting.is_amid_words(element) else None
    is_icon = max(sides, default=_ICON + 1) <= _ICON or _ORNAMENT.search(url or "")
    if url is None or is_icon:
        has_meaning = (is_in_text and alt) or (is_in_cell and url)
        return Picture(alt, url, block) if has_meaning else None
    return Picture(alt, url, block)


def _url(tree: Tree, picture: int) -> str | None:
    before = picture - 1
    sources = [picture, before] if tree.name[before] == "source" else [picture]
    references = (picture_source(tree.elements.markup.start_tag(each)) for each in sources)
    return tree.picture_url(next(filter(None, references), ""))


class _Setting:
    """Where an element stands in relation to the kept text."""

    def __init__(self, tree: Tree, grids: dict[int, Grid]) -> None:
        self._tree = tree
        elements, blocks = tree.elements, tree.blocks
        self._tag = elements.markup.start_tags
        self._next_block = blocks.first_tag.searchsorted(self._tag)
        self._line = IS_BLOCK_LEVEL[elements.tag[elements.of_tag]].cumsum()
        self._count = tree.all_blocks
        self._is_linked = 2 * tree.total(blocks.link_length) > tree.total(blocks.length)
        self._box = tree.nearest(self._count > 0)
        self._host = tree.nearest(tree.kept_blocks > 0)
        self._aside = tree.nearest(tree.tagged("nav aside footer form button"))
        self._figure = tree.nearest(tree.tagged("figure"))
        self._is_fallback = tree.within("noscript")
        self._hidden = tree.nearest(elements.hidden > elements.hidden[elements.parent])
        is_cell = np.zeros(len(elements), dtype=np.bool_)
        for row in (row for grid in grids.values() for row in grid.rows):
            is_cell[row] = tree.kept_blocks[row].any()
        self._is_in_cell = elements.inherit(is_cell)
        self._kept_rows = np.flatnonzero(tree.kept)
        holds_most = tree.kept_length >= _SHARE_OF_THE_BODY * tree.kept_length[0]
        is_wide = (
            holds_most & (tree.kept_blocks >= min(2, len(self._kept_rows))) & ~tree.tagged("p")
        )
        self._body = int(np.flatnonzero(is_wide)[-1])
        self._is_in_heading = tree.within(HEADINGS)
        is_prose = (
            tree.kept & (blocks.length > _LONGEST_BYLINE) & ~self._is_in_heading[blocks.element]
        )
        self._first_paragraph = int(is_prose.argmax() if is_prose.any() else self._kept_rows[0])
        headlines = np.flatnonzero(tree.within("h1")[blocks.element][: self._first_paragraph])
        self._headline = int(headlines[-1]) if len(headlines) else None

    def is_in_cell(self, picture: int) -> bool:
        return bool(self._is_in_cell[picture])

    def is_fallback(self, picture: int) -> bool:
        return bool(self._is_fallback[picture])

    def is_unseen(self, picture: int) -> bool:
        tree, link = self._tree, self._tree.link[picture]
        is_advert = link and (
            "sponsored" in tree.attribute(link, "rel") or tree.is_struck_out(link)
        )
        is_anchor = link and self._is_in_heading[link] and "#" in tree.attribute(link, "href")
        return bool(is_advert or is_anchor) or self._hidden[picture] > self._host[picture]

    def line_of(self, picture: int) -> int | None:
        """Return the kept block that no block-level tag parts from the picture."""
        tree, tag = self._tree, self._tag[picture]
        after = int(self._next_block[picture])
        starts_block = after < len(tree.kept) and tree.blocks.first_tag[after] == tag
        for block in (after,) if starts_block else (after - 1, after):
            is_kept = 0 <= block < len(tree.kept) and tree.kept[block]
            if is_kept and self._line[tree.blocks.first_tag[block]] == self._line[tag]:
                return block
        return None

    def is_amid_words(self, picture: int) -> bool:
        before = self._next_block[picture] - 1
        return bool(before >= 0 and self._tag[picture] <= self._tree.blocks.last_tag[before])

    def is_figure(self, picture: int) -> bool:
        """Judge one that stands on its own, by all that lies between it and the kept text."""
        tree, host, box = self._tree, self._host[picture], self._box[picture]
        if self._aside[picture] > host or self._leads_away(picture):
            return False
        frame = picture
        for _ in range(_REACH_OF_A_NAME):
            if _FURNITURE.search(tree.classes(frame) + " " + tree.attribute(frame, "id")):
                return False
            if tree.parent[frame] == host:
                break
            frame = tree.parent[frame]
        if self._is_in_head(picture):
            return True
        return (box == host or self._has_caption(picture, box)) and self._is_near(frame, host)

    def _leads_away(self, picture: int) -> bool:
        """A teaser or a banner leads to a page, and a figure to its larger file."""
        tree, link = self._tree, self._tree.link[picture]
        target = tree.attribute(link, "href").strip() if link else ""
        if (
            target[:1] in "#"
            or target.startswith("javascript")
            or guess_role(target) is not Role.PAGE
        ):
            return False
        is_inserted = "wp-image" in tree.classes(picture) or tree.name[tree.parent[link]] == "p"
        return not (is_inserted or 0 < self._figure[picture] < link)

    def _has_caption(self, picture: int, box: int) -> bool:
        """The model often drops a caption, which makes its picture no less the article's."""
        tree = self._tree
        is_in_figure = self._figure[picture] > self._host[picture]
        if is_in_figure and box >= self._figure[picture]:
            return True
        is_named = is_in_figure or any(
            _FIGURE.search(tree.classes(each)) for each in (box, tree.parent[picture])
        )
        is_short = self._count[box] <= _MOST_CAPTION_BLOCKS
        return bool(is_named and is_short and not self._is_linked[box])

    def _is_in_head(self, element: int) -> bool:
        """Between the headline and the text."""
        after, first = self._next_block[element], self._first_paragraph
        if self._headline is None:
            return False
        return bool(max(self._headline, first - _MOST_BLOCKS_OF_A_BYLINE) < after <= first)

    def _is_near(self, frame: int, host: int) -> bool:
        tree = self._tree
        start = int(self._next_block[frame])
        stop = start + int(self._count[frame])
        follows_text = start > 0 and tree.kept[start - 1]
        leads_to_text = stop < len(tree.kept) and tree.kept[stop]
        is_in_body = self._body <= host < tree.end[self._body]
        if self._kept_rows[0] < start <= self._kept_rows[-1]:
            return bool(is_in_body or follows_text or leads_to_text)
        if start > self._kept_rows[-1]:
            return bool(is_in_body and follows_text)
        is_beside = is_in_body or tree.name[host] == "article" or host == tree.parent[self._body]
        return bool(is_beside and leads_to_text)
