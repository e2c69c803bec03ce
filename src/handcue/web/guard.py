"""Keeps other sites and other machines out."""

import ipaddress
import secrets
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

TOKEN_COOKIE = "handcue-token"
_HEADERS = {
    "content-security-policy": "default-src 'self'; img-src 'self' blob: data:; media-src blob:",
    "x-frame-options": "DENY",
    "cross-origin-resource-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cache-control": "no-store",
}


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    return False


class Guard:
    """Without a token only loopback names are served, which stops DNS rebinding. With one, every request needs it."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_hardened(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        if scope["type"] == "lifespan" or not (refusal := self._refusal(HTTPConnection(scope))):
            await self._app(scope, receive, send_hardened)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await JSONResponse({"error": refusal[1]}, refusal[0])(scope, receive, send_hardened)

    def _refusal(self, connection: HTTPConnection) -> tuple[int, str] | None:
        headers, path = connection.headers, connection.scope["path"]
        host = headers.get("host", "")
        try:
            name = urlsplit(f"//{host}").hostname or ""
        except ValueError:
            return 400, "the Host header is malformed"
        if not self._token and not is_loopback(name):
            return 403, "this server answers only to localhost"
        foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site") and path != "/"
        if foreign or headers.get("origin") not in (None, f"http://{host}", f"https://{host}"):
            return 403, "requests from other sites are refused"
        if self._token and path != "/health":
            bearer = headers.get("authorization", "").removeprefix("Bearer ")
            offered = (bearer, connection.query_params.get("token", ""), connection.cookies.get(TOKEN_COOKIE, ""))
            if not any(secrets.compare_digest(token.encode(), self._token.encode()) for token in offered):
                return 401, "a token is needed: send Authorization: Bearer TOKEN, or open /?token=TOKEN"
        return None
