"""A fetcher for another URL scheme, and a reader for another media type: Gopher (RFC 1436).

Run it as `python gopher.py gopher://gopher.example/`.
"""

import socket
import sys
from urllib.parse import quote, unquote_to_bytes, urlsplit

from crawlsift import Document, Resource, crawl

MENU = "application/x-gopher-menu"


class GopherFetcher:
    schemes = ("gopher",)

    def fetch(self, url, *, timeout, max_size):
        parts = urlsplit(url)
        kind, selector = parts.path[1:2] or "1", unquote_to_bytes(parts.path[2:])
        if not selector.decode(errors="replace").isprintable():
            raise OSError("a selector holds no control characters")
        with socket.create_connection((parts.hostname, parts.port or 70), timeout) as connection:
            connection.sendall(selector + b"\r\n")
            with connection.makefile("rb") as answer:
                body = answer.read(max_size + 1)
        return Resource(body, {"0": "text/plain", "1": MENU}.get(kind, "application/octet-stream"))


class MenuReader:
    media_types = (MENU,)

    def read(self, body, *, charset):
        lines = (line.split("\t") for line in body.decode(errors="replace").splitlines())
        items = [line for line in lines if len(line) >= 4 and line[0]]
        links = [
            f"gopher://{host}:{port}/{label[0]}{quote(selector)}"
            for label, selector, host, port, *_ in items
            if label[0] != "i"
        ]
        return Document("\n".join(label[1:] for label, *_ in items), links=links)


if __name__ == "__main__":
    for page in crawl(sys.argv[1:], extensions=[GopherFetcher(), MenuReader()], delay=0.2):
        print(page.url, page.lang, page.detail or len(page.text or ""))
