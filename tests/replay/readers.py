"""ReplayWeb.page and pywb, each given an archive in the way that its manual says."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from html import escape
from pathlib import Path
from socket import create_connection
from urllib.parse import parse_qs, urlencode, urlsplit

from playwright.sync_api import Frame, Page

from tests.replay.hosting import PACKAGES, serving
from tests.support.running import unused_port

Opener = Callable[[Page, str], Callable[[], Frame | None]]
"""Goes to a URL, and returns what finds the frame that shows it."""

_BUNDLE = PACKAGES / ".reader"


def live(page: Page, url: str) -> Callable[[], Frame]:
    page.goto(url, wait_until="commit")
    return lambda: page.main_frame


@contextmanager
def replay_web_page(archive: Path) -> Iterator[Opener]:
    def embedding(request):
        [url] = parse_qs(urlsplit(request.path).query)["page"]
        return f"""<!doctype html><style>html, body {{height: 100%; margin: 0}}</style>
          <script src="/ui.js"></script><replay-web-page embed="replayonly"
          source="/{archive.name}" url="{escape(url)}"></replay-web-page>"""

    files = {"/ui.js": _BUNDLE / "ui.js", "/replay/sw.js": _BUNDLE / "sw.js"}
    with serving({"/": embedding, f"/{archive.name}": archive, **files}) as origin:

        def open_page(page, url):
            page.goto(f"{origin}/?{urlencode({'page': url})}")
            return lambda: next((frame for frame in page.frames if "mp_/http" in frame.url), None)

        yield open_page


@contextmanager
def pywb(archive: Path) -> Iterator[Opener]:
    commands, port = Path(os.environ["CRAWLSIFT_READERS"]), unused_port()
    with tempfile.TemporaryDirectory() as folder:
        for part in ("archive", "indexes"):
            Path(folder, "collections/c", part).mkdir(parents=True)
        Path(folder, "config.yaml").write_text(json.dumps({"framed_replay": False}))
        unpack = ["--unpack-wacz"] * (archive.suffix == ".wacz")
        adding = [commands / "wb-manager", "add", *unpack, "c", archive]
        subprocess.run(adding, cwd=folder, check=True, capture_output=True)
        with wayback(commands, folder, port):
            yield lambda page, url: live(page, f"http://127.0.0.1:{port}/c/{url}")


@contextmanager
def wayback(commands: Path, folder: Path | str, port: int) -> Iterator[None]:
    command = [commands / "wayback", "--bind", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL) as server:
        try:
            for _ in range(600):
                with suppress(ConnectionRefusedError), create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.1)
            yield
        finally:
            server.kill()


READERS = {"ReplayWeb.page": replay_web_page, "pywb": pywb}
