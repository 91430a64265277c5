"""The code that an environment runs: its own modules, and the packages that it imports.

A fingerprint of source ignores comments, docstrings, layout and Python's version.
"""

import ast
import platform
import sys
import sysconfig
from collections.abc import Collection, Iterable
from importlib import metadata
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from backburn.kit.core.files import STORED
from backburn.kit.core.identity.views import short_hash


class Module(BaseModel):
    model_config = STORED

    fingerprint: str
    definitions: dict[str, str] = {}


_STANDARD = {Path(sysconfig.get_path(name)).resolve() for name in ("stdlib", "platstdlib")}


def is_installed(path: Path) -> bool:
    return "site-packages" in path.parts or "dist-packages" in path.parts


def is_standard(path: Path) -> bool:
    return not is_installed(path) and any(path.is_relative_to(root) for root in _STANDARD)


def top_level(module: str) -> str:
    return module.partition(".")[0]


def loaded_files(already: Collection[str] = ()) -> dict[str, Path]:
    """The file of each module imported since `already`, bar Python's own."""
    files = {}
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if name not in already and isinstance(file, str):
            path = Path(file).resolve()
            if path.is_file() and not is_standard(path):
                files[name] = path
    return files


class Code:
    """`defining` names the modules of the environment's classes, and the one that makes it."""

    def __init__(self, defining: Iterable[str], already: Collection[str]) -> None:
        everything = loaded_files()
        self.defining = {name for name in defining if name in everything} - {"gymnasium.core"}
        self.own_packages = {top_level(name) for name in self.defining}
        self.files = {
            name: path
            for name, path in everything.items()
            if name in self.defining or name not in already
        }

    def source(self) -> dict[str, Module]:
        modules = {}
        for name, path in self.files.items():
            if not self._is_own(name, path):
                continue
            # A file whose name is taken is imported under one made from its absolute path.
            label = path.stem if "." not in name and path.stem != "__init__" else name
            detailed = name in self.defining and top_level(name) != "gymnasium"
            modules[label] = fingerprint(path, detailed)
        return dict(sorted(modules.items()))

    def _is_own(self, name: str, path: Path) -> bool:
        if top_level(name) == "gymnasium":  # its version stands for its wrappers
            return name in self.defining and name.startswith("gymnasium.envs.")
        if path.suffix != ".py":  # a build differs from machine to machine
            return False
        if top_level(name) in self.own_packages:
            return True
        return not is_installed(path) and top_level(name) != "backburn"

    def packages(self) -> dict[str, str]:
        owners = metadata.packages_distributions()
        versions = {"python": platform.python_version()}
        for module in {"gymnasium", "numpy", *map(top_level, self.files)}:
            is_local = module in self.files and not is_installed(self.files[module])
            declared = getattr(sys.modules.get(module), "__dict__", {}).get("__version__")
            for package in owners.get(module, [module]):
                try:
                    version = metadata.version(package)
                except (metadata.PackageNotFoundError, ValueError):
                    version = None
                if is_local and isinstance(declared, str) and declared != version:
                    # A checkout's metadata dates from when it was installed.
                    version = f"{version} (source says {declared})" if version else declared
                if version:
                    versions[package.lower().replace("_", "-")] = version
        return dict(sorted(versions.items()))

    def package_folders(self) -> dict[str, Path]:
        """The folder of each of the environment's own packages."""
        files = loaded_files()
        return {
            name: files[name].parent
            for name in sorted(self.own_packages)
            if name in files and files[name].stem == "__init__"
        }


_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_UNREAD_FIELDS = ("kind", "type_comment", "type_ignores", "ctx")


def fingerprint(path: Path, in_detail: bool = False) -> Module:
    """`in_detail` adds one for each definition, so that a change can be named."""
    content = path.read_bytes()
    try:
        tree = ast.parse(content)
    except (SyntaxError, ValueError):  # a compiled module
        return Module(fingerprint=short_hash(content))
    definitions = _definitions(tree.body, "") if in_detail else {}
    return Module(fingerprint=short_hash(_canonical(tree)), definitions=definitions)


def _definitions(body: list[ast.stmt], prefix: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for node in body:
        if isinstance(node, ast.ClassDef):
            found |= _definitions(node.body, f"{prefix}{node.name}.")
        elif isinstance(node, _DEFINITIONS):
            found[prefix + node.name] = short_hash(_canonical(node))[:8]
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            if isinstance(target, ast.Name):
                found[prefix + target.id] = short_hash(_canonical(node.value))[:8]
    return found


def _canonical(node: Any) -> str:
    """Unlike `ast.dump`, this leaves out empty fields, which each Python adds to."""
    if isinstance(node, list):
        return f"[{','.join(_canonical(item) for item in node if not _says_nothing(item))}]"
    if isinstance(node, ast.Constant):
        return ascii(node.value)
    if isinstance(node, ast.JoinedStr):
        return _canonical_format(node)
    if not isinstance(node, ast.AST):
        return ascii(node)
    fields = [
        f"{name}={text}"
        for name, value in sorted(ast.iter_fields(node), key=lambda field: field[0])
        if name not in _UNREAD_FIELDS and value is not None and (text := _canonical(value)) != "[]"
    ]
    return f"{type(node).__name__}({','.join(fields)})"


def _canonical_format(node: ast.JoinedStr) -> str:
    # Python 3.12 cuts the literal text of an f-string into other pieces than 3.11 does.
    pieces = [
        str(part.value).replace("{", "{{")
        if isinstance(part, ast.Constant)
        else f"{{{_canonical(part)}}}"
        for part in node.values
    ]
    return "f" + ascii("".join(pieces))


def _says_nothing(node: Any) -> bool:
    return isinstance(node, ast.Pass) or (
        isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    )
