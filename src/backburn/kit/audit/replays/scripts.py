"""Writing a probe and its episodes as a script that needs only Gymnasium, and running it."""

import ast
import inspect
import itertools
import math
import os
import re
import textwrap
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from types import ModuleType
from typing import Any

import numpy as np
from gymnasium.spaces import GraphInstance

from backburn.kit.audit.replays.playback import Episodes
from backburn.kit.core.children import NO_SCREEN, Child, scratch_folder
from backburn.kit.core.files import write_text
from backburn.kit.errors import printable

FINISHED = "The replay ran to its end."


@dataclass(frozen=True)
class Case:
    """A probe with its arguments. If `paired`, the last episode is observed after the others."""

    probe: Callable[..., None]
    episodes: Episodes
    arguments: Mapping[str, Any] = field(default_factory=dict)
    paired: bool = False


def script(case: Case, setup: str, title: str, attempts: int = 1) -> str:
    """`setup` is source that defines `make_env`. A fault of chance needs several `attempts`."""
    imports = {"import sys", "import gymnasium as gym", "import numpy as np"}
    definitions: dict[str, str] = {}
    for function in (case.probe, *filter(inspect.isfunction, case.arguments.values())):
        _gather(function, imports, definitions)
    arguments = "".join(f", {key}={literal(value)}" for key, value in case.arguments.items())
    call = f"{case.probe.__name__}(make_env, EPISODES{arguments})"
    if attempts > 1:
        call = f"for _ in range({attempts}):  # it does not show on every run\n        {call}"
    parts = [
        textwrap.fill(_printable(title), 100, initial_indent="# ", subsequent_indent="# "),
        "\n".join(sorted(imports, key=lambda line: (line.startswith("from"), line))),
        setup.strip(),
        f"# Each episode is a seed and its actions.\nEPISODES = {_episodes(case.episodes)}",
        *definitions.values(),
        f'if __name__ == "__main__":\n    {call}\n    print("{FINISHED}")',
    ]
    return parts[0] + "\n" + "\n\n\n".join(parts[1:]) + "\n"


def literal(value: Any) -> str:
    """Source for a value, exact to the last bit."""
    if isinstance(value, np.ndarray):
        numbers = _array_items(value) if value.size else "[]"
        shape = "" if value.size else f".reshape({value.shape})"
        return f"np.array({numbers}, np.{value.dtype.type.__name__}){shape}"
    if isinstance(value, np.generic):
        return f"np.{type(value).__name__}({literal(value.item())})"
    if isinstance(value, GraphInstance):
        return f"gym.spaces.GraphInstance({', '.join(map(literal, value))})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{literal(k)}: {literal(v)}" for k, v in value.items()) + "}"
    if isinstance(value, tuple):
        return f"({', '.join(map(literal, value))}{',' * (len(value) == 1)})"
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, float) and not math.isfinite(value):
        return f'float("{value}")'
    return value.__name__ if inspect.isfunction(value) else ascii(value)


def _array_items(array: Any) -> str:
    if array.ndim:
        return f"[{', '.join(map(_array_items, array))}]"
    return str(array[()]) if np.isfinite(array) else f'float("{array}")'


def _printable(text: str) -> str:
    return printable(text).encode("ascii", "backslashreplace").decode()


def _episodes(episodes: Episodes) -> str:
    lines = (f"({seed}, {_runs(map(literal, actions), ', ', 5)})" for seed, actions in episodes)
    return _runs(lines, ",\n    ", 3)


def _runs(items: Iterable[str], separator: str, shortest: int) -> str:
    """A list, with each run of equal items written once."""
    written = []
    for item, group in itertools.groupby(items):
        count = sum(1 for _ in group)
        written += [f"*[{item}] * {count}"] if count >= shortest else [item] * count
    if len(written) == 1 and written[0].startswith("*"):
        return written[0][1:]
    if "\n" in separator and len(written) > 1:
        return f"[\n    {separator.join(written)},\n]"
    return f"[{separator.join(written)}]"


def _gather(definition: Any, imports: set[str], definitions: dict[str, str]) -> None:
    """Collect a function's source, after that of everything it uses."""
    if definition.__name__ in definitions:
        return
    source, names = _without_annotations(definition)
    definitions[definition.__name__] = source
    scope = vars(inspect.getmodule(definition))
    for name in names:
        if name not in scope or name.startswith("__"):
            continue
        value = scope[name]
        if isinstance(value, ModuleType):
            alias = "" if value.__name__ == name else f" as {name}"
            imports.add(f"import {value.__name__}{alias}")
        elif not callable(value):
            definitions[name] = f"{name} = {literal(value)}"
        elif value.__module__.startswith("backburn."):
            _gather(value, imports, definitions)
        else:
            imports.add(f"from {value.__module__} import {name}")
    definitions[definition.__name__] = definitions.pop(definition.__name__)


@cache
def _without_annotations(definition: Any) -> tuple[str, list[str]]:
    """The source with its layout kept and its annotations dropped, and the names that it uses."""
    lines = inspect.getsource(definition).splitlines()
    tree = ast.parse("\n".join(lines))
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    for function in sorted(functions, key=lambda node: -node.lineno):
        function.returns = None
        for node in ast.walk(function.args):
            if isinstance(node, ast.arg):
                node.annotation = None
        last = next(i for i in range(function.lineno - 1, len(lines)) if lines[i].endswith(":"))
        head = f"{' ' * function.col_offset}def {function.name}({ast.unparse(function.args)}):"
        lines[function.lineno - 1 : last + 1] = [head]
    lines = [re.sub(r"^( +\w+): [^=]+ = ", r"\1 = ", line) for line in lines]
    tree = ast.parse("\n".join(lines))
    names = {node.id: None for node in ast.walk(tree) if isinstance(node, ast.Name)}
    return "\n".join(lines), list(names)


@dataclass(frozen=True)
class Exit:
    """How a script ended. `code` is None if it had to be stopped."""

    code: int | None
    output: str

    @property
    def fault(self) -> str | None:
        """The message of the `Fault` that it raised."""
        _, raised, message = self.output.rpartition("\nFault: ")
        return message.splitlines()[0] if raised and self.code else None


def settings(hash_seed: int = 0) -> dict[str, str]:
    """The variables of a process that holds the environment."""
    return {**NO_SCREEN, "MPLBACKEND": "Agg", **os.environ, "PYTHONHASHSEED": str(hash_seed)}


def run_script(source: str, timeout: float, hash_seed: int = 0) -> Exit:
    with scratch_folder() as folder:
        write_text(path := folder / "audit_replay.py", source)
        with Child(["-u", str(path)], settings(hash_seed)) as child:
            code = child.wait(timeout)
    return Exit(code, child.tail)
