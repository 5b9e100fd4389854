"""A small made-up site with the faults of real ones, served on the loopback address."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from string import Template

_SITE = Path(__file__).parent / "site"
_PLAIN_FILES = {
    "/robots.txt": "text/plain",
    "/sitemap.xml": "application/xml",
    "/style.css": "text/css",
    "/logo.svg": "image/svg+xml",
}
_ARTICLES = ("index", "tides", "lighthouse", "seals", "ferry", "logbook", "print", "storms")


@contextmanager
def serve_demo_site() -> Iterator[str]:
    """Serve the site meanwhile, and provide its URL."""
    with _Server(("127.0.0.1", 0), _Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


class _Server(ThreadingHTTPServer):
    has_throttled = False


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    server: _Server

    def do_GET(self) -> None:
        name = self.path.strip("/") or "index"
        if self.path in _PLAIN_FILES:
            self._send(200, self._read(name), _PLAIN_FILES[self.path])
        elif name == "ferry" and not self.server.has_throttled:
            self.server.has_throttled = True
            self._send(429, "Too many requests", "text/plain", {"Retry-After": "1"})
        elif name == "storms":
            page = self._in_template(name)
            self._send(200, page[: len(page) * 2 // 3], headers={"Content-Length": str(len(page))})
            self.close_connection = True
        elif name in _ARTICLES:
            self._send(200, self._in_template(name))
        elif name == "timetable":
            self._send(301, "", headers={"Location": "/ferry"})
        elif name == "webcam":
            self._send(200, self._read("challenge.html"))
        else:
            # Like many sites, this one says "not found" with either status.
            self._send(404 if name == "shop" else 200, self._in_template("missing"))

    def log_message(self, format: str, *args: object) -> None:  # noqa: A002
        """The crawl's own output is the show."""

    def _read(self, name: str) -> str:
        text = (_SITE / name).read_text(encoding="utf-8")
        return text.replace("$origin", f"http://127.0.0.1:{self.server.server_port}")

    def _in_template(self, name: str) -> str:
        """An article's file has its part of the head on the first line, and then its body."""
        head, _, body = self._read(f"{name}.html").partition("\n")
        return Template(self._read("template.html")).substitute(head=head, body=body)

    def _send(
        self,
        status: int,
        text: str,
        media_type: str = "text/html; charset=utf-8",
        headers: dict[str, str] | None = None,
    ) -> None:
        body = text.encode()
        self.send_response(status)
        fields = {"Content-Type": media_type, "Content-Length": str(len(body)), **(headers or {})}
        for name, value in fields.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
