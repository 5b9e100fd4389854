"""What a page shows beside its text, which is all that tells one scan from the next."""

from collections.abc import Iterator
from zlib import crc32

from crawlsift.analysis.document import Document, tag_set
from crawlsift.analysis.links import LinkResolver
from crawlsift.media import picture_name

_MOST_PICTURES = 100
_SOURCES = ("src", "data-src", "srcset", "poster", "data")
_SHOWS_SOMETHING = tag_set("img source video audio embed object iframe")
_IS_FURNITURE = tag_set("nav aside footer")
_SIZES_OF_A_COUNTER = ("0", "1")


def pictures_of_caption(document: Document, base_url: str | None) -> int:
    """Return a checksum of all pictures, for a page with little text."""
    sources = list(_sources(document, with_furniture=True))
    return _checksum(LinkResolver(base_url).resolve_all(sources))


def pictures_of_text(document: Document) -> int:
    """Take them as they are spelled: a long page that answers for any folder remains one page."""
    sources = _sources(document, with_furniture=False)
    return _checksum(tuple(source for source in sources if not source.startswith("data:")))


def _sources(document: Document, *, with_furniture: bool) -> Iterator[str]:
    elements = document.elements
    is_shown = _SHOWS_SOMETHING[elements.tag]
    if not is_shown.any():
        return
    if not with_furniture:
        is_shown &= ~elements.inherit(_IS_FURNITURE[elements.tag])
    height = elements.attribute("height")
    for attribute in map(elements.attribute, _SOURCES):
        for row in attribute.rows[is_shown[attribute.rows]][:_MOST_PICTURES].tolist():
            if height.text(row) not in _SIZES_OF_A_COUNTER:
                yield attribute.text(row)


def _checksum(urls: tuple[str, ...]) -> int:
    return crc32(" ".join(sorted(set(map(picture_name, urls)))).encode(errors="replace"))
