"""Reading the HTML that a server sent, to compare it with its other answers."""

from collections.abc import Iterator

from crawlsift.analysis.document import Document, parse_document, tag_set
from crawlsift.analysis.limits import fit_for_parsing
from crawlsift.analysis.looks import look_of
from crawlsift.analysis.pictures import names_of_media
from crawlsift.analysis.served import Line, Served, Sort, steady_words
from crawlsift.capture import Capture
from crawlsift.wire.codings import decode_body

_IS_MARGIN = tag_set("nav aside footer")
_LONGEST_SHELL = 1500
_PLACE_OF_MEDIA = -1


def read_served(capture: Capture, url: str) -> Served:
    """``url`` is the page's own: the capture may be the original of a revisit."""
    from crawlsift.analysis.rendered import needs_rendering

    document = _parse(capture)
    media = (Line(_PLACE_OF_MEDIA, Sort.POINTER, (name,)) for name in names_of_media(document))
    prose = (document.blocks.length - document.blocks.link_length).sum()
    is_shell = bool(prose < _LONGEST_SHELL) and needs_rendering(document, ())
    return Served(url, (*_lines(document), *media), is_shell)


def read_look(capture: Capture) -> int:
    return look_of_document(_parse(capture), capture.url)


def look_of_document(document: Document, url: str) -> int:
    return look_of([document.title or "", *document.blocks.text], url)


def _parse(capture: Capture) -> Document:
    headers = capture.headers
    return parse_document(
        fit_for_parsing(decode_body(headers, capture.body).data),
        charset=headers.charset,
        is_xhtml=headers.media_type == "application/xhtml+xml",
    )


def _lines(document: Document) -> Iterator[Line]:
    blocks, elements = document.blocks, document.elements
    places = [0] * len(elements)
    for row, (tag, parent) in enumerate(
        zip(elements.tag.tolist(), elements.parent.tolist(), strict=True)
    ):
        places[row] = hash((places[parent], tag))
    is_margin = elements.inherit(_IS_MARGIN[elements.tag])[blocks.element]
    is_link = 2 * blocks.link_length > blocks.length
    for row, text in enumerate(blocks.text):
        sort = Sort.MARGIN if is_margin[row] else Sort.POINTER if is_link[row] else Sort.PROSE
        yield Line(places[blocks.container[row]], sort, steady_words(text))
