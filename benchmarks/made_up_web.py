"""Any number of hosts on loopback addresses, each an endless tree of small, distinct pages.

It runs on a thread of the benchmark, and notes when each request came.
"""

import asyncio
import random
import resource
import threading
import time
from collections import defaultdict
from contextlib import contextmanager
from dataclasses import dataclass, field

from tests.support.running import unused_port

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstv" for vowel in "aeiou"]
_WORDS = [first + second for first in _SYLLABLES for second in _SYLLABLES]
_MISSING = b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n"


@dataclass
class Web:
    hosts: int
    links_per_page: int = 10
    pages_per_host: int = 10**12
    latency: float = 0
    stalled: int = 0
    """So many hosts never answer."""
    keeps_log: bool = False
    paragraphs: int = 3
    """Each has 40 words, or 200 bytes."""
    pages_served: int = 0
    log: dict[str, list[tuple[float, float]]] = field(default_factory=lambda: defaultdict(list))
    """For each host, when each request came and when it was answered."""

    @property
    def addresses(self) -> list[str]:
        return [f"127.1.{number // 250}.{number % 250 + 1}" for number in range(self.hosts)]

    def answer(self, address: str, target: bytes) -> bytes:
        if not (name := target[1:] or b"0").isdigit():
            return _MISSING
        self.pages_served += 1
        first = int(name) * self.links_per_page + 1
        children = range(first, min(first + self.links_per_page, self.pages_per_host))
        words = random.Random(f"{address} {name}").choices(_WORDS, k=40 * self.paragraphs)
        starts = range(0, len(words), 40)
        paragraphs = "".join(f"<p>The {' '.join(words[n : n + 40])}.</p>" for n in starts)
        links = "".join(f'<li><a href="/{child}">Page {child}</a>' for child in children)
        title = " ".join(words[:4])
        body = f"<title>{title}</title><article>{paragraphs}</article><nav>{links}</nav>".encode()
        head = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: %d\r\n\r\n"
        return head % len(body) + body


class _Connection(asyncio.Protocol):
    def __init__(self, web: Web, silent: set[str]) -> None:
        self._web, self._silent = web, silent

    def connection_made(self, transport) -> None:
        self._transport, self._address = transport, transport.get_extra_info("sockname")[0]

    def data_received(self, request: bytes) -> None:
        if self._address not in self._silent:
            reply = (self._reply, request.split()[1], time.monotonic())
            asyncio.get_running_loop().call_later(self._web.latency, *reply)

    def _reply(self, target: bytes, received_at: float) -> None:
        answer = self._web.answer(self._address, target)
        if self._web.keeps_log:
            self._web.log[self._address].append((received_at, time.monotonic()))
        self._transport.write(answer)


@contextmanager
def serving(web: Web):
    """Provide the URLs of the hosts."""
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 20_000), most_files))
    loop, port, silent = asyncio.new_event_loop(), unused_port(), set(web.addresses[: web.stalled])
    listening = loop.create_server(lambda: _Connection(web, silent), web.addresses, port)
    server = loop.run_until_complete(listening)
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    try:
        yield [f"http://{address}:{port}/" for address in web.addresses]
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        server.close()
