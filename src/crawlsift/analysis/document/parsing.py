"""From bytes to a Document."""

import re
from dataclasses import dataclass

import turbohtml

from crawlsift.analysis.document.blocks import Blocks, read_blocks
from crawlsift.analysis.document.elements import Elements, read_elements
from crawlsift.analysis.document.references import (
    REFERRING_TAGS,
    ByTag,
    References,
    elements_by_tag,
    find_references,
)
from crawlsift.analysis.document.scanner import Scanner
from crawlsift.analysis.document.streaming import STREAMING_TAGS, assemble
from crawlsift.analysis.document.tags import VOID_NAMES
from crawlsift.analysis.document.typography import TYPOGRAPHIC_TAGS, restate_typography
from crawlsift.analysis.limits import MAX_BLOCKS, MAX_MARKUP_SIZE, MAX_TAGS, check_count

_LONGEST_TITLE = 1000
_NEVER_TEXT = (
    *("head", "script", "style", "template", "title", "noembed", "noframes", "basefont"),
    *("datalist", "rp", "rt", "annotation", "annotation-xml"),
)
_TAGS_OF_NOTE = (
    *REFERRING_TAGS,
    *TYPOGRAPHIC_TAGS,
    *STREAMING_TAGS,
    *_NEVER_TEXT,
    *("body", "svg", "xmp", "plaintext"),
)
_XML_ENCODING = re.compile(rb"""<\?xml[^>]{0,100}encoding=["']([\w.:-]+)""")
_SELF_CLOSING_TAG = re.compile(rb"<([\w:-]++)([^<>]*+)(?<=/)>")


@dataclass(frozen=True, slots=True, kw_only=True)
class Document:
    encoding: str
    title: str | None
    declared_language: str | None
    meta: list[tuple[str, str]]
    """Lower-cased name, property or http-equiv, and content."""
    meta_names: frozenset[str]
    item_properties: list[tuple[str, str]]
    """Name and content of the microdata of ``meta`` elements."""
    linked_data: list[str]
    """The source of each JSON-LD script."""
    script_sources: list[str]
    inline_scripts: list[str]
    """With the body's ``onload``."""
    references: References
    elements: Elements
    blocks: Blocks

    def meta_contents(self, *names: str) -> list[str]:
        if self.meta_names.isdisjoint(names):
            return []
        return [content for name, content in self.meta if name in names]


def parse_document(
    html: bytes,
    *,
    charset: str | None = None,
    is_xhtml: bool = False,
    with_assets: bool = False,
    with_needs: bool = False,
) -> Document:
    """Parse as a browser does. ``charset`` is the HTTP header's label, valid or not."""
    html, charset = _from_xhtml(html, charset) if is_xhtml else (html, charset)
    tree = _parse(html, charset)
    root = tree.root or turbohtml.Element("html")
    by_tag = elements_by_tag(root, _TAGS_OF_NOTE)
    if assemble(root, by_tag):
        by_tag = elements_by_tag(root, _TAGS_OF_NOTE)
    title = next((e.text for e in by_tag["title"] if not e.closest("svg")), "")
    meta, item_properties = _read_meta(by_tag["meta"])
    script_sources, linked_data, inline_scripts = _read_scripts(by_tag["script"])
    inline_scripts += filter(None, (body.attr("onload") for body in by_tag["body"]))
    references = find_references(root, by_tag, with_assets=with_assets, with_needs=with_needs)
    restate_typography(root, by_tag)
    _strip(root, by_tag)
    encoding, language = tree.encoding or "utf-8", root.attr("lang") or root.attr("xml:lang")
    markup = root.encode()
    # On a large page, the tree and the table together would set the peak of memory.
    del tree, root, by_tag
    check_count(len(markup), MAX_MARKUP_SIZE, "bytes of text and markup")
    # The parser opens unclosed formatting anew in each paragraph, so few tags can make many.
    if len(markup) > 4 * MAX_TAGS:
        check_count(markup.count(b"<") // 2, MAX_TAGS, "elements")
    scanner = Scanner(markup)
    elements = read_elements(markup, scanner)
    blocks = read_blocks(elements, scanner)
    check_count(len(blocks), MAX_BLOCKS, "blocks of text")
    return Document(
        encoding=encoding,
        title=" ".join(title[:_LONGEST_TITLE].split()) or None,
        declared_language=language,
        meta=meta,
        meta_names=frozenset(dict(meta)),
        item_properties=item_properties,
        linked_data=linked_data,
        script_sources=script_sources,
        inline_scripts=inline_scripts,
        references=references,
        elements=elements,
        blocks=blocks,
    )


def parse_references(html: bytes, *, charset: str | None, is_xhtml: bool) -> tuple[References, str]:
    """Return only what a document names, and its encoding."""
    tree = _parse(*_from_xhtml(html, charset) if is_xhtml else (html, charset))
    root = tree.root or turbohtml.Element("html")
    references = find_references(root, elements_by_tag(root, REFERRING_TAGS), with_assets=True)
    return references, tree.encoding or "utf-8"


def parse_tree(html: bytes, *, charset: str | None, is_xhtml: bool) -> turbohtml.Document:
    """Return a tree that can be written out again, with its declared shadow roots."""
    html, charset = _from_xhtml(html, charset) if is_xhtml else (html, charset)
    return _parse(html, charset, attach_shadows=False)


def decode_html(html: bytes, *, charset: str | None, is_xhtml: bool) -> str:
    """Return the source as the parser reads it. Only a parse finds a late declaration."""

    encoding = parse_tree(html, charset=charset, is_xhtml=is_xhtml).encoding or "utf-8"
    return html.decode(f"whatwg-{encoding}", errors="replace").removeprefix("\ufeff")


def _from_xhtml(xhtml: bytes, charset: str | None) -> tuple[bytes, str | None]:
    declaration = _XML_ENCODING.match(xhtml)
    charset = charset or (declaration[1].decode() if declaration else None)
    return _SELF_CLOSING_TAG.sub(_with_end_tag, xhtml), charset


def _parse(html: bytes, charset: str | None, *, attach_shadows: bool = True) -> turbohtml.Document:
    try:
        return turbohtml.parse(
            html,
            encoding=charset,
            detect_encoding=True,
            positions=False,
            allow_declarative_shadow_roots=attach_shadows,
        )
    except (LookupError, ValueError):
        if charset is None:
            raise
        # Browsers ignore a label that they do not know.
        return _parse(html, None, attach_shadows=attach_shadows)


def _read_meta(
    elements: list[turbohtml.Element],
) -> tuple[list[tuple[str, str]], list[tuple[str, str]]]:
    meta, item_properties = [], []
    for element in elements:
        if name := element.attr("name") or element.attr("property") or element.attr("http-equiv"):
            meta.append((name.strip().lower(), element.attr("content") or ""))
        elif name := element.attr("itemprop"):
            item_properties.append((name.strip().lower(), element.attr("content") or ""))
    return meta, item_properties


def _read_scripts(elements: list[turbohtml.Element]) -> tuple[list[str], list[str], list[str]]:
    sources, linked_data, inline = [], [], []
    for element in elements:
        if source := element.attr("src"):
            sources.append(source)
        elif "ld+json" in (element.attr("type") or ""):
            linked_data.append(element.text)
        else:
            inline.append(element.text)
    return sources, linked_data, inline


def _strip(root: turbohtml.Element, by_tag: ByTag) -> None:
    """Remove what is never read as text, and whatever would be serialised without escapes."""
    for element in (*by_tag["iframe"], *by_tag["svg"]):
        element.clear()
    for name in _NEVER_TEXT:
        for element in by_tag[name]:
            element.extract()
    for node in root.xpath_iter("//comment() | //processing-instruction()"):
        if isinstance(node, turbohtml.Node):
            node.extract()
    for element in (*by_tag["xmp"], *by_tag["plaintext"]):
        element.tag = "pre"


def _with_end_tag(tag: re.Match[bytes]) -> bytes:
    """To an HTML parser, XHTML's ``<script/>`` would swallow the rest of the page."""
    if tag[1].decode().lower() in VOID_NAMES:
        return tag[0]
    return b"<%s%s></%s>" % (tag[1], tag[2][:-1], tag[1])
