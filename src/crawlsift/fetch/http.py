"""The HTTP fetcher: many transfers at once, on a thread of their own.

The thread never waits for whoever consumes the captures. A busy or paused caller starts no new
requests, and those under way finish instead of timing out.
"""

import threading
from collections import Counter, deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import partial
from typing import Self

import pycurl

from crawlsift.capture import Capture, Failure, Reason
from crawlsift.fetch.addresses import AddressBook, AddressGuard, Resolver, system_resolver
from crawlsift.fetch.chains import ChainRepair
from crawlsift.fetch.client import Client
from crawlsift.fetch.cookies import Cookie
from crawlsift.fetch.exchange import Exchange
from crawlsift.fetch.lenient import repeat_leniently
from crawlsift.fetch.loop import CurlLoop
from crawlsift.fetch.settings import ClientSettings
from crawlsift.request import Request
from crawlsift.urls import split

# Below the 256 open files that macOS grants a process by default.
MAX_CONNECTIONS = 200
# Hundreds of small sites can share one server, which feels their sum.
MAX_CONNECTIONS_PER_ADDRESS = 8
_MAX_LOOKUPS = 32


class HttpFetcher:
    """Fetches single URLs. Following redirects, and being polite, is up to the caller."""

    def __init__(
        self, settings: ClientSettings, guard: AddressGuard, resolver: Resolver = system_resolver
    ) -> None:
        self._client = Client(settings)
        self._guard = guard
        self._address_book = AddressBook(resolver)
        self._loop = CurlLoop(self._on_transfer_done, self._on_tick, self._on_crash)
        # An exchange passes through these in order.
        self._unresolved: deque[Exchange] = deque()
        self._resolving: set[Exchange] = set()
        self._waiting: deque[Exchange] = deque()
        self._running: dict[pycurl.Curl, Exchange] = {}
        self._load: Counter[str] = Counter()
        self._chains = ChainRepair(self._client, partial(self.submit, may_repair_chain=False))
        self._unfinished: set[Future[Capture]] = set()

    def __enter__(self) -> Self:
        self._loop.start(max_connections=MAX_CONNECTIONS)
        return self

    def __exit__(self, *_: object) -> None:
        """Abandon whatever is in flight."""
        self._loop.stop()
        for handle in self._running:
            handle.close()
        self._client.close()

    def submit(self, request: Request, *, may_repair_chain: bool = True) -> Future[Capture]:
        """Start a request. A failure to get a response is a capture too."""
        exchange = Exchange(request, self._client.settings, may_repair_chain=may_repair_chain)
        self._unfinished.add(exchange.future)
        exchange.future.add_done_callback(self._unfinished.discard)
        self._loop.call_soon(partial(self._accept, exchange))
        return exchange.future

    def add_cookies(self, cookies: Sequence[Cookie]) -> None:
        """Take up cookies that sites have set elsewhere, for all requests from now on."""
        self._loop.call_soon(partial(self._client.add_cookies, cookies))

    def _accept(self, exchange: Exchange) -> None:
        exchange.is_proxied = bool(self._client.proxies.for_url(exchange.request.url))
        addresses = self._address_book.recall(_hostname(exchange))
        if addresses is None:
            self._unresolved.append(exchange)
            self._start_lookups()
        else:
            self._admit(exchange, addresses, self._client.settings.timeout)

    def _start_lookups(self) -> None:
        while self._unresolved and len(self._resolving) < _MAX_LOOKUPS:
            exchange = self._unresolved.popleft()
            exchange.begin(self._client.settings.timeout)
            self._resolving.add(exchange)
            # A look-up cannot be cancelled, so its thread must not keep the process alive.
            threading.Thread(target=self._look_up, args=(exchange,), daemon=True).start()

    def _look_up(self, exchange: Exchange) -> None:
        hostname = _hostname(exchange)
        answer: Sequence[str] | Failure
        try:
            answer = self._address_book.look_up(hostname)
        except OSError as error:
            detail = f"cannot resolve {hostname}: {error.strerror or error}"
            # A resolver that has lost its network may well say that there is no such name.
            answer = Failure(Reason.DNS, detail, transient=True)
        self._loop.call_soon(partial(self._on_lookup_done, exchange, answer))

    def _on_lookup_done(self, exchange: Exchange, answer: Sequence[str] | Failure) -> None:
        if exchange not in self._resolving:
            return
        self._resolving.remove(exchange)
        if not isinstance(answer, Failure):
            self._admit(exchange, answer, exchange.seconds_left)
        elif exchange.is_proxied:
            # Behind a proxy, often only the proxy can resolve outside names.
            self._admit(exchange, (), self._client.settings.timeout)
        else:
            exchange.fail(answer)
        self._start_lookups()

    def _on_tick(self) -> None:
        for exchange in [late for late in self._resolving if late.seconds_left <= 0]:
            detail = f"no answer to the look-up of {_hostname(exchange)}"
            self._on_lookup_done(exchange, Failure(Reason.DNS, detail, transient=True))

    def _admit(self, exchange: Exchange, addresses: Sequence[str], seconds: float) -> None:
        hostname = _hostname(exchange)
        exchange.addresses = self._guard.permitted(hostname, addresses)
        # A proxy picks the address itself, so there every one of them must be permitted.
        needed = len(addresses) if exchange.is_proxied else 1
        if len(exchange.addresses) < needed:
            detail = f"{hostname} is at a private address; --allow-private permits that"
            exchange.fail(Failure(Reason.PRIVATE_ADDRESS, detail))
        elif self._has_room_for(exchange):
            self._start_transfer(exchange, seconds)
        else:
            self._waiting.append(exchange)

    def _has_room_for(self, exchange: Exchange) -> bool:
        return (
            len(self._running) < MAX_CONNECTIONS
            and self._load[_server(exchange)] < MAX_CONNECTIONS_PER_ADDRESS
        )

    def _start_transfer(self, exchange: Exchange, seconds: float) -> None:
        handle = self._client.take_handle(exchange.request.url)
        exchange.begin(seconds)
        self._client.aim(handle, exchange.request, exchange.addresses, seconds)
        exchange.listen_to(handle)
        self._running[handle] = exchange
        self._load[_server(exchange)] += 1
        self._loop.add(handle)

    def _on_transfer_done(self, handle: pycurl.Curl, code: int, message: str) -> None:
        exchange = self._running.pop(handle)
        self._load[server := _server(exchange)] -= 1
        if not self._load[server]:
            del self._load[server]
        exchange.peer = handle.getinfo(pycurl.PRIMARY_IP) or None
        exchange.latency = _latency(handle)
        lacks_issuer = self._chains.may_help(exchange, handle, code)
        self._client.give_back(handle)
        if lacks_issuer:
            self._on_a_thread(exchange, partial(self._repair_chain, code=code, message=message))
        elif exchange.is_too_sloppy_for_curl(code, message):
            self._on_a_thread(exchange, repeat_leniently)
        else:
            exchange.conclude(code, message)
        if next_up := next(filter(self._has_room_for, self._waiting), None):
            self._waiting.remove(next_up)
            self._start_transfer(next_up, self._client.settings.timeout)

    def _on_a_thread(
        self, exchange: Exchange, work: Callable[[Exchange, pycurl.Curl], None]
    ) -> None:
        handle = self._client.new_handle(exchange.request.url)
        self._client.aim(handle, exchange.request, exchange.addresses, exchange.seconds_left)
        threading.Thread(target=work, args=(exchange, handle), daemon=True).start()

    def _repair_chain(
        self, exchange: Exchange, handle: pycurl.Curl, code: int, message: str
    ) -> None:
        exchange.may_repair_chain = is_repaired = False
        try:
            is_repaired = self._chains.repair(exchange, handle)
        finally:
            if is_repaired:
                self._loop.call_soon(partial(self._accept, exchange))
            else:
                exchange.conclude(code, message)

    def _on_crash(self, error: Exception) -> None:
        """A defect on the thread must surface in the caller, not leave it waiting."""
        for future in list(self._unfinished):
            future.set_exception(error)


def _latency(handle: pycurl.Curl) -> float | None:
    """PRETRANSFER_TIME is taken after sending, and so too late if this thread is held up."""
    connected_at = max(map(handle.getinfo, (pycurl.CONNECT_TIME, pycurl.APPCONNECT_TIME)))
    first_byte_at: float = handle.getinfo(pycurl.STARTTRANSFER_TIME)
    return first_byte_at - connected_at if first_byte_at else None


def _hostname(exchange: Exchange) -> str:
    return split(exchange.request.url).hostname


def _server(exchange: Exchange) -> str:
    return min(exchange.addresses, default=_hostname(exchange))
