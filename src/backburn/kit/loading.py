"""Turning what a user types (`CartPole-v1`, `module:id`, `file.py:name`) into objects."""

import ast
import difflib
import hashlib
import importlib
import importlib.util
import inspect
import json
import sys
import traceback
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any

import gymnasium as gym

from backburn.kit.errors import InputError, did_you_mean

PORTING = (
    "subclass gymnasium.Env and use gymnasium.spaces; make reset(*, seed=None, options=None) "
    "call super().reset(seed=seed) and return (observation, info); make step return "
    "(observation, reward, terminated, truncated, info); take render_mode in __init__"
)

_loaded_files: dict[Path, tuple[bytes, ModuleType]] = {}


class ArgumentError(InputError):
    """The environment does not take the arguments that it was given."""


@dataclass(frozen=True)
class EnvFactory:
    """Makes the environment that `spec` names. It holds only names, so it can be pickled."""

    spec: str
    kwargs: Mapping[str, Any] = field(default_factory=dict)
    folder: Path = field(default_factory=Path.cwd)  # where a relative `spec` starts

    def __call__(self, **overrides: Any) -> gym.Env:
        target = self.target()
        kwargs = {**self.kwargs, **overrides}
        self._check_arguments(target, kwargs)
        try:
            env = gym.make(target, **kwargs) if isinstance(target, str) else target(**kwargs)
        except gym.error.DependencyNotInstalled as error:
            raise InputError(f"{self.spec}: {error}") from error
        except TypeError as error:
            if "Gym is incompatible" in str(error):
                raise _old_gym_error(self.spec) from error
            if any(f"unexpected keyword argument {key!r}" in str(error) for key in kwargs):
                cause = str(error).split(" was raised")[0]
                raise ArgumentError(f"{self.spec}: {cause}") from error
            raise
        return require_env(env, self.spec)

    def target(self) -> str | Callable[..., Any]:
        """The registered id, or the class or function, once its module is imported."""
        source, _, name = self.spec.rpartition(":")
        if self.spec.endswith(".py"):
            raise InputError(f"{self.spec}: name the class or function too, as {self.spec}:MyEnv")
        if not source:
            return _registered_id(name, self.spec)
        module = _load_module(source, self.folder)
        is_attribute = name.isidentifier() and (source.endswith(".py") or hasattr(module, name))
        if name in gym.registry or not (is_attribute or not name):
            return _registered_id(name, self.spec)
        target = _attribute(module, name, source)
        if not callable(target):
            raise InputError(
                f"{self.spec}: {name} is a {type(target).__name__} object; "
                "name a class, or a function that makes a new environment"
            )
        if _is_old_gym(target):
            raise _old_gym_error(self.spec)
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
                raise ArgumentError(f"{self.spec}: no argument {key!r}; {hint or 'it takes none'}")
        try:
            signature.bind(**kwargs)
        except TypeError as error:
            raise ArgumentError(f"{self.spec}: {error}; give it with --arg name=value") from error


def env_factory(spec: str, kwargs: Mapping[str, Any] | None = None) -> EnvFactory:
    """A picklable callable that makes the environment, and takes keyword overrides.

    `spec` is a registered id, `module:id`, or `file.py:name` for a class or a factory.
    """
    factory = EnvFactory(spec, dict(kwargs or {}))
    factory.target()
    return factory


def load_object(spec: str) -> Any:
    """The object that `file.py:name` or `module:name` names."""
    source, _, name = spec.rpartition(":")
    if not source or spec.endswith(".py"):
        raise InputError(f"{spec}: expected file.py:name")
    return _attribute(_load_module(source, Path.cwd()), name, source)


def parse_arguments(pairs: Iterable[str] | None) -> dict[str, Any]:
    """Read repeated `--arg key=value` options. A value is JSON, a Python literal, or text."""
    arguments = {}
    for pair in pairs or ():
        key, equals, text = pair.partition("=")
        key = key.strip()
        if not equals or not key.isidentifier():
            raise InputError(f"--arg {pair}: expected key=value, such as --arg size=8")
        if key in arguments:
            raise InputError(f"--arg {key}: given twice")
        arguments[key] = _literal(text)
    return arguments


def require_env(env: Any, name: str) -> gym.Env:
    """Return `env` if it is a single Gymnasium environment, or say what it is instead."""
    if _is_old_gym(type(env)):
        raise _old_gym_error(name)
    if _is_old_gym(type(getattr(env, "action_space", None))):
        raise _old_gym_error(name)
    if isinstance(env, gym.vector.VectorEnv):
        raise InputError(f"{name}: it makes a vector environment; name a single one")
    if not isinstance(env, gym.Env):
        raise InputError(f"{name}: it makes a {type(env).__name__}, not a gymnasium.Env")
    return env


def _literal(text: str) -> Any:
    for parse in (json.loads, ast.literal_eval):
        try:
            return parse(text)
        except (ValueError, SyntaxError, TypeError):
            continue
    return text


def _is_old_gym(cls: Any) -> bool:
    return any(base.__module__.split(".")[0] == "gym" for base in getattr(cls, "__mro__", ()))


def _old_gym_error(name: str) -> InputError:
    return InputError(f"{name}: written for the old gym package. To port it: {PORTING}")


def _registered_id(env_id: str, spec: str) -> str:
    if env_id in gym.registry or any(key.rpartition("-v")[0] == env_id for key in gym.registry):
        return env_id
    old_registry = getattr(sys.modules.get("gym.envs.registration"), "registry", None)
    if isinstance(old_registry, dict) and env_id in old_registry:
        raise _old_gym_error(spec)
    known = {key.lower(): key for key in gym.registry}
    known = {key.rpartition("/")[2]: value for key, value in known.items()} | known
    nearest = difflib.get_close_matches(env_id.lower(), known, n=1)
    hint = f"did you mean {known[nearest[0]]!r}?" if nearest else "use module:id or file.py:name"
    raise InputError(f"{spec}: no such environment is registered; {hint}")


def _attribute(module: ModuleType, name: str, source: str) -> Any:
    if hasattr(module, name):
        return getattr(module, name)
    defined = [
        key
        for key, value in vars(module).items()
        if callable(value) and getattr(value, "__module__", None) == module.__name__
    ]
    hint = did_you_mean(name, defined) if defined else "it defines no class or function"
    raise InputError(f"{source}: has no {name!r}; {hint}")


def _load_module(source: str, folder: Path) -> ModuleType:
    try:
        if source.endswith(".py"):
            return _load_file(source, folder)
        if str(folder) not in sys.path:  # a console script, unlike `python`, leaves it out
            sys.path.append(str(folder))
        return importlib.import_module(source)
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and error.name == "gym":
            raise _old_gym_error(source) from error
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f.lineno for f in frames if Path(f.filename).name == Path(source).name]
        place = f"{source}, line {lines[-1]}" if lines else source
        raise InputError(f"{place}: cannot import it: {type(error).__name__}: {error}") from error


def _load_file(source: str, folder: Path) -> ModuleType:
    path = (folder / Path(source).expanduser()).resolve()
    if not path.is_file():
        nearest = difflib.get_close_matches(path.name, [p.name for p in path.parent.glob("*.py")])
        hint = f"; did you mean {nearest[0]!r}?" if nearest else ""
        raise InputError(f"{source}: no such file{hint}")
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
