"""Everything that a page refers to, as it is written there. Nothing is guessed from text."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import cast

import turbohtml

from crawlsift.analysis.document.assets import named_in_markup
from crawlsift.analysis.document.styles import named_in_css
from crawlsift.analysis.limits import fit_for_parsing
from crawlsift.analysis.uses import Named, Use

ByTag = defaultdict[str, list[turbohtml.Element]]

REFERRING_TAGS = ("link", "area", "base", "meta", "frame", "iframe", "script")
_PAGE_RELATIONS = frozenset({"next", "prev"})
_NOT_FOR_SCREEN = re.compile(
    r"\s*(?:only\s+)?(?:print|speech|handheld|none|not all)\s*", re.IGNORECASE
)
_DEEPEST_SRCDOC = 5


@dataclass(frozen=True, slots=True)
class References:
    base: str | None
    refresh: str | None
    links: list[str]
    frames: list[str]
    assets: list[Named]
    canonical: str | None
    license: str | None
    style_sheets: list[str]
    script_sources: list[str]
    """These two are what a browser loads for the screen. They are read only ``with_needs``."""
    scripts: list[str]
    """The source of each inline script that may import others."""
    import_maps: list[str]
    inline_frames: list["References"]
    """Those of each ``srcdoc``."""


def elements_by_tag(root: turbohtml.Element, tags: Iterable[str]) -> ByTag:
    """One walk finds them all, as each walk costs a twentieth of the parse."""
    by_tag: ByTag = defaultdict(list)
    for element in root.iter_elements(tuple(tags)):
        by_tag[element.tag].append(element)
    return by_tag


def find_references(
    root: turbohtml.Element,
    by_tag: ByTag,
    *,
    with_assets: bool,
    with_needs: bool = False,
    nesting: int = 0,
) -> References:
    links = cast("list[str]", root.xpath("//a/@href"))
    links += [area.attr("href") or "" for area in by_tag["area"]]
    canonical = licence = None
    for element in by_tag["link"]:
        if href := element.attr("href"):
            relations = (element.attr("rel") or "").lower().split()
            if not _PAGE_RELATIONS.isdisjoint(relations):
                links.append(href)
            elif "canonical" in relations:
                canonical = canonical or href
            elif "license" in relations:
                licence = licence or href
    scripts, import_maps = _inline_scripts(by_tag["script"] if with_assets else [])
    sources = (frame.attr("srcdoc") for frame in by_tag["iframe"] if nesting < _DEEPEST_SRCDOC)
    return References(
        base=next(filter(None, (element.attr("href") for element in by_tag["base"])), None),
        refresh=_refresh(by_tag["meta"]),
        links=links,
        frames=[frame.attr("src") or "" for frame in (*by_tag["frame"], *by_tag["iframe"])],
        assets=list(named_in_markup(root)) if with_assets else [],
        canonical=canonical,
        license=licence,
        style_sheets=list(_style_sheets(by_tag["link"], by_tag["style"])) if with_needs else [],
        script_sources=list(filter(None, map(_source, by_tag["script"]))) if with_needs else [],
        scripts=scripts,
        import_maps=import_maps,
        inline_frames=[_of_srcdoc(html, with_assets, nesting + 1) for html in sources if html],
    )


def _style_sheets(links: list[turbohtml.Element], styles: list[turbohtml.Element]) -> Iterator[str]:
    for link in links:
        relations, media = (link.attr("rel") or "").lower().split(), link.attr("media") or ""
        # A sheet is declared for print, or preloaded, and switched on once it has come.
        is_deferred = (
            "onload" in link.attrs and "preload" in relations and link.attr("as") == "style"
        )
        is_for_screen = "onload" in link.attrs or not _NOT_FOR_SCREEN.fullmatch(media)
        is_chosen = "alternate" not in relations and "disabled" not in link.attrs
        if (
            ("stylesheet" in relations or is_deferred)
            and is_for_screen
            and is_chosen
            and not link.closest("noscript")
        ):
            yield link.attr("href") or ""
    for style in styles:
        if "@import" in (css := style.text)[:2000]:
            yield from (url for url, use in named_in_css(css) if use is Use.STYLE)


def _source(script: turbohtml.Element) -> str | None:
    kind = (script.attr("type") or "").strip().lower()
    is_run = (kind in ("", "module") or kind.endswith("script")) and "nomodule" not in script.attrs
    return script.attr("src") if is_run else None


def _of_srcdoc(html: str, with_assets: bool, nesting: int) -> References:
    markup = fit_for_parsing(html.encode(errors="replace"))
    root = turbohtml.parse(markup, encoding="utf-8", positions=False).root
    root = root or turbohtml.Element("html")
    by_tag = elements_by_tag(root, REFERRING_TAGS)
    return find_references(root, by_tag, with_assets=with_assets, nesting=nesting)


def _inline_scripts(elements: list[turbohtml.Element]) -> tuple[list[str], list[str]]:
    scripts, import_maps = [], []
    for element in elements:
        kind = (element.attr("type") or "").strip().lower().removesuffix("-shim")
        if kind == "importmap":
            import_maps.append(element.text)
        elif kind in ("", "module") or kind.endswith("script"):
            scripts.append(element.text)
    return scripts, import_maps


def _refresh(metas: list[turbohtml.Element]) -> str | None:
    """In <noscript> it sends away the few visitors without scripts, often to a notice."""
    for meta in metas:
        is_refresh = (meta.attr("http-equiv") or "").lower() == "refresh"
        if is_refresh and meta.attr("content") and meta.closest("noscript") is None:
            return meta.attr("content")
    return None
