"""A real HTTP server that sends exactly the bytes that a test tells it to."""

import socketserver
import threading
import time
from contextlib import suppress
from dataclasses import dataclass

HANG_UP = object()
"""In a reply that is given in pieces, this ends the connection."""

PROSE = (
    "The river rises in the hills above the village and takes three days to reach the sea."
    " Mills once stood along its whole length, and their weirs still shape the stream."
)


def reply(body=b"", status=200, media_type="text/html; charset=utf-8", **headers):
    """Headers are spelled ``Retry_After="3"``; None leaves one out."""
    body = body.encode() if isinstance(body, str) else body
    fields = {"Content_Type": media_type, "Content_Length": len(body), **headers}
    lines = (f"{n.replace('_', '-')}: {v}\r\n" for n, v in fields.items() if v is not None)
    return f"HTTP/1.1 {status} Status\r\n{''.join(lines)}\r\n".encode() + body


def html(*links, title="The river", head="", body=""):
    anchors = "".join(f'<a href="{link}">more</a> ' for link in links)
    return (
        f"<!doctype html><html><head><title>{title}</title>{head}</head>"
        f"<body><article><p>{PROSE}</p>{body}</article><nav>{anchors}</nav></body></html>"
    )


def page(*links, **parts):
    return reply(html(*links, **parts))


def redirect(location, status=302, **headers):
    return reply(status=status, Location=location, **headers)


def text_file(text):
    return reply(text, media_type="text/plain")


def chunked(body, size, *, finished=True, **headers):
    pieces = (body[start : start + size] for start in range(0, len(body), size))
    framed = b"".join(b"%x\r\n%s\r\n" % (len(piece), piece) for piece in pieces)
    framed += b"0\r\n\r\n" if finished else b""
    return reply(framed, Content_Length=None, Transfer_Encoding="chunked", **headers)


def in_turn(*replies):
    """Give each reply once, and the last one from then on."""
    remaining = list(replies)
    return lambda _: remaining.pop(0) if len(remaining) > 1 else remaining[0]


def silence(_):
    time.sleep(60)
    return [HANG_UP]


@dataclass
class Request:
    target: str
    headers: dict
    raw: bytes
    client_port: int
    received_at: float
    body: bytes = b""
    answered_at: float | None = None


class Site(socketserver.ThreadingTCPServer):
    """A route is a reply, an iterable of its pieces, or a function from the request to either."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(
        self,
        routes,
        *,
        address="127.0.0.1",
        name=None,
        default=None,
        tls=None,
        is_soft=False,
        clock=None,
    ):
        super().__init__((address, 0), _Handler)
        self.routes = dict(routes)
        self.default = default or reply("no such page", 404, "text/plain")
        self.tls = tls
        self.is_soft = is_soft
        """Whether the default also answers a crawl's made-up URL."""
        self.now = clock.time if clock else time.monotonic
        self.requests = []
        self.port = self.server_address[1]
        self.host = f"{name or address}:{self.port}"
        self.origin = f"{'https' if tls else 'http'}://{self.host}"
        self.url = f"{self.origin}/"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    @property
    def targets(self):
        """What was asked for, in order, but for what every crawl asks."""
        routine = ("/robots.txt", "/.well-known/tdmrep.json", "/sitemap.xml")
        targets = (request.target for request in self.requests)
        return [
            target for target in targets if target not in routine and "no-such-page" not in target
        ]

    def requests_for(self, target):
        return [request for request in self.requests if request.target == target]


class _Handler(socketserver.BaseRequestHandler):
    def handle(self):
        with suppress(OSError):
            tls = self.server.tls
            connection = tls.wrap_socket(self.request, server_side=True) if tls else self.request
            with connection, connection.makefile("rb") as incoming:
                while (request := self._read(incoming)) and self._answer(request, connection):
                    pass

    def _read(self, incoming):
        raw = b""
        while not raw.endswith(b"\r\n\r\n"):
            if not (line := incoming.readline()):
                return None
            raw += line
        first, *lines = raw.decode("latin-1").strip().split("\r\n")
        headers = {name.lower(): value for name, value in (line.split(": ", 1) for line in lines)}
        now, body = self.server.now(), incoming.read(int(headers.get("content-length", 0)))
        return Request(first.split()[1], headers, raw, self.client_address[1], now, body)

    def _answer(self, request, connection):
        self.server.requests.append(request)
        answer = self.server.routes.get(request.target, self.server.default)
        if "no-such-page" in request.target and not self.server.is_soft:
            answer = reply("no such page", 404, "text/plain")
        answer = answer(request) if callable(answer) else answer
        for piece in [answer] if isinstance(answer, bytes) else answer:
            if piece is HANG_UP:
                return False
            request.answered_at = self.server.now()
            connection.sendall(piece)
        return True
