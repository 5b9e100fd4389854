"""``--forms``: submitting each form once over its choices, until the results repeat."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator

from crawlsift.analysis.result import Form
from crawlsift.capture import Reason
from crawlsift.features.forms.submissions import submissions
from crawlsift.frontier.frontier import Frontier
from crawlsift.frontier.novelty import Novelty
from crawlsift.frontier.plugin import Result, Skip
from crawlsift.request import Request
from crawlsift.store.rules import Rule
from crawlsift.store.spellings import SUBMITTED_FORM
from crawlsift.urls import duplicate_key, split, web_url

_PATIENCE = 8
_MOST_FORMS_PER_HOST = 20


class FormSubmission:
    def __init__(self, frontier: Frontier) -> None:
        self._frontier = frontier
        self._rules, self._options = frontier.collection.rules, frontier.options
        self._submitted: set[str] = set()
        self._forms_on: Counter[str] = Counter()
        self._series_of: dict[str, str] = {}
        self._repeats: dict[str, float] = {
            rule.name: math.inf for rule in self._rules.of_kind(Reason.FORM)
        }
        for rule in self._rules.of_kind(SUBMITTED_FORM):
            self._remember(rule)

    def before_request(self, request: Request) -> Skip | None:
        series = self._series_of.get(request.key)
        if series is None or self._repeats.get(series, 0) < _PATIENCE:
            return None
        return Skip(Reason.FORM, f"the results of {series} repeat", series)

    def after_page(self, result: Result) -> Iterator[Request]:
        if result.is_page:
            self._count(result)
        if result.follows_links:
            yield from map(result.link_to, self._submissions_of(result.analysis.outlinks.forms))

    def _submissions_of(self, forms: Iterable[Form]) -> Iterator[str]:
        """A form stands on many pages, filled in differently. Only the first sight of it counts."""
        words, most = self._options.form_words, self._options.form_limit
        for form in forms:
            names = sorted(field.name for field in form.fields)
            name = f"{duplicate_key(form.action)} {names} {words} {most}"
            if name in self._submitted or self._forms_on[_host(name)] >= _MOST_FORMS_PER_HOST:
                continue
            sent = [(web_url(url), series) for url, series in submissions(form, words, most)]
            members = [f"{duplicate_key(url)} {series}" for url, series in sent if url and series]
            self._rules.put(rule := Rule(SUBMITTED_FORM, name, members, []))
            self._remember(rule)
            yield from (url for url, _ in sent if url)

    def _count(self, result: Result) -> None:
        series = self._series_of.pop(result.request.key, None) if self._series_of else None
        if series is None or self._repeats.get(series, 0) >= _PATIENCE:
            return
        is_new = result.novelty in (Novelty.NEW, Novelty.SLIGHT) or self._links_to_news(result)
        self._repeats[series] = 0 if is_new else self._repeats.get(series, 0) + 1
        if self._repeats[series] >= _PATIENCE:
            self._rules.put(Rule(Reason.FORM, series, [], [result.request.url]))

    def _links_to_news(self, result: Result) -> bool:
        """Links back to the form's own path only sort or page through the same results."""
        own = result.request.url.partition("?")[0]
        links = (link for link in result.page.links if link.partition("?")[0] != own)
        return result.page.ok and not all(map(self._frontier.knows, map(duplicate_key, links)))

    def _remember(self, rule: Rule) -> None:
        self._submitted.add(rule.name)
        self._forms_on[_host(rule.name)] += 1
        self._series_of.update(member.partition(" ")[::2] for member in rule.definition)


def _host(form_name: str) -> str:
    return split(form_name.partition(" ")[0]).host
