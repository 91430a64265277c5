"""Sessions behind OpenEnv's own server."""

import asyncio
import json
import uuid
from functools import partial
from typing import Any

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from pydantic import Field, model_validator
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from backburn.kit.serve.codec import Refusal, encode
from backburn.kit.serve.offline import offline_imports
from backburn.kit.serve.served_env import ServedEnv
from backburn.kit.serve.sessions import Session, Sessions

with offline_imports():
    from openenv.core import env_server as openenv
    from openenv.core.env_server.types import EnvironmentMetadata

API_VERSION = "1.0.0"  # of OpenEnv's standard, which its validator reads here
LONGEST_EPISODE_ID = 255
NO_TELEMETRY = {"auto_configure": False, "tracing": False, "metrics": False, "logs": False}


class Observation(openenv.Observation):
    observation: Any = Field(description="The Gymnasium observation")
    terminated: bool
    truncated: bool
    info: dict[str, Any]
    score: float | None = Field(description="The episode's score, once it is over")


class FirstObservation(Observation):
    instructions: str | None = Field(None, description="The rules, at a reset")


class State(openenv.State):
    instructions: str | None = Field(description="A system prompt, if the environment has one")
    tools: list[dict[str, Any]] = Field(description="The name, description and parameters of each")


class Environment(openenv.Environment):
    """OpenEnv makes one for each connection, and for each plain HTTP request."""

    SUPPORTS_CONCURRENT_SESSIONS = True

    def __init__(self, sessions: Sessions) -> None:
        super().__init__()
        self._served = sessions.served
        self._session = Session(sessions)
        self._episode_id: str | None = None

    def reset(self, episode_id: Any = None, **arguments: Any) -> Observation:
        name = str(uuid.uuid4()) if episode_id is None else episode_id
        if not isinstance(name, str) or len(name) > LONGEST_EPISODE_ID:
            raise Refusal(f"episode_id: give a string of at most {LONGEST_EPISODE_ID} characters")
        result = self._session.reset(arguments)
        self._episode_id = encode(name)
        if self._served.instructions:  # some clients never ask for the state
            return FirstObservation(
                **vars(_observation(result)), instructions=self._served.instructions
            )
        return _observation(result)

    def step(self, action: Any, **_: Any) -> Observation:
        return _observation(self._session.step(action.action))

    @property
    def state(self) -> State:
        return State(
            episode_id=self._episode_id,
            step_count=self._session.steps,
            instructions=self._served.instructions,
            tools=self._served.tools,
        )

    def get_metadata(self) -> EnvironmentMetadata:
        description = self._served.instructions or f"The Gymnasium environment {self._served.name}"
        return EnvironmentMetadata(name=self._served.name, description=description)

    def close(self) -> None:
        self._session.close()


def openenv_app(sessions: Sessions) -> ASGIApp:
    served = sessions.served
    server = openenv.HTTPEnvServer(
        partial(Environment, sessions),
        _action_class(served),
        FirstObservation,  # whose schema fits the later ones too
        state_cls=State,
        env_name=served.name,
        concurrency_config=openenv.ConcurrencyConfig(
            max_concurrent_envs=sessions.limit, session_timeout=sessions.idle_seconds
        ),
    )
    # FastAPI's pages of documentation load scripts from elsewhere.
    app = FastAPI(
        title=served.name,
        version=API_VERSION,
        docs_url=None,
        redoc_url=None,
        telemetry=NO_TELEMETRY,
    )
    app.add_exception_handler(Refusal, lambda _, why: JSONResponse({"detail": str(why)}, 400))
    app.add_exception_handler(RequestValidationError, _invalid)
    # POST /reset forgets its episode at once, which would waste one of an evaluation's.
    server.register_routes(app, mode="production" if sessions.evaluation else "simulation")
    return _minding_sockets(app, sessions.idle_seconds)


def _action_class(served: ServedEnv) -> type:
    """Not named Action, which verifiers takes for a server of MCP tools."""

    class Turn(openenv.Action):
        action: Any = Field(json_schema_extra=served.action_schema())

        @model_validator(mode="before")
        @classmethod
        def _take_a_bare_call(cls, given: Any) -> Any:
            """A client may pass on a model's own JSON, which the environment's parser can judge."""
            is_bare = isinstance(given, dict) and given.keys() - {"metadata"} != {"action"}
            return {"action": [given]} if is_bare and served.tools else given

    return Turn


def _observation(result: dict[str, Any]) -> Observation:
    reward = None if isinstance(result["reward"], str) else result["reward"]  # not finite
    done = result["terminated"] or result["truncated"]
    return Observation(**{**result, "reward": reward}, done=done)


def _invalid(_: Request, error: RequestValidationError) -> JSONResponse:
    """FastAPI's own reply repeats the input, and fails if that is NaN or no text."""
    faults = [{key: fault[key] for key in ("type", "loc", "msg")} for fault in error.errors()]
    return JSONResponse({"detail": encode(faults)}, 422)


def _minding_sockets(app: ASGIApp, seconds: float) -> ASGIApp:
    """OpenEnv would keep an idle socket open for ever, and drop one whose message is no object."""

    async def minded(scope: Scope, receive: Receive, send: Send) -> None:
        async def receive_sound() -> Message:
            try:
                async with asyncio.timeout(seconds):
                    message = await receive()
            except TimeoutError:
                return {"type": "websocket.disconnect", "code": 1001}
            if message["type"] == "websocket.receive" and not _is_object(message.get("text")):
                # It answers what is not JSON with an error, in its route's own form, and goes on.
                return {"type": "websocket.receive", "text": "not an object"}
            return message

        await app(scope, receive_sound if scope["type"] == "websocket" else receive, send)

    return minded


def _is_object(text: str | None) -> bool:
    try:
        return isinstance(json.loads(text or ""), dict)
    except (ValueError, RecursionError):
        return False
