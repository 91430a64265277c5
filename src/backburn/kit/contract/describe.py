"""An environment's arguments, wrappers, spaces and reward as plain data."""

import dataclasses
import enum
import inspect
import math
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import PurePath
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces

from backburn.kit.contract.records import Layer, Reward
from backburn.kit.contract.views import rounded, short_hash
from backburn.kit.reward.spec import RewardSpec

SECRET = re.compile(r"secret|passw|credential|private|api_?key|access_?key|token\b", re.IGNORECASE)
# `gym.make` adds these, and they change no run.
_INERT = (gym.wrappers.PassiveEnvChecker, gym.wrappers.OrderEnforcing)
_LONGEST = 64


class Constructors:
    """Notes what each environment and wrapper is constructed with, which few of them keep.

    It patches `gym.Env` for good, so it belongs in a worker process.
    """

    def __init__(self) -> None:
        self.layers: dict[int, Layer] = {}
        self.values: list[Any] = []

        def new(cls: type, /, *args: Any, **kwargs: Any) -> Any:
            instance = super(gym.Env, cls).__new__(cls)  # type: ignore[misc]
            self.layers[id(instance)] = _layer(cls, args, kwargs)
            self.values += [v for v in (*args, *kwargs.values()) if not isinstance(v, gym.Env)]
            return instance

        gym.Env.__new__ = staticmethod(new)  # type: ignore[assignment]

    def of(self, env: gym.Env) -> Layer:
        if isinstance(env, gym.wrappers.TimeLimit):  # its one argument is pinned apart
            return Layer(name="TimeLimit")
        return self.layers.get(id(env)) or Layer(name=type(env).__name__)


def _layer(cls: type, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Layer:
    given, defaults = dict(kwargs), {}
    try:
        parameters = list(inspect.signature(cls.__init__).parameters.values())[1:]  # type: ignore[misc]
    except (TypeError, ValueError):
        parameters = []
    names = [p.name for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
    for index, value in enumerate(args):
        given[names[index] if index < len(names) else f"argument {index + 1}"] = value
    for parameter in parameters:
        if parameter.default is not parameter.empty and parameter.name not in given:
            defaults[parameter.name] = parameter.default
    given = {name: value for name, value in given.items() if not isinstance(value, gym.Env)}
    return Layer(name=cls.__name__, arguments=_fields(given), defaults=_fields(defaults))


def _fields(fields: Mapping[Any, Any], depth: int = 0) -> dict[str, Any]:
    return {
        str(key): "<hidden>" if SECRET.search(str(key)) else plain(fields[key], depth + 1)
        for key in sorted(fields, key=str)
    }


def plain(value: Any, depth: int = 0) -> Any:
    """`value` as short JSON that is the same on every machine."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, enum.Enum):
        return value.name
    if isinstance(value, PurePath):
        value = value.as_posix()
    if isinstance(value, str):
        if os.path.isabs(value):
            return "<folder>" if os.path.isdir(value) else f".../{os.path.basename(value)}"
        return value if len(value) <= 4 * _LONGEST else f"<text {short_hash(value)}>"
    if isinstance(value, float):
        if not math.isfinite(value):
            return str(value)
        is_single = (math.frexp(value)[0] * 2**24).is_integer()  # it was a float32
        return rounded(value) if is_single else float(f"{value:.13g}")
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, gym.Space):
        return describe_space(value)
    if isinstance(value, np.dtype) or (isinstance(value, type) and issubclass(value, np.generic)):
        return np.dtype(value).name
    if depth > 8 or isinstance(value, RewardSpec):
        return f"<{type(value).__name__}>"
    return _container(value, depth)


def _container(value: Any, depth: int) -> Any:
    if isinstance(value, np.ndarray):
        if value.size <= _LONGEST or value.dtype.kind not in "biuf":
            return plain(value.tolist(), depth + 1)
        digest = short_hash(value.astype("<f4").tobytes())
        return f"<array {'x'.join(map(str, value.shape))} {digest}>"
    if isinstance(value, Mapping):
        return _fields(value, depth)
    if isinstance(value, list | tuple | range | set | frozenset):
        items = [plain(item, depth + 1) for item in value]
        if isinstance(value, set | frozenset):
            items.sort(key=repr)
        return items if len(items) <= _LONGEST else f"<{len(items)} items {short_hash(str(items))}>"
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        # A field that is newer than users' locks and results says when it is to be described.
        parts = ((field, getattr(value, field.name, None)) for field in dataclasses.fields(value))
        shown = {f.name: v for f, v in parts if f.metadata.get("describe_if", lambda _: True)(v)}
        return _fields(shown, depth)
    return "<function>" if callable(value) else f"<{type(value).__name__}>"


def describe_space(space: Any) -> Any:
    """Written here, since Gymnasium's own text for a space changes between its versions."""
    if isinstance(space, spaces.Dict):
        return {str(key): describe_space(part) for key, part in space.items()}
    if isinstance(space, spaces.Tuple):
        return [describe_space(part) for part in space]
    if isinstance(space, spaces.Box):
        return f"Box({_bound(space.low)}, {_bound(space.high)}, {space.shape}, {space.dtype})"
    if isinstance(space, spaces.Discrete | spaces.MultiDiscrete):
        size = space.n if isinstance(space, spaces.Discrete) else space.nvec
        start = f", start={plain(space.start)}" if np.any(space.start) else ""
        return f"{type(space).__name__}({plain(size)}{start})"
    if isinstance(space, spaces.MultiBinary):
        return f"MultiBinary{space.shape}"
    if isinstance(space, spaces.Text):
        letters = short_hash("".join(sorted(space.character_set)))
        return f"Text({space.min_length}, {space.max_length}, characters {letters})"
    if isinstance(space, spaces.Sequence):
        return {"Sequence": describe_space(space.feature_space), "stack": space.stack}
    if isinstance(space, spaces.OneOf):
        return {"OneOf": [describe_space(part) for part in space.spaces]}
    if isinstance(space, spaces.Graph):
        return {"Graph": [describe_space(space.node_space), describe_space(space.edge_space)]}
    return type(space).__name__


def _bound(bound: np.ndarray) -> str:
    uniform = bound.size and np.all(bound == bound.flat[0])
    return str(plain(bound.flat[0] if uniform else bound)).replace("'", "")


def wrappers(env: gym.Env) -> list[gym.Wrapper]:
    """Innermost first."""
    return [layer for layer in _outside_in(env) if type(layer) not in _INERT][::-1]


def _outside_in(env: gym.Env) -> Iterator[gym.Wrapper]:
    while isinstance(env, gym.Wrapper):
        yield env
        env = env.env


def describe_reward(env: gym.Env) -> Reward:
    for layer in (*_outside_in(env), env.unwrapped):
        spec = getattr(layer, "reward_spec", None)
        if isinstance(spec, RewardSpec):
            fields = ("weight", "cap", "budget", "once")
            components = {
                component.name: {
                    name: value
                    for name in fields
                    if (value := getattr(component, name)) is not None and value is not False
                }
                for component in spec.components
            }
            return Reward(version=spec.version, discount=spec.discount, components=components)
    version = getattr(env.unwrapped, "reward_version", None)
    return Reward(version=str(version) if isinstance(version, str | int | float) else None)
