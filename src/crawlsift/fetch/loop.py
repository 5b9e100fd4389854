"""The event loop under the HTTP fetcher."""

import selectors
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue

import pycurl

_LONGEST_SLEEP = 0.2

_SELECTOR_EVENTS = {
    pycurl.POLL_IN: selectors.EVENT_READ,
    pycurl.POLL_OUT: selectors.EVENT_WRITE,
    pycurl.POLL_INOUT: selectors.EVENT_READ | selectors.EVENT_WRITE,
}


class CurlLoop:
    """Drives libcurl's multi interface, and runs callbacks from other threads on its own."""

    def __init__(
        self,
        on_done: Callable[[pycurl.Curl, int, str], None],
        on_tick: Callable[[], None],
        on_crash: Callable[[Exception], None],
    ) -> None:
        self._on_done, self._on_tick, self._on_crash = on_done, on_tick, on_crash
        self._calls: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._timer_at: float | None = None
        self._stopping = False
        self._thread = threading.Thread(target=self._run, name="crawlsift-fetch", daemon=True)

    def start(self, *, max_connections: int) -> None:
        self._selector = selectors.DefaultSelector()
        self._bell, self._bell_push = socket.socketpair()
        self._bell_push.setblocking(False)
        self._selector.register(self._bell, selectors.EVENT_READ)
        self._multi = pycurl.CurlMulti()
        self._multi.setopt(pycurl.M_SOCKETFUNCTION, self._watch_socket)
        self._multi.setopt(pycurl.M_TIMERFUNCTION, self._set_timer)
        # The first only trims idle connections as transfers end; the second makes room at once.
        self._multi.setopt(pycurl.M_MAXCONNECTS, max_connections)
        self._multi.setopt(pycurl.M_MAX_TOTAL_CONNECTIONS, max_connections)
        self._thread.start()

    def stop(self) -> None:
        self._stopping = True
        self.call_soon(lambda: None)
        self._thread.join()
        for resource in (self._multi, self._selector, self._bell, self._bell_push):
            resource.close()

    def call_soon(self, call: Callable[[], None]) -> None:
        self._calls.put(call)
        with suppress(OSError):  # The bell is ringing already, or a look-up has outlasted it.
            self._bell_push.send(b"\0")

    def add(self, handle: pycurl.Curl) -> None:
        self._multi.add_handle(handle)

    def _run(self) -> None:
        while not self._stopping:
            try:
                self._step()
            except Exception as error:  # noqa: BLE001
                self._on_crash(error)

    def _step(self) -> None:
        sleep = _LONGEST_SLEEP
        if self._timer_at is not None:
            sleep = min(sleep, self._timer_at - time.monotonic())
        for key, events in self._selector.select(sleep):
            if key.fileobj is self._bell:
                self._bell.recv(4096)
                continue
            readable = pycurl.CSELECT_IN if events & selectors.EVENT_READ else 0
            writable = pycurl.CSELECT_OUT if events & selectors.EVENT_WRITE else 0
            self._multi.socket_action(key.fd, readable | writable)
        while not self._calls.empty():
            self._calls.get()()
        if self._timer_at is not None and self._timer_at <= time.monotonic():
            self._timer_at = None
            self._multi.socket_action(pycurl.SOCKET_TIMEOUT, 0)
        _, succeeded, failed = self._multi.info_read()
        for handle, code, message in (*((handle, 0, "") for handle in succeeded), *failed):
            self._multi.remove_handle(handle)
            self._on_done(handle, code, message)
        self._on_tick()

    def _watch_socket(self, what: int, descriptor: int, *_: object) -> None:
        with suppress(KeyError, RuntimeError):
            self._selector.unregister(descriptor)
        if what in _SELECTOR_EVENTS:
            self._selector.register(descriptor, _SELECTOR_EVENTS[what])

    def _set_timer(self, milliseconds: int) -> None:
        self._timer_at = None if milliseconds < 0 else time.monotonic() + milliseconds / 1000
