"""ReplayWeb.page and pywb, each given an archive in the way that its manual says."""

import json
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from html import escape
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qs, urlencode, urlsplit

from playwright.sync_api import Error, Page

from tests.replay.hosting import PACKAGES, serving
from tests.replay.visitor import Content
from tests.support.pywb import wayback
from tests.support.running import unused_port

_BUNDLE = PACKAGES / ".reader"
_PYWB_SETTINGS = {"framed_replay": False, "proxy": {"coll": "c", "enable_banner": False}}


class Reader(NamedTuple):
    open: Callable[[Page, str], Content]
    proxy_for_modules: str | None = None
    """pywb's rewriting breaks JavaScript modules, but as a proxy it leaves scripts alone."""


def live(page: Page, url: str) -> Content:
    page.goto(url, wait_until="commit")
    return lambda: page.main_frame


@contextmanager
def replay_web_page(archive: Path) -> Iterator[Reader]:
    def embedding(request):
        [url] = parse_qs(urlsplit(request.path).query)["page"]
        return f"""<!doctype html><style>html, body {{height: 100%; margin: 0}}</style>
          <script src="/ui.js"></script><replay-web-page embed="replayonly"
          source="/{archive.name}" url="{escape(url)}"></replay-web-page>"""

    files = {"/ui.js": _BUNDLE / "ui.js", "/replay/sw.js": _BUNDLE / "sw.js"}
    with serving({"/": embedding, f"/{archive.name}": archive, **files}) as origin:

        def open_page(page, url):
            page.goto(f"{origin}/?{urlencode({'page': url})}")

            def content():
                return next((frame for frame in page.frames if "mp_/http" in frame.url), None)

            complaint = page.frame_locator("iframe").locator("wr-loader .has-text-danger")
            for _ in range(600):
                with suppress(Error):
                    if content() or complaint.count():
                        break
                    # On a busy machine its frame can load before its service worker is active.
                    if page.frame_locator("iframe").get_by_text("no such file").count():
                        page.reload()
                page.wait_for_timeout(100)
            return content

        yield Reader(open_page)


@contextmanager
def pywb(archive: Path) -> Iterator[Reader]:
    commands, port = Path(os.environ["CRAWLSIFT_READERS"]), unused_port()
    with tempfile.TemporaryDirectory() as folder:
        for part in ("archive", "indexes"):
            Path(folder, "collections/c", part).mkdir(parents=True)
        Path(folder, "config.yaml").write_text(json.dumps(_PYWB_SETTINGS))
        unpack = ["--unpack-wacz"] * (archive.suffix == ".wacz")
        adding = [commands / "wb-manager", "add", *unpack, "c", archive]
        subprocess.run(adding, cwd=folder, check=True, capture_output=True)
        with wayback(commands, folder, port):
            origin = f"http://127.0.0.1:{port}"
            yield Reader(lambda page, url: live(page, f"{origin}/c/{url}"), origin)


READERS = {"ReplayWeb.page": replay_web_page, "pywb": pywb}
