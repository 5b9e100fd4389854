"""Everything that a page refers to, as it is written there. Nothing is guessed from text."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import cast

import turbohtml

ByTag = defaultdict[str, list[turbohtml.Element]]

REFERRING_TAGS = ("link", "area", "base", "meta", "frame", "iframe")
_PAGE_RELATIONS = frozenset({"next", "prev"})
_ASSET_RELATIONS = frozenset(
    {"stylesheet", "icon", "apple-touch-icon", "mask-icon", "preload", "modulepreload", "manifest"}
)
# Lazy loaders keep the real address in a data attribute until the image scrolls into view.
_IMAGE_ATTRIBUTES = ("src", "srcset", "data-src", "data-srcset", "data-lazy-src")
_ASSET_ATTRIBUTES = {
    "img": _IMAGE_ATTRIBUTES,
    "source": _IMAGE_ATTRIBUTES,
    "video": ("src", "poster"),
    "object": ("data",),
    "link": ("imagesrcset",),
    **dict.fromkeys(("script", "audio", "track", "embed", "input"), ("src",)),
    **dict.fromkeys(("image", "use"), ("href", "xlink:href")),
}
# A URL may hold commas; only one at its end, or after its descriptor, separates candidates.
_SRCSET_CANDIDATE = re.compile(r"([^\s,](?:\S*[^\s,])?)(?:,|[^,]*)")
# The parser takes the first for something to load, and does not know the second.
_NAMESPACE_RULE = re.compile(r"@namespace[^;]{0,500}")
_IMAGE_SET = re.compile(r"""image-set\((\s*["'][^()]*+)\)""")
_STRING = re.compile(r"""["'][^"']*["']""")


@dataclass(frozen=True, slots=True)
class References:
    base: str | None
    refresh: str | None
    links: list[str]
    frames: list[str]
    assets: list[str]
    canonical: str | None


def find_references(root: turbohtml.Element, by_tag: ByTag, *, with_assets: bool) -> References:
    links = _values(root, "//a/@href")
    links += [area.attr("href") or "" for area in by_tag["area"]]
    assets = list(_assets(root)) if with_assets else []
    canonical = None
    for element in by_tag["link"]:
        if href := element.attr("href"):
            relations = (element.attr("rel") or "").lower().split()
            if not _PAGE_RELATIONS.isdisjoint(relations):
                links.append(href)
            elif "canonical" in relations:
                canonical = canonical or href
            elif with_assets and not _ASSET_RELATIONS.isdisjoint(relations):
                assets.append(href)
    frames = [frame.attr("src") or "" for frame in (*by_tag["frame"], *by_tag["iframe"])]
    base = next(filter(None, (element.attr("href") for element in by_tag["base"])), None)
    return References(base, _refresh(by_tag["meta"]), links, frames, assets, canonical)


def css_references(css: str) -> list[str]:
    """Return the targets of ``url()``, ``@import`` and ``image-set()``."""
    style = turbohtml.Element("style")
    css = _IMAGE_SET.sub(lambda found: _STRING.sub(r"url(\g<0>)", found[1]), css)
    style.text = _NAMESPACE_RULE.sub("", css)
    return [link.url for link in style.links()]


def _refresh(metas: list[turbohtml.Element]) -> str | None:
    """In <noscript> it sends away the few visitors without scripts, often to a notice."""
    for meta in metas:
        is_refresh = (meta.attr("http-equiv") or "").lower() == "refresh"
        if is_refresh and meta.attr("content") and meta.closest("noscript") is None:
            return meta.attr("content")
    return None


def _assets(root: turbohtml.Element) -> Iterator[str]:
    for element in root.iter_elements((*_ASSET_ATTRIBUTES, "style")):
        if element.tag == "style":
            yield from css_references(element.text)
            continue
        for attribute in _ASSET_ATTRIBUTES[element.tag]:
            if value := element.attr(attribute):
                is_list = attribute.endswith("srcset")
                yield from _SRCSET_CANDIDATE.findall(value) if is_list else [value]
    for element in root.select("[style*='('], body[background], table[background], td[background]"):
        yield from css_references(element.attr("style") or "")
        yield element.attr("background") or ""


def _values(root: turbohtml.Element, path: str) -> list[str]:
    return cast("list[str]", root.xpath(path))
