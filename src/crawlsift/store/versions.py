"""Whether a page has changed, by all that the collection has seen to vary.

Recrawls and exports both ask here, so that they agree.
"""

import hashlib
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from crawlsift.analysis.template import strip_template
from crawlsift.page import Page
from crawlsift.store.omissions import Omissions
from crawlsift.store.rules import Rule, RuleTable
from crawlsift.urls import duplicate_key, origin_of

if TYPE_CHECKING:
    from crawlsift.analysis.changes import Comparison, Variation, Version

_KIND = "volatile"
# What varies on one page may be that page's own live figure.
_PAGES_FOR_A_SITE = 3
_MOST_REMEMBERED = 1000


class Versions:
    """A page's rule lists what varied on it. A site's has an entry for each page that showed it."""

    def __init__(self, rules: RuleTable, omissions: Omissions) -> None:
        self._rules, self._omissions = rules, omissions

    def has_changed(self, old: Page, new: Page) -> bool:
        """Volatile text and the site's repeated blocks make no change."""
        if old.text == new.text:
            return False
        template = self._omissions.repeated_blocks(origin_of(duplicate_key(new.url or "")))
        texts = (old.text or "", _compare(old, new).settled(self._known(new)))
        before, after = (strip_template(text, template).split() for text in texts)
        return before != after

    def may_be_volatile(self, old: Page, new: Page) -> bool:
        return _compare(old, new).may_be_volatile(self._known(new))

    def learn(self, old: Page, new: Page, again: Page) -> None:
        """``again`` was captured right after ``new``."""
        if seen := _compare(old, new).seen_to_vary(_version(again)):
            self._remember(new, seen)

    def _remember(self, page: Page, seen: Sequence["Variation"]) -> None:
        of_page, of_site = _rule_names(page)
        on_page = self._entries(of_page)
        news = [each for each in seen if each.on_page not in on_page]
        on_site = [*self._entries(of_site), *(name for each in news for name in each.on_site)]
        on_page += [each.on_page for each in news]
        for name, entries in ((of_page, on_page), (of_site, on_site)):
            self._rules.put(Rule(_KIND, name, entries[-_MOST_REMEMBERED:], [page.url or ""]))

    def _known(self, page: Page) -> set[str]:
        on_page, on_site = map(self._entries, _rule_names(page))
        return {
            *on_page,
            *(n for n, pages in Counter(on_site).items() if pages >= _PAGES_FOR_A_SITE),
        }

    def _entries(self, name: str) -> list[str]:
        return self._rules.definition_of(name) or []


def _rule_names(page: Page) -> tuple[str, str]:
    key = duplicate_key(page.url or "")
    digest = hashlib.blake2b(key.encode(errors="replace"), digest_size=16).hexdigest()
    return f"{_KIND} on page {digest}", f"{_KIND} on site {origin_of(key)}"


def _compare(old: Page, new: Page) -> "Comparison":
    # Its patterns are slow to compile, and only a second visit needs them.
    from crawlsift.analysis.changes import Comparison

    return Comparison(_version(old), _version(new))


def _version(page: Page) -> "Version":
    from crawlsift.analysis.changes import Version

    return Version(page.text or "", page.fetched_at)
