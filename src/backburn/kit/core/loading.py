"""Turning what a user types (`CartPole-v1`, `module:id`, `file.py:name`) into objects."""

import ast
import difflib
import hashlib
import importlib
import importlib.util
import json
import sys
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType
from typing import Any

from backburn.kit.core.failure import FAILURES, explain
from backburn.kit.errors import InputError, did_you_mean

PORTING = (
    "subclass gymnasium.Env and use gymnasium.spaces; make reset(*, seed=None, options=None) "
    "call super().reset(seed=seed) and return (observation, info); make step return "
    "(observation, reward, terminated, truncated, info); take render_mode in __init__"
)


class NotFoundError(InputError):
    """What was named is not there, or its source cannot be parsed."""


_loaded_files: dict[Path, tuple[bytes, ModuleType]] = {}


def load_object(spec: str) -> Any:
    """The object that `file.py:name` or `module:name` names."""
    source, _, name = spec.rpartition(":")
    if not source or spec.endswith(".py"):
        raise InputError(f"{spec}: expected file.py:name")
    return attribute(load_module(source, Path.cwd()), name, source)


def parse_arguments(pairs: Iterable[str] | None, option: str = "--arg") -> dict[str, Any]:
    """Read repeated `--arg key=value` options. A value is JSON, a Python literal, or text."""
    arguments = {}
    for pair in pairs or ():
        key, equals, text = pair.partition("=")
        key = key.strip()
        if not equals or not key.isidentifier():
            raise InputError(f"{option} {pair}: expected key=value")
        if key in arguments:
            raise InputError(f"{option} {key}: given twice")
        arguments[key] = literal(text)
    return arguments


def literal(text: str) -> Any:
    for parse in (json.loads, ast.literal_eval):
        try:
            return parse(text)
        except (ValueError, SyntaxError, TypeError):
            continue
    return text


def old_gym_error(name: str) -> InputError:
    return InputError(f"{name}: written for the old gym package. To port it: {PORTING}")


def attribute(module: ModuleType, name: str, source: str) -> Any:
    if hasattr(module, name):
        return getattr(module, name)
    defined = [
        key
        for key, value in vars(module).items()
        if callable(value) and getattr(value, "__module__", None) == module.__name__
    ]
    hint = did_you_mean(name, defined) if defined else "it defines no class or function"
    raise InputError(f"{source}: has no {name!r}; {hint}")


def load_module(source: str, folder: Path) -> ModuleType:
    try:
        if source.endswith(".py"):
            return _load_file(source, folder)
        if str(folder) not in sys.path:  # a console script, unlike `python`, leaves it out
            sys.path.append(str(folder))
        return importlib.import_module(source)
    except InputError:
        raise
    except FAILURES as error:
        if isinstance(error, ModuleNotFoundError) and error.name == "gym":
            raise old_gym_error(source) from error
        kind = NotFoundError if isinstance(error, SyntaxError) else InputError
        raise kind(f"{source}: cannot import it: {explain(error, source)}") from error


def _load_file(source: str, folder: Path) -> ModuleType:
    path = (folder / Path(source).expanduser()).resolve()
    if not path.is_file():
        nearest = difflib.get_close_matches(path.name, [p.name for p in path.parent.glob("*.py")])
        hint = f"; did you mean {nearest[0]!r}?" if nearest else ""
        raise NotFoundError(f"{source}: no such file{hint}")
    code = path.read_bytes()
    if path in _loaded_files and _loaded_files[path][0] == code:
        return _loaded_files[path][1]

    name, root = module_name(path)
    if str(root) not in sys.path:
        sys.path.insert(0, str(root))
    if str(path.parent) not in sys.path:  # behind the rest: a package's modules must shadow none
        sys.path.append(str(path.parent))
    importlib.invalidate_caches()
    if not imports_as(name, path):
        name = f"{path.stem}_{hashlib.sha256(bytes(path)).hexdigest()[:8]}".replace(".", "_")
    if path in _loaded_files or name not in sys.modules:
        _execute(name, path, code)
    _loaded_files[path] = (code, sys.modules[name])
    return sys.modules[name]


def module_name(path: Path) -> tuple[str, Path]:
    """The dotted name of a file, and the folder that it is imported from."""
    parts, root = ([] if path.stem == "__init__" else [path.stem]), path.parent
    while (root / "__init__.py").is_file() and root.name.isidentifier():
        parts.insert(0, root.name)
        root = root.parent
    return ".".join(parts), root


def imports_as(name: str, path: Path) -> bool:
    """Whether `import name` gives this very file, so that its classes can be pickled by name."""
    try:
        found = importlib.util.find_spec(name)
    except (ValueError, ModuleNotFoundError):
        return False
    return bool(found and found.origin and Path(found.origin).resolve() == path)


def _execute(name: str, path: Path, code: bytes) -> None:
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        # Cached bytecode misses an edit that keeps the file's size and second.
        exec(compile(code, str(path), "exec", dont_inherit=True), vars(module))
    except BaseException:
        del sys.modules[name]
        raise
