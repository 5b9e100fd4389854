"""The needs of an HTML page."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from crawlsift.analysis.completeness.placement import Placement
from crawlsift.analysis.completeness.trackers import is_named_like_an_icon, is_tracker
from crawlsift.analysis.document import Document, Indices, Mask, tag_code, tag_set
from crawlsift.analysis.document.assets import srcset_candidates
from crawlsift.analysis.links import LinkResolver
from crawlsift.analysis.needs import MAX_NEEDS, Need, Weight
from crawlsift.urls import split, web_url

_SHOWS = tag_set("img source video audio iframe frame embed object")
_IMG, _SOURCE = tag_code("img"), tag_code("source")
_PLAYERS = tag_set("video audio")
_COLUMNS = (
    ("data-src", "data-lazy-src", "data-original"),
    ("src", "data"),
    ("data-srcset", "data-lazy-srcset", "srcset"),
    *(("width",), ("height",), ("class",)),
)
_MOST_CANDIDATES = 24
# Pixels. Below the first it is an icon or a counter, and below the second a mere ornament.
_LEAST_SIDE, _LEAST_SIDE_TO_NOTICE = 33, 100
_WIDE_CANDIDATE = re.compile(r" [2-9]\d\dw| \d{4}w")
_BACKGROUND = re.compile(r"""background(?:-image)?\s*:[^;]{0,200}?url\(\s*["']?([^"')]+)""")
_SIDE_SHEET = re.compile(
    r"font|icon|awesome|glyph|typekit|print|cookie|consent|gdpr|/plugins?/|/wp-includes/|lightbox"
    r"|fancybox|colorbox|magnific|photoswipe|popup|modal|animat|captcha|pygments|highlight|prism"
    r"|jquery|select2|datepicker|tooltip|widget|embed|share|social|player|comment|search|copybutton"
    r"|normalize|reset|flags|rating|chosen|slick|swiper|carousel",
    re.IGNORECASE,
)
_MAIN_SHEET = re.compile(
    r"/(?:main|styles?|site|theme|template|layout|base|app|global|common|screen|desktop|index"
    r"|responsive|bootstrap|bundle|all)\b[^/]*$",
    re.IGNORECASE,
)
# A page with dozens of sheets has one for each component, and the general ones come first.
_LEADING_SHEETS = 4
_ORNAMENT = re.compile(r"logo|avatar|badge|/(?:flags|ranks|buttons?)/|app_themes", re.IGNORECASE)


class PageNeeds:
    def __init__(self, document: Document, kept: Mask, resolver: LinkResolver, url: str) -> None:
        """``kept`` marks the blocks of the main text."""
        self._document, self._elements, self._resolver = document, document.elements, resolver
        self._placement = Placement(document, kept)
        self._major: set[str] = set()
        self._host = split(page).hostname if (page := web_url(url)) else ""

    def all(self, *, text_is_scripted: bool, loaded: Iterable[str] = ()) -> tuple[Need, ...]:
        """``loaded`` is what a browser has asked for."""
        references = self._document.references
        scripts = Weight.MAJOR if text_is_scripted else Weight.MINOR
        found = [
            *self._style_sheets(),
            *(self._need("script", scripts, [source]) for source in references.script_sources),
            *self._shown(),
            *self._backgrounds(),
            *(self._need("data", Weight.IF_REQUESTED, [url]) for url in loaded),
        ]
        by_url: dict[str, Need] = {}
        for need in sorted(filter(None, found), key=lambda need: -need.weight):
            by_url.setdefault(need.urls[0], need)
        return tuple(by_url.values())[:MAX_NEEDS]

    def _style_sheets(self) -> Iterator[Need | None]:
        """Without those of fonts, icons and widgets, a page looks much the same."""
        leading = 0
        for href in self._document.references.style_sheets:
            if need := self._need("style", Weight.MINOR, [href]):
                name = need.urls[0].replace(self._host, "", 1)
                if not _SIDE_SHEET.search(name):
                    leading += 1
                    if leading <= _LEADING_SHEETS or _MAIN_SHEET.search(name[-300:]):
                        need = need._replace(weight=Weight.MAJOR)
                yield need

    def _shown(self) -> Iterator[Need | None]:
        """Read the columns at once, as a look-up for each attribute would cost twice as much."""
        elements = self._elements
        rows = np.flatnonzero(_SHOWS[elements.tag])[:MAX_NEEDS]
        tags, parents = elements.tag[rows].tolist(), elements.parent[rows].tolist()
        columns = [self._column(rows, *names) for names in _COLUMNS]
        offered: dict[int, list[str]] = defaultdict(list)
        for row, tag, parent, *texts in zip(rows.tolist(), tags, parents, *columns, strict=True):
            shown = _Shown(row, *texts)
            if tag == _SOURCE:
                offered[parent] += [shown.source, *_candidates(shown)]
            elif tag == _IMG:
                yield self._picture(shown, offered.get(parent, ()))
            elif not _PLAYERS[tag]:
                yield self._placed("frame", shown, [shown.source])
            else:
                offered[row].append(shown.source)
        for row in rows[_PLAYERS[elements.tag[rows]]].tolist():
            yield self._placed("media", _Shown(row), offered[row])

    def _picture(self, shown: "_Shown", offered: Sequence[str]) -> Need | None:
        if (name := shown.source or shown.srcset) in self._major:
            return None
        is_large = min(shown.sides or [0]) >= _LEAST_SIDE_TO_NOTICE
        if not is_large and is_named_like_an_icon(f"{shown.names} {name[:300]}"):
            return None
        need = self._placed("picture", shown, [shown.source, *_candidates(shown), *offered])
        if need and need.weight is Weight.MAJOR:
            self._major.add(name)
        return need

    def _placed(self, kind: str, shown: "_Shown", references: list[str]) -> Need | None:
        sides = shown.sides
        if sides and (max(sides) < _LEAST_SIDE or min(sides) <= 1):
            return None
        is_unseen, is_in_main_content = self._placement.of(shown.row)
        if is_unseen:
            return None
        return self._need(kind, _weight(is_in_main_content and shown.may_be_large), references)

    def _backgrounds(self) -> Iterator[Need | None]:
        styles = self._elements.attribute("style")
        for row, style in zip(styles.rows.tolist(), styles.values(styles.rows), strict=True):
            found = b"url(" in style and _BACKGROUND.search(styles.text(row))
            if found and not is_named_like_an_icon(found[1][:300]):
                yield self._placed("picture", _Shown(row), [found[1]])

    def _need(self, kind: str, weight: Weight, references: Iterable[str]) -> Need | None:
        resolve = self._resolver.resolve
        urls = [resolve(each.partition("#")[0]) for each in dict.fromkeys(references) if each]
        found = tuple(url for url in urls if url and url.startswith("http"))
        return Need(kind, weight, found) if found and not is_tracker(found[0], self._host) else None

    def _column(self, rows: Indices, *names: str) -> list[str]:
        """Return for each element the first of some attributes that it has."""
        texts = [b""] * len(rows)
        for column in map(self._elements.attribute, names):
            if len(column.rows):
                texts = [old or new for old, new in zip(texts, column.values(rows), strict=True)]
        return [_text(value) for value in texts]


class _Shown(NamedTuple):
    """A picture, player or frame, by its attributes in the order of ``_COLUMNS``."""

    row: int
    lazy_source: str = ""
    plain_source: str = ""
    srcset: str = ""
    width: str = ""
    height: str = ""
    names: str = ""

    @property
    def source(self) -> str:
        """Beside a lazy loader's attribute, ``src`` is a placeholder."""
        return self.lazy_source or self.plain_source

    @property
    def sides(self) -> list[int]:
        """Those that are stated. With sizes to choose from by width, they may be a mere ratio."""
        stated = (self.width.removesuffix("px"), self.height.removesuffix("px"))
        sides = [int(side) for side in stated if side.isdecimal() and len(side) < 6]
        is_ratio = sides and max(sides) < _LEAST_SIDE and _WIDE_CANDIDATE.search(self.srcset)
        return [] if is_ratio else sides

    @property
    def may_be_large(self) -> bool:
        if sides := self.sides:
            return sides[0] * sides[-1] >= _LEAST_SIDE_TO_NOTICE**2
        return not _ORNAMENT.search(self.source.partition("//")[2].partition("/")[2] or self.source)


def _text(value: bytes) -> str:
    if value.startswith(b"data:"):
        return ""
    return value.decode().replace("&quot;", '"').replace("&amp;", "&")


def _candidates(shown: _Shown) -> list[str]:
    return srcset_candidates(shown.srcset)[:_MOST_CANDIDATES] if shown.srcset else []


def _weight(is_noticed: bool) -> Weight:
    return Weight.MAJOR if is_noticed else Weight.MINOR
