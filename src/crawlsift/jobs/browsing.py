"""The browser as a job sees it: pages go in, and its requests come out on the job's own thread."""

import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from queue import SimpleQueue
from typing import TYPE_CHECKING, NamedTuple, Self

from crawlsift.capture import Capture
from crawlsift.options.declarations import Options
from crawlsift.page import Role
from crawlsift.rendering import Rendering

# Most runs have no browser, and start sooner without its modules and asyncio.
if TYPE_CHECKING:
    from crawlsift.features.browser.network import BrowserRequest

PAGES_AT_ONCE = 2


class Wish(NamedTuple):
    """A request of the browser, waiting for its answer."""

    request: "BrowserRequest"
    page: Capture
    answer: Future[Capture | None]

    def grant(self, capture: Capture | None) -> None:
        """Answer with a capture; None, or one that failed, blocks the request."""
        with suppress(InvalidStateError):  # The page has stopped waiting.
            self.answer.set_result(capture if capture and capture.failure is None else None)


class Browsing:
    def __init__(self, options: Options, *, close_popups: bool) -> None:
        """Raise at once if there is no browser. ``close_popups`` is the job's default."""
        from crawlsift.features.browser.renderer import Renderer

        self._renderer = Renderer(
            executable=str(options.browser_path) if options.browser_path else None,
            user_agent=options.user_agent,
            timeout=options.timeout,
            close_popups=close_popups if options.close_popups is None else options.close_popups,
            pages_at_once=PAGES_AT_ONCE,
        )
        self._renderer.check_available()
        self._wishes: SimpleQueue[Wish] = SimpleQueue()

    def __enter__(self) -> Self:
        self._renderer.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        self._renderer.__exit__(None, None, None)

    def submit(self, page: Capture, ring: Callable[[object], None]) -> Future[Rendering]:
        """``ring`` is called, on another thread, for each new wish and at the end."""
        future = self._renderer.submit(page, partial(self._wish, page, ring))
        future.add_done_callback(ring)
        return future

    def wishes(self) -> Iterator[Wish]:
        while not self._wishes.empty():
            yield self._wishes.get()

    def render(self, page: Capture, answer: Callable[[str], Capture | None]) -> Rendering:
        """Render one page now, answering its requests by URL."""
        bell: SimpleQueue[object] = SimpleQueue()
        future = self.submit(page, bell.put)
        while bell.get() is not future:
            for wish in self.wishes():
                wish.grant(answer(wish.request.url))
        return future.result()

    def _wish(
        self, page: Capture, ring: Callable[[object], None], request: "BrowserRequest"
    ) -> Future[Capture | None]:
        wish = Wish(request, page, Future())
        self._wishes.put(wish)
        ring(wish)
        return wish.answer


def rendering_capture(page: Capture, rendering: Rendering) -> Capture:
    """Return a rendering as something to archive and to record in its own right."""
    return Capture(
        record_id=uuid.uuid4().urn,
        url=page.url,
        fetched_at=datetime.now(UTC),
        role=Role.RENDERING,
        seed=page.seed,
        refers_to=page.id,
        rendering=rendering,
    )
