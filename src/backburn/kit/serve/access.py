"""Who may reach a server: its address, its token, and no web page."""

import hmac
import ipaddress
import re
from dataclasses import dataclass, field

from mcp.server.transport_security import RequestBodyLimitMiddleware
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from backburn.kit.errors import InputError
from backburn.kit.serve.served_env import LONGEST_MESSAGE

TOKEN_VARIABLE = "BACKBURN_TOKEN"
TOKEN = re.compile(r"[!-~]{16,}")
AUTHORITY = re.compile(r"(?:\[([^\]]+)\]|([^:]+))(?::\d+)?")


def is_loopback(host: str) -> bool:
    """No name is looked up: whoever owns one can point it anywhere."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


@dataclass(frozen=True)
class Access:
    host: str
    token: str | None = field(default=None, repr=False)
    allow_anyone: bool = False

    def __post_init__(self) -> None:
        if self.token is not None and not TOKEN.fullmatch(self.token):
            raise InputError(f"{TOKEN_VARIABLE}: give 16 or more ASCII characters, with no spaces")
        if not (is_loopback(self.host) or self.token or self.allow_anyone):
            raise InputError(
                f"--host {self.host}: other machines could reach it; "
                f"set {TOKEN_VARIABLE} to a secret, or give --allow-anyone"
            )

    def objection(self, path: str, headers: Headers) -> tuple[int, str] | None:
        """The status and the reason to turn a request away with, if there is one."""
        authority = headers.get("host", "")
        parts = AUTHORITY.fullmatch(authority)
        names_loopback = parts is not None and is_loopback(parts[1] or parts[2])
        origin = headers.get("origin")
        # Some WebSocket libraries send the server's own address as their origin.
        if origin is not None and not (names_loopback and origin == f"http://{authority}"):
            return 403, "Origin: web pages may not use this server"
        if self.token is None:
            if names_loopback or self.allow_anyone:
                return None
            return 403, "Host: this server answers only to a loopback address"
        scheme, _, given = headers.get("authorization", "").partition(" ")
        matches = hmac.compare_digest(given.strip().encode(), self.token.encode())
        if path == "/health" or (matches and scheme.lower() == "bearer"):
            return None
        return 401, "Authorization: send the server's token, as 'Bearer TOKEN'"

    def guard(self, app: ASGIApp) -> ASGIApp:
        limited = RequestBodyLimitMiddleware(app, LONGEST_MESSAGE)

        async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
            is_request = scope["type"] != "lifespan"
            found = self.objection(scope["path"], Headers(scope=scope)) if is_request else None
            if found is None:
                await limited(scope, receive, send)
            elif scope["type"] == "websocket":
                await send({"type": "websocket.close"})  # before the handshake, this is a 403
            else:
                status, reason = found
                challenge = {"WWW-Authenticate": "Bearer"} if status == 401 else None
                await JSONResponse({"detail": reason}, status, challenge)(scope, receive, send)

        return guarded
