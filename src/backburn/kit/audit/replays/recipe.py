"""The environment to audit, as source that defines `make_env` in the worker and in each replay."""

import ast
import base64
import functools
import sys
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gymnasium as gym

from backburn.kit.core.environment import EnvFactory
from backburn.kit.core.loading import imports_as, module_name
from backburn.kit.core.workers.shipping import importable, registrations, ship
from backburn.kit.errors import InputError

_PICKLED = '''
import base64
import pickle

# The audit was given a function or class that has no importable name, so here is a frozen copy.
# To try a fix, define make_env yourself instead.
FROZEN = """
{blob}
"""
specs, make_env = pickle.loads(base64.b64decode(FROZEN))
gym.registry.update((spec.id, spec) for spec in specs)
'''

_FROM_FILE = """
import importlib.util

spec = importlib.util.spec_from_file_location({module!a}, {path!a})
module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(module)
"""


@dataclass(frozen=True)
class Recipe:
    """Either `factory`, which only the worker may load, or ready-made `setup` source."""

    name: str
    factory: EnvFactory | None = None
    setup: str = ""

    def load(self) -> tuple[Callable[..., Any], str]:
        """`make_env`, and the source that defines it."""
        if self.factory is not None:
            return self.factory, _named_setup(self.factory)
        scope: dict[str, Any] = {"gym": gym, "sys": sys}
        exec(self.setup, scope)
        return scope["make_env"], self.setup


def recipe_of(make_env: str | Callable[..., Any], *, all_ids: bool = False) -> Recipe:
    """`all_ids` sends along every registered id, not only those that `make_env` mentions."""
    if isinstance(make_env, str):
        make_env = EnvFactory(make_env)
    if isinstance(make_env, gym.Env) or not callable(make_env):
        raise InputError(
            f"make_env: got a {type(make_env).__name__} object; the audit makes many instances, "
            "so pass an id, a class, or a function such as `lambda: MyEnv()`"
        )
    if isinstance(make_env, EnvFactory):
        name = make_env.name
        if callable(make_env.spec):
            return recipe_of(functools.partial(make_env.spec, **make_env.kwargs), all_ids=all_ids)
        if not _is_literal(dict(make_env.kwargs)):
            return Recipe(name, setup=_frozen_setup(make_env, all_ids))
        if name not in gym.registry or _registers_itself(name):
            return Recipe(name, factory=make_env)
        by_id = functools.partial(gym.make, name, **make_env.kwargs)
        return Recipe(name, setup=_frozen_setup(by_id, all_ids))

    function, arguments = make_env, {}
    if isinstance(make_env, functools.partial) and not make_env.args:
        function, arguments = make_env.func, make_env.keywords
    name = getattr(function, "__name__", type(function).__name__)
    module = sys.modules.get(getattr(function, "__module__", ""))
    by_name = module is not None and getattr(module, name, None) is function and importable(module)
    if module and by_name and _is_literal(arguments) and not all_ids:
        imported = f"{_search_path()}from {module.__name__} import {name}\n"
        return Recipe(name, setup=imported + _maker(f"{name}(", arguments))
    return Recipe(name.replace("<lambda>", "make_env"), setup=_frozen_setup(make_env, all_ids))


def _registers_itself(env_id: str) -> bool:
    """Whether the worker, which imports Gymnasium and Backburn, knows this id unaided."""
    entry_point = gym.registry[env_id].entry_point
    if not isinstance(entry_point, str):
        return False
    if entry_point.startswith("backburn."):
        return env_id.startswith("backburn/")
    source = Path(gym.__file__).with_name("envs").joinpath("__init__.py").read_text("utf-8")
    return f'id="{env_id}"' in source


def _frozen_setup(make_env: Callable[..., Any], all_ids: bool) -> str:
    specs = registrations(None if all_ids else ship(make_env, "make_env"))
    blob = base64.b64encode(ship((specs, make_env), "make_env")).decode()
    return _search_path() + _PICKLED.format(blob="\n".join(textwrap.wrap(blob, 100)))


def _named_setup(factory: EnvFactory) -> str:
    target = factory.target()
    source, _, name = factory.name.rpartition(":")
    lines, owner = "", source
    if source.endswith(".py"):
        path = (factory.folder / Path(source).expanduser()).resolve()
        owner, root = module_name(path)
        lines = f"sys.path.insert(0, {str(root)!a})\n"
        if root != path.parent:
            lines += f"sys.path.append({str(path.parent)!a})\n"
        if imports_as(owner, path) and all(part.isidentifier() for part in owner.split(".")):
            lines += f"import {owner} as module\n"
        else:
            lines += _FROM_FILE.format(module="audited_module", path=str(path))
    elif source or name.startswith("backburn/"):
        lines = f"{_search_path() if source else ''}import {owner or 'backburn'} as module\n"
    call = f"gym.make({name!a}, " if isinstance(target, str) else f"module.{name}("
    return lines + _maker(call, dict(factory.kwargs))


def _maker(call: str, arguments: dict[str, Any]) -> str:
    given = f"{arguments!a} | overrides" if arguments else "overrides"
    return f"\n\ndef make_env(**overrides):\n    return {call}**{given})\n"


def _search_path() -> str:
    """Source that restores the entries of `sys.path` that a new interpreter would lack."""
    folders = dict.fromkeys(Path(entry).resolve() for entry in sys.path)
    standard = [Path(sys.prefix).resolve(), Path(sys.base_prefix).resolve()]
    ours = Path(__file__).resolve().parents[3]
    extra = [
        str(folder)
        for folder in folders
        if folder.is_dir() and folder != ours and not any(map(folder.is_relative_to, standard))
    ]
    return f"sys.path[:0] = {extra!a}\n" if extra else ""


def _is_literal(value: Any) -> bool:
    try:
        return bool(ast.literal_eval(repr(value)) == value)
    except (ValueError, SyntaxError):
        return False
