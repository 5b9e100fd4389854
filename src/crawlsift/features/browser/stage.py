"""The stop that a page may make in the browser, between its analysis and its record."""

import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from functools import lru_cache, partial
from queue import SimpleQueue

from crawlsift.analysis.pipeline import needs_parser
from crawlsift.analysis.result import Analysis, RenderingNeed
from crawlsift.capture import Capture
from crawlsift.engine.fetch_source import FetchSource
from crawlsift.engine.wakeup import Wakeup
from crawlsift.engine.work import WorkItem
from crawlsift.features.browser.policy import RenderPolicy
from crawlsift.features.browser.renderer import Renderer
from crawlsift.features.browser.subresources import (
    LiveSubresources,
    Subresource,
    block_all,
    serve_from_archive,
)
from crawlsift.media import may_be_html
from crawlsift.options.declarations import Options
from crawlsift.options.settings import need_to_render
from crawlsift.page import Role
from crawlsift.rendering import Rendering
from crawlsift.request import Request
from crawlsift.store.collection import Collection
from crawlsift.urls import is_http, split

_PAGES_AT_ONCE = 2
# Enough to keep the browser busy, and few enough that a crash repeats little.
_MOST_PAGES = 2 * _PAGES_AT_ONCE

Serve = Callable[[Iterable[Subresource]], None]


class Browser:
    """A job's browser. Making one raises at once if there is none to be had."""

    def __init__(self, options: Options, *, close_popups: bool) -> None:
        """``close_popups`` is the job's default."""
        self._options = options
        self._renderer = Renderer(
            executable=str(options.browser_path) if options.browser_path else None,
            user_agent=options.user_agent,
            timeout=options.timeout,
            close_popups=close_popups if options.close_popups is None else options.close_popups,
            pages_at_once=_PAGES_AT_ONCE,
        )
        self._renderer.check_available()

    def live(self, source: FetchSource, wakeup: Wakeup) -> AbstractContextManager["BrowserStage"]:
        serve = LiveSubresources(source).serve
        return self._stage(serve, wakeup, learns=self._options.browser == "auto")

    def offline(
        self, collection: Collection | None, wakeup: Wakeup
    ) -> AbstractContextManager["BrowserStage"]:
        serve = partial(serve_from_archive, collection) if collection else block_all
        return self._stage(serve, wakeup, learns=False)

    @contextmanager
    def _stage(self, serve: Serve, wakeup: Wakeup, *, learns: bool) -> Iterator["BrowserStage"]:
        with self._renderer:
            need = None if learns else need_to_render(self._options)
            yield BrowserStage(self._renderer, serve, wakeup, need)


class BrowserStage:
    """A page's analysis as it came costs a hundredth of rendering it, and decides on that."""

    def __init__(
        self, renderer: Renderer, serve: Serve, wakeup: Wakeup, need: RenderingNeed | None
    ) -> None:
        """Pages with at least this ``need`` are rendered. Without one, each host's is learnt."""
        self._renderer, self._serve, self._wakeup = renderer, serve, wakeup
        self._need = need
        self._policy: Callable[[str], RenderPolicy] = lru_cache(10_000)(lambda _: RenderPolicy())
        self._reserved: set[WorkItem] = set()
        self._unrendered: deque[WorkItem] = deque()
        self._in_browser: dict[Future[Rendering], WorkItem] = {}
        self._static: dict[WorkItem, Analysis] = {}
        self._asked: SimpleQueue[Subresource] = SimpleQueue()

    @property
    def has_room(self) -> bool:
        return len(self._reserved) + len(self._in_browser) < _MOST_PAGES

    @property
    def is_idle(self) -> bool:
        return not (self._reserved or self._unrendered or self._in_browser)

    def reserve(self, item: WorkItem) -> bool:
        capture, request = item.capture, item.request
        # Neither a canary nor the answer to HEAD is rendered.
        is_wanted = not item.is_new or (
            request and request.role is capture.role and is_http(request.url)
        )
        may_be_page = capture.role in (None, Role.PAGE, Role.FILE, Role.PROBE)
        if (
            is_wanted
            and may_be_page
            and may_be_html(capture.headers.media_type)
            and needs_parser(capture)
        ):
            self._reserved.add(item)
        return item in self._reserved

    def take(self, item: WorkItem) -> bool:
        assert item.analysis is not None
        if item not in self._reserved:
            if static := self._static.pop(item, None):
                self._policy(split(item.capture.url).host).observe(static, item.analysis)
            return False
        self._reserved.remove(item)
        if self._should_render(item.capture, item.analysis):
            future = self._renderer.submit(item.capture, partial(self._ask, item.capture))
            self._in_browser[future] = item
            self._wakeup.watch(future)
            if self._need is None:
                self._static[item] = item.analysis
        else:
            self._unrendered.append(item)
            self._wakeup.call()
        return True

    def poll(self) -> Iterator[WorkItem]:
        while self._unrendered:
            yield self._unrendered.popleft()
        self._serve([self._asked.get() for _ in range(self._asked.qsize())])
        for future in [future for future in self._in_browser if future.done()]:
            page, rendering = self._in_browser.pop(future), future.result()
            shown = WorkItem(_rendering_capture(page.capture, rendering), is_new=True)
            page.capture, page.analysis = replace(page.capture, rendering=rendering), None
            # In the archive a rendering follows its page. But a page that is archived already
            # must not be committed as rendered before its rendering is.
            yield from (page, shown) if page.is_new else (shown, page)

    def _should_render(self, capture: Capture, static: Analysis) -> bool:
        if self._need is None:
            return self._policy(split(capture.url).host).should_render(static)
        return static.rendering_need >= self._need

    def _ask(self, page: Capture, request: Request) -> Future[Capture | None]:
        """Runs on the browser's thread."""
        subresource = Subresource(request, page, Future())
        self._asked.put(subresource)
        self._wakeup.call()
        return subresource.answer


def _rendering_capture(page: Capture, rendering: Rendering) -> Capture:
    """Return a rendering as something to archive and to record in its own right."""
    return Capture(
        record_id=uuid.uuid4().urn,
        url=page.url,
        fetched_at=datetime.now(UTC),
        role=Role.RENDERING,
        seed=page.seed,
        discovery=page.discovery,
        refers_to=page.id,
        rendering=rendering,
    )
