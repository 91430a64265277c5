"""`backburn serve`."""

import logging
import os
from contextlib import ExitStack
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from backburn.cli.incident_options import is_wildfire
from backburn.cli.options import Arguments
from backburn.cli.output import as_bad_input, mention_v1, stdout_to_stderr
from backburn.kit.errors import InputError

if TYPE_CHECKING:
    from backburn.kit.serve.served_env import ServedEnv

WILDFIRE = "backburn/Wildfire"
LOOPBACK, PORT = "127.0.0.1", 8000
WEEK = 7 * 24 * 60  # minutes

log = logging.getLogger("backburn.serve")


class Protocol(StrEnum):
    openenv = "openenv"
    mcp = "mcp"


class Transport(StrEnum):
    stdio = "stdio"
    http = "http"


def serve(
    env: Annotated[
        str | None,
        typer.Argument(help="A registered id, module:id or file.py:name. By default, a wildfire."),
    ] = None,
    protocol: Annotated[Protocol, typer.Option(help="What clients speak.")] = Protocol.openenv,
    transport: Annotated[
        Transport | None, typer.Option(help="For MCP: stdio, unless a host or a port is given.")
    ] = None,
    host: Annotated[
        str | None, typer.Option(help="The address to listen on.", show_default=LOOPBACK)
    ] = None,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="0 is any.", show_default=str(PORT))
    ] = None,
    arg: Arguments = None,
    max_incidents: Annotated[int, typer.Option(min=1, help="The most at once.")] = 128,
    idle_minutes: Annotated[float, typer.Option(help="Drop a session silent so long.")] = 30.0,
    allow_anyone: Annotated[
        bool, typer.Option("--allow-anyone", help="Serve other machines with no BACKBURN_TOKEN.")
    ] = False,
    evaluate: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Deal N hidden episodes, each once.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="A new file for --evaluate's scores.")] = None,
    seed: Annotated[
        int | None, typer.Option(min=0, help="--evaluate's seed. By default, a secret one.")
    ] = None,
) -> None:
    """Serve an environment to agents, over OpenEnv or MCP."""
    from backburn.kit.core.extras import require

    require("agents", "serving", "mcp", protocol.value)

    from backburn.kit.core.loading import parse_arguments
    from backburn.kit.serve import listening, mcp_server
    from backburn.kit.serve.access import TOKEN_VARIABLE, Access
    from backburn.kit.serve.evaluation import Evaluation
    from backburn.kit.serve.sessions import Sessions

    over_stdio = _over_stdio(protocol, transport, host is not None or port is not None)
    _check_numbers(idle_minutes, evaluate, out, seed)
    name, arguments = _choose(env, parse_arguments(arg))
    with ExitStack() as stack:
        if over_stdio:
            pipes = stack.enter_context(mcp_server.private_stdio())
        else:
            access = Access(host or LOOPBACK, os.environ.get(TOKEN_VARIABLE), allow_anyone)
            listener = listening.listen(access.host, PORT if port is None else port)
            stack.enter_context(listener)
        stack.enter_context(stdout_to_stderr())
        served = _open(name, arguments)
        evaluation = None
        if evaluate and out:
            evaluation = Evaluation(served, arguments, evaluate, out.expanduser(), seed)
        sessions = Sessions(served, max_incidents, 60 * idle_minutes, evaluation)
        stack.enter_context(sessions)
        _log_to_stderr()
        if env is None:
            mention_v1(name)
        announce = partial(log.info, "Serving %s over %s", name)
        if over_stdio:
            mcp_server.serve_stdio(sessions, *pipes, partial(announce, "MCP on stdio"))
            return
        url = listening.url_of(listener)
        if protocol is Protocol.mcp:
            app, where = mcp_server.mcp_app(sessions), f"MCP at {url}{mcp_server.PATH}"
        else:
            from backburn.kit.serve.openenv_server import openenv_app

            app, where = openenv_app(sessions), f"OpenEnv at {url}"
        listening.serve_http(access.guard(app), listener, partial(announce, where))


def _over_stdio(protocol: Protocol, transport: Transport | None, has_address: bool) -> bool:
    if transport is Transport.stdio and protocol is not Protocol.mcp:
        raise InputError("--transport stdio: only MCP has it; add --protocol mcp")
    if transport is Transport.stdio and has_address:
        raise InputError("--transport stdio: it has no address, so leave out --host and --port")
    return protocol is Protocol.mcp and transport is not Transport.http and not has_address


def _check_numbers(idle: float, evaluate: int | None, out: Path | None, seed: int | None) -> None:
    if not 0 < idle <= WEEK:
        raise InputError(f"--idle-minutes {idle:g}: give more than 0, and at most {WEEK} (a week)")
    if evaluate and out is None:
        raise InputError("--evaluate: name a file for the scores, as --out scores.json")
    if not evaluate and (out is not None or seed is not None):
        raise InputError("--out and --seed: they apply to --evaluate; give that too")


def _choose(env: str | None, arguments: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """The wildfire is served in its text view, unless another is asked for."""
    has_land = {"landscape", "scenario"} & set(arguments)
    name = env or (f"{WILDFIRE}-v0" if has_land else f"{WILDFIRE}-Hard-v0")
    return name, {"actions": "text", **arguments} if is_wildfire(name) else arguments


def _open(name: str, arguments: dict[str, Any]) -> "ServedEnv":
    import numpy as np
    from gymnasium.spaces import Box

    from backburn.kit.core.environment import env_factory
    from backburn.kit.core.failure import blaming
    from backburn.kit.serve.served_env import ServedEnv

    options = {"difficulty": Box(0, 1, (), np.float64)} if is_wildfire(name) else {}
    with as_bad_input(), blaming("making and resetting it", name):
        return ServedEnv(name, env_factory(name, arguments), options)


def _log_to_stderr() -> None:
    logging.basicConfig(format="%(message)s")
    log.setLevel(logging.INFO)
