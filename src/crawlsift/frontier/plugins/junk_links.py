"""Following the links of junk pages, for as long as that leads to real ones.

A chapter that is "coming soon" still names the next, while an error page's relative links can make
up a site without end. The frontier puts such links last, and this gives them a budget.
"""

from collections import Counter

from crawlsift.capture import Reason
from crawlsift.frontier.frontier import Frontier
from crawlsift.frontier.links import has_real_links
from crawlsift.frontier.novelty import Novelty
from crawlsift.frontier.plugin import Result, Skip
from crawlsift.frontier.walls import is_missing
from crawlsift.page import junk_kinds
from crawlsift.request import Request
from crawlsift.store.spellings import rule_name

_BUDGET = 60
"""So many links in a row may lead to nothing."""
_COST_OF_A_MISSING_PAGE = 3


class JunkLinks:
    """Each seed has a budget for each sort of junk, so that one sort cannot starve another."""

    def __init__(self, frontier: Frontier) -> None:
        self._frontier = frontier
        self._spent: Counter[str] = Counter()

    def before_request(self, request: Request) -> Skip | None:
        rule = self._rule_for(request)
        if rule is None or self._spent[rule] < _BUDGET:
            return None
        detail = "only junk pages link to it, and their other links have led to nothing"
        return Skip(Reason.JUNK_LINK, detail, rule)

    def after_page(self, result: Result) -> list[Request]:
        page = result.page
        if page.location or (rule := self._rule_for(result.request)) is None:
            return []
        if page.ok and (result.novelty in (Novelty.NEW, Novelty.SLIGHT) or not result.is_page):
            if self._spent.pop(rule, 0) >= _BUDGET:
                self._frontier.requeue(rule)
        else:
            self._spent[rule] += _COST_OF_A_MISSING_PAGE if is_missing(page) else 1
        return []

    def _rule_for(self, request: Request) -> str | None:
        """Name the budget of a URL that was found on a junk page."""
        if request.is_trusted or request.is_revisit or not request.referrer:
            return None
        source = self._frontier.collection.records.latest(request.referrer)
        if source is None or source.location or has_real_links(source, request.depth - 1):
            return None
        kinds = " ".join(sorted(junk_kinds(source)))
        return rule_name(Reason.JUNK_LINK, f"{request.seed_id} {source.status} {kinds}")
