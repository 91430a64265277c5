"""Making the environment that a user names, and asking it about itself."""

import difflib
import inspect
import logging
import math
import os
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Self

import gymnasium as gym

from backburn.kit.core.failure import RunError, blaming
from backburn.kit.core.loading import NotFoundError, attribute, load_module, old_gym_error
from backburn.kit.core.seeds import EVALUATION_BASE, NARROW_BASE, seed_globals
from backburn.kit.errors import InputError, did_you_mean

_MAKING = threading.Lock()
# `gym.make` adds these, and they change no run.
_INERT = (gym.wrappers.PassiveEnvChecker, gym.wrappers.OrderEnforcing)


class ArgumentError(InputError):
    """The environment does not take the arguments that it was given."""


@dataclass(frozen=True)
class EnvFactory:
    """Makes an environment, from its name or from a function. A name can always be pickled."""

    spec: str | Callable[..., Any]
    kwargs: Mapping[str, Any] = field(default_factory=dict)
    folder: Path = field(default_factory=Path.cwd)  # where a relative name starts

    def __post_init__(self) -> None:
        if not (isinstance(self.spec, str) or callable(self.spec)):
            raise InputError(
                "env: give an id, file.py:name, a class, or a function that makes a new "
                f"environment, such as `lambda: MyEnv()`, not a {type(self.spec).__name__} object"
            )

    @property
    def name(self) -> str:
        return name_of(self.spec)

    @contextmanager
    def opened(self, *, aloud: bool = False, **overrides: Any) -> Iterator[gym.Env]:
        """A new instance, made alike each time. Its warnings are worth hearing only once."""
        with _MAKING, hushed(not aloud), blaming("making it", self.name):
            seed_globals(0)
            env = self(**overrides)
        with closed_after(env):
            yield env

    def portable(self) -> Self:
        """For a Ray node, which has its copies of files only under the working folder."""
        kwargs = {name: relative(value) for name, value in self.kwargs.items()}
        return replace(self, spec=relative(self.spec), kwargs=kwargs, folder=Path())

    def __call__(self, **overrides: Any) -> gym.Env:
        target = self.target()
        kwargs = {**self.kwargs, **overrides}
        self._check_arguments(target, kwargs)
        try:
            env = gym.make(target, **kwargs) if isinstance(target, str) else target(**kwargs)
        except gym.error.DependencyNotInstalled as error:
            raise InputError(f"{self.name}: {error}") from error
        except TypeError as error:
            if "Gym is incompatible" in str(error):
                raise old_gym_error(self.name) from error
            if any(f"unexpected keyword argument {key!r}" in str(error) for key in kwargs):
                cause = str(error).split(" was raised")[0]
                raise ArgumentError(f"{self.name}: {cause}") from error
            raise
        return require_env(env, self.name)

    def target(self) -> str | Callable[..., Any]:
        """The registered id, or the class or function, once its module is imported."""
        if not isinstance(self.spec, str):
            return self.spec
        source, _, name = self.name.rpartition(":")
        if self.name.endswith(".py"):
            raise InputError(f"{self.name}: name the class or function too, as {self.name}:MyEnv")
        if not source:
            return _registered_id(name, self.name)
        module = load_module(source, self.folder)
        is_attribute = name.isidentifier() and (source.endswith(".py") or hasattr(module, name))
        if name in gym.registry or not (is_attribute or not name):
            return _registered_id(name, self.name)
        target = attribute(module, name, source)
        if not callable(target):
            raise InputError(
                f"{self.name}: {name} is a {type(target).__name__} object; "
                "name a class, or a function that makes a new environment"
            )
        if _is_old_gym(target):
            raise old_gym_error(self.name)
        return target

    def _check_arguments(self, target: str | Callable[..., Any], kwargs: dict[str, Any]) -> None:
        if isinstance(target, str):
            return
        try:
            signature = inspect.signature(target)
        except (TypeError, ValueError):  # compiled classes may have none
            return
        takes_any = any(p.kind is p.VAR_KEYWORD for p in signature.parameters.values())
        for key in kwargs:
            if not takes_any and key not in signature.parameters:
                hint = did_you_mean(key, signature.parameters) if signature.parameters else None
                raise ArgumentError(f"{self.name}: no argument {key!r}; {hint or 'it takes none'}")
        try:
            signature.bind(**kwargs)
        except TypeError as error:
            raise ArgumentError(f"{self.name}: {error}; give it with --arg name=value") from error


def env_factory(
    spec: str | Callable[..., Any], kwargs: Mapping[str, Any] | None = None
) -> EnvFactory:
    """For an id, `module:id`, `file.py:name` or a function. A wrong name is refused at once."""
    if isinstance(spec, EnvFactory):
        return replace(spec, kwargs={**spec.kwargs, **(kwargs or {})})
    factory = EnvFactory(spec, dict(kwargs or {}))
    factory.target()
    return factory


@contextmanager
def closed_after(env: gym.Env) -> Iterator[gym.Env]:
    """A `close` that fails must not lose the work."""
    try:
        yield env
    finally:
        with suppress(Exception):
            env.close()


def require_env(env: Any, name: str) -> gym.Env:
    """Return `env` if it is a single Gymnasium environment, or say what it is instead."""
    if _is_old_gym(type(env)):
        raise old_gym_error(name)
    if _is_old_gym(type(getattr(env, "action_space", None))):
        raise old_gym_error(name)
    if isinstance(env, gym.vector.VectorEnv):
        raise InputError(f"{name}: it makes a vector environment; name a single one")
    if "pettingzoo" in _packages_of(type(env)):
        raise InputError(
            f"{name}: it is a PettingZoo environment, for several agents. Test it with "
            "pettingzoo.test.api_test or parallel_api_test; or name a gymnasium.Env that plays "
            "one agent, and moves the others by a fixed policy inside its step"
        )
    if not isinstance(env, gym.Env):
        raise InputError(f"{name}: it makes a {type(env).__name__}, not a gymnasium.Env")
    return env


def _packages_of(cls: Any) -> set[str]:
    return {base.__module__.partition(".")[0] for base in getattr(cls, "__mro__", ())}


def _is_old_gym(cls: Any) -> bool:
    return "gym" in _packages_of(cls)


def _registered_id(env_id: str, spec: str) -> str:
    if env_id in gym.registry or any(key.rpartition("-v")[0] == env_id for key in gym.registry):
        return env_id
    old_registry = getattr(sys.modules.get("gym.envs.registration"), "registry", None)
    if isinstance(old_registry, dict) and env_id in old_registry:
        raise old_gym_error(spec)
    known = {key.lower(): key for key in gym.registry}
    known = {key.rpartition("/")[2]: value for key, value in known.items()} | known
    nearest = difflib.get_close_matches(env_id.lower(), known, n=1)
    hint = f"did you mean {known[nearest[0]]!r}?" if nearest else "use module:id or file.py:name"
    raise NotFoundError(f"{spec}: no such environment is registered; {hint}")


def time_limit(env: gym.Env) -> int | None:
    """The shortest of its `TimeLimit`s, in steps, or None if it has none."""
    limited = (layer for layer in layers(env) if isinstance(layer, gym.wrappers.TimeLimit))
    return min((int(layer._max_episode_steps) for layer in limited), default=None)


def relative(value: Any) -> Any:
    """A path, or `file.py:name`, from the working folder: a Ray node has its copies only there."""
    text = os.fspath(value) if isinstance(value, os.PathLike) else value
    if not isinstance(text, str):
        return value
    file, mark, name = text.rpartition(".py:")
    path, rest = (f"{file}.py", f":{name}") if mark else (text, "")
    path = os.path.expanduser(path)
    if not (os.path.isabs(path) and os.path.exists(path)):
        return value
    near = os.path.relpath(path) + rest
    return near if isinstance(value, str) else type(value)(near)


@contextmanager
def hushed(wanted: bool = True) -> Iterator[None]:
    if not wanted:
        yield
        return
    level = logging.root.manager.disable
    logging.disable(max(level, logging.WARNING))
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(level)


def name_of(source: Any) -> str:
    if isinstance(source, EnvFactory):
        return source.name
    return source if isinstance(source, str) else getattr(source, "__name__", type(source).__name__)


def first_seed(env: gym.Env) -> int:
    """Where the evaluation seeds of this environment begin."""
    for base in (EVALUATION_BASE, NARROW_BASE):
        with suppress(Exception):
            env.reset(seed=base)
            return base
    return EVALUATION_BASE  # it fails on any seed, and the probe says how


def has_score(env: gym.Env) -> bool:
    """Whether it has a method `score()`. In many games, `score` is a counter."""
    try:
        inspect.signature(getattr(env.unwrapped, "score", None)).bind()  # type: ignore[arg-type]
    except (TypeError, ValueError):
        return False
    return True


def judge(env: gym.Env) -> dict[str, float] | None:
    return read_verdict(env.unwrapped.score()) if has_score(env) else None  # type: ignore[attr-defined]


def read_verdict(verdict: Any) -> dict[str, float]:
    if isinstance(verdict, Real) or not hasattr(verdict, "denominator"):  # an int has one too
        parts = {"score": getattr(verdict, "score", verdict)}
    else:
        parts = {name: getattr(verdict, name) for name in ("score", "numerator", "denominator")}
    is_finite = all(isinstance(part, Real) and math.isfinite(part) for part in parts.values())
    if not is_finite or parts.get("denominator", 1) <= 0:
        raise RunError(f"score() gave {verdict!r:.80}, not finite numbers over a positive one")
    return {name: float(part) for name, part in parts.items()}


def wrappers(env: gym.Env) -> list[gym.Wrapper]:
    """Those that can change a run, innermost first."""
    return [layer for layer in layers(env)[-2::-1] if type(layer) not in _INERT]


def layers(env: Any) -> list[Any]:
    """Each wrapper from the outermost in, and then the environment."""
    return [env, *layers(env.env)] if isinstance(env, gym.Wrapper) else [env]


def revision_of(env: gym.Env) -> int | None:
    revision = getattr(env.unwrapped, "revision", None)
    return int(revision) if isinstance(revision, Integral) else None


def declared_assets(env: gym.Env) -> list[Path]:
    declared = getattr(env.unwrapped, "assets", ())
    if not isinstance(declared, list | tuple | set | frozenset):  # the name has other uses
        return []
    names = [name for name in declared if isinstance(name, str | os.PathLike)]
    return [Path(name) for name in names if os.path.isfile(name)]


def declared_names(env: gym.Env) -> dict[str, list[str]]:
    given = {kind: getattr(env.unwrapped, kind, None) for kind in ("feature_names", "action_names")}
    return {kind: list(map(str, names)) for kind, names in given.items() if names is not None}
