"""Sites for the judge, and a server for them that knows POST and ranges."""

import mimetypes
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

PACKAGES = Path(__file__).with_name("node_modules")
_TYPES = {"": "text/html", ".md": "text/markdown", ".m4s": "video/iso.segment"}


class Visit(NamedTuple):
    """What a visitor does on one page."""

    path: str
    shows: str
    """Words that the page shows once it has done everything."""
    clicks: tuple[str, ...] = ()


@dataclass(frozen=True)
class Exhibit:
    """A small site in the folder of its name. A file is text, bytes, a Path or a function."""

    name: str
    visits: list[Visit]
    files: dict = field(default_factory=dict)
    scripted: str | None = None
    """A pattern for the URLs that only running its scripts can reveal."""
    has_modules: bool = False


class Hosted(NamedTuple):
    origins: list[str]
    seeds: list[str]
    visits: list[tuple[Exhibit, str, Visit]]
    """Each with its URL."""
    flags: tuple[str, ...] = ()


class Answer(NamedTuple):
    body: bytes | str
    headers: tuple[tuple[str, str], ...] = ()
    status: int = 200


@contextmanager
def hosted(exhibits: list[Exhibit]) -> Iterator[Hosted]:
    """Two origins serve the same files. In a text, OTHER stands for the second."""
    files = {f"/{each.name}/{path}": file for each in exhibits for path, file in each.files.items()}
    with serving(files) as home, serving(files) as other:
        texts = {path: file for path, file in files.items() if isinstance(file, str)}
        files.update({path: text.replace("OTHER", other) for path, text in texts.items()})
        yield Hosted(
            [home, other],
            [f"{home}/{each.name}/" for each in exhibits],
            [
                (each, f"{home}/{each.name}/{visit.path}", visit)
                for each in exhibits
                for visit in each.visits
            ],
        )


@contextmanager
def serving(files: dict[str, str | bytes | Path | Callable]) -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler, bind_and_activate=False) as server:
        server.files, server.request_queue_size = files, 128
        server.server_bind()
        server.server_activate()
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


class _Handler(BaseHTTPRequestHandler):
    """It closes each connection, so that nothing answers once the server has stopped."""

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, *_):
        pass

    def do_GET(self):
        path = self.path.partition("?")[0]
        self.body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        file = self.server.files.get(path, Answer("no such file", status=404))
        file = file(self) if callable(file) else file
        suffix = Path(path).suffix
        kind = _TYPES.get(suffix) or mimetypes.types_map.get(suffix, "application/octet-stream")
        if isinstance(file, Path):
            self._send_file(file, kind)
            return
        body, headers, status = file if isinstance(file, Answer) else Answer(file)
        body = body.encode() if isinstance(body, str) else body
        self._send_head(status, {"Content-Type": kind, **dict(headers)}, len(body))
        self.wfile.write(b"" if self.command == "HEAD" else body)

    do_HEAD = do_POST = do_GET  # noqa: N815

    def _send_file(self, path, kind):
        size = path.stat().st_size
        start, end, headers = 0, size, {"Content-Type": kind, "Accept-Ranges": "bytes"}
        if wanted := re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers["Range"] or ""):
            start, end = int(wanted[1]), min(size, int(wanted[2] or size) + 1)
            headers["Content-Range"] = f"bytes {start}-{end - 1}/{size}"
        self._send_head(206 if wanted else 200, headers, end - start)
        if self.command != "HEAD" and end > start:
            with path.open("rb") as file:
                self.connection.sendfile(file, start, end - start)

    def _send_head(self, status, headers, length):
        self.send_response(status)
        if headers["Content-Type"].startswith("text/"):
            headers["Content-Type"] += "; charset=utf-8"
        for name, value in {**headers, "Content-Length": length}.items():
            self.send_header(name, value)
        self.end_headers()
