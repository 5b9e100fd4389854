"""Who may talk to the review server, and what its page may do.

Other users of the machine can reach the loopback address, and so can any site that is open in the
browser. The token keeps out both. The Host check stops a name that was rebound to this address,
and the Origin check a form that is sent from elsewhere.

Archived pages are served below a path with a key of its own, which opens nothing else. Their
policy lets them load only from below that path.
"""

import re
import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Any port will do, since a tunnel may change it.
_LOOPBACK_HOST = re.compile(r"(?:127\.0\.0\.1|localhost|\[::1\])(?::\d+)?", re.IGNORECASE)
# Archived text reaches the page only as text nodes. Should that ever slip, nothing runs or loads.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
    " base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
    " require-trusted-types-for 'script'"
)
_HEADERS = {
    "X-DNS-Prefetch-Control": "off",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
# No script runs in it, so the shared origin serves only the review page, to measure the frame.
_REPLAY_POLICY = (
    "sandbox allow-same-origin; default-src 'none'; style-src {root} data: 'unsafe-inline';"
    " img-src {root} data:; font-src {root} data:; media-src {root} data:; frame-src {root};"
    " base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
)


class Guard:
    def __init__(self, app: ASGIApp, token: str, replay_root: str) -> None:
        self._app = app
        self._token = token.encode()
        self._replay_root = replay_root

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS | {"Content-Security-Policy": policy})
            await send(message)

        request = Request(scope)
        refusal = self._refusal(request)
        policy = _POLICY if refusal else self._policy(request)
        app = PlainTextResponse(refusal, 403) if refusal else self._app
        await app(scope, receive, send_with_headers)

    def _policy(self, request: Request) -> str:
        root = f"http://{request.headers['host']}{self._replay_root}"
        if self._is_replay(request):
            return _REPLAY_POLICY.format(root=root)
        # A file of the program is served without the token, and must not tell the key.
        return f"{_POLICY}; frame-src {root}" if request.scope["path"] == "/" else _POLICY

    def _is_replay(self, request: Request) -> bool:
        start = request.scope["path"][: len(self._replay_root)].encode(errors="replace")
        return secrets.compare_digest(start, self._replay_root.encode())

    def _refusal(self, request: Request) -> str | None:
        host = request.headers.get("host", "")
        if not _LOOPBACK_HOST.fullmatch(host):
            return "The review page answers only as 127.0.0.1 or localhost."
        if request.headers.get("origin") not in (None, f"http://{host}"):
            return "The review page takes no requests from other sites."
        is_program = request.scope["path"].startswith("/static/")  # It holds no data.
        token = request.query_params.get("token", "").encode(errors="replace")
        if not (
            is_program or self._is_replay(request) or secrets.compare_digest(token, self._token)
        ):
            return "Open the whole address that `crawlsift review` printed, with its token."
        return None
