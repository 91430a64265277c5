"""What a result records of its world, its reward and its evaluator."""

import inspect
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np

import backburn
from backburn.kit.core.environment import (
    EnvFactory,
    declared_assets,
    first_seed,
    has_score,
    revision_of,
    time_limit,
    wrappers,
)
from backburn.kit.core.identity.assets import FileWatch, describe_asset
from backburn.kit.core.identity.describe import describe_space, plain
from backburn.kit.core.identity.source import fingerprint
from backburn.kit.evaluate.probes import Probing, parting, probe
from backburn.kit.evaluate.results import Lock, Payment
from backburn.kit.reward.spec import describe_reward

_PACKAGE = Path(backburn.__file__).resolve().parent
_NOT_THE_WORLD = ("render_mode", "disable_env_checker", "max_episode_steps")
# A module reads its files only when it is first imported.
_read_before: dict[str, set[Path]] = {}


@dataclass(frozen=True)
class World:
    lock: Lock
    reward: Payment
    has_score: bool
    scores: list[float] | None  # of the probes
    time_limit: int | None
    seed_base: int
    files: list[Path]


def survey(factory: EnvFactory) -> World:
    """The world is probed in its default view, so that results from all views can be compared."""
    with files_read(factory.spec, factory.kwargs) as read:
        with factory.opened(aloud=True) as env:
            declared, actions, limit = describe_reward(env), env.action_space, time_limit(env)
            paying = [_call(layer) for layer in wrappers(env) if _only_pays(layer)]
            seed_base, scored = first_seed(env), has_score(env)
            usual = _in_default_view(factory, env)
        with usual.opened() as env:
            usual = _in_default_view(usual, env)
        probing: Probing | None = probe(usual)
        if probing and parting(probing.runs, probe(usual, 2).runs):
            probing = None
    with usual.opened() as env:
        left_out = (*_view_arguments(env), *_NOT_THE_WORLD)
        arguments = {k: v for k, v in _arguments(env, usual).items() if k not in left_out}
        named = _existing([*arguments.values(), *declared_assets(env)])
        lock = _lock(env, arguments, sorted({*read, *filter(Path.is_file, named)}), probing)
        takes_same_actions = env.action_space == actions
    # A view may change the reward. That shows only where it can be given the same actions.
    is_other_view = usual.kwargs.keys() != factory.kwargs.keys()
    paid = probe(factory) if probing and is_other_view and takes_same_actions else probing
    reward = Payment(
        **declared.model_dump(), wrappers=paying, probes=paid.returns if paid else None
    )
    scores = [verdict["score"] for verdict in probing.verdicts if verdict] if probing else []
    return World(lock, reward, scored, scores or None, limit, seed_base, [*read, *named])


def _view_arguments(env: gym.Env) -> tuple[str, ...]:
    return tuple(getattr(env.unwrapped, "view_arguments", ()))


def _in_default_view(factory: EnvFactory, env: gym.Env) -> EnvFactory:
    view = _view_arguments(env)
    return replace(factory, kwargs={k: v for k, v in factory.kwargs.items() if k not in view})


@contextmanager
def files_read(by: Any, arguments: Mapping[str, Any]) -> Iterator[list[Path]]:
    """Yields a list that is filled, at the end, with the user's data files that were opened."""
    watch, files = _watch(), list[Path]()
    watch.read.clear()
    watch.written.clear()
    watch.watching = True
    try:
        yield files
    finally:
        watch.watching = False
    key = f"{Path.cwd()} {by} {arguments!r}"
    known = _read_before.setdefault(key, set()) if isinstance(by, str) else set()
    known.update(path for path in watch.files({}) if not path.is_relative_to(_PACKAGE))
    files += [path for path in known if path.is_file()]


@cache
def _watch() -> FileWatch:
    return FileWatch()


def _lock(
    env: gym.Env, arguments: dict[str, Any], files: list[Path], probing: Probing | None
) -> Lock:
    bare = env.unwrapped
    source = {}
    with suppress(TypeError, OSError):
        file = Path(inspect.getfile(type(bare)))
        source[file.name] = fingerprint(file).fingerprint
    assets: dict[str, str] = {}
    for path in files:  # by name alone, so that a project may move
        assets[path.name] = assets.get(path.name, "") + _digest(path)
    return Lock(
        id=bare.spec.id if bare.spec else type(bare).__name__,
        revision=revision_of(env),
        arguments=plain({name: _by_content(value) for name, value in arguments.items()}),
        wrappers=[
            _call(layer)
            for layer in wrappers(env)
            if not (_only_pays(layer) or isinstance(layer, gym.wrappers.TimeLimit))
        ],
        time_limit=time_limit(env),
        spaces={
            "observation": describe_space(env.observation_space),
            "action": describe_space(env.action_space),
        },
        assets=assets,
        probes=probing.runs if probing else None,
        source=source,
        packages={module.__name__: module.__version__ for module in (backburn, gym, np)},
    )


def _arguments(env: gym.Env, factory: EnvFactory) -> dict[str, Any]:
    bare = env.unwrapped
    defaults = {}
    with suppress(TypeError, ValueError):
        parameters = inspect.signature(type(bare)).parameters.values()
        defaults = {p.name: p.default for p in parameters if p.default is not p.empty}
    return {**defaults, **(bare.spec.kwargs if bare.spec else {}), **factory.kwargs}


def _existing(values: list[Any]) -> list[Path]:
    names = [value for value in values if isinstance(value, str | os.PathLike)]
    return [Path(name).resolve() for name in names if os.path.exists(name)]


def _by_content(value: Any) -> Any:
    if isinstance(value, str | os.PathLike) and os.path.isfile(value):
        return f"<file {_digest(Path(value))}>"
    if isinstance(value, str | os.PathLike) and os.sep in str(value) and os.path.isdir(value):
        return Path(value).resolve().name
    return value


def _digest(path: Path) -> str:
    return describe_asset(path).sha256[:12]


def _only_pays(layer: gym.Wrapper) -> bool:
    paying = isinstance(layer, gym.RewardWrapper | gym.wrappers.NormalizeReward)
    return paying or type(layer).__module__.startswith("backburn.kit.reward")


def _call(layer: gym.Wrapper) -> str:
    given: Mapping[str, Any] = plain(getattr(layer, "_saved_kwargs", None) or {})
    return f"{type(layer).__name__}({', '.join(f'{k}={v}' for k, v in given.items())})"
