"""Running the app."""

import socket

import uvicorn
from fastapi import FastAPI

from handcue.errors import UsageError, reason
from handcue.web import limits
from handcue.web.guard import is_loopback

_SHORTEST_TOKEN = 12


def listen(host: str, port: int, token: str | None) -> socket.socket:
    """Take the port now, so that a failure is told before anything claims to be running."""
    if not token and not is_loopback(host):
        raise UsageError(f"serving on {host} needs a token: set HANDCUE_TOKEN, or pass --token")
    if token and not (len(token) >= _SHORTEST_TOKEN and token.isascii() and token.isprintable()):
        raise UsageError(f"a token has at least {_SHORTEST_TOKEN} plain characters")
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise UsageError(f"cannot listen on {host} port {port}: {reason(error)}") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def server_for(app: FastAPI) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        # The access log would record tokens.
        access_log=False,
        log_level="error",
        ws_max_size=limits.FRAME_BYTES,
        ws_per_message_deflate=False,
        limit_concurrency=8 * limits.STREAMS,
        timeout_graceful_shutdown=2,
    )
    return uvicorn.Server(config)
