"""``--forms``: submitting each form once over its choices, until the results repeat."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator

from crawlsift.analysis.result import Analysis, Form
from crawlsift.capture import Reason
from crawlsift.events import Notice
from crawlsift.features.forms.submissions import submissions
from crawlsift.frontier.plugin import Objection
from crawlsift.frontier.plugins.traps import TrapWatch
from crawlsift.options.declarations import Options
from crawlsift.request import Task
from crawlsift.store.collection import Collection
from crawlsift.store.rules import Rule
from crawlsift.urls import duplicate_key, split, web_url

_PATIENCE = 8
_MOST_FORMS_PER_HOST = 20
_SUBMITTED = "submitted form"


class FormWatch:
    def __init__(self, collection: Collection, options: Options, traps: TrapWatch) -> None:
        self._rules, self._queue = collection.rules, collection.queue
        self._options = options
        self._traps = traps
        self._submitted: set[str] = set()
        self._forms_on: Counter[str] = Counter()
        self._series_of: dict[str, str] = {}
        self._repeats: dict[str, float] = {
            rule.name: math.inf for rule in self._rules.of_kind(Reason.FORM)
        }
        for rule in self._rules.of_kind(_SUBMITTED):
            self._remember(rule)

    def requests_for(self, forms: Iterable[Form]) -> Iterator[str]:
        """A form stands on many pages, filled in differently. Only the first sight of it counts."""
        words, most = self._options.form_words, self._options.form_limit
        for form in forms:
            names = sorted(field.name for field in form.fields)
            name = f"{duplicate_key(form.action)} {names} {words} {most}"
            if name in self._submitted or self._forms_on[_host(name)] >= _MOST_FORMS_PER_HOST:
                continue
            sent = [(web_url(url), series) for url, series in submissions(form, words, most)]
            members = [f"{duplicate_key(url)} {series}" for url, series in sent if url and series]
            self._rules.put(rule := Rule(_SUBMITTED, name, members, []))
            self._remember(rule)
            yield from (url for url, _ in sent if url)

    def observe(self, task: Task, analysis: Analysis, now: float) -> Iterable[Notice]:
        series = self._series_of.pop(duplicate_key(task.url), None)
        if series is None or self._repeats.get(series, 0) >= _PATIENCE:
            return []
        is_new = not self._traps.last_was_barren or self._links_to_news(analysis, task)
        self._repeats[series] = 0 if is_new else self._repeats.get(series, 0) + 1
        if self._repeats[series] >= _PATIENCE:
            self._rules.put(Rule(Reason.FORM, series, [], [task.url]))
        return []

    def objection(self, task: Task, now: float) -> Objection | None:
        series = self._series_of.get(duplicate_key(task.url))
        if series is None or self._repeats.get(series, 0) < _PATIENCE:
            return None
        return Objection(series, Reason.FORM, f"the results of {series} repeat")

    def _links_to_news(self, analysis: Analysis, task: Task) -> bool:
        """Links back to the form's own path only sort or page through the same results."""
        own = task.url.partition("?")[0]
        links = (link for link in analysis.page.links if link.partition("?")[0] != own)
        return analysis.page.ok and not all(map(self._queue.knows, map(duplicate_key, links)))

    def _remember(self, rule: Rule) -> None:
        self._submitted.add(rule.name)
        self._forms_on[_host(rule.name)] += 1
        self._series_of.update(member.partition(" ")[::2] for member in rule.definition)


def _host(form_name: str) -> str:
    return split(form_name.partition(" ")[0]).host
