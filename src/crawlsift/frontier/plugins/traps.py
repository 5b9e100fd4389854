"""VisitOutcome traps while pages come in, and keeping the crawl out of them."""

from collections.abc import Callable, Iterable, Sequence

from crawlsift.analysis.result import Analysis
from crawlsift.capture import Reason
from crawlsift.events import Notice
from crawlsift.frontier.novelty import LineMemory, Novelty
from crawlsift.frontier.plugin import Objection
from crawlsift.frontier.plugins.numbered_urls import counts_on, far_ahead
from crawlsift.frontier.plugins.trap_patterns import (
    Bulk,
    Pattern,
    TrapJudge,
    domain_of,
    patterns_of,
)
from crawlsift.page import Page
from crawlsift.request import Task
from crawlsift.store.collection import Collection
from crawlsift.store.rules import Rule
from crawlsift.urls import web_url


class TrapWatch:
    def __init__(
        self, collection: Collection, probe: Callable[[str, Task], None] | None = None
    ) -> None:
        self.last_was_barren = False
        """Of the page observed last, whose links then count for little."""
        self._collection = collection
        self._probe = probe
        self._seed_urls = {seed.id: seed.url for seed in collection.seeds.all()}
        self._lines = LineMemory()
        self._judge = TrapJudge({rule.name for rule in collection.rules.of_kind(Reason.TRAP)})

    def observe(self, task: Task, analysis: Analysis, now: float) -> Iterable[Notice]:
        notices = self.learn(analysis.page, analysis.outlinks.assets, depth=task.depth)
        # A list of links has no text of its own, and proves its worth by where it leads.
        if not (self.last_was_barren or task.is_vouched) and task.referrer:
            self._count_fruitful(task.referrer, self._seed_urls[task.seed_id])
        if self.last_was_barren and task.referrer:
            self._probe_if_due(task, task.referrer)
        return notices

    def observe_probe(self, task: Task, analysis: Analysis) -> None:
        page = analysis.page
        if page.status == 200 and any(counts_on(task.url, link) for link in page.links):
            self._judge.note_endless(self._shape_of(task), _bulk(page, analysis.outlinks.assets))

    def learn(self, page: Page, assets: Sequence[str] = (), *, depth: int = 0) -> list[Notice]:
        if (url := web_url(page.url or "")) is None:
            self.last_was_barren = False
            return []
        seed_url, novelty = web_url(page.seed or "") or url, Novelty.NONE
        if page.ok:
            novelty = self._lines.judge(page, url, assets, domain=domain_of(url), depth=depth)
        self.last_was_barren = novelty is not Novelty.NEW
        if novelty is Novelty.NEW:
            self._count_fruitful(url, seed_url)
            return []
        if page.text is None or (page.status or 0) >= 400:
            return []  # A dead end feeds nothing.
        patterns = patterns_of(url, seed_url)
        closed = self._judge.count_barren(patterns, url, novelty, _bulk(page, assets))
        for name in closed:
            self._collection.rules.put(Rule(Reason.TRAP, name, [], self._judge.examples(name)))
        return [Notice("trap", f"{name} yields nothing new, as at {url}") for name in closed]

    def objection(self, task: Task, now: float) -> Objection | None:
        if task.is_vouched or not self._judge.closed:
            return None
        name = self._judge.closed_pattern(patterns_of(task.url, self._seed_urls[task.seed_id]))
        return Objection(name, Reason.TRAP, f"{name} yields nothing new") if name else None

    def _probe_if_due(self, task: Task, referrer: str) -> None:
        url = far_ahead(task.url, referrer)
        if url and self._probe and self._judge.is_due_for_a_probe(self._shape_of(task)):
            self._probe(url, task)

    def _shape_of(self, task: Task) -> Pattern:
        return patterns_of(task.url, self._seed_urls[task.seed_id])[0]

    def _count_fruitful(self, url: str, seed_url: str) -> None:
        for name in self._judge.count_fruitful(patterns_of(url, seed_url)):
            self._collection.rules.withdraw(name)
            self._collection.queue.reopen(name)


def _bulk(page: Page, assets: Sequence[str]) -> Bulk:
    return Bulk(len(page.text or ""), len(assets))
