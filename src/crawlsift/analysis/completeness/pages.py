"""The needs of an HTML page."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from crawlsift.analysis.completeness.placement import Placement
from crawlsift.analysis.completeness.shown import Shown, read_shown
from crawlsift.analysis.completeness.trackers import is_named_like_an_icon, is_tracker
from crawlsift.analysis.document import Document, Mask, tag_code
from crawlsift.analysis.links import LinkResolver
from crawlsift.analysis.literals import Literals
from crawlsift.analysis.needs import MAX_NEEDS, Need, Weight
from crawlsift.urls import split, web_url

_IMG, _SOURCE = tag_code("img"), tag_code("source")
_PLAYERS = tag_code("video"), tag_code("audio")
# An icon is seldom stored as one, so there the word may name what the picture shows.
_PHOTOGRAPH = re.compile(r"\.jpe?g\b", re.IGNORECASE)
_BACKGROUND = re.compile(r"""background(?:-image)?\s*:[^;]{0,200}?url\(\s*["']?([^"')]+)""")
_IN_A_SIDE_SHEET = Literals(
    b"""font icon awesome glyph typekit cookie consent gdpr /plugin/ /plugins/ /wp-includes/
    lightbox fancybox colorbox magnific photoswipe popup modal animat captcha pygments highlight
    jquery select2 datepicker tooltip widget player copybutton normalize swiper carousel""".split()
)
# Only as whole words: "research", "presets" and "blueprint" mean something else.
_WORD_OF_A_SIDE_SHEET = re.compile(
    rb"[^a-z](?:print|prism|embed|share|social|comment|search|reset|flag|rating|chosen|slick)s?"
    rb"(?![a-z])"
)
_MAIN_SHEET = re.compile(
    r"/(?:main|styles?|site|theme|template|layout|base|app|global|common|screen|desktop|index"
    r"|responsive|bootstrap|bundle|all)\b[^/]*$",
    re.IGNORECASE,
)
# A page with dozens of sheets has one for each component, and the general ones come first.
_LEADING_SHEETS = 4


class PageNeeds:
    def __init__(self, document: Document, kept: Mask, resolver: LinkResolver, url: str) -> None:
        """``kept`` marks the blocks of the main text."""
        self._document, self._elements, self._resolver = document, document.elements, resolver
        self._kept = kept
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

    @cached_property
    def _placement(self) -> Placement:
        return Placement(self._document, self._kept)

    def _style_sheets(self) -> Iterator[Need | None]:
        """Without those of fonts, icons and widgets, a page looks much the same."""
        leading = 0
        for href in self._document.references.style_sheets:
            if need := self._need("style", Weight.MINOR, [href]):
                name = need.urls[0].replace(self._host, "", 1)
                if not _is_side_sheet(name):
                    leading += 1
                    if leading <= _LEADING_SHEETS or _MAIN_SHEET.search(name[-300:]):
                        need = need._replace(weight=Weight.MAJOR)
                yield need

    def _shown(self) -> Iterator[Need | None]:
        offered: dict[int, list[str]] = defaultdict(list)
        players = []
        for shown in read_shown(self._elements):
            if shown.tag == _SOURCE:
                offered[shown.parent] += shown.references()
            elif shown.tag == _IMG:
                yield self._picture(shown, offered.get(shown.parent, ()))
            elif shown.tag in _PLAYERS:
                offered[shown.row].append(shown.source)
                players.append(shown.row)
            elif not shown.is_tiny:
                yield self._placed("frame", shown.row, [shown.source], shown.may_be_large)
        for row in players:
            yield self._placed("media", row, offered[row])

    def _picture(self, shown: Shown, offered: Sequence[str]) -> Need | None:
        if (name := shown.source or shown.srcset) in self._major or shown.is_tiny:
            return None
        is_icon = not shown.is_large and is_named_like_an_icon(f"{shown.classes} {name[:300]}")
        if is_icon and not _PHOTOGRAPH.search(name):
            return None
        references = [*shown.references(), *offered]
        need = self._placed("picture", shown.row, references, shown.may_be_large and not is_icon)
        if need and need.weight is Weight.MAJOR:
            self._major.add(name)
        return need

    def _placed(
        self, kind: str, row: int, references: list[str], may_be_large: bool = True
    ) -> Need | None:
        is_unseen, is_in_main_content = self._placement.of(row)
        weight = Weight.MAJOR if is_in_main_content and may_be_large else Weight.MINOR
        return None if is_unseen else self._need(kind, weight, references)

    def _backgrounds(self) -> Iterator[Need | None]:
        styles = self._elements.attribute("style")
        for row, style in zip(styles.rows.tolist(), styles.values(styles.rows), strict=True):
            found = b"url(" in style and _BACKGROUND.search(styles.text(row))
            if found and not is_named_like_an_icon(found[1][:300]):
                yield self._placed("picture", row, [found[1]])

    def _need(self, kind: str, weight: Weight, references: Iterable[str]) -> Need | None:
        resolve = self._resolver.resolve
        urls = [resolve(each.partition("#")[0]) for each in dict.fromkeys(references) if each]
        found = tuple([url for url in urls if url and url.startswith("http")])
        return Need(kind, weight, found) if found and not is_tracker(found[0], self._host) else None


def _is_side_sheet(url: str) -> bool:
    name = url.lower().encode()
    return _IN_A_SIDE_SHEET.occur_in(name) or bool(_WORD_OF_A_SIDE_SHEET.search(name))
