"""All that the fields of one page are chosen from."""

import re
from collections.abc import Iterator
from functools import cached_property

from crawlsift.analysis.document import Document, Mask
from crawlsift.analysis.metadata.layout import Layout
from crawlsift.analysis.metadata.linked_data import LinkedData
from crawlsift.analysis.metadata.wording import letters, plain

_MOST_TAGS = 500
_ELSEWHERE = frozenset(
    f"around {name}" for name in ("<aside", "<nav", "comment", "related", "recent", "teaser")
)
_URL = re.compile(r"(?:https?://(?:www\.)?([^/:?#]*)[^/?#]*)?([^#]*)")
_HOME = re.compile(r"(?:/[a-z]{2}(?:[-_][a-zA-Z]{2})?)?/?(?:(?:index|default|home)(?:\.\w+)?)?")


class Evidence:
    def __init__(self, document: Document, main_text: Mask, url: str | None, language: str) -> None:
        self.document, self.language = document, language
        self.layout = Layout(document, main_text)
        self.linked = LinkedData(document.linked_data)
        self.meta = document.meta[:_MOST_TAGS] + _own(document.item_properties[:_MOST_TAGS])
        """Name and content of each ``meta`` element."""
        address = url if url and url.startswith("http") else document.references.canonical
        parts = _URL.match((address or "")[:1000])
        self.host, self.path = parts.groups("") if parts else ("", "")
        self.is_home = bool(self.host and _HOME.fullmatch(self.path)) and not (
            "article" in self.linked.kinds or "article:published_time" in document.meta_names
        )
        self.is_one_work = self.linked.kinds.count("article") <= 3
        """A list of posts may describe each of them."""

    def contents(self, *names: str) -> Iterator[str]:
        """Yield what the ``meta`` elements of these names hold, in the order of the names."""
        for name in filter(self._first_contents.__contains__, names):
            if content := plain(self._first_contents[name]):
                yield content

    @cached_property
    def _first_contents(self) -> dict[str, str]:
        return {name: content for name, content in reversed(self.meta) if content}

    @cached_property
    def stated_site_names(self) -> list[str]:
        linked = self.linked
        names = [
            *self.contents("og:site_name", "og:sitename", "site_name", "sitename"),
            *(names[0] for _, names in linked.stated("name", of="site")),
            *(names[0] for _, names in linked.stated("publisher")),
            *self.contents("citation_journal_title", "dc.publisher", "dcterms.publisher"),
            *self.contents("application-name", "apple-mobile-web-app-title", "publisher"),
        ]
        return [name for name in names if "://" not in name and len(name) <= 100]

    def is_elsewhere(self, block: int, surroundings: list[str]) -> bool:
        """Whether a line belongs to a comment, a teaser or a side bar after the text has begun."""
        return block > self.layout.first and not _ELSEWHERE.isdisjoint(surroundings)

    def is_site(self, key: str) -> bool:
        """Whether the letters of a name are those of the site's name or of its host."""
        return key in self._site_keys

    @cached_property
    def _site_keys(self) -> set[str]:
        hosts = (self.host, self.host.rpartition(".")[0], *self.host.split(".")[:-1])
        return set(map(letters, (*self.stated_site_names, *hosts))) - {""}

    @cached_property
    def traits(self) -> list[str]:
        """What tells an article, which has a date and an author, from other pages."""
        layout = self.layout
        return [
            *(f"page has {kind}" for kind in self.linked.kinds),
            f"page is {next(self.contents('og:type'), '').lower()[:7]}",
            f"page paragraphs{layout.paragraphs.bit_length()}",
            f"page words in path{min(self.path.count('-'), 15).bit_length()}",
            f"page home {self.is_home}",
        ]


def _own(properties: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """A property that has many values is one of comments, reviews or teasers."""
    values: dict[str, list[str]] = {}
    for name, content in dict.fromkeys(properties):
        values.setdefault(name, []).append(content)
    return [(name, contents[0]) for name, contents in values.items() if len(contents) <= 2]
