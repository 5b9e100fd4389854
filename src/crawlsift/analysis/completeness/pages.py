"""The needs of an HTML page."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from crawlsift.analysis.completeness.placement import Placement
from crawlsift.analysis.completeness.trackers import is_named_like_an_icon, is_tracker
from crawlsift.analysis.document import Document, Mask, tag_code, tag_set
from crawlsift.analysis.document.assets import srcset_candidates
from crawlsift.analysis.links import LinkResolver
from crawlsift.analysis.needs import Need, Weight
from crawlsift.urls import is_http, split, web_url

MAX_NEEDS = 2000
_SHOWS = tag_set("img video audio iframe frame embed object")
_IMG, _SOURCE = tag_code("img"), tag_code("source")
_PLAYERS = tag_set("video audio")
_LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original")
_SETS = ("srcset", "data-srcset", "data-lazy-srcset")
_MOST_CANDIDATES = 24
# Pixels. Below the first it is an icon or a counter, and below the second a mere ornament.
_LEAST_SIDE, _LEAST_SIDE_TO_NOTICE = 33, 100
_PIXELS = re.compile(r"\s*(\d{1,5})(?:\.\d+)?(?:px)?\s*")
_BACKGROUND = re.compile(r"""background(?:-image)?\s*:[^;]{0,200}?url\(\s*["']?([^"')]+)""")
_SIDE_SHEET = re.compile(
    r"font|icon|awesome|glyph|typekit|print|cookie|consent|gdpr|/plugins?/|/wp-includes/|lightbox"
    r"|fancybox|colorbox|magnific|photoswipe|popup|modal|animat|captcha|pygments|highlight|prism"
    r"|jquery|select2|datepicker|tooltip|widget|embed|share|social|player|comment|search|copybutton",
    re.IGNORECASE,
)


class PageNeeds:
    def __init__(self, document: Document, kept: Mask, resolver: LinkResolver, url: str) -> None:
        """``kept`` marks the blocks of the main text."""
        self._document, self._elements, self._resolver = document, document.elements, resolver
        self._placement = Placement(document, kept)
        self._host = split(page).hostname if (page := web_url(url)) else ""

    def all(self, *, text_is_scripted: bool, loaded: Iterable[str] = ()) -> tuple[Need, ...]:
        """``loaded`` is what a browser has asked for."""
        references = self._document.references
        scripts = Weight.MAJOR if text_is_scripted else Weight.MINOR
        found = [
            *self._style_sheets(),
            *(self._need("script", scripts, [source]) for source in references.script_sources),
            *map(self._shown, np.flatnonzero(_SHOWS[self._elements.tag])[:MAX_NEEDS].tolist()),
            *self._backgrounds(),
            *(self._need("data", Weight.IF_REQUESTED, [url]) for url in loaded),
        ]
        by_url: dict[str, Need] = {}
        for need in sorted(filter(None, found), key=lambda need: -need.weight):
            by_url.setdefault(need.urls[0], need)
        return tuple(by_url.values())[:MAX_NEEDS]

    def _style_sheets(self) -> Iterator[Need | None]:
        """Without those of fonts, icons and widgets, a page looks much the same."""
        sheets = [
            self._need("style", Weight.MAJOR, [href])
            for href in self._document.references.style_sheets
        ]
        side = {
            need
            for need in sheets
            if need and _SIDE_SHEET.search(need.urls[0].replace(self._host, "", 1))
        }
        return (
            need._replace(weight=Weight.MINOR) if need in side else need
            for need in filter(None, sheets)
        )

    def _shown(self, row: int) -> Need | None:
        tag, sides = self._elements.tag[row], self._sides(row)
        if (
            self._placement.is_unseen(row)
            or (sides and max(sides) < _LEAST_SIDE)
            or 0 in sides
            or 1 in sides
        ):
            return None
        is_noticed = self._placement.is_in_main_content(row)
        if _PLAYERS[tag]:
            sources = [self._text(each, "src") for each in (row, *self._sources_in(row))]
            return self._need("media", _weight(is_noticed), sources)
        is_noticed = is_noticed and not (sides and max(sides) < _LEAST_SIDE_TO_NOTICE)
        sources = [self._text(row, name) for name in _LAZY_SOURCES]
        sources = sources if any(sources) else [self._text(row, "src") or self._text(row, "data")]
        if tag != _IMG:
            return self._need("frame", _weight(is_noticed), sources)
        is_large = bool(sides) and min(sides) >= _LEAST_SIDE_TO_NOTICE
        if not is_large and is_named_like_an_icon(
            f"{self._text(row, 'class')} {max(sources)[:300]}"
        ):
            return None
        parent = int(self._elements.parent[row])
        siblings = self._sources_in(parent) if self._elements.tag[row - 1] == _SOURCE else ()
        sets = (self._text(each, name) for each in (row, *siblings) for name in _SETS)
        candidates = [url for text in sets if text for url in srcset_candidates(text)]
        return self._need(
            "picture", _weight(is_noticed), [*sources, *candidates[:_MOST_CANDIDATES]]
        )

    def _backgrounds(self) -> Iterator[Need | None]:
        styles = self._elements.attribute("style")
        if b"url(" not in styles.markup:
            return
        for row, style in zip(styles.rows.tolist(), styles.values(styles.rows), strict=True):
            found = b"url(" in style and _BACKGROUND.search(styles.text(row))
            if found and not (self._placement.is_unseen(row) or is_named_like_an_icon(found[1])):
                yield self._need(
                    "picture", _weight(self._placement.is_in_main_content(row)), [found[1]]
                )

    def _need(self, kind: str, weight: Weight, references: Iterable[str]) -> Need | None:
        resolved = (self._resolver.resolve(each.partition("#")[0]) for each in references if each)
        urls = tuple(dict.fromkeys(url for url in resolved if url and is_http(url)))
        return Need(kind, weight, urls) if urls and not is_tracker(urls[0], self._host) else None

    def _sources_in(self, row: int) -> list[int]:
        rows = range(row + 1, min(self._elements.end[row], row + _MOST_CANDIDATES))
        return [each for each in rows if self._elements.tag[each] == _SOURCE]

    def _sides(self, row: int) -> list[int]:
        stated = (_PIXELS.fullmatch(self._text(row, name)) for name in ("width", "height"))
        return [int(side[1]) for side in stated if side]

    def _text(self, row: int, name: str) -> str:
        column = self._elements.attribute(name)
        return column.text(row) if len(column.rows) else ""


def _weight(is_noticed: bool) -> Weight:
    return Weight.MAJOR if is_noticed else Weight.MINOR
