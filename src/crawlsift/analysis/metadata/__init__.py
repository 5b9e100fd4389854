"""A page's headline, date and authors, and what else it states about itself.

For each of the three, a module gathers candidates with the features of their mentions, and
``ranking`` chooses one or none. The headline comes first, as the others are sought near it.
"""

from dataclasses import dataclass

from crawlsift.analysis.document import Document, Mask
from crawlsift.analysis.metadata.authors import author_ballot
from crawlsift.analysis.metadata.dates import date_ballot
from crawlsift.analysis.metadata.evidence import Evidence
from crawlsift.analysis.metadata.headlines import headline_ballot
from crawlsift.analysis.metadata.publisher import license_url, site_name
from crawlsift.analysis.metadata.ranking import MetadataModel, shipped_model
from crawlsift.urls import web_url

_DESCRIPTION_NAMES = (
    *("description", "og:description", "twitter:description"),
    *("dc.description", "dcterms.description", "dcterms.abstract", "citation_abstract"),
)
_LONGEST_DESCRIPTION = 1000


@dataclass(frozen=True, slots=True, kw_only=True)
class Metadata:
    headline: str | None = None
    author: str | None = None
    """Several are parted by semicolons."""
    date: str | None = None
    """The day of publication, as YYYY-MM-DD."""
    site_name: str | None = None
    license: str | None = None
    canonical: str | None = None
    description: str | None = None


def page_metadata(
    document: Document,
    main_text: Mask,
    *,
    url: str | None,
    base_url: str | None,
    language: str | None,
    model: MetadataModel | None = None,
) -> Metadata:
    """``main_text`` tells which of the document's blocks are its content."""
    page, model = Evidence(document, main_text, url, language or ""), model or shipped_model()
    headline = model.headline.choose(headline_ballot(page))
    page.layout.place_headline(headline.block if headline else None)
    date = model.date.choose(date_ballot(page))
    author = model.author.choose(author_ballot(page, date))
    canonical = document.references.canonical
    return Metadata(
        headline=headline.value if headline else None,
        author=author.value if author else None,
        date=date.value if date else None,
        site_name=site_name(page),
        license=license_url(page, base_url),
        canonical=web_url(canonical, base_url) if canonical else None,
        description=_description(page),
    )


def _description(page: Evidence) -> str | None:
    linked = (texts[0] for _, texts in page.linked.stated("description", of="article"))
    description = next(page.contents(*_DESCRIPTION_NAMES), None) or next(linked, "")
    return description[:_LONGEST_DESCRIPTION] or None
