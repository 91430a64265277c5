"""Incidents behind OpenEnv's own server."""

import asyncio
import uuid
from functools import partial
from typing import Any

from fastapi import FastAPI
from pydantic import Field, create_model
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from backburn.kit.serve.codec import Refusal, encode
from backburn.kit.serve.incidents import Incident, Incidents
from backburn.kit.serve.offline import offline_imports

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


class State(openenv.State):
    instructions: str | None = Field(description="A system prompt, if the environment has one")
    tools: list[dict[str, Any]] = Field(description="The name, description and parameters of each")


class Environment(openenv.Environment):
    """OpenEnv makes one for each connection, and for each plain HTTP request."""

    SUPPORTS_CONCURRENT_SESSIONS = True

    def __init__(self, incidents: Incidents) -> None:
        super().__init__()
        self._offer = incidents.offer
        self._incident = Incident(incidents)
        self._episode_id: str | None = None

    def reset(self, episode_id: Any = None, **arguments: Any) -> Observation:
        name = str(uuid.uuid4()) if episode_id is None else episode_id
        if not isinstance(name, str) or len(name) > LONGEST_EPISODE_ID:
            raise Refusal(f"episode_id: give a string of at most {LONGEST_EPISODE_ID} characters")
        result = self._incident.reset(arguments)
        self._episode_id = encode(name)
        return _observation(result)

    def step(self, action: Any, **_: Any) -> Observation:
        return _observation(self._incident.step(action.action))

    @property
    def state(self) -> State:
        return State(
            episode_id=self._episode_id,
            step_count=self._incident.steps,
            instructions=self._offer.instructions,
            tools=self._offer.tools,
        )

    def get_metadata(self) -> EnvironmentMetadata:
        description = self._offer.instructions or f"The Gymnasium environment {self._offer.name}"
        return EnvironmentMetadata(name=self._offer.name, description=description)

    def close(self) -> None:
        self._incident.close()


def openenv_app(incidents: Incidents) -> ASGIApp:
    offer = incidents.offer
    action = Field(json_schema_extra=offer.action_schema())
    server = openenv.HTTPEnvServer(
        partial(Environment, incidents),
        create_model("Action", __base__=openenv.Action, action=(Any, action)),
        Observation,
        state_cls=State,
        env_name=offer.name,
        concurrency_config=openenv.ConcurrencyConfig(
            max_concurrent_envs=incidents.limit, session_timeout=incidents.idle_seconds
        ),
    )
    # FastAPI's pages of documentation load scripts from elsewhere.
    app = FastAPI(
        title=offer.name, version=API_VERSION, docs_url=None, redoc_url=None, telemetry=NO_TELEMETRY
    )
    app.add_exception_handler(Refusal, lambda _, why: JSONResponse({"detail": str(why)}, 400))
    # POST /reset forgets its episode at once, which would waste one of an evaluation's.
    server.register_routes(app, mode="production" if incidents.evaluation else "simulation")
    return _hanging_up_on_silence(app, incidents.idle_seconds)


def _observation(result: dict[str, Any]) -> Observation:
    reward = None if isinstance(result["reward"], str) else result["reward"]  # not finite
    done = result["terminated"] or result["truncated"]
    return Observation(**{**result, "reward": reward}, done=done)


def _hanging_up_on_silence(app: ASGIApp, seconds: float) -> ASGIApp:
    """OpenEnv forgets an idle session, but would keep its socket open for ever."""

    async def watched(scope: Scope, receive: Receive, send: Send) -> None:
        async def receive_in_time() -> Message:
            try:
                async with asyncio.timeout(seconds):
                    return await receive()
            except TimeoutError:
                return {"type": "websocket.disconnect", "code": 1001}

        await app(scope, receive_in_time if scope["type"] == "websocket" else receive, send)

    return watched
