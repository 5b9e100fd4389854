"""A real browser for tests, and networks that answer it from memory."""

import re
import shutil
from concurrent.futures import Future
from importlib.util import find_spec
from urllib.parse import urlsplit

from crawlsift.capture import Capture
from crawlsift.features.browser.renderer import Renderer
from crawlsift.request import Request
from crawlsift.wire.head import parse_response
from tests.support.needs import require
from tests.support.server import PROSE, reply

ORIGIN = "http://site.test"
ARTICLE = f"<article><h1>The river</h1>{f'<p>{PROSE}</p>' * 8}</article>"


def require_browser():
    require(find_spec("playwright"), "Playwright is not installed: pip install '.[browser]'")
    require(shutil.which("chromium"), "chromium is not on PATH")


def new_renderer(**options):
    defaults = {"executable": None, "user_agent": "tester", "timeout": 60, "close_popups": True}
    return Renderer(**defaults | options)


def capture_of(message, url=f"{ORIGIN}/"):
    """Take a whole reply as bytes, or just its HTML as text."""
    response = parse_response(reply(message) if isinstance(message, str) else message)
    return Capture(
        record_id="test",
        url=url,
        status=response.status,
        headers=response.headers,
        body=response.body,
    )


def javascript(source, **headers):
    return reply(source, media_type="text/javascript", **headers)


class Routes:
    """A Network. A route is a reply, or a future that the test settles; the rest is blocked.

    Nothing shows that a worker is still starting. So until the ``awaited`` targets have been asked
    for, a request for ``/hold`` goes unanswered, which keeps the page from counting as at rest.
    """

    def __init__(self, routes=(), *, awaited=()):
        self.routes = dict(routes)
        self.requests = []
        self._awaited = set(awaited)
        self._hold = Future()

    def __call__(self, request):
        if request.url.endswith("/hold"):
            return self._hold
        self.requests.append(request)
        self._awaited.discard(urlsplit(request.url).path)
        if not (self._awaited or self._hold.done()):
            self._hold.set_result(None)
        route = self.find(request.url.removeprefix(ORIGIN))
        if isinstance(route, Future):
            return route
        answer = Future()
        answer.set_result(route and capture_of(route, request.url))
        return answer

    def find(self, target):
        return self.routes.get(target)

    @property
    def targets(self):
        return [request.url.removeprefix(ORIGIN) for request in self.requests]


def render(renderer, page, network=None):
    return renderer.submit(capture_of(page), network or Routes()).result()


def reported(rendering, name):
    """Return what a page's script wrote into ``document.documentElement.dataset``."""
    root = re.search(r"<html[^>]*>", rendering.dom)[0]
    match = re.search(f' data-{name}="([^"]*)"', root)
    return match and match[1]


def no_network(_: Request) -> Future[Capture | None]:
    blocked: Future[Capture | None] = Future()
    blocked.set_result(None)
    return blocked
