"""Finding traps while pages come in, and keeping the crawl out of them."""

from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import partial

from crawlsift.analysis.volatile import CALENDAR_WORDS, WORD
from crawlsift.capture import Reason
from crawlsift.discovery import Hop
from crawlsift.events import Notice
from crawlsift.frontier.frontier import Frontier
from crawlsift.frontier.novelty import Novelty, words_of_url
from crawlsift.frontier.numbered_urls import Series, series_of
from crawlsift.frontier.plugin import Result, Skip
from crawlsift.frontier.plugins.invented_pages import InventedPage, Profile, with_invented_name
from crawlsift.frontier.plugins.trap_judge import TrapJudge
from crawlsift.frontier.plugins.trap_patterns import Pattern, patterns_of, shape_of
from crawlsift.page import Outcome, Role
from crawlsift.request import Request
from crawlsift.store.rules import Rule
from crawlsift.urls import domain_of, duplicate_key, split, web_url

_MOST_MEDIA_COUNTED = 4
_MOST_REMEMBERED = 100_000


_Reader = Callable[[Result], Iterator[Request]]
"""Reads the answer to a probe."""


class Traps:
    def __init__(self, frontier: Frontier) -> None:
        self._frontier, self._rules = frontier, frontier.collection.rules
        self._judge = TrapJudge({rule.name for rule in self._rules.of_kind(Reason.TRAP)})
        self._awaited: dict[str, _Reader] = {}
        self._invented_media: dict[str, InventedPage] = {}
        self._payloads: set[int] = set()

    def before_request(self, request: Request) -> Skip | None:
        if request.is_trusted or not self._judge.closed:
            return None
        name = self._judge.closed_pattern(_patterns(request.url, request))
        return Skip(Reason.TRAP, f"{name} yields nothing new", name) if name else None

    def after_page(self, result: Result) -> Iterator[Request | Notice]:
        request, page = result.request, result.page
        if page.role is Role.PROBE:
            if read := self._awaited.pop(request.key, None):
                yield from read(result)
        elif page.role in (Role.ASSET, Role.FILE):
            self._count_media(result)
        elif result.is_page and (url := web_url(request.url)):
            if result.is_novel:
                self._count_novel(url, request)
            elif page.text is not None and (page.status or 0) < 400 and not result.is_junk:
                yield from self._count_doubtful(url, result)

    def _count_novel(self, url: str, request: Request) -> None:
        self._count_real(url, request, has_words=True)
        if before := web_url(request.referrer or ""):
            self._judge.tally(shape_of(before)).listed += shape_of(before) != shape_of(url)
            # A list of links has no text of its own, and proves its worth by where it leads.
            if not request.is_trusted:
                self._count_real(before, request, has_words=True)

    def _count_real(self, url: str, request: Request, *, has_words: bool) -> None:
        for name in self._judge.count_real(_patterns(url, request), has_words=has_words):
            self._rules.withdraw(name)
            self._frontier.requeue(name)

    def _count_media(self, result: Result) -> None:
        """A picture or a file that arrives vouches for the page that named it."""
        request = result.request
        if not (result.page.ok and request.referrer and result.payload is not None):
            return
        if len(self._payloads) >= _MOST_REMEMBERED:
            self._payloads.clear()
        is_fresh = result.payload not in self._payloads
        self._payloads.add(result.payload)
        if invented := self._invented_media.pop(request.key, None):
            invented.note_media(request.url, is_fresh=is_fresh)
        elif web_url(request.referrer):
            others = self._judge.invented_pages(_patterns(request.referrer, request))
            is_explained = any(other.explains(request.url, is_fresh=is_fresh) for other in others)
            if (is_fresh or others) and not is_explained:
                self._count_real(request.referrer, request, has_words=False)

    def _count_doubtful(self, url: str, result: Result) -> Iterator[Request | Notice]:
        request = result.request
        patterns = _patterns(url, request)
        before = web_url(request.referrer or "")
        series = series_of(url, before) if before else None
        if series:
            for pattern in patterns:
                self._judge.tally(pattern.name).tips[series.direction] = series
        is_wasted = self._is_wasted(url, result, patterns)
        # Shapes that feed each other, as a calendar's days and weeks do, are one trap.
        feeders = _patterns(before, request)[:1] if before and is_wasted else []
        counted = list(dict.fromkeys([*patterns, *feeders]))
        was_open = self._judge.closed.isdisjoint(pattern.name for pattern in counted)
        requests = 1 + min(len(result.new_media), _MOST_MEDIA_COUNTED)
        if is_wasted and not series:
            requests *= 2  # Patience is for crossing gaps, and only a series has those.
        closing = self._judge.count_doubtful(counted, url, requests, is_wasted=is_wasted)
        for name in closing:
            self._rules.put(Rule(Reason.TRAP, name, [], list(self._judge.tally(name).examples)))
            yield Notice("trap", f"{name} yields nothing new, as at {url}")
        if closing and was_open:
            yield from self._look_past_the_gap(closing[0], result)
        if before and self._judge.claim_probe(patterns, series.direction if series else 0):
            yield from self._invent(result, patterns, series, before)

    def _is_wasted(self, url: str, result: Result, patterns: list[Pattern]) -> bool:
        invented = self._judge.invented_pages(patterns)
        if result.novelty is Novelty.NONE:
            words = set(WORD.findall((result.page.title or "").lower())) - CALENDAR_WORDS
            title = frozenset(filter(str.isalpha, words - words_of_url(url)))
            # Where titles are only the URL's words, the last of them tells the pages apart.
            name = "" if title or split(url).query else shape_of(url).rpartition("/")[2]
            return self._judge.is_common_title((domain_of(url), title, name)) or bool(invented)
        if result.novelty is Novelty.ECHO and self._judge.tally(patterns[0].name).is_a_list:
            return True  # The list has run out.
        profile = Profile.of(result) if invented else None
        return any(profile and not profile.has_more_than(page.profile) for page in invented)

    def _invent(
        self, result: Result, patterns: list[Pattern], series: Series | None, before: str
    ) -> Iterator[Request]:
        this_year = datetime.fromtimestamp(self._frontier.clock.time(), UTC).year
        url = (
            series.far_ahead(this_year)
            if series
            else with_invented_name(result.request.url, before)
        )
        if url:
            yield from self._probe(url, result, partial(self._read_invented, patterns, series))
        elif series:
            for pattern in patterns:
                self._judge.tally(pattern.name).has_an_end = True
        if series and result.novelty is Novelty.ECHO and (url := series.long_way_ahead()):
            yield from self._probe(url, result, partial(self._read_long_way, patterns, series))

    def _read_long_way(
        self, patterns: list[Pattern], series: Series, result: Result
    ) -> Iterator[Request]:
        """That page may be a real one. It is evidence only if it has nothing but its number."""
        if result.novelty in (Novelty.ECHO, Novelty.NONE):
            yield from self._read_invented(patterns, series, result)

    def _read_invented(
        self, patterns: list[Pattern], series: Series | None, result: Result
    ) -> Iterator[Request]:
        request, page = result.request, result.page
        if page.outcome is Outcome.SKIPPED:
            return
        is_endless = page.status == 200 and any(
            series.goes_on(request.url, link) if series else self._is_kin(link, patterns, request)
            for link in page.links
        )
        invented = InventedPage(request.url, Profile.of(result)) if is_endless else None
        for pattern in patterns:
            tally = self._judge.tally(pattern.name)
            tally.invented, tally.has_an_end = tally.invented or invented, not is_endless
        if invented is None:
            return
        one_of_each = {shape_of(url): url for url in result.new_media if web_url(url)}
        for url in list(one_of_each.values())[:_MOST_MEDIA_COUNTED]:
            self._invented_media[duplicate_key(url)] = invented
            yield result.link_to(url, Role.ASSET)

    def _is_kin(self, link: str, patterns: list[Pattern], request: Request) -> bool:
        """Whether a link is one more URL of these patterns."""
        return (
            web_url(link) is not None
            and not set(patterns).isdisjoint(_patterns(link, request))
            and not self._frontier.knows(duplicate_key(link))
        )

    def _look_past_the_gap(self, name: str, last: Result) -> Iterator[Request]:
        usual = frozenset(map(shape_of, (*last.page.links, *last.new_media)))
        for series in self._judge.tally(name).tips.values():
            for url in series.samples_ahead():
                yield from self._probe(url, last, partial(_read_sample, last.request, usual))

    def _probe(self, url: str, found_on: Result, read: _Reader) -> Iterator[Request]:
        source = found_on.request
        discovery = source.leads_to(Hop.INFERRED)
        probe = Request(url, Role.PROBE, source.seed_id, source.seed, discovery=discovery)
        is_allowed = self._frontier.scope.seeds[probe.seed_id].rules.probes
        if is_allowed and not self._frontier.knows(probe.key):
            self._awaited[probe.key] = read
            yield probe


def _read_sample(last: Request, usual_shapes: frozenset[str], result: Result) -> Iterator[Request]:
    """A sample that has more than the pages before the gap is asked for again, as a page."""
    shapes = map(shape_of, (*result.page.links, *result.new_media))
    if result.page.ok and (result.is_novel or not usual_shapes.issuperset(shapes)):
        url, depth = result.request.url, last.depth + 1
        page = Request(url, Role.PAGE, last.seed_id, last.seed, referrer_id=last.id, depth=depth)
        yield page._replace(discovery=last.leads_to(Hop.INFERRED, depth))


def _patterns(url: str, request: Request) -> list[Pattern]:
    """The pages of another tool's archive have no seed."""
    return patterns_of(url, web_url(request.seed or "") or url)
