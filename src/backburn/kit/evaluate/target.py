"""The environment and the policy of an evaluation, in a form that can go to a worker."""

import logging
import os
import threading
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import gymnasium as gym

from backburn.kit.errors import InputError
from backburn.kit.evaluate.failure import blame
from backburn.kit.loading import EnvFactory, require_env
from backburn.kit.policy import Policy, as_policy, load_policy
from backburn.kit.seeding import seed_globals

_MAKING = threading.Lock()


@dataclass(frozen=True)
class Target:
    env: str | Callable[..., gym.Env]
    arguments: Mapping[str, Any]

    def __post_init__(self) -> None:
        if not (isinstance(self.env, str) or callable(self.env)):
            raise InputError(
                f"env: give an id, file.py:name or a function that makes the environment, "
                f"not a {type(self.env).__name__}"
            )

    @property
    def name(self) -> str:
        return name_of(self.env)

    @contextmanager
    def opened(self, *, aloud: bool = False, **overrides: Any) -> Iterator[gym.Env]:
        """A new instance. Its warnings are worth hearing once, not once for each instance."""
        with _MAKING, _hushed(not aloud):
            seed_globals(0)
            env = self._make({**self.arguments, **overrides})
        try:
            yield env
        finally:
            with suppress(Exception):
                env.close()

    def _make(self, arguments: dict[str, Any]) -> gym.Env:
        make = EnvFactory(self.env) if isinstance(self.env, str) else self.env
        try:
            return require_env(make(**arguments), self.name)
        except InputError:
            raise
        except (Exception, SystemExit) as error:
            raise blame(self.name, "making it", error) from error

    def portable(self) -> "Target":
        arguments = {name: relative(value) for name, value in self.arguments.items()}
        return Target(relative(self.env), arguments)


def open_policy(source: Any, env: gym.Env) -> Policy:
    name = name_of(source)
    try:
        return load_policy(source, env) if isinstance(source, str) else as_policy(source, env, name)
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise blame(name, "starting the policy", error) from error


def name_of(source: Any) -> str:
    if isinstance(source, EnvFactory):
        return source.spec
    return source if isinstance(source, str) else getattr(source, "__name__", type(source).__name__)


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
def _hushed(wanted: bool) -> Iterator[None]:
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
