"""What a server offers: one environment, and what a client may say to it."""

import json
from collections.abc import Callable, Mapping
from contextlib import closing
from typing import Any

import gymnasium as gym

from backburn.kit.core.environment import first_seed
from backburn.kit.errors import InputError, did_you_mean
from backburn.kit.serve import codec
from backburn.kit.serve.codec import Refusal

OWN_TOOLS = ("reset", "step")
LONGEST_MESSAGE = 2**20  # bytes


class ServedEnv:
    """Read from one trial environment, so that a fault shows before any client comes.

    `options` are the only reset options that a client may give, each with its space.
    """

    def __init__(
        self,
        name: str,
        make_env: Callable[[], gym.Env],
        options: Mapping[str, gym.Space] | None = None,
    ) -> None:
        self.spec = name
        self.name = name.replace("\\", "/").rpartition("/")[2]  # a folder is no client's business
        self.make_env = make_env
        with closing(make_env()) as env:
            codec.require_simple(env.action_space, f"{name}: action_space")
            codec.require_simple(env.observation_space, f"{name}: observation_space")
            env.reset(seed=0)
            self.evaluation_base = first_seed(env)  # the first that a client cannot name
            self.action_space = env.action_space
            self.takes_text = isinstance(env.action_space, gym.spaces.Text)
            self.instructions = codec.encode(getattr(env.unwrapped, "instructions", None))
            tools = getattr(env.unwrapped, "tools", None) if self.takes_text else None
            self.tools: list[dict[str, Any]] = codec.encode(tools or [])
            self.action_names = _action_names(env)
        self.choices = {"seed": gym.spaces.Discrete(self.evaluation_base), **(options or {})}
        for tool in self.tools:
            if tool["name"] in OWN_TOOLS:
                raise InputError(f"{name}: tools: the server has its own {tool['name']}; rename it")

    def action_schema(self) -> dict[str, Any]:
        if self.tools:
            calls = [
                codec.object_schema(
                    {"name": {"enum": [tool["name"]]}, "arguments": tool["parameters"]}
                )
                for tool in self.tools
            ]
            return {"anyOf": [{"type": "array", "items": {"anyOf": calls}}, {"type": "string"}]}
        schema = codec.schema(self.action_space)
        if self.action_names:
            names = (f"{action}: {name}" for action, name in self.action_names.items())
            schema["description"] = "; ".join(names)
        return schema

    def read_action(self, value: Any) -> Any:
        if self.tools:  # its own parser judges the calls, and says what would work
            text = value if isinstance(value, str) else json.dumps(value)
            return codec.encode(text)
        return codec.decode(self.action_space, value, "action")

    def read_reset(self, arguments: Mapping[str, Any]) -> tuple[int | None, dict[str, Any]]:
        """The seed and the options."""
        allowed, given = self.choices, {}
        for key, value in arguments.items():
            if key not in allowed:
                raise Refusal(f"reset: {key[:40]!r} is unknown; {did_you_mean(key[:40], allowed)}")
            if value is not None:
                given[key] = codec.encode(codec.decode(allowed[key], value, key))
        return given.pop("seed", None), given


def _action_names(env: gym.Env) -> dict[int, str]:
    space, names = env.action_space, list(getattr(env.unwrapped, "action_names", None) or ())
    if isinstance(space, gym.spaces.Discrete) and len(names) == space.n:
        return dict(enumerate(map(str, names), int(space.start)))
    return {}
