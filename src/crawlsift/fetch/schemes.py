"""Sending each request to the fetcher for its URL's scheme."""

import threading
import uuid
from collections.abc import Iterable, Sequence
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

from crawlsift.capture import Capture, Failure, Reason, Truncation
from crawlsift.extensions import Fetcher
from crawlsift.fetch.cookies import Cookie
from crawlsift.fetch.http import HttpFetcher
from crawlsift.request import Request
from crawlsift.urls import is_http, split
from crawlsift.wire.head import Headers


class Fetchers:
    def __init__(self, http: HttpFetcher, others: Iterable[Fetcher], timeout: float) -> None:
        self._http = http
        self._others = {scheme: other for other in reversed([*others]) for scheme in other.schemes}
        self._timeout = timeout

    def add_cookies(self, cookies: Sequence[Cookie]) -> None:
        self._http.add_cookies(cookies)

    def submit(self, request: Request) -> Future[Capture]:
        if is_http(request.url):
            return self._http.submit(request)
        answer: Future[Capture] = Future()
        empty = Capture(
            record_id=uuid.uuid4().urn,
            url=request.url,
            fetched_at=datetime.now(UTC),
            role=request.role,
            seed=request.seed,
            discovery=request.discovery,
        )

        def conclude(capture: Capture) -> None:
            deadline.cancel()
            with suppress(InvalidStateError):
                answer.set_result(capture)

        # A thread cannot be ended, so one that overruns is only left behind.
        late = Failure(Reason.TIMEOUT, "the fetcher did not return in time")
        deadline = threading.Timer(2 * self._timeout, conclude, [replace(empty, failure=late)])
        deadline.daemon = True
        deadline.start()
        threading.Thread(target=lambda: conclude(self._fetch(request, empty)), daemon=True).start()
        return answer

    def _fetch(self, request: Request, empty: Capture) -> Capture:
        scheme, limit = split(request.url).scheme, request.max_body_size
        if scheme not in self._others:
            return replace(empty, failure=Failure(Reason.PROTOCOL, f"no fetcher for {scheme}"))
        try:
            resource = self._others[scheme].fetch(
                request.url, timeout=self._timeout, max_size=limit
            )
            return replace(
                empty,
                headers=Headers((("content-type", " ".join(resource.media_type.split())),)),
                body=bytes(resource.body[:limit]),
                truncated=Truncation.LENGTH if len(resource.body) > limit else None,
            )
        except TimeoutError as error:
            failure = Failure(Reason.TIMEOUT, str(error), transient=True)
        except ConnectionError as error:
            failure = Failure(Reason.CONNECT, str(error), transient=True)
        except Exception as error:  # noqa: BLE001
            failure = Failure(Reason.PROTOCOL, f"{type(error).__name__}: {error}")
        return replace(empty, failure=failure)
