"""What a page shows beside its text, which is all that tells one scan from the next."""

from collections.abc import Iterator
from zlib import crc32

from crawlsift.analysis.document import Document, tag_set
from crawlsift.analysis.document.markup import Mask
from crawlsift.analysis.document.styles import css_references
from crawlsift.analysis.links import LinkResolver
from crawlsift.media import picture_name, role_of_link
from crawlsift.page import Role

_MOST_PICTURES, _MOST_LINKS = 100, 300
_SOURCES = (
    "src",
    "data-src",
    "data-lazy-src",
    "data-original",
    "srcset",
    "data-srcset",
    "poster",
    "data",
)
_SHOWS_SOMETHING = tag_set("img source video audio embed object iframe")
_IS_LINK = tag_set("a")
_IS_BOILERPLATE = tag_set("nav aside footer")
_SIZES_OF_A_COUNTER = (b"0", b"1")


def pictures_of_caption(document: Document, base_url: str | None) -> int:
    """Return a checksum of all pictures and linked files, for a page with little text."""
    sources = [*_sources(document, with_boilerplate=True), *_backgrounds_and_files(document)]
    return _checksum(LinkResolver(base_url).resolve_all(sources))


def pictures_of_text(document: Document) -> int:
    """Take them as they are spelled: a long page that answers for any folder remains one page."""
    sources = _sources(document, with_boilerplate=False)
    return _checksum(tuple(source for source in sources if not source.startswith("data:")))


def names_of_media(document: Document) -> set[str]:
    """Return, as they are spelled, the pictures, frames and files of a page's own part."""
    shown = (*_sources(document, with_boilerplate=False), *document.references.frames)
    return set(map(picture_name, (*shown, *_backgrounds_and_files(document))))


def _backgrounds_and_files(document: Document) -> list[str]:
    styles, links = map(document.elements.attribute, ("style", "href"))
    backgrounds = css_references(";".join(styles.texts(styles.rows[:_MOST_LINKS])))
    is_in_text = _IS_LINK[document.elements.tag] & ~_boilerplate(document)
    targets = links.texts(links.rows[is_in_text[links.rows]][:_MOST_LINKS])
    return [*backgrounds, *(target for target in targets if role_of_link(target) is Role.FILE)]


def _sources(document: Document, *, with_boilerplate: bool) -> Iterator[str]:
    elements = document.elements
    is_shown = _SHOWS_SOMETHING[elements.tag]
    if not is_shown.any():
        return
    if not with_boilerplate:
        is_shown &= ~_boilerplate(document)
    height = elements.attribute("height")
    for attribute in map(elements.attribute, _SOURCES):
        if len(attribute.rows):
            rows = attribute.rows[is_shown[attribute.rows]][:_MOST_PICTURES]
            shown = zip(attribute.texts(rows), height.values(rows), strict=True)
            yield from (source for source, size in shown if size not in _SIZES_OF_A_COUNTER)


def _boilerplate(document: Document) -> Mask:
    return document.elements.inherit(_IS_BOILERPLATE[document.elements.tag])


def _checksum(urls: tuple[str, ...]) -> int:
    return crc32(" ".join(sorted(set(map(picture_name, set(urls))))).encode(errors="replace"))
