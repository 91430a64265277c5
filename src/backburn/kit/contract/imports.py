"""The code that an environment runs: its own modules, and the packages that it imports."""

import platform
import sys
import sysconfig
from collections.abc import Collection, Iterable
from importlib import metadata
from pathlib import Path

from backburn.kit.contract.fingerprint import fingerprint
from backburn.kit.contract.records import Module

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
