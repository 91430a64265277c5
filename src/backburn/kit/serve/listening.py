"""The socket, the HTTP server on it, and stopping cleanly."""

import errno
import signal
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import uvicorn
from starlette.types import ASGIApp

from backburn.kit.errors import InputError
from backburn.kit.serve.served_env import LONGEST_MESSAGE

BACKLOG = 2048
SHUTDOWN_SECONDS = 5
KEEP_ALIVE_SECONDS = 75  # longer than clients keep a connection, so none is closed as it is reused


def listen(host: str, port: int) -> socket.socket:
    address = "127.0.0.1" if host.lower() == "localhost" else host
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    try:
        listener = socket.create_server((address, port), family=family, backlog=BACKLOG)
    except (OSError, TypeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise InputError(
                f"--port {port}: it is in use; give another, or 0 for any free one"
            ) from error
        raise InputError(f"--host {host} --port {port}: cannot listen there: {error}") from error
    # Connections inherit it. Without it, each HTTP reply waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def http_server(app: ASGIApp) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        interface="asgi3",
        log_config=None,
        access_log=False,
        backlog=BACKLOG,
        ws_max_size=LONGEST_MESSAGE,
        ws_per_message_deflate=False,
        ws_ping_interval=None,  # a client that is busy with its model cannot answer pings
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
    )
    return uvicorn.Server(config)


def serve_http(app: ASGIApp, listener: socket.socket, on_ready: Callable[[], None]) -> None:
    """Until Ctrl-C or SIGTERM."""
    server = http_server(app)
    with stopping_by(lambda: setattr(server, "should_exit", True)):
        on_ready()
        server.run(sockets=[listener])


@contextmanager
def stopping_by(stop: Callable[[], object]) -> Iterator[None]:
    """Turn Ctrl-C and SIGTERM into a call, so that running episodes are still recorded."""
    before = {n: signal.signal(n, lambda *_: stop()) for n in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
