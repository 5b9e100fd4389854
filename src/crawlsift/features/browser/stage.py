"""The stop that a page may make in the browser, between its download and the archive."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import replace
from functools import lru_cache

from crawlsift.analysis.pipeline import needs_parser
from crawlsift.analysis.result import Analysis, RenderingNeed
from crawlsift.capture import Capture
from crawlsift.engine.workers import AnalysisPool
from crawlsift.features.browser.policy import RenderPolicy
from crawlsift.jobs.browsing import PAGES_AT_ONCE, Browsing, rendering_capture
from crawlsift.jobs.crawl.browser_network import BrowserNetwork
from crawlsift.jobs.crawl.fetched import Fetched
from crawlsift.media import may_be_html
from crawlsift.page import Role
from crawlsift.rendering import Rendering
from crawlsift.urls import is_http, split

# Enough to keep the browser busy, and few enough that a crash repeats little.
_MOST_PAGES = 2 * PAGES_AT_ONCE


class RenderStage:
    """Each page is analysed as it came, which costs a hundredth of rendering, to decide on that."""

    def __init__(
        self,
        browsing: Browsing,
        network: BrowserNetwork,
        pool: AnalysisPool,
        *,
        renders_all: bool,
        ring: Callable[[object], None],
    ) -> None:
        self._browsing = browsing
        self._network = network
        self._pool = pool
        self._renders_all = renders_all
        self._ring = ring
        self._watch: Callable[[str], RenderPolicy] = lru_cache(10_000)(lambda _: RenderPolicy())
        self._undecided: deque[tuple[Fetched, Future[list[Analysis]]]] = deque()
        self._in_browser: dict[Future[Rendering], Fetched] = {}
        self._static: dict[str, Analysis] = {}

    def __len__(self) -> int:
        return len(self._undecided) + len(self._in_browser)

    @property
    def has_room(self) -> bool:
        return len(self) < _MOST_PAGES

    def offer(self, fetched: Fetched) -> bool:
        """Take a capture if it may be a page."""
        is_page = fetched.task is not None and fetched.task.role in (
            Role.PAGE,
            Role.FILE,
            Role.PROBE,
        )
        is_html = may_be_html(fetched.capture.headers.media_type) and is_http(fetched.capture.url)
        if not (is_page and is_html and needs_parser(fetched.capture)):
            return False
        future = self._pool.submit([fetched.capture])
        future.add_done_callback(self._ring)
        self._undecided.append((fetched, future))
        return True

    def advance(self) -> Iterator[Fetched]:
        """Answer the browser, and yield the pages that are through, each before its rendering."""
        while self._undecided and self._undecided[0][1].done():
            fetched, future = self._undecided.popleft()
            if self._should_render(fetched.capture, static := future.result()[0]):
                self._static[fetched.capture.id] = static
                self._in_browser[self._browsing.submit(fetched.capture, self._ring)] = fetched
            else:
                yield fetched
        self._network.serve(self._browsing.wishes())
        for rendered in [future for future in self._in_browser if future.done()]:
            fetched, rendering = self._in_browser.pop(rendered), rendered.result()
            yield fetched._replace(capture=replace(fetched.capture, rendering=rendering))
            yield Fetched(rendering_capture(fetched.capture, rendering), None)

    def learn(self, capture: Capture, analysis: Analysis) -> None:
        if static := self._static.pop(capture.id, None):
            self._watch(split(capture.url).host).observe(static, analysis)

    def _should_render(self, capture: Capture, static: Analysis) -> bool:
        if self._renders_all:
            return static.rendering_need is not RenderingNeed.NONE
        return self._watch(split(capture.url).host).should_render(static)
