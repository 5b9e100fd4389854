"""The routes of the review page. Those under /api are private, and may change in any release."""

import json
import secrets
import socket
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from importlib.resources import files
from pathlib import Path
from typing import Any, Self

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from crawlsift.errors import CrawlsiftError, UsageError
from crawlsift.features.review.guard import Guard
from crawlsift.features.review.query import Query
from crawlsift.features.review.service import NotFoundError, ReviewService

_LOOPBACK = "127.0.0.1"
# The system's own table is not to be trusted: on Windows it may call a script plain text.
_MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}

_Arguments = Mapping[str, Any]


class ReviewServer:
    """Listens from the moment it is entered, and answers while :meth:`run` runs."""

    def __init__(self, collection: Path, port: int = 0) -> None:
        self._service = ReviewService(collection)
        self._port = port
        self._token = secrets.token_urlsafe(18)
        config = uvicorn.Config(
            Guard(_application(self._service), self._token, self._service.replay_root),
            interface="asgi3",
            log_level="error",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=2,
        )
        self._server = uvicorn.Server(config)

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self._socket = stack.enter_context(_listen(self._port))
            stack.enter_context(self._service)
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    @property
    def url(self) -> str:
        return f"http://{_LOOPBACK}:{self._socket.getsockname()[1]}/?token={self._token}"

    def stray_labels(self) -> list[str]:
        return self._service.stray_labels()

    def run(self) -> None:
        self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        cause = (error.strerror or "").partition(" (")[0]
        raise CrawlsiftError(f"cannot listen on port {port}: {cause}; try another --port") from None
    # Or the body of each answer waits 40 ms for the acknowledgement of its head.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _application(service: ReviewService) -> Starlette:
    replay = service.replay_root
    routes = [
        _route("GET /", lambda _: _static_file("index.html")),
        _route("GET /static/{name}", lambda given: _static_file(given["name"])),
        _route("GET /api/status", lambda _: service.status()),
        _route("GET /api/pages", lambda given: service.find(Query.parse(given))),
        _route("GET /api/pages/{id}", lambda given: service.detail(given["id"])),
        _route("GET /api/pages/{id}/screenshot", lambda given: _screenshot(service, given)),
        _route("GET /api/pages/{id}/thumbnail", lambda given: _thumbnail(service, given)),
        _route("GET /api/pages/{id}/gaps", lambda given: service.gaps(given["id"])),
        _route("GET /api/seeds", lambda given: service.seeds(given.get("from", "0"))),
        _route("GET /api/matches", lambda given: service.matches(Query.parse(given))),
        _route("POST /api/verdicts", service.judge_all),
        _route(f"GET {replay}{{id}}", lambda given: _replayed(service, given)),
        _route(f"GET {replay}{{id}}/{{use}}/{{name}}", lambda given: _resource(service, given)),
        _route("POST /api/listings", lambda given: service.listings(given.get("ids"))),
        _route(
            "POST /api/labels", lambda given: service.label(given, group=given.get("group") is True)
        ),
        _route("POST /api/undo", lambda _: service.undo()),
    ]
    return Starlette(routes=routes, exception_handlers={CrawlsiftError: _failure})


def _route(signature: str, answer: Callable[[_Arguments], object]) -> Route:
    method, path = signature.split()

    async def endpoint(request: Request) -> Response:
        given = _json_object(await request.body()) if method == "POST" else request.query_params
        result = await run_in_threadpool(answer, {**given, **request.path_params})
        if isinstance(result, Response):
            return result
        return Response(json.dumps(result), media_type="application/json")

    return Route(path, endpoint, methods=[method])


def _json_object(body: bytes) -> _Arguments:
    try:
        given = json.loads(body)
    except (ValueError, RecursionError):
        given = None
    if not isinstance(given, dict):
        raise UsageError("the request's body must be a JSON object")
    return given


def _static_file(name: str) -> Response:
    for file in files("crawlsift.features.review").joinpath("static").iterdir():
        if file.name == name:
            return Response(file.read_bytes(), media_type=_MEDIA_TYPES.get(Path(name).suffix))
    raise NotFoundError("no such file")


def _screenshot(service: ReviewService, given: _Arguments) -> Response:
    image, media_type = service.screenshot(given["id"], given.get("name", ""))
    return Response(image, media_type=media_type)


def _thumbnail(service: ReviewService, given: _Arguments) -> Response:
    image, media_type = service.thumbnail(given["id"])
    return Response(image, media_type=media_type)


def _replayed(service: ReviewService, given: _Arguments) -> Response:
    with service.replay(given["id"], in_small=given.get("as") == "thumbnail") as replay:
        served = replay.page(as_sent=given.get("as") == "sent")
    return Response(served.content, served.status, media_type=served.media_type)


def _resource(service: ReviewService, given: _Arguments) -> Response:
    with service.replay(given["id"]) as replay:
        served = replay.resource(given["use"], given["name"])
    return Response(served.content, served.status, media_type=served.media_type)


def _failure(_: Request, error: Exception) -> Response:
    is_misuse = isinstance(error, UsageError)
    status = 404 if isinstance(error, NotFoundError) else 400 if is_misuse else 409
    return PlainTextResponse(str(error).encode(errors="replace"), status)
