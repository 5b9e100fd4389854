"""Finding traps while pages come in, and keeping the crawl out of them."""

from collections.abc import Iterator

from crawlsift.capture import Reason
from crawlsift.events import Notice
from crawlsift.frontier.frontier import Frontier
from crawlsift.frontier.plugin import Result, Skip
from crawlsift.frontier.plugins.numbered_urls import counts_on, far_ahead
from crawlsift.frontier.plugins.trap_patterns import Bulk, Pattern, TrapJudge, patterns_of
from crawlsift.page import Role
from crawlsift.request import Request
from crawlsift.store.rules import Rule
from crawlsift.urls import web_url


class Traps:
    def __init__(self, frontier: Frontier) -> None:
        self._frontier, self._rules = frontier, frontier.collection.rules
        self._judge = TrapJudge({rule.name for rule in self._rules.of_kind(Reason.TRAP)})

    def before_request(self, request: Request) -> Skip | None:
        if request.is_trusted or not self._judge.closed:
            return None
        name = self._judge.closed_pattern(_patterns(request.url, request))
        return Skip(Reason.TRAP, f"{name} yields nothing new", name) if name else None

    def after_page(self, result: Result) -> Iterator[Request | Notice]:
        request, page = result.request, result.page
        if page.role is Role.PROBE:
            if page.status == 200 and any(counts_on(request.url, link) for link in page.links):
                self._judge.note_endless(_patterns(request.url, request)[0], _bulk(result))
        elif result.is_page and (url := web_url(request.url)):
            if result.is_novel:
                self._count_novel(url, request)
            else:
                yield from self._count_repetition(url, result)
                yield from self._probe_far_ahead(request)

    def _count_novel(self, url: str, request: Request) -> None:
        # A list of links has no text of its own, and proves its worth by where it leads.
        for proven in filter(None, (url, None if request.is_trusted else request.referrer)):
            for name in self._judge.count_novel(_patterns(proven, request)):
                self._rules.withdraw(name)
                self._frontier.requeue(name)

    def _count_repetition(self, url: str, result: Result) -> Iterator[Notice]:
        if result.page.text is None or (result.page.status or 0) >= 400:
            return  # A dead end feeds nothing.
        patterns = _patterns(url, result.request)
        for name in self._judge.count_repetition(patterns, url, result.novelty, _bulk(result)):
            self._rules.put(Rule(Reason.TRAP, name, [], self._judge.examples(name)))
            yield Notice("trap", f"{name} yields nothing new, as at {url}")

    def _probe_far_ahead(self, request: Request) -> Iterator[Request]:
        url = far_ahead(request.url, request.referrer) if request.referrer else None
        if url and self._judge.is_due_for_a_probe(_patterns(request.url, request)[0]):
            yield Request(url, Role.PROBE, request.seed_id, request.seed)


def _patterns(url: str, request: Request) -> list[Pattern]:
    """The pages of another tool's archive have no seed."""
    return patterns_of(url, web_url(request.seed or "") or url)


def _bulk(result: Result) -> Bulk:
    return Bulk(len(result.page.text or ""), len(result.analysis.outlinks.assets))
