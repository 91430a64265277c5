"""A lock on disk: JSON, with one line for each step so that a diff shows where runs part."""

import json
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from backburn.kit.contract.records import FORMAT, Lock
from backburn.kit.errors import InputError
from backburn.kit.files import write_text

DEFAULT_PATH = "backburn.lock"
_WIDTH = 100


def write_lock(path: Path, lock: Lock) -> None:
    plain = json.loads(lock.model_dump_json(by_alias=True, exclude_defaults=True))
    write_text(path, _layout(plain) + "\n")


def read_lock(path: Path) -> Lock:
    try:
        content = path.read_bytes()
    except FileNotFoundError:
        raise InputError(f"{path}: no such file; make one with `backburn lock ENV`") from None
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror}") from error
    if b"\n<<<<<<< " in b"\n" + content:
        raise InputError(f"{path}: it has a merge conflict; take either side, then use --update")
    try:
        plain = json.loads(content)  # from bytes, it knows UTF-16 and a BOM
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: not a lock: {error.msg}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not a lock: it is not JSON text") from error
    if not isinstance(plain, dict) or "backburn_lock" not in plain:
        raise InputError(f"{path}: not a lock: it has no field backburn_lock")
    if plain["backburn_lock"] != FORMAT:
        raise InputError(
            f"{path}: backburn_lock: format {plain['backburn_lock']!r} is unknown; "
            f"this Backburn reads format {FORMAT}, so upgrade it"
        )
    try:
        return Lock.model_validate(plain)
    except ValidationError as error:
        raise InputError(f"{path}: {first_problem(error)}") from error


def first_problem(error: ValidationError) -> str:
    problem = max(error.errors(), key=lambda found: len(found["loc"]))
    field = ".".join(str(part) for part in problem["loc"] if "[" not in str(part))
    return f"{field}: {problem['msg']}"


def _layout(value: Any, key: str = "", depth: int = 0) -> str:
    line = json.dumps(value)
    if not isinstance(value, dict | list) or not value:
        return line
    if key not in ("steps", "lines", "packages") and len(line) + len(key) + 2 * depth < _WIDTH:
        return line
    if isinstance(value, dict):
        rows = [f"{json.dumps(k)}: {_layout(part, k, depth + 1)}" for k, part in value.items()]
    elif key in ("steps", "lines"):
        rows = [json.dumps(part) for part in value]
    elif isinstance(value[0], dict | list):
        rows = [_layout(part, "", depth + 1) for part in value]
    else:
        return line
    indent = "\n" + "  " * depth
    return f"{line[0]}{indent}  " + f",{indent}  ".join(rows) + indent + line[-1]
