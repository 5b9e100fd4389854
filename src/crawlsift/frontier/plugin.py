"""Ways of not paying for the same page twice, as the crawl sees them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple, Protocol

from crawlsift.analysis.result import Analysis
from crawlsift.api.job import contained
from crawlsift.capture import Reason
from crawlsift.events import Notice
from crawlsift.frontier.scope import Scope
from crawlsift.request import Task
from crawlsift.store.collection import Collection


class Objection(NamedTuple):
    """Skips a URL, and shelves it until its rule is withdrawn."""

    rule: str
    reason: Reason
    detail: str


class Economy(Protocol):
    def observe(self, task: Task, analysis: Analysis, now: float) -> Iterable[Notice]:
        """Learn from a page whose record is stored, and whose links are not queued yet."""

    def objection(self, task: Task, now: float) -> Objection | None:
        """Asked once before each request for a page, but for seeds and what --include names."""


class Economies:
    """All of a crawl's economies, asked in turn."""

    def __init__(self, collection: Collection, scope: Scope, members: Sequence[Economy]) -> None:
        self._queue = collection.queue
        self._scope = scope
        self._members = members

    def observe(self, task: Task, analysis: Analysis, now: float) -> list[Notice]:
        notices: list[Notice] = []
        for member in self._members:
            with contained(task.url, notices):
                notices += member.observe(task, analysis, now)
        return notices

    def objection(self, task: Task, now: float) -> Objection | None:
        is_asked_for = task.depth == 0 or self._scope.seeds[task.seed_id].asks_for(task.url)
        if is_asked_for or task.attempts or not task.may_be_page:
            return None
        if not task.is_vouched:
            task = replace(task, is_vouched=self._queue.is_vouched(task))
        return next(filter(None, (member.objection(task, now) for member in self._members)), None)
