"""A file server on loopback that breaks its answers, and a relay that does so to any other."""

import socket
import socketserver
import threading
import zlib
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler


@contextmanager
def _serving(handler):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


class Files:
    """``cut`` is given the offset of each answer, and returns that at which it is to break."""

    def __init__(self):
        self.files, self.requests = {}, []
        self.cut = lambda start: None
        self.refusals = []
        self.has_ranges = self.has_etags = self.has_lengths = True

    def gets(self, path):
        return [start for method, name, start in self.requests if (method, name) == ("GET", path)]

    def answer(self, handler):
        path, asked = handler.path.partition("?")[0], handler.headers["Range"]
        start = int(asked[6:-1]) if asked else 0
        self.requests.append((handler.command, path, start))
        if self.refusals or path not in self.files:
            return handler.send_error(self.refusals.pop(0) if self.refusals else 404)
        data, start = self.files[path], start * self.has_ranges
        handler.send_response(206 if start else 200)
        if start:
            handler.send_header("Content-Range", f"bytes {start}-{len(data) - 1}/{len(data)}")
        if self.has_lengths:
            handler.send_header("Content-Length", len(data) - start)
        if self.has_etags:
            handler.send_header("ETag", f'"{zlib.crc32(data)}"')
        handler.end_headers()
        if handler.command == "GET":
            handler.wfile.write(data[start : self.cut(start)])
        return None


@contextmanager
def serving_files():
    files = Files()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            with suppress(OSError):
                files.answer(self)

        do_HEAD = do_GET  # noqa: N815

        def log_message(self, *_):
            pass

    with _serving(Handler) as port:
        files.origin = f"http://127.0.0.1:{port}"
        yield files


@contextmanager
def cutting_relay(port, limits):
    """Provide a port and the requests that came. ``limits`` has the bytes that each answer gets."""
    requests, limits = [], iter(limits)

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)) as server:
                requests.append(request := self.request.recv(2**16))
                server.sendall(request.replace(b"\r\n", b"\r\nConnection: close\r\n", 1))
                with server.makefile("rb") as answer:
                    self.request.sendall(answer.read(next(limits, -1)))

    with _serving(Relay) as own_port:
        yield own_port, requests
