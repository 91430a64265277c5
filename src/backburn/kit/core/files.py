"""Stored files: written so that a crash or a full disk never leaves half of one, and read back."""

import json
import os
import tempfile
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from backburn.kit.errors import InputError

Model = TypeVar("Model", bound=BaseModel)
Place = str | os.PathLike[str]

STORED = ConfigDict(extra="forbid", ser_json_inf_nan="strings")


@contextmanager
def writing(path: Place) -> Iterator[None]:
    """Turn the system's refusal into a line that names the file."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot write it: {error.strerror or error}") from error


@contextmanager
def atomic_path(path: Place) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which replaces `path` if the block succeeds."""
    target = Path(os.path.realpath(path))
    scratch = target.with_name(f".{uuid.uuid4().hex}{target.suffix}")
    try:
        with writing(path):
            target.parent.mkdir(parents=True, exist_ok=True)
            yield scratch
            os.replace(scratch, target)
    finally:
        with suppress(OSError):
            scratch.unlink()


def write_text(path: Place, text: str) -> None:
    """Write UTF-8 text atomically."""
    with atomic_path(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


def require_writable(*files: Place) -> None:
    """Before the work, and without making a folder that bad input would leave empty."""
    for file in files:
        if os.path.isdir(file):
            raise InputError(f"{file}: cannot write it: it is a folder")
        home = next(filter(os.path.exists, Path(os.path.realpath(file)).parents))
        with writing(file), tempfile.TemporaryFile(dir=home, buffering=0) as trial:
            trial.write(b"\n")


def read_json(path: Place, made_by: str) -> Any:
    """`made_by` says what writes such a file."""
    try:
        return json.loads(Path(path).read_bytes())  # from bytes, it knows UTF-16 and a BOM
    except FileNotFoundError:
        raise InputError(f"{path}: no such file; make one with {made_by}") from None
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror}") from error
    except json.JSONDecodeError as error:
        conflicted = "\n<<<<<<< " in f"\n{error.doc}"
        cause = "it has a merge conflict; take either side" if conflicted else error.msg
        raise InputError(f"{path}, line {error.lineno}: not JSON: {cause}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: it is not JSON text") from error


def require_format(plain: Any, name: object, kind: str, version: int) -> None:
    """Any version from 1 to this one will do."""
    if not isinstance(plain, Mapping) or plain.get("format") != kind:
        raise InputError(f"{name}: format: it is not a {kind}, as `backburn eval` writes")
    if plain.get("version") not in range(1, version + 1):
        raise InputError(
            f"{name}: version: {plain.get('version')!r} is unknown; "
            f"this Backburn reads version {version}, so upgrade it"
        )


def validated(model: type[Model], plain: Any) -> Model:
    """The record, or an error that names its deepest faulty field."""
    try:
        return model.model_validate(plain)
    except ValidationError as error:
        problem = max(error.errors(), key=lambda found: len(found["loc"]))
        field = ".".join(str(part) for part in problem["loc"] if "[" not in str(part))
        raise InputError(f"{field}: {problem['msg']}".removeprefix(": ")) from error
