"""A visitor with Chromium, who shares no code with crawlsift's own browser."""

import hashlib
import re
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from playwright.sync_api import Browser, BrowserContext, Error, Frame, Page, sync_playwright

from tests.replay.hosting import Visit

_NO_OTHER_HOST = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
_BOUNDARY = re.compile(r"-+WebKitFormBoundary\w+")
# Whether Chromium asks for an icon does not depend on the page.
_NO_RESOURCE = re.compile(r"^blob:|/favicon\.ico$")
# Replay tools rewrite the other types.
_UNTOUCHED = ("image/png", "application/json", "video/iso.segment")
_LONGEST_VISIT = 90
_HAS_LOADED = "document.readyState === 'complete'"
_SCROLL = """async () => {
  const painted = () => new Promise((go) => requestAnimationFrame(() => setTimeout(go, 50)));
  for (let top = 0; top < Math.min(document.body.scrollHeight, 20000); top += innerHeight) {
    scrollTo({top, behavior: "instant"});
    await painted();
  }
}"""


class Resource(NamedTuple):
    url: str
    sent: str = ""
    """The body of a POST."""


@dataclass
class Sight:
    resources: dict[Resource, str | None] = field(default_factory=dict)
    """What was loaded, with a digest where a replay must have the same bytes."""
    text: str = ""
    screenshot: bytes | None = field(default=None, repr=False)


Content = Callable[[], Frame | None]
"""Finds the frame in which a page shows."""
Check = Callable[[Sight], bool]


@contextmanager
def chromium() -> Iterator[Browser]:
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=_NO_OTHER_HOST
        ) as browser,
    ):
        yield browser


def new_profile(browser: Browser, proxy: str | None = None) -> BrowserContext:
    return browser.new_context(
        viewport={"width": 1000, "height": 700},
        reduced_motion="reduce",
        proxy=proxy and {"server": proxy, "bypass": "<-loopback>"},
    )


class Visitor:
    """Opens one page, scrolls through it, clicks what it is told to, and notes what it gets."""

    def __init__(self, profile: BrowserContext, origins: list[str], patience: float) -> None:
        """It gives up on something after `patience` seconds without traffic."""
        self.page: Page = profile.new_page()
        self._patience = patience
        self._original = re.compile(f"(?:{'|'.join(map(re.escape, origins))})/[^#]*")
        self._sight = Sight()
        self._unread = []
        self._active_at = time.monotonic()
        self._deadline = self._active_at + _LONGEST_VISIT
        self.page.on("response", lambda response: self._unread.append(response))

    def look(self, content: Content, visit: Visit, is_done: Check, is_final: Check) -> Sight:
        """`is_done` is asked about resources and text, and then `is_final` about screenshots."""
        with self.page:
            if content() is None:
                return self._sight
            self._wait(lambda: content().evaluate(_HAS_LOADED), _LONGEST_VISIT)
            for selector in visit.clicks:
                if self._wait(lambda s=selector: content().locator(s).first.is_visible()):
                    with suppress(Error):
                        content().locator(selector).first.click()
            is_whole = self._wait(
                lambda: content().evaluate(_SCROLL) or is_done(self._read(content()))
            )
            self._wait(lambda: time.monotonic() > self._active_at + 0.3)
            self._wait(lambda: is_final(self._photograph(content())) or not is_whole)
        return self._sight

    def _wait(self, condition: Callable[[], object], patience: float | None = None) -> bool:
        started = time.monotonic()
        while True:
            # A frame that is navigating cannot be asked, and for a moment may not be there.
            with suppress(Error, AttributeError):
                if condition():
                    return True
            self._note_responses()
            last_chance = max(started, self._active_at) + (patience or self._patience)
            if time.monotonic() > min(last_chance, self._deadline):
                return False
            self.page.wait_for_timeout(50)

    def _photograph(self, frame: Frame) -> Sight:
        frame.evaluate("scrollTo({top: 0, behavior: 'instant'})")
        self.page.mouse.move(0, 0)
        self._sight.screenshot = self.page.screenshot(animations="disabled")
        return self._read(frame)

    def _read(self, frame: Frame) -> Sight:
        self._note_responses()
        self._sight.text = " ".join(_text_of(frame).split())
        return self._sight

    def _note_responses(self) -> None:
        responses, self._unread = self._unread, []
        for response in responses:
            request, original = response.request, self._original.search(response.url)
            sent = _BOUNDARY.sub("", (request.post_data_buffer or b"").decode("latin-1"))
            if not original or response.status >= 300 or _NO_RESOURCE.search(response.url):
                continue
            resource, digest = Resource(original[0], sent), None
            if resource not in self._sight.resources:  # A page may reload for ever.
                self._active_at = time.monotonic()
            if response.headers.get("content-type", "").startswith(_UNTOUCHED):
                with suppress(Error):
                    digest = hashlib.sha256(response.body()).hexdigest()
            self._sight.resources[resource] = digest


def _text_of(frame: Frame) -> str:
    own = frame.evaluate("document.body?.innerText ?? ''")
    inner = (child for child in frame.child_frames if not child.is_detached())
    return " ".join([own, *sorted(map(_text_of, inner))])
