"""The cookies that a page's scripts set. Requests are sent by libcurl, whose jar must have them."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from crawlsift.capture import Capture
from crawlsift.fetch.cookies import Cookie, cookies_set_by
from crawlsift.urls import is_http

KeepCookies = Callable[[Sequence[Cookie]], None]
"""Is called on the browser's thread, before the request that needs them is."""


class ScriptCookies:
    def __init__(self, keep: KeepCookies | None) -> None:
        self.read_jar: Callable[[], Awaitable[Sequence[Mapping[str, Any]]]] | None = None
        self._keep = keep
        self._from_servers: set[tuple[str, str]] = set()
        self._passed_on: dict[tuple[str, str, str], Cookie] = {}
        self._headers: dict[str, str] = {}
        self._turn = asyncio.Lock()

    def note_answer(self, capture: Capture) -> None:
        """libcurl has these already, and perhaps newer ones by now."""
        if capture.headers.get("set-cookie") and is_http(capture.url):
            cookies = cookies_set_by(capture.headers, capture.url, 0)
            self._from_servers.update((cookie.name, cookie.value) for cookie in cookies)

    async def before_request(self, origin: str, header: str) -> None:
        async with self._turn:
            if self._headers.get(origin, "") != header:
                self._headers[origin] = header
                await self.pass_on()

    async def pass_on(self) -> None:
        if self._keep is None or self.read_jar is None:
            return
        jar = {(c.domain, c.path, c.name): c for c in map(_cookie, await self.read_jar()) if c}
        own = {key: c for key, c in jar.items() if (c.name, c.value) not in self._from_servers}
        changed = [cookie for key, cookie in own.items() if self._passed_on.get(key) != cookie]
        deleted = [replace(c, expires_at=1) for key, c in self._passed_on.items() if key not in jar]
        self._passed_on = own
        if changed or deleted:
            self._keep([*changed, *deleted])


def _cookie(entry: Mapping[str, Any]) -> Cookie | None:
    cookie = Cookie(
        entry["domain"].lstrip(".").strip("[]"),
        entry["domain"].startswith("."),
        entry["path"],
        entry["name"],
        entry["value"],
        entry["secure"],
        entry["expires"] if entry["expires"] > 0 else None,
    )
    is_sound = cookie.name and f"{cookie.path}{cookie.name}{cookie.value}".isprintable()
    return cookie if is_sound else None
