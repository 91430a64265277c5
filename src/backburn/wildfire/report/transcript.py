"""A language model's saved episode. It may come from anyone, so it can name no code to run."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from backburn.kit.core.files import read_json, require_format, validated
from backburn.kit.errors import InputError, label, quote, within
from backburn.kit.evaluate.llm.transcript import FORMAT, VERSION
from backburn.wildfire.text.calls import RULE

# Each of these arguments may name one.
_FILES = (
    *("landscape", "weather", "scenario", "structures", "task"),
    *("ignitions", "roads", "barriers", "water", "fuel_map"),
)


class _Saved(BaseModel):
    """The part of the file that a replay needs."""

    model_config = ConfigDict(strict=True)

    env: str
    arguments: dict[str, Any] = {}
    seed: int = Field(ge=0)
    model: str
    actions: list[str] = Field(min_length=1)
    words: list[str] = []
    reply_rule: int = Field(1, ge=1, le=RULE)


class Transcript:
    """It is also a policy, which gives the saved actions in order."""

    def __init__(self, path: Path) -> None:
        self.path, self._saved = path, (saved := _read(path))
        if saved.words and len(saved.words) != len(saved.actions):
            counts = f"{len(saved.words)} for {len(saved.actions)} actions"
            raise InputError(f"{path}: words: there are {counts}; give one for each")
        self.seed, self.model, self.actions = saved.seed, label(saved.model), saved.actions
        self.reply_rule = saved.reply_rule
        self.words = saved.words or None
        self.reset()

    def reset(self, seed: int | None = None) -> None:
        self._next = iter(self.actions)

    def __call__(self, observation: Any, info: dict[str, Any]) -> str:
        return next(self._next)

    def env(self) -> str:
        name = self._saved.env
        if not name.startswith("backburn/") or ":" in name or name.endswith(".py"):
            raise InputError(
                f"{self.path}: env: {quote(name)} is not one of Backburn's ids, and could run "
                "code; if you trust it, name it yourself: backburn run ENV --transcript F"
            )
        return name

    def arguments(self, *, overridden: Collection[str]) -> dict[str, Any]:
        dropped = {"render_mode", *overridden}
        arguments = {k: v for k, v in self._saved.arguments.items() if k not in dropped}
        for name in _FILES:
            if isinstance(arguments.get(name), str):
                arguments[name] = self._file(name, arguments[name])
        return arguments

    def _file(self, name: str, given: str) -> str:
        """Only what is on this disk, since GDAL would also open an address."""
        on_a_network = given.replace("\\", "/").startswith("//")
        for path in () if on_a_network else (given, os.path.join(self.path.parent, given)):
            if os.path.isfile(path) or os.path.isdir(path):
                return os.path.abspath(path)
        raise InputError(
            f"{self.path}: arguments.{name}: {quote(given)} is no file here or beside the "
            f"transcript; say where it is with --arg {name}=F"
        )


def _read(path: Path) -> _Saved:
    if path.is_dir():
        raise InputError(f"{path}: it is a folder; name one episode, such as transcripts/0.json")
    plain = read_json(path.expanduser(), "`backburn eval --out`")
    require_format(plain, path, FORMAT, VERSION)
    with within(path):
        return validated(_Saved, plain)
