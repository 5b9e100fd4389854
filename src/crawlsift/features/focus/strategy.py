"""The course of a focused crawl: the most promising URL first."""

from dataclasses import replace

from crawlsift.analysis.result import Analysis
from crawlsift.analysis.topic import Topic
from crawlsift.features.focus.model import Lead, TopicModel, cues_of
from crawlsift.frontier.budget import PageBudget
from crawlsift.frontier.priority import Course
from crawlsift.page import Role
from crawlsift.request import BREADTH_FIRST_RANKS, FOCUS_RANKS, Candidate, Task
from crawlsift.store.collection import Collection
from crawlsift.urls import duplicate_key

_MOST_LEADS = 20_000
_MOST_PAGES_BETWEEN_REVISIONS = 500
_LOWEST_BAR = 0.02
_PATIENCE = 5.0


class Focus(Course):
    """Each host has its own queue, so a bar holds back hosts that have only poor URLs."""

    lookahead = 1
    most_unjudged = 2
    rejudges_links = True

    def __init__(self, budget: PageBudget, collection: Collection, topic: Topic) -> None:
        super().__init__(budget)
        self._collection = collection
        self._model = TopicModel(topic)
        self._leads: dict[str, Lead] = {}
        self._revise_after = 1
        self._bar = 0.0
        self._has_news = False
        self._lower_bar_at = 0.0

    def place(
        self, found: list[Candidate], source: Task, analysis: Analysis | None
    ) -> list[Candidate]:
        worth, anchors = 0.0, {}
        if analysis is not None and analysis.page.role is Role.PAGE:
            worth = self._model.learn(
                analysis.terms, self._leads.pop(duplicate_key(source.url), None)
            )
            anchors, self._has_news = dict(analysis.outlinks.anchors), True
            if self._model.pages >= self._revise_after:
                self._revise()
        return [self._placed(link, anchors.get(link.url, ""), worth) for link in found]

    def advance(self, now: float, *, is_idle: bool) -> bool:
        if self._has_news:
            self._has_news, self._lower_bar_at = False, now + _PATIENCE
        if not self._bar or not (is_idle or now > self._lower_bar_at):
            return False
        self._lower_bar_at = now + _PATIENCE
        self._set_bar(self._bar / 2)
        self._collection.hosts.wake_all()
        return True

    def _placed(self, link: Candidate, anchor_text: str, parent: float) -> Candidate:
        if link.refusal or link.role is Role.ASSET:
            return link
        if link.role is Role.SITEMAP:
            return replace(link, place=FOCUS_RANKS[0])
        known = self._leads.get(link.key)
        lead = Lead(cues_of(link.url, anchor_text), parent)
        if known is not None:
            best = max(known, lead, key=lambda each: self._model.promise(each._replace(parent=0)))
            lead = Lead(best.cues, max(known.parent, parent))
        promise = self._model.promise(lead)
        if known is not None or not self._collection.queue.is_past(link.key):
            self._set_bar(max(self._bar, promise / 3))
            if known is not None or len(self._leads) < _MOST_LEADS:
                self._leads[link.key] = lead
        return replace(link, place=_rank(promise))

    def _revise(self) -> None:
        """Judge the waiting URLs again: often while there is much to learn, then seldom."""
        pages = self._model.pages
        self._revise_after = pages + min(1 + pages // 5, _MOST_PAGES_BETWEEN_REVISIONS)
        self._model.revise()
        ranks = {key: _rank(self._model.promise(lead)) for key, lead in self._leads.items()}
        self._collection.queue.rerank(ranks)
        if len(ranks) >= _MOST_LEADS:
            better_half = sorted(ranks, key=ranks.__getitem__)[: _MOST_LEADS // 2]
            self._leads = {key: self._leads[key] for key in better_half}

    def _set_bar(self, bar: float) -> None:
        self._bar = bar if bar >= _LOWEST_BAR else 0
        self.budget.highest_rank = _rank(bar) if self._bar else BREADTH_FIRST_RANKS[-1]


def _rank(promise: float) -> int:
    return FOCUS_RANKS[round((1 - min(promise, 1)) * (len(FOCUS_RANKS) - 1))]
