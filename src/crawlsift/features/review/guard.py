"""Who may talk to the review server, and what its page may do.

Other users of the machine can reach the loopback address, and so can any site that is open in the
browser. The token keeps out both. The Host check stops a name that was rebound to this address,
and the Origin check a form that is sent from elsewhere.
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
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app = app
        self._token = token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(Request(scope))
        app = PlainTextResponse(refusal, 403) if refusal else self._app
        await app(scope, receive, send_with_headers)

    def _refusal(self, request: Request) -> str | None:
        host = request.headers.get("host", "")
        if not _LOOPBACK_HOST.fullmatch(host):
            return "The review page answers only as 127.0.0.1 or localhost."
        if request.headers.get("origin") not in (None, f"http://{host}"):
            return "The review page takes no requests from other sites."
        is_program = request.scope["path"].startswith("/static/")  # It holds no data.
        token = request.query_params.get("token", "").encode(errors="replace")
        if not (is_program or secrets.compare_digest(token, self._token)):
            return "Open the whole address that `crawlsift review` printed, with its token."
        return None
