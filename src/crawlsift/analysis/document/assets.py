"""What markup names to be loaded with it."""

import re
from collections.abc import Iterator
from functools import lru_cache

import turbohtml

from crawlsift.analysis.document.styles import named_in_css
from crawlsift.analysis.uses import Named, Use

_HREFS = ("href", "xlink:href")
_ATTRIBUTES: dict[str, dict[str, Use]] = {
    "video": {"src": Use.MEDIA, "poster": Use.PICTURE},
    "object": {"data": Use.FRAME},
    "embed": {"src": Use.FRAME},
    "script": dict.fromkeys(("src", *_HREFS), Use.SCRIPT),
    "source": {"src": Use.MEDIA, "srcset": Use.CANDIDATE},
    "link": {"imagesrcset": Use.CANDIDATE},
    "input": {"src": Use.PICTURE},
    "amp-video": {"src": Use.MEDIA, "poster": Use.PICTURE},
    "amp-iframe": {"src": Use.FRAME},
    **{tag: {"src": Use.PICTURE, "srcset": Use.CANDIDATE} for tag in ("img", "amp-img")},
    **{tag: {"src": Use.MEDIA} for tag in ("audio", "track", "amp-audio")},
    **{tag: dict.fromkeys(_HREFS, Use.PICTURE) for tag in ("image", "use", "feImage")},
    "astro-island": dict.fromkeys(("component-url", "renderer-url"), Use.SCRIPT),
    "iframe": {},
}
_TAGS = (*_ATTRIBUTES, "style", "meta", "param")
_RELATIONS = {
    "stylesheet": Use.STYLE,
    "modulepreload": Use.SCRIPT,
    "preload": Use.DATA,
    "prefetch": Use.ON_DEMAND,
    **dict.fromkeys(("manifest", "image_src"), Use.METADATA),
    **dict.fromkeys(("icon", "mask-icon", "fluid-icon", "apple-touch-icon"), Use.ICON),
    **dict.fromkeys(("apple-touch-icon-precomposed", "apple-touch-startup-image"), Use.ICON),
}
_PRELOADS = {"style": Use.STYLE, "script": Use.SCRIPT, "font": Use.FONT, "image": Use.PICTURE}
_PREVIEW = re.compile(
    r"(?:og|twitter):(?:image\d?|video|audio|player:stream)(?::(?:url|secure_url|src))?"
    r"|thumbnail(?:url)?|image|logo|msapplication-(?:tileimage|\w+logo)"
)
# Lazy loaders keep the real address in an attribute of their own until it scrolls into view.
_LAZY_SOURCE = re.compile(
    r"(?:data|nitro|ng|lazy)-(?:[\w-]*(?:src|src-?set)(?:-\w+|\d)?|original(?:-set)?|lazy(?:-?load)?"
    r"|echo|url|(?:img|image)(?:-url)?|poster|retina)|lazy-?src|file"
)
_LAZY_BACKGROUNDS = (
    *("data-bg", "data-bgset", "data-bg-hidpi", "data-bg-image", "data-background", "data-lazy-bg"),
    *(
        "data-background-image",
        "data-src",
        "data-srcset",
        "data-original",
        "data-image",
        "data-img-url",
    ),
)
_WITH_BACKGROUND = ", ".join(
    ("[style*='(']", "[background]", *(f"[{name}]" for name in _LAZY_BACKGROUNDS))
)
_TAKES_BACKGROUND = frozenset({"body", "table", "thead", "tbody", "tfoot", "tr", "td", "th"})
_MEDIA_EXTENSION = r"\.(?:png|jpe?g|gif|webp|avif|svg|bmp|ico|mp[34]|webm|ogg|m3u8|mpd|swf)"
_MEDIA_FILE = re.compile(rf"{_MEDIA_EXTENSION}(?![\w.-])", re.IGNORECASE)
_ADDRESS = re.compile(r"\s*(?:https?:|\.{0,2}/)|[\w.-]++(?:/|\?|(?<=\.js)$)", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"[{}<>]|^\s*\[")
_STAND_IN = re.compile(
    r"(?:^|/)(?:lazy[_-])?(?:blank|spacer|pixel|transparent|clear|1x1|loading|placeholder|lazy(?:load)?)"
    r"\.(?:gif|png|svg|jpg)(?:\?|$)",
    re.IGNORECASE,
)
_SCRIPT_FILE = re.compile(r"\.(?:css|m?js|json|woff2?)(?:\?|$)")
# A URL may hold commas; only one at its end, or after its descriptor, separates candidates.
_SRCSET_CANDIDATE = re.compile(r"([^\s,](?:\S*[^\s,])?)(?:,|[^,]*)")


def named_in_markup(root: turbohtml.Element) -> Iterator[Named]:
    for element in root.iter_elements(_TAGS):
        match element.tag:
            case "style":
                yield from named_in_css(element.text)
            case "meta":
                yield from _preview(element)
            case "param":
                is_source = (element.attr("name") or "").lower() in ("movie", "src")
                yield from [(element.attr("value") or "", Use.MEDIA)] * is_source
            case "link":
                yield from _related(element)
                yield from _sources(element)
            case _:
                yield from _sources(element)
    for element in root.select(_WITH_BACKGROUND):
        yield from _backgrounds(element)


def lazy_sources(element: turbohtml.Element) -> dict[str, str]:
    """Return the ``src`` and ``srcset`` that a lazy loader would give an element."""
    names = (name for name in element.attrs if _LAZY_SOURCE.fullmatch(name))
    values = {name: element.attr(name) or "" for name in names if "poster" not in name}
    return {
        "srcset" if name.endswith("set") else "src": value
        for name, value in reversed(values.items())
        if _is_address(value)
    }


def picture_source(start_tag: str) -> str | None:
    """Return the best file that an ``<img>`` or a ``<source>`` names, once it is scrolled to."""
    picture = turbohtml.parse(start_tag).select_one("body > *")
    if picture is None:
        return None
    lazy = lazy_sources(picture)
    for attributes in (lazy, {name: picture.attr(name) or "" for name in ("src", "srcset")}):
        candidates = sorted(candidates_in(attributes.get("srcset", "")), key=_size, reverse=True)
        for source in (attributes.get("src", "").strip(), *(url for url, _ in candidates)):
            if source and not (source.startswith("data:") or _STAND_IN.search(source)):
                return source
    return None


def _size(candidate: tuple[str, str]) -> float:
    number = re.match(r"\d{1,5}(?:\.\d+)?", candidate[1])
    return float(number[0]) if number else 1


def candidates_in(srcset: str) -> Iterator[tuple[str, str]]:
    """Yield each reference with its descriptor."""
    for candidate in _SRCSET_CANDIDATE.finditer(srcset):
        yield candidate[1], candidate[0].removeprefix(candidate[1]).strip(", ")


def _sources(element: turbohtml.Element) -> Iterator[Named]:
    uses = _ATTRIBUTES.get(element.tag, {})
    for name in element.attrs:
        if use := uses.get(name):
            yield from _each(name, element.attr(name) or "", use)
        elif _is_lazy_source(name):
            use = Use.FRAME if element.tag == "iframe" else uses.get("src", Use.PICTURE)
            use = Use.PICTURE if "poster" in name else use
            found = _each(name, element.attr(name) or "", use)
            yield from (named for named in found if _is_address(named[0]))


@lru_cache(maxsize=2**10)
def _is_lazy_source(attribute: str) -> bool:
    return bool(_LAZY_SOURCE.fullmatch(attribute))


def _each(attribute: str, value: str, use: Use) -> list[Named]:
    if attribute.endswith("set"):
        return [(candidate, Use.CANDIDATE) for candidate in srcset_candidates(value)]
    return [(value, use)]


def srcset_candidates(srcset: str) -> list[str]:
    return _SRCSET_CANDIDATE.findall(srcset)


def _is_address(value: str) -> bool:
    """Attributes that no standard defines also hold flags, numbers, JSON and templates."""
    return bool(_ADDRESS.match(value) or _MEDIA_FILE.search(value)) and not (
        _PLACEHOLDER.search(value)
    )


def _related(link: turbohtml.Element) -> Iterator[Named]:
    href, destination = link.attr("href") or link.attr("data-href") or "", link.attr("as") or ""
    for relation in (link.attr("rel") or "").lower().split():
        use = _RELATIONS.get(relation)
        if relation == "preload":
            use = _PRELOADS.get(destination.lower(), use)
        elif relation == "prefetch" and not (_SCRIPT_FILE.search(href) or _MEDIA_FILE.search(href)):
            continue  # It is the next page.
        if use:
            yield href, use


def _preview(meta: turbohtml.Element) -> Iterator[Named]:
    names = (meta.attr(attribute) or "" for attribute in ("property", "name", "itemprop"))
    if name := next(filter(None, (_PREVIEW.fullmatch(n.strip().lower()) for n in names)), None):
        content = meta.attr("content") or ""
        may_be_player = "video" in name[0] or "audio" in name[0]
        if _is_address(content) and (not may_be_player or _MEDIA_FILE.search(content)):
            yield content, Use.METADATA


def _backgrounds(element: turbohtml.Element) -> Iterator[Named]:
    for name in element.attrs:
        if name == "style" or name in _LAZY_BACKGROUNDS:
            value = element.attr(name) or ""
            if "url(" in value.lower() or "image-set(" in value:
                yield from named_in_css(value)
            elif name != "style" and element.tag not in _ATTRIBUTES:
                # On a <div>, data-src may as well name a page or a service.
                is_picture = "bg" in name or "background" in name or _MEDIA_FILE.search(value)
                found = _each(name, value, Use.PICTURE) if is_picture else []
                yield from (named for named in found if _is_address(named[0]))
        elif name == "background" and element.tag in _TAKES_BACKGROUND:
            yield element.attr(name) or "", Use.PICTURE
