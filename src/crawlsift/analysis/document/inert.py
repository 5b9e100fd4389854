"""A page made fit to be looked at: it runs nothing, leads nowhere, and loads from an archive.

A Content Security Policy does not stop a browser from connecting ahead, as for ``preconnect`` or a
link under the pointer. So no address of the web is left where a browser would act on it.
"""

import re
from typing import Protocol

import turbohtml

from crawlsift.analysis.document.assets import candidates_in, lazy_sources
from crawlsift.analysis.document.parsing import parse_tree
from crawlsift.analysis.document.styles import relinked_css
from crawlsift.analysis.links import LinkResolver
from crawlsift.analysis.uses import Use
from crawlsift.urls import resolve

# The text of the last two is written out unescaped, and a browser might read it as markup.
_REMOVED = frozenset({"script", "meta", "base", "param", "title", "noembed", "noframes"})
_ADDRESSES = frozenset(
    {"action", "formaction", "ping", "target", "download", "manifest", "attributionsrc", "srcdoc"}
    | {"src", "srcset", "imagesrcset", "href", "xlink:href", "data", "poster", "background"}
)
# These would keep a resource from loading, or act unasked.
_HINDRANCES = frozenset(
    {"integrity", "crossorigin", "loading", "csp", "sandbox", "autoplay", "autofocus"}
)
_DEEPEST_INLINE_FRAME = 3
_STAND_IN = re.compile("placeholder|blank|spacer|lazy|loading|pixel|1x1|transparent", re.IGNORECASE)
_LONGEST_STAND_IN = 600
_NOWHERE = "#crawlsift-no-link"
# Many pages hide themselves until a script has run. Animations are shown at their end.
_STYLE = """html, body { opacity: 1 !important; visibility: visible !important }
*, ::before, ::after { animation-duration: 0s !important; animation-delay: 0s !important }
[data-crawlsift-missing] {
  outline: 3px dashed #d92d20 !important; outline-offset: -3px !important; opacity: 1 !important;
  background: repeating-linear-gradient(45deg, #fde8e6 0 12px, #fff 12px 24px) !important;
  color: #912018 !important;
}"""


class Archive(Protocol):
    def address(self, url: str, use: Use) -> str:
        """Return where a browser gets the archived copy."""

    def holds(self, url: str, use: Use) -> bool: ...

    def misses(self, url: str, use: Use) -> bool:
        """Whether it is not held, and would be worth having."""


def inert_page(
    html: bytes, url: str, archive: Archive, *, charset: str | None, is_xhtml: bool, depth: int = 0
) -> str:
    tree = parse_tree(html, charset=charset, is_xhtml=is_xhtml)
    root = tree.root or turbohtml.Element("html")
    declared = root.select_one("base[href]")
    base = url if declared is None else resolve(declared.attr("href") or "", url) or url
    _Rewriter(base, tree.encoding or "utf-8", archive, depth).rewrite(root)
    return f"{_doctype(tree)}{root.serialize()}<style>{_STYLE}</style>"


def inert_style_sheet(css: str, url: str, archive: Archive) -> str:
    return relinked_css(css, _Rewriter(url, "utf-8", archive, 0).address)


def _doctype(tree: turbohtml.Document) -> str:
    """Its identifiers decide on quirks mode."""
    for node in tree.children:
        if isinstance(node, turbohtml.Doctype):
            names = (name.replace('"', "") for name in (node.public_id, node.system_id) if name)
            quoted = " ".join(f'"{name}"' for name in names)
            return f"<!DOCTYPE html PUBLIC {quoted}>" if node.public_id else "<!DOCTYPE html>"
    return ""


class _Rewriter:
    def __init__(self, base: str, encoding: str, archive: Archive, depth: int) -> None:
        self._base, self._archive, self._depth = base, archive, depth
        self._resolver = LinkResolver(base, encoding)
        self._lazy_pictures: set[str] = set()

    def rewrite(self, root: turbohtml.Element) -> None:
        for node in list(root.descendants):
            if isinstance(node, turbohtml.Element):
                self._rewrite(node)
            elif isinstance(node, turbohtml.Comment | turbohtml.ProcessingInstruction):
                node.extract()

    def address(self, reference: str, use: Use) -> str:
        reference = reference.strip()
        if not reference or reference[0] == "#" or _is_embedded(reference):
            return reference
        name, mark, fragment = reference.partition("#")
        return self._archive.address(self._url(name), use) + mark + fragment

    def _url(self, reference: str) -> str:
        name = reference.strip().partition("#")[0]
        return self._resolver.resolve(name) or resolve(name, self._base) or name

    def _holds(self, reference: str, use: Use) -> bool:
        return _is_embedded(reference) or self._archive.holds(self._url(reference), use)

    def _rewrite(self, element: turbohtml.Element) -> None:
        # SVG can animate an address into place.
        if element.tag in _REMOVED or "href" in (element.attr("attributeName") or ""):
            element.extract()
            return
        if element.tag in ("xmp", "plaintext"):
            element.tag = "pre"
        if mode := element.attr("shadowmode"):  # So Chromium spells it in MHTML.
            element.attrs["shadowrootmode"] = mode
        lazy, given = lazy_sources(element), {}
        for name in list(element.attrs):
            if name in _ADDRESSES or name in _HINDRANCES or name.startswith("on"):
                given[name] = element.attr(name) or ""
                del element.attrs[name]
        if "(" in (style := element.attr("style") or ""):
            element.attrs["style"] = relinked_css(style, self.address)
        for name in given.keys() & {"poster", "background"}:
            element.attrs[name] = self.address(given[name], Use.PICTURE)
        self._restore(element, given, lazy)

    def _restore(
        self, element: turbohtml.Element, given: dict[str, str], lazy: dict[str, str]
    ) -> None:
        """Give an element those of its addresses back that show something."""
        href, source = given.get("href", given.get("xlink:href")), given.get("src", "")
        match element.tag:
            case "style":
                element.text = relinked_css(element.text, self.address).replace("<", "\\3c ")
            case "link":
                self._link(element, href, given.get("onload"))
            case "a" | "area" if href is not None:
                element.attrs["href"] = href if href.startswith("#") else _NOWHERE
                element.attrs["title"] = href
            case "img" | "input" | "amp-img":
                self._picture(element, given, lazy)
            case "source" if "srcset" in given | lazy:
                self._candidates(element, (given | lazy)["srcset"])
            case "video" | "audio":
                self._player(element, lazy.get("src", source))
            case "track" if source:
                element.attrs["src"] = self.address(source, Use.MEDIA)
            case "object" | "embed" if _is_picture(element, source or given.get("data", "")):
                element.clear()
                self._picture(element, {"src": source or given.get("data", "")}, {})
            case "iframe" | "frame" | "object" | "embed":
                self._frame(element, lazy.get("src") or source or given.get("data", ""), given)
            case "noscript":
                element.unwrap()
            case _ if href:
                element.attrs["href"] = self.address(href, Use.PICTURE)

    def _link(self, link: turbohtml.Element, href: str | None, on_load: str | None) -> None:
        relations = (link.attr("rel") or "").lower().split()
        # A common way not to wait for a style sheet: a line of script switches it on.
        is_deferred = bool(on_load) and (link.attr("as") == "style" or "stylesheet" in relations)
        if not href or "alternate" in relations or not ("stylesheet" in relations or is_deferred):
            link.extract()
            return
        link.attrs["rel"], link.attrs["href"] = "stylesheet", self.address(href, Use.STYLE)
        if is_deferred:
            link.attrs["media"] = "all"

    def _picture(
        self, image: turbohtml.Element, given: dict[str, str], lazy: dict[str, str]
    ) -> None:
        source = self._best_source(given, lazy)
        if lazy:
            self._lazy_pictures.add(lazy.get("src", source))
            image.add_class("lazyloaded")
            image.remove_class("lazyload")
        elif source in self._lazy_pictures:  # It is the copy for visitors without scripts.
            image.extract()
            return
        image.tag = "input" if image.tag == "input" else "img"
        has_candidate = any(self._candidates(image, at.get("srcset", "")) for at in (lazy, given))
        picture = image.closest("picture")
        if not has_candidate and (picture is None or not picture.select("source[srcset]")):
            self._load(image, source, Use.PICTURE)

    def _best_source(self, given: dict[str, str], lazy: dict[str, str]) -> str:
        """What a lazy loader shows meanwhile must not hide that the real picture is missing."""
        own = given.get("src", "")
        sizes = [name for name, _ in candidates_in((given | lazy).get("srcset", ""))]
        is_stand_in = not own or (lazy and _is_stand_in(own))
        named = list(filter(None, (lazy.get("src"), None if is_stand_in else own, *sizes[:1])))
        held = (name for name in named if self._holds(name, Use.PICTURE))
        return next(held, named[0] if named else own)

    def _candidates(self, element: turbohtml.Element, srcset: str) -> bool:
        """Offer only the sizes that the archive has, as any of them will do."""
        held = [
            f"{self.address(reference, Use.PICTURE)} {size}"
            for reference, size in candidates_in(srcset)
            if self._holds(reference, Use.PICTURE)
        ]
        if held:
            element.attrs["srcset"] = ", ".join(held)
        return bool(held)

    def _player(self, player: turbohtml.Element, source: str) -> None:
        """Any one format will do."""
        others = (child.attr("src") or child.attr("data-src") for child in player.select("source"))
        formats = list(filter(None, (source, *others)))
        held = (name for name in formats if self._holds(name, Use.MEDIA))
        self._load(player, next(held, formats[0] if formats else ""), Use.MEDIA)

    def _frame(self, frame: turbohtml.Element, source: str, given: dict[str, str]) -> None:
        frame.clear()
        frame.tag = "frame" if frame.tag == "frame" else "iframe"
        if "srcdoc" in given and self._depth < _DEEPEST_INLINE_FRAME:
            frame.attrs["srcdoc"] = inert_page(
                given["srcdoc"].encode(errors="replace"),
                self._base,
                self._archive,
                charset="utf-8",
                is_xhtml=False,
                depth=self._depth + 1,
            )
        elif not source.strip().lower().startswith(("about:", "javascript:", "data:", "#")):
            self._load(frame, source, Use.FRAME)

    def _load(self, element: turbohtml.Element, source: str, use: Use) -> None:
        if not source.strip():
            return
        element.attrs["src"] = self.address(source, use)
        is_counter = {element.attr("width"), element.attr("height")} & {"0", "1"}
        if not (is_counter or _is_embedded(source)) and self._archive.misses(
            self._url(source), use
        ):
            element.attrs["data-crawlsift-missing"] = ""
            element.attrs["title"] = f"Not in the archive: {self._url(source)}"
            element.attrs["alt"] = element.attr("alt") or "missing"


def _is_picture(element: turbohtml.Element, source: str) -> bool:
    return (element.attr("type") or "").startswith("image/") or source.lower().endswith(".svg")


def _is_stand_in(source: str) -> bool:
    if _is_embedded(source):
        return len(source) <= _LONGEST_STAND_IN
    return _STAND_IN.search(source.rpartition("/")[2]) is not None


def _is_embedded(reference: str) -> bool:
    return reference.lstrip()[:5].lower() == "data:"
