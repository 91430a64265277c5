"""The environment under study, inside the worker: made, watched and described."""

import faulthandler
import inspect
import os
import platform
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import gymnasium as gym

from backburn.kit.contract.lockfile import Layer, Recording, Search, Setup, Target
from backburn.kit.contract.replay.recorder import Recorder
from backburn.kit.contract.replay.target import local_arguments, local_name
from backburn.kit.core.environment import (
    declared_assets,
    env_factory,
    revision_of,
    time_limit,
    wrappers,
)
from backburn.kit.core.identity.assets import FileWatch, asset_name, describe_asset, relative_to
from backburn.kit.core.identity.describe import describe_fields, describe_space
from backburn.kit.core.identity.source import Code, is_installed, loaded_files, top_level
from backburn.kit.core.seeds import seed_globals
from backburn.kit.reward.spec import describe_reward

PATIENCE = 300  # seconds for one episode, which may have to compile; then the process ends


class Subject:
    def __init__(self, target: Target, home: Path, search: Search) -> None:
        self.target, self.home, self._patience = target, home, PATIENCE + search.seconds
        self._arm_watchdog()
        self.asset_paths: dict[str, str] = {}
        self.folder = (home / target.working_folder).resolve()
        os.chdir(self.folder if self.folder.is_dir() else home)
        sys.path += [str((home / folder).resolve()) for folder in target.import_from]

        self._already = set(sys.modules)
        self._constructors = Constructors()
        self._watch = FileWatch()
        seed_globals(0)
        self.recorder = Recorder(self.make, search)
        self._arguments = local_arguments(target, home)
        self._factory = env_factory(local_name(target.env, home), self._arguments)
        with self.recorder.opened() as env:
            self.is_wrapped = any(
                type(layer) is not gym.wrappers.TimeLimit for layer in wrappers(env)
            )

    def make(self) -> gym.Env:
        self._arm_watchdog()
        return self._factory()

    def _arm_watchdog(self) -> None:
        faulthandler.dump_traceback_later(self._patience, exit=True)

    def bare_recorder(self, limit: int | None) -> Recorder:
        def make_bare() -> gym.Env:
            bare = self.make().unwrapped
            return gym.wrappers.TimeLimit(bare, limit) if limit else bare

        return Recorder(make_bare, self.recorder.search)

    def opened_files(self) -> set[str]:
        return set(self._watch.read)

    def describe(self, played: Sequence[Recording]) -> Setup:
        self._constructors.values.clear()
        with self.recorder.opened() as env:
            bare = env.unwrapped
            layers = [bare, *wrappers(env)]
            spaces = {
                "observation": describe_space(env.observation_space),
                "action": describe_space(env.action_space),
            }
            if not (played and played[0].ending == "raised"):
                self.recorder.start(env, played[0].seed if played else 0)  # it may name a file
            self._watch.note_named([self._arguments, *self._constructors.values])
            self._watch.note_named(getattr(layer, "__dict__", {}) for layer in layers)
            self._watch.watching = False

            code = Code(self._defining(layers), self._already)
            packages = code.package_folders()
            self._files = self._watch.files(packages)
            self._files += [path.resolve() for path in declared_assets(env)]
            named = {asset_name(path, self.home, packages): path for path in self._files}
            self.asset_paths = {name: str(path) for name, path in named.items()}
            return Setup(
                id=bare.spec.id if bare.spec else None,
                revision=revision_of(env),
                processor=platform.machine(),
                packages=code.packages(),
                source=code.source(),
                environment=self._constructors.of(bare),
                assets={name: describe_asset(named[name], by_value=True) for name in sorted(named)},
                wrappers=[self._constructors.of(layer) for layer in layers[1:]],
                spaces=spaces,
                time_limit=time_limit(env),
                reward=describe_reward(env),
            )

    def _defining(self, layers: Sequence[gym.Env]) -> set[str]:
        modules = {cls.__module__ for layer in layers for cls in type(layer).__mro__}
        return modules | {getattr(self._factory.target(), "__module__", ""), self._entry_module()}

    def _entry_module(self) -> str:
        module = self.target.env.rpartition(":")[0]
        return "" if module.endswith(".py") else module

    def needed_target(self) -> Target:
        """The target with only those folders that the environment turned out to depend on."""
        opened = {Path(name).resolve() for name in self._watch.relative}
        uses_folder = bool(opened & set(self._files)) or any(
            isinstance(value, str) and not os.path.isabs(value) and os.path.isdir(value)
            for value in self._arguments.values()
        )
        roots = []
        file = loaded_files().get(top_level(self._entry_module()))
        if file and not is_installed(file):
            root = file.parents[1] if file.stem == "__init__" else file.parent
            if top_level(self._entry_module()) != "backburn":
                roots.append(relative_to(root, self.home))
        folder = self.target.working_folder if uses_folder else "."
        return self.target.model_copy(update={"working_folder": folder, "import_from": roots})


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
    return Layer(
        name=cls.__name__, arguments=describe_fields(given), defaults=describe_fields(defaults)
    )
