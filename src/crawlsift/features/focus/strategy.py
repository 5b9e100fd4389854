"""The strategy of a focused crawl: the most promising URL first."""

from collections.abc import Sequence

from crawlsift.analysis.topic import Topic
from crawlsift.features.focus.model import Lead, TopicModel, cues_of
from crawlsift.frontier.frontier import Frontier
from crawlsift.frontier.links import has_real_links
from crawlsift.frontier.plugin import Result
from crawlsift.frontier.priority import Strategy
from crawlsift.page import Role
from crawlsift.request import Priority, Request
from crawlsift.store.spellings import UrlState

_MOST_LEADS = 20_000
_MOST_PAGES_BETWEEN_REVISIONS = 500
_LOWEST_BAR = 0.02
_PATIENCE = 5.0
_UNFETCHED = (None, UrlState.FILTERED, UrlState.QUEUED)


class Focus(Strategy):
    """Each host has its own queue, so a bar holds back hosts that have only poor URLs."""

    lease_size = 1
    most_unjudged = 2
    reranks_links = True

    def __init__(self, frontier: Frontier, topic: Topic) -> None:
        self._frontier = frontier
        self._model = TopicModel(topic)
        self._leads: dict[str, Lead] = {}
        self._revise_after = 1
        self._bar = 0.0
        self._has_news = False
        self._lower_bar_at = 0.0

    def priorities(self, requests: Sequence[Request], found_on: Result) -> list[int]:
        worth, analysis = 0.0, found_on.analysis
        if found_on.is_page and has_real_links(found_on.page, found_on.request.depth):
            worth = self._model.learn(analysis.terms, self._leads.pop(found_on.request.key, None))
            self._has_news = True
            if self._model.pages >= self._revise_after:
                self._revise()
        anchors = analysis.outlinks.anchors
        return [self._priority(link, anchors.get(link.url, ""), worth) for link in requests]

    def refill(self, now: float, *, is_idle: bool) -> bool:
        if self._has_news:
            self._has_news, self._lower_bar_at = False, now + _PATIENCE
        if not self._bar or not (is_idle or now > self._lower_bar_at):
            return False
        self._lower_bar_at = now + _PATIENCE
        self._set_bar(self._bar / 2)
        self._frontier.collection.hosts.wake_all()
        return True

    def _priority(self, link: Request, anchor_text: str, parent: float) -> int:
        if link.role in (Role.ASSET, Role.SITEMAP):
            return Priority.FOCUSED[0]
        known = self._leads.get(link.key)
        lead = Lead(cues_of(link.url, anchor_text), parent)
        if known is not None:
            best = max(known, lead, key=lambda each: self._model.promise(each._replace(parent=0)))
            lead = Lead(best.cues, max(known.parent, parent))
        promise = self._model.promise(lead)
        if known is not None or self._frontier.state_of(link.key) in _UNFETCHED:
            self._set_bar(max(self._bar, promise / 3))
            if known is not None or len(self._leads) < _MOST_LEADS:
                self._leads[link.key] = lead
        return _priority_of(promise)

    def _revise(self) -> None:
        """Judge the waiting URLs again: often while there is much to learn, then seldom."""
        pages = self._model.pages
        self._revise_after = pages + min(1 + pages // 5, _MOST_PAGES_BETWEEN_REVISIONS)
        self._model.revise()
        priorities = {
            key: _priority_of(self._model.promise(lead)) for key, lead in self._leads.items()
        }
        self._frontier.reprioritize(priorities)
        if len(priorities) >= _MOST_LEADS:
            better_half = sorted(priorities, key=priorities.__getitem__)[: _MOST_LEADS // 2]
            self._leads = {key: self._leads[key] for key in better_half}

    def _set_bar(self, bar: float) -> None:
        self._bar = bar if bar >= _LOWEST_BAR else 0
        self.cutoff = _priority_of(bar) if self._bar else Priority.BREADTH_FIRST[-1]


def _priority_of(promise: float) -> int:
    return Priority.FOCUSED[round((1 - min(promise, 1)) * (len(Priority.FOCUSED) - 1))]
