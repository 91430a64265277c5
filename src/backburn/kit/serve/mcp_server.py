"""Sessions behind the MCP SDK's own server, over streamable HTTP or stdio."""

import asyncio
import logging
import os
import threading
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import IO, Any

import anyio
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect
from starlette.responses import JSONResponse
from starlette.routing import Route
from starlette.types import ASGIApp

from backburn import __version__
from backburn.kit.serve import mcp_tools
from backburn.kit.serve.listening import stopping_by
from backburn.kit.serve.sessions import Session, Sessions

PATH = "/mcp"
SPARE_CONNECTIONS = 32  # beyond the cap, for clients that list the tools or wait for a place
LEAVING = (anyio.BrokenResourceError, anyio.ClosedResourceError, ClientDisconnect)


def mcp_server(sessions: Sessions) -> Server:
    served = sessions.served
    tools = mcp_tools.list_tools(sessions)

    @asynccontextmanager
    async def lifespan(_: Server) -> AsyncIterator[tuple[Session, ThreadPoolExecutor]]:
        # A thread of its own keeps a session's calls in order, and a slow one out of others' way.
        session, thread = Session(sessions), ThreadPoolExecutor(max_workers=1)
        try:
            yield session, thread
        finally:
            thread.submit(session.close)
            thread.shutdown(wait=False)

    instructions = "\n\n".join(filter(None, [mcp_tools.HOW_TO_START, served.instructions]))
    server = Server(served.name, __version__, instructions, lifespan=lifespan)

    @server.list_tools()
    async def list_tools() -> list[types.Tool]:
        return tools

    # The environment forgives more than its schemas do, and its refusals say what would work.
    @server.call_tool(validate_input=False)
    async def call_tool(name: str, arguments: dict[str, Any]) -> types.CallToolResult:
        session, thread = server.request_context.lifespan_context
        call = thread.submit(mcp_tools.call_tool, served, session, name, arguments)
        return await asyncio.wrap_future(call)

    return server


def mcp_app(sessions: Sessions) -> ASGIApp:
    logging.getLogger("mcp.server.streamable_http").addFilter(_is_a_fault)
    manager = StreamableHTTPSessionManager(
        mcp_server(sessions),
        json_response=True,
        session_idle_timeout=sessions.idle_seconds,
        max_sessions=sessions.limit + SPARE_CONNECTIONS,
    )
    routes = [
        Route(PATH, manager.asgi_app),
        Route("/health", lambda _: JSONResponse({"status": "healthy"})),
    ]
    return Starlette(routes=routes, lifespan=lambda _: manager.run())


def _is_a_fault(record: logging.LogRecord) -> bool:
    """The SDK can log a traceback when a client merely leaves."""
    return not (record.exc_info and isinstance(record.exc_info[1], LEAVING))


@contextmanager
def private_stdio() -> Iterator[tuple[IO[str], IO[str]]]:
    """Take stdin and stdout for good, so that an environment cannot read or garble messages."""
    # Not closed: its reader may be blocked in it until the process ends.
    requests = os.fdopen(os.dup(0), encoding="utf-8", errors="replace")
    with open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), 0)
    with suppress(BrokenPipeError), os.fdopen(os.dup(1), "w", encoding="utf-8") as replies:
        os.dup2(2, 1)
        yield requests, replies


def serve_stdio(
    sessions: Sessions, requests: IO[str], replies: IO[str], on_ready: Callable[[], None]
) -> None:
    """Until the client closes its end, or Ctrl-C or SIGTERM."""

    async def serve() -> None:
        loop = asyncio.get_running_loop()
        lines: asyncio.Queue[str] = asyncio.Queue()

        def put(line: str) -> None:
            with suppress(RuntimeError):  # the loop has closed
                loop.call_soon_threadsafe(lines.put_nowait, line)

        def read() -> None:
            for line in requests:
                put(line)
            put("")

        async def until_the_end() -> AsyncIterator[str]:
            while line := await lines.get():
                yield line

        # The SDK's own reader cannot be interrupted, so Ctrl-C would wait for another line.
        threading.Thread(target=read, daemon=True).start()
        server = mcp_server(sessions)
        with stopping_by(lambda: put("")):
            on_ready()
            async with stdio_server(until_the_end(), anyio.wrap_file(replies)) as streams:
                await server.run(*streams, server.create_initialization_options())

    try:
        asyncio.run(serve())
    except* (BrokenPipeError, anyio.BrokenResourceError):
        pass  # the client has gone
