"""Pickling a user's lambda, closure or class so that a new interpreter can load it."""

import dataclasses
import inspect
import io
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle
import gymnasium as gym
from gymnasium.envs.registration import EnvSpec

from backburn.kit.errors import InputError


def ship(value: Any, name: str) -> bytes:
    """Pickle `value`, with the code of any module that a new interpreter could not import."""
    stream = io.BytesIO()
    pickler = _Pickler(stream)
    try:
        pickler.dump(value)
    except Exception as error:
        raise InputError(
            f"{name}: cannot be sent to the worker process ({error}); "
            "create that object inside it, or name it as file.py:name"
        ) from error
    finally:
        for module in pickler.by_value:
            cloudpickle.unregister_pickle_by_value(module)
    return stream.getvalue()


def registrations(mentioned_in: bytes | None) -> list[EnvSpec]:
    """Ids registered in this process, of which a new one knows nothing. None takes them all."""
    specs = []
    for spec in gym.registry.values():
        if mentioned_in is not None and spec.name.encode() not in mentioned_in:
            continue
        points: dict[str, Any] = {
            key: _resolved(getattr(spec, key)) for key in ("entry_point", "vector_entry_point")
        }
        specs.append(dataclasses.replace(spec, **points))
    return specs


def importable(module: ModuleType) -> bool:
    """Whether a new interpreter with our `sys.path` should import this module by its name."""
    top = module.__name__.partition(".")[0]
    file = getattr(module, "__file__", None)
    if top == "__main__" or file is None:
        return top != "__main__" and getattr(module, "__spec__", None) is not None
    path = Path(file).resolve()
    if path.is_relative_to(sys.prefix) or path.is_relative_to(sys.base_prefix):
        return True
    if path.stem.startswith("test_") or path.stem.endswith("_test") or path.stem == "conftest":
        return False  # a replay should not need the test suite
    for finder in sys.meta_path:
        found = finder.find_spec(top, None) if hasattr(finder, "find_spec") else None
        if found is not None:
            places = [*(found.submodule_search_locations or ()), found.origin]
            return any(path.is_relative_to(Path(place).resolve()) for place in places if place)
    return False


def _resolved(entry_point: Any) -> Any:
    if isinstance(entry_point, str):
        module_name, _, name = entry_point.partition(":")
        if module_name in sys.modules and not importable(sys.modules[module_name]):
            return getattr(sys.modules[module_name], name, entry_point)
    return entry_point


class _Pickler(cloudpickle.Pickler):
    def __init__(self, stream: io.BytesIO) -> None:
        super().__init__(stream)
        self.by_value: list[ModuleType] = []
        self._seen = {"__main__", *cloudpickle.list_registry_pickle_by_value()}

    def reducer_override(self, value: Any) -> Any:
        module = value if inspect.ismodule(value) else None
        if inspect.isclass(value) or inspect.isfunction(value):
            module = sys.modules.get(value.__module__)
        if module is not None and module.__name__ not in self._seen:
            self._seen.add(module.__name__)
            if sys.modules.get(module.__name__) is module and not importable(module):
                cloudpickle.register_pickle_by_value(module)
                self.by_value.append(module)
        return super().reducer_override(value)
