"""Who publishes a page, and under what licence. Both go by rule."""

import re
from collections.abc import Iterator

from crawlsift.analysis.metadata.evidence import Evidence
from crawlsift.analysis.metadata.headlines import SEPARATOR
from crawlsift.analysis.metadata.wording import letters
from crawlsift.urls import web_url

_LICENCE_NAMES = (
    *("license", "dc.license", "dcterms.license", "dc.rights.license", "dc.rights.uri"),
    *("dc.rights", "dcterms.rights", "citation_license", "cc:license", "copyright"),
)
_URL = re.compile(r"""(?:https?:)?//[^\s"'<>]*[^\s"'<>.,;)]""")
_REPLAYED = re.compile(r"^.{0,100}?/\d{14}/(?=https?://)")
"""What a web archive puts before each link of a page that it replays."""
_COMMONS = re.compile(rb"creativecommons\.org/(?:licenses|publicdomain)/[\w-]+/\d")
_CREDIT = re.compile(
    r"\b(?:photo|foto|image|imagen|picture|bild|titelbild|beitragsbild|grafik|illustration|icon|musi[ck]"
    r"|karte|map)s?\b|flickr|wikimedia|openstreetmap",
    re.IGNORECASE,
)
_OF_THE_PAGE = re.compile(
    r"\b(?:this (?:work|article|post|page|\w*site)|content|text|inhalte?|dieses werk|artikel)\b",
    re.IGNORECASE,
)
_OTHER_WORK = frozenset({"around <figure", "around caption", "around comment"})
# In a side bar or a footer, these name the licence's badge and the site's own credits.
_PICTURE = frozenset({"around credit", "around photo", "around image"})
_MOST_LINKS = 20


def site_name(page: Evidence) -> str | None:
    """Return the stated name, or else the end of the title that spells the host."""
    parts = SEPARATOR.split(page.document.title or "")
    in_title = (part for part in (parts[-1], parts[0]) if page.is_site(letters(part)))
    return next(iter(page.stated_site_names), None) or next(in_title, None)


def license_url(page: Evidence, base_url: str | None) -> str | None:
    return next(filter(None, (web_url(url, base_url) for url in _licences(page))), None)


def _licences(page: Evidence) -> Iterator[str]:
    if page.document.references.license:
        yield page.document.references.license
    stated = [values[0] for _, values in page.linked.stated("license", key="url")]
    for value in (*stated, *page.contents(*_LICENCE_NAMES)):
        yield from _URL.findall(value)
    elements = page.document.elements
    relations, targets = elements.attribute("rel"), elements.attribute("href")
    values, declared, linked = relations.values(relations.rows), [], []
    if b"license" in b"".join(values):
        pairs = zip(relations.rows.tolist(), values, strict=True)
        declared = [row for row, value in pairs if b"license" in value]
    if "creativecommons.org" in "".join(page.document.references.links):
        starts = [found.start() for found in _COMMONS.finditer(elements.markup.data)]
        linked = targets.rows_at(starts).tolist()
    for row in (*declared[:_MOST_LINKS], *linked[: -_MOST_LINKS - 1 : -1]):
        if targets.text(row) and _is_for_the_page(page, row, is_declared=row in declared):
            yield _REPLAYED.sub("", targets.text(row))


def _is_for_the_page(page: Evidence, row: int, *, is_declared: bool) -> bool:
    """Most links to a licence are the credit of a picture, or part of what the text is about."""
    layout = page.layout
    if not layout.texts:
        return is_declared
    block = layout.block_of(row)
    line = layout.texts[block][:500]
    around = layout.surroundings(row)
    is_by_text = layout.headline - 2 <= block <= layout.last
    if not _OTHER_WORK.isdisjoint(around) or (is_by_text and not _PICTURE.isdisjoint(around)):
        return False
    if _OF_THE_PAGE.search(line):
        return is_declared or not layout.first <= block < layout.last - 5
    is_amid_text = layout.first <= block < layout.last - 1

    return not _CREDIT.search(line) and (is_declared or not is_amid_text)
