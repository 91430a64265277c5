"""Loading a policy, whatever form its author gave it, as `policy(observation, info) -> action`."""

import importlib
import inspect
import json
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gymnasium as gym

from backburn.kit.core.actions import ActionSampler, read_mask
from backburn.kit.core.environment import name_of
from backburn.kit.core.episodes import Policy
from backburn.kit.core.failure import blaming
from backburn.kit.core.loading import load_object
from backburn.kit.errors import InputError, did_you_mean
from backburn.kit.network import Network


def load_policy(spec: str, env: gym.Env) -> Policy:
    """The policy that `spec` names: a built-in name, a saved `.npz` or `.zip`, or `file.py:name`.

    An environment offers names of its own through `env.unwrapped.make_policy(name)`.
    """
    if spec.endswith(".npz"):
        return Network.load(spec, env)
    if spec.endswith(".zip"):
        return _load_saved(spec, env)
    if ":" in spec or spec.endswith(".py"):
        return as_policy(load_object(spec), env, spec)
    if hasattr(env.unwrapped, "make_policy"):
        try:
            return as_policy(env.unwrapped.make_policy(spec), env, spec)
        except (ValueError, LookupError) as error:  # how an environment says that it has none such
            if spec not in _BUILT_IN:
                if isinstance(error, InputError):
                    raise
                cause = f"{type(error).__name__}: {error}"
                raise InputError(f"policy {spec!r}: make_policy raised {cause}") from error
    if spec not in _BUILT_IN:
        hint = did_you_mean(spec, [*_BUILT_IN, "file.py:name", "model.zip"])
        raise InputError(f"policy {spec!r}: no such policy; {hint}")
    return _BUILT_IN[spec](env)


def as_policy(source: Any, env: gym.Env, name: str = "policy") -> Policy:
    """Adapt a function, a class, or an object with `predict`, `act` or `__call__`."""
    if inspect.isclass(source):
        source = _instantiate(source, env, name)
    if hasattr(source, "predict") and "episode_start" in _parameters(source.predict):
        return _StableBaselinesPolicy(source, env)
    for method in ("predict", "act"):
        if callable(getattr(source, method, None)):
            return _UserPolicy(source, getattr(source, method), env, name)
    if not callable(source):
        raise InputError(
            f"{name}: a {type(source).__name__} is no policy; "
            "it needs to be a function of the observation, or to have predict or act"
        )
    return _UserPolicy(source, source, env, name)


class _RandomPolicy:
    def __init__(self, env: gym.Env) -> None:
        self.env = env
        self.reset()

    def reset(self, seed: int | None = None) -> None:
        self.sampler = ActionSampler(self.env.action_space, seed)

    def __call__(self, observation: Any, info: dict[str, Any]) -> Any:
        return self.sampler.random(read_mask(self.env, observation, info))


class _IdlePolicy(_RandomPolicy):
    def __call__(self, observation: Any, info: dict[str, Any]) -> Any:
        return self.sampler.nearest_legal(
            self.sampler.idle(), read_mask(self.env, observation, info)
        )


_BUILT_IN: dict[str, Callable[[gym.Env], Policy]] = {"idle": _IdlePolicy, "random": _RandomPolicy}


class _UserPolicy:
    def __init__(self, source: Any, choose: Callable[..., Any], env: gym.Env, name: str) -> None:
        self.source, self.choose, self.env = source, choose, env
        required = _required(choose)
        if len(required) > 2 or not _parameters(choose):
            raise InputError(f"{name}: a policy takes (observation) or (observation, info)")
        self.takes_info = len(required) == 2 or list(_parameters(choose))[1:2] == ["info"]
        self.may_return_state = choose == getattr(source, "predict", None)

    def reset(self, seed: int | None = None) -> None:
        reset = getattr(self.source, "reset", None)
        if not callable(reset):
            return
        parameter = _parameters(reset).get("seed")
        if parameter is not None and parameter.kind is not parameter.POSITIONAL_ONLY:
            reset(seed=seed)
        elif _required(reset):
            reset(seed)
        else:
            reset()

    def __call__(self, observation: Any, info: dict[str, Any]) -> Any:
        action = self.choose(observation, info) if self.takes_info else self.choose(observation)
        if self.may_return_state and isinstance(action, tuple) and len(action) == 2:
            space = self.env.action_space
            if not (isinstance(space, gym.spaces.Tuple) and space.contains(action)):
                return action[0]
        return action


class _StableBaselinesPolicy:
    def __init__(self, model: Any, env: gym.Env) -> None:
        self.model, self.env = model, env
        self.takes_masks = "action_masks" in _parameters(model.predict)
        self.reset()

    def reset(self, seed: int | None = None) -> None:
        self.memory = None

    def __call__(self, observation: Any, info: dict[str, Any]) -> Any:
        mask = read_mask(self.env, observation, info) if self.takes_masks else None
        extra = {} if mask is None else {"action_masks": ActionSampler.flat_mask(mask)}
        action, self.memory = self.model.predict(
            observation, state=self.memory, deterministic=True, **extra
        )
        return int(action) if isinstance(self.env.action_space, gym.spaces.Discrete) else action


def _parameters(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    try:
        return dict(inspect.signature(function).parameters)
    except (TypeError, ValueError):  # compiled functions may have no signature
        return {"args": inspect.Parameter("args", inspect.Parameter.VAR_POSITIONAL)}


def _required(function: Callable[..., Any]) -> list[str]:
    return [
        name
        for name, p in _parameters(function).items()
        if p.default is p.empty and p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
    ]


def _instantiate(cls: type, env: gym.Env, name: str) -> Any:
    offered = {
        "env": env,
        "action_space": env.action_space,
        "observation_space": env.observation_space,
    }
    required = _required(cls)
    if missing := [key for key in required if key not in offered]:
        raise InputError(
            f"{name}: its __init__ needs {missing[0]!r}, and can be given only "
            f"{', '.join(offered)}; name an instance instead"
        )
    return cls(**{key: offered[key] for key in required})


# A saved model names its policy's module, not its algorithm. Any algorithm that shares the
# policy can load it and predict.
_ALGORITHMS = {
    "sb3_contrib.common.maskable": "sb3_contrib:MaskablePPO",
    "sb3_contrib.common.recurrent": "sb3_contrib:RecurrentPPO",
    "sb3_contrib.ars": "sb3_contrib:ARS",
    "sb3_contrib.crossq": "sb3_contrib:CrossQ",
    "sb3_contrib.qrdqn": "sb3_contrib:QRDQN",
    "sb3_contrib.tqc": "sb3_contrib:TQC",
    "stable_baselines3.dqn": "stable_baselines3:DQN",
    "stable_baselines3.sac": "stable_baselines3:SAC",
    "stable_baselines3.td3": "stable_baselines3:TD3",
}


def _load_saved(path: str, env: gym.Env) -> Policy:
    if not Path(path).is_file():
        raise InputError(f"{path}: no such file")
    try:
        with zipfile.ZipFile(path) as archive:
            policy_module = json.loads(archive.read("data"))["policy_class"].get("__module__", "")
    except (zipfile.BadZipFile, KeyError, ValueError, TypeError, AttributeError) as error:
        raise InputError(f"{path}: not a model saved by Stable-Baselines3") from error
    algorithm = next(
        (name for prefix, name in _ALGORITHMS.items() if policy_module.startswith(prefix)),
        "stable_baselines3:A2C",
    )
    package, _, class_name = algorithm.partition(":")
    try:
        loader = getattr(importlib.import_module(package), class_name)
    except ImportError as error:
        raise InputError(f"{path}: needs {package}; install Backburn's `train` extra") from error
    try:
        model = loader.load(path, device="cpu", custom_objects={"buffer_size": 1})
    except Exception as error:
        raise InputError(f"{path}: cannot load it: {type(error).__name__}: {error}") from error
    for kind in ("observation_space", "action_space"):
        trained, given = getattr(model, kind), getattr(env, kind)
        if _size(trained) != _size(given):
            raise InputError(f"{path}: trained for the {kind} {trained}, not {given}")
    return _StableBaselinesPolicy(model, env)


def _size(space: gym.Space) -> int:
    """Compared in place of the space, since Stable-Baselines3 transposes images."""
    return gym.spaces.flatdim(space) if space.is_np_flattenable else -1


def open_policy(source: Any, env: gym.Env) -> Policy:
    """From its name, or from itself."""
    name = name_of(source)
    with blaming("starting the policy", name):
        return load_policy(source, env) if isinstance(source, str) else as_policy(source, env, name)
