"""The stop that a page may make in the browser, between its analysis and its record."""

import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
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
from crawlsift.features.browser.cookies import KeepCookies
from crawlsift.features.browser.policy import RenderPolicy
from crawlsift.features.browser.renderer import Renderer
from crawlsift.features.browser.subresources import (
    LiveSubresources,
    Subresource,
    block_all,
    serve_from_archive,
)
from crawlsift.fetch.cookies import Cookie
from crawlsift.media import may_be_html
from crawlsift.options.declarations import Options
from crawlsift.options.settings import need_to_render
from crawlsift.page import Role
from crawlsift.rendering import Rendering
from crawlsift.request import Request
from crawlsift.store.collection import Collection
from crawlsift.urls import is_http, route_of, split
from crawlsift.wire.codings import decode_body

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
        self._renderer.allows_post = self._options.browser_post
        learns = self._options.browser == "auto"
        return self._stage(serve, wakeup, learns=learns, keep_cookies=source.add_cookies)

    def offline(
        self, collection: Collection | None, wakeup: Wakeup
    ) -> AbstractContextManager["BrowserStage"]:
        serve = partial(serve_from_archive, collection) if collection else block_all
        self._renderer.allows_post = collection is not None  # Nothing is sent, and it may be there.
        return self._stage(serve, wakeup, learns=False)

    @contextmanager
    def _stage(
        self,
        serve: Serve,
        wakeup: Wakeup,
        *,
        learns: bool,
        keep_cookies: KeepCookies = lambda _: None,
    ) -> Iterator["BrowserStage"]:
        with self._renderer:
            need = None if learns else need_to_render(self._options)
            yield BrowserStage(self._renderer, serve, keep_cookies, wakeup, need)


class BrowserStage:
    """A page's analysis as it came costs a hundredth of rendering it, and decides on that."""

    def __init__(
        self,
        renderer: Renderer,
        serve: Serve,
        keep_cookies: KeepCookies,
        wakeup: Wakeup,
        need: RenderingNeed | None,
    ) -> None:
        """Pages with at least this ``need`` are rendered. Without one, each host's is learnt."""
        self._renderer, self._serve, self._wakeup = renderer, serve, wakeup
        self._keep_cookies = keep_cookies
        self._need = need
        self._policy: Callable[[str], RenderPolicy] = lru_cache(10_000)(lambda _: RenderPolicy())
        self._reserved: set[WorkItem] = set()
        self._unrendered: deque[WorkItem] = deque()
        self._in_browser: dict[Future[Rendering], WorkItem] = {}
        self._static: dict[WorkItem, Analysis] = {}
        self._asked: SimpleQueue[Subresource] = SimpleQueue()
        self._cookies: SimpleQueue[Sequence[Cookie]] = SimpleQueue()
        self._reloads: dict[str, Future[Capture | None]] = {}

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
            network = partial(self._ask, item.capture)
            future = self._renderer.submit(item.capture, network, self._cookies.put)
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
        # In this order, so that each has the cookies that were set before it.
        rendered = [future for future in self._in_browser if future.done()]
        asked = [self._asked.get() for _ in range(self._asked.qsize())]
        for _ in range(self._cookies.qsize()):
            self._keep_cookies(self._cookies.get())
        self._serve(asked)
        for future in rendered:
            page, rendering = self._in_browser.pop(future), future.result()
            if self._was_a_gate(page):
                self._static.pop(page, None)
                page.capture, page.analysis = replace(page.capture, role=Role.PROBE), None
                yield page
                continue
            shown = WorkItem(_rendering_capture(page.capture, rendering), is_new=True)
            page.capture, page.analysis = replace(page.capture, rendering=rendering), None
            # In the archive a rendering follows its page. But a page that is archived already
            # must not be committed as rendered before its rendering is.
            yield from (page, shown) if page.is_new else (shown, page)

    def _was_a_gate(self, page: WorkItem) -> bool:
        """Whether the server had another page once this one had set a cookie and reloaded.

        It is then asked for again, once, so that the page which replays is the real one.
        """
        reload = self._reloads.pop(page.capture.record_id, None)
        if not (reload and reload.done() and not reload.cancelled() and page.request):
            return False
        answer = reload.result()
        is_first_try = page.is_new and page.request.may_be_page and not page.request.attempts
        return bool(is_first_try and answer and _content(answer) != _content(page.capture))

    def _should_render(self, capture: Capture, static: Analysis) -> bool:
        if route_of(capture.url):  # Its markup is that of all routes.
            return static.rendering_need is not RenderingNeed.NONE
        if self._need is None:
            return self._policy(split(capture.url).host).should_render(static)
        return static.rendering_need >= self._need

    def _ask(self, page: Capture, request: Request) -> Future[Capture | None]:
        """Runs on the browser's thread."""
        subresource = Subresource(request, page, Future())
        if request.role is Role.PROBE:
            self._reloads[page.record_id] = subresource.answer
        self._asked.put(subresource)
        self._wakeup.call()
        return subresource.answer


def _content(capture: Capture) -> bytes:
    return decode_body(capture.headers, capture.body).data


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
