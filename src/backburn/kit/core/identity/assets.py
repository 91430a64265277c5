"""The data files that an environment reads, found by watching it."""

import builtins
import hashlib
import io
import json
import os
import pprint
import re
import sys
import tomllib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel

from backburn.kit.core.files import STORED
from backburn.kit.core.identity.describe import SECRET
from backburn.kit.core.identity.source import is_installed, is_standard
from backburn.kit.core.identity.views import short_hash


class Asset(BaseModel):
    model_config = STORED

    sha256: str
    value: str | None = None  # a hash of what a JSON, TOML or YAML file says, whatever its layout
    lines: list[str] | None = None  # kept only for small maps and tables


_CODE = {".py", ".pyc", ".pyi", ".so", ".pyd", ".dll", ".dylib", ".nbi", ".nbc", ".pth", ".egg"}
_SYSTEM = (
    "/proc",
    "/sys",
    "/dev",
    "/etc",
    "/usr/share",
    "/usr/lib",
    "/usr/bin",
    "/bin",
    "~/.cache",
)
_KEPT_BYTES, _PARSED_BYTES, _TEXT_BYTES = 4096, 2**20, 2**26


class FileWatch:
    """Notes every file that Python opens. An audit hook cannot be removed: use it in a worker."""

    def __init__(self) -> None:
        self.read: set[str] = set()
        self.written: set[str] = set()
        self.relative: set[str] = set()
        self.watching = True
        sys.addaudithook(self._hear)

    def _hear(self, event: str, args: tuple[Any, ...]) -> None:
        if not self.watching:
            return
        if event == "open":
            self._note(args[0], bool(args[2] & (os.O_WRONLY | os.O_RDWR)))
        elif event == "os.rename":
            self._note(args[1], True)
        elif event == "sqlite3.connect":
            self._note(args[0], False)

    def _note(self, name: Any, writes: bool) -> None:
        if isinstance(name, str | bytes | os.PathLike):
            path = os.path.abspath(os.fsdecode(name))
            (self.written if writes else self.read).add(path)
            if not os.path.isabs(name):
                self.relative.add(path)

    def note_named(self, values: Iterable[Any]) -> None:
        """Files that compiled code opens go unheard, but an argument or attribute names them."""
        for name in _texts(list(values)):
            if os.path.isfile(name):
                self._note(name, False)

    def files(self, packages: Mapping[str, Path]) -> list[Path]:
        written = {Path(name).resolve() for name in self.written}
        found = {Path(name).resolve() for name in self.read} - written
        return sorted(path for path in found if _is_asset(path, packages.values()))


def _texts(value: Any, depth: int = 0) -> Iterator[str]:
    if isinstance(value, str | os.PathLike):
        if len(name := os.fsdecode(value)) < 1024:
            yield name
    elif depth < 3 and isinstance(value, dict | list | tuple) and len(value) < 1000:
        for part in value.values() if isinstance(value, dict) else value:
            yield from _texts(part, depth + 1)


def _is_asset(path: Path, packages: Iterable[Path]) -> bool:
    if not path.is_file() or _CODE & set(path.suffixes) or is_standard(path):
        return False
    if any(part.endswith((".dist-info", ".egg-info", "__pycache__")) for part in path.parts):
        return False
    if any(path.is_relative_to(folder) for folder in packages):
        return True
    in_system = any(path.is_relative_to(os.path.expanduser(folder)) for folder in _SYSTEM)
    return not in_system and not is_installed(path)


def relative_to(path: Path, home: Path) -> str:
    try:
        return Path(os.path.relpath(path, home)).as_posix()
    except ValueError:  # another drive
        return path.as_posix()


def asset_name(path: Path, home: Path, packages: Mapping[str, Path]) -> str:
    """From the lock's folder, or as `package:path` where that package may be installed anywhere."""
    if is_installed(path) or not path.is_relative_to(home):
        for package, folder in packages.items():
            if path.is_relative_to(folder):
                return f"{package}:{relative_to(path, folder)}"
    return relative_to(path, home)


def describe_asset(path: Path, by_value: bool = False) -> Asset:
    text = None
    if path.stat().st_size <= _TEXT_BYTES:
        with suppress(UnicodeDecodeError):
            text = path.read_bytes().decode("utf-8-sig")
    if text is None or "\0" in text:
        with path.open("rb") as file:
            return Asset(sha256=hashlib.file_digest(file, "sha256").hexdigest())
    text = text.replace("\r\n", "\n")  # Git converts line ends
    lines = text.split("\n") if _is_small_table(path, text) else None
    value = _value(path.suffix.lower(), text) if by_value and len(text) <= _PARSED_BYTES else None
    return Asset(sha256=hashlib.sha256(text.encode()).hexdigest(), value=value, lines=lines)


def _value(suffix: str, text: str) -> str | None:
    import yaml  # only now, so that a lock can tell whether the environment imports it

    parsers: dict[str, Callable[[str], Any]] = {".json": json.loads, ".toml": tomllib.loads}
    parsers[".yaml"] = parsers[".yml"] = lambda text: list(yaml.safe_load_all(text))
    with suppress(ValueError, RecursionError, yaml.YAMLError):
        if suffix in parsers:
            return short_hash(pprint.saferepr(parsers[suffix](text)))  # which sorts the keys
    return None


def _is_small_table(path: Path, text: str) -> bool:
    """Whether it is a map or a table of numbers. A lock gets committed, so it must copy no key."""
    if len(text) > _KEPT_BYTES or path.name.startswith(".") or SECRET.search(path.name + text):
        return False
    if path.suffix == ".json":
        return not re.search(r':\s*"', text) and not _has_long_word(text)
    is_settings = re.search(r"[=:]\s*[\"'A-Za-z]", text)
    is_one_word = len(text.split()) < 2 and not re.fullmatch(r"[\W\dA-Z]{,64}", text)
    return not (is_settings or is_one_word or _has_long_word(text))


def _has_long_word(text: str) -> bool:
    return any(len(set(word)) > 8 for word in re.findall(r"[A-Za-z\d]{16,}", text))


def redirect(stand_ins: Mapping[str, str]) -> None:
    """From now on, open a stand-in wherever the file that it stands for is asked for."""

    def redirected(opener: Callable[..., Any]) -> Callable[..., Any]:
        def open_stand_in(file: Any, *args: Any, **kwargs: Any) -> Any:
            if isinstance(file, str | os.PathLike):
                file = stand_ins.get(os.path.realpath(file), file)
            return opener(file, *args, **kwargs)

        return open_stand_in

    builtins.open = io.open = redirected(io.open)
    with suppress(AttributeError):  # `loadtxt` keeps the `open` that it found at import
        source = np.lib._datasource  # type: ignore[attr-defined]
        source.open = redirected(source.open)
