"""The environment under study, inside the worker: made, watched and described."""

import faulthandler
import os
import platform
import sys
from collections.abc import Callable, Sequence
from numbers import Integral
from pathlib import Path

import gymnasium as gym

from backburn.kit.contract import describe, episodes
from backburn.kit.contract.assets import FileWatch, asset_name, describe_asset, relative_to
from backburn.kit.contract.imports import Code, is_installed, loaded_files, top_level
from backburn.kit.contract.records import Episode, Setup, Target
from backburn.kit.contract.target import local_arguments, local_name
from backburn.kit.loading import env_factory
from backburn.kit.time_limit import time_limit


class Subject:
    def __init__(self, target: Target, home: Path, patience: float) -> None:
        """The process ends if one instance is in use for over `patience` seconds."""
        self.target, self.home, self._patience = target, home, patience
        self._arm_watchdog()
        self.asset_paths: dict[str, str] = {}
        self.folder = (home / target.working_folder).resolve()
        os.chdir(self.folder if self.folder.is_dir() else home)
        sys.path += [str((home / folder).resolve()) for folder in target.import_from]

        self._already = set(sys.modules)
        self._constructors = describe.Constructors()
        self._watch = FileWatch()
        episodes.seed_globals(0)
        self._arguments = local_arguments(target, home)
        self._factory = env_factory(local_name(target.env, home), self._arguments)
        with episodes.opened(self.make) as env:
            self.is_wrapped = any(
                type(layer) is not gym.wrappers.TimeLimit for layer in describe.wrappers(env)
            )

    def make(self) -> gym.Env:
        self._arm_watchdog()
        return self._factory()

    def _arm_watchdog(self) -> None:
        faulthandler.dump_traceback_later(self._patience, exit=True)

    def bare_maker(self, limit: int | None) -> Callable[[], gym.Env]:
        def make_bare() -> gym.Env:
            bare = self.make().unwrapped
            return gym.wrappers.TimeLimit(bare, limit) if limit else bare

        return make_bare

    def opened_files(self) -> set[str]:
        return set(self._watch.read)

    def describe(self, played: Sequence[Episode]) -> Setup:
        self._constructors.values.clear()
        with episodes.opened(self.make) as env:
            bare = env.unwrapped
            layers = [bare, *describe.wrappers(env)]
            spaces = {
                "observation": describe.describe_space(env.observation_space),
                "action": describe.describe_space(env.action_space),
            }
            if not (played and played[0].ending == "raised"):
                episodes.start(env, played[0].seed if played else 0)  # it may name a file
            self._watch.note_named([self._arguments, *self._constructors.values])
            self._watch.note_named(getattr(layer, "__dict__", {}) for layer in layers)
            self._watch.watching = False

            code = Code(self._defining(layers), self._already)
            packages = code.package_folders()
            self._files = self._watch.files(packages)
            self._files += _declared_assets(bare)
            named = {asset_name(path, self.home, packages): path for path in self._files}
            self.asset_paths = {name: str(path) for name, path in named.items()}
            revision = getattr(bare, "revision", None)
            return Setup(
                id=bare.spec.id if bare.spec else None,
                revision=int(revision) if isinstance(revision, Integral) else None,
                processor=platform.machine(),
                packages=code.packages(),
                source=code.source(),
                environment=self._constructors.of(bare),
                assets={name: describe_asset(named[name]) for name in sorted(named)},
                wrappers=[self._constructors.of(layer) for layer in layers[1:]],
                spaces=spaces,
                time_limit=time_limit(env),
                reward=describe.describe_reward(env),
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


def _declared_assets(bare: gym.Env) -> list[Path]:
    declared = getattr(bare, "assets", ())
    if not isinstance(declared, list | tuple | set | frozenset):  # the name has other uses
        return []
    names = [name for name in declared if isinstance(name, str | os.PathLike)]
    return [Path(name).resolve() for name in names if os.path.isfile(name)]
