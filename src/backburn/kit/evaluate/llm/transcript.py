"""One episode's conversation, which is saved after each turn so that it can be resumed."""

import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from backburn.kit.core.files import read_json, require_format, validated, write_text
from backburn.kit.errors import InputError

FORMAT, VERSION = "backburn-transcript", 2
_MUST_MATCH = ("env", "arguments", "seed", "model", "history", "request", "tools")


class Cost(BaseModel):
    prompt_tokens: int
    completion_tokens: int
    was_cut: bool
    history_cut: bool = False  # by us, to fit the context
    prompt_cut: bool = False  # by the server, going by its count of tokens


class Transcript(BaseModel):
    format: str = FORMAT
    version: int = VERSION
    env: str
    arguments: dict[str, Any]
    seed: int
    model: str
    history: int
    request: dict[str, Any]
    reply_rule: int = 1  # by which the environment read the actions
    messages: list[dict[str, Any]] = []
    tools: list[dict[str, Any]]
    actions: list[str] = []
    words: list[str] = []
    usage: list[Cost] = []

    def save(self, path: Path) -> None:
        write_text(path, json.dumps(self.model_dump(), indent=1) + "\n")

    def earlier(self, path: Path) -> "Transcript | None":
        """What was saved of this very episode, if anything."""
        if not path.exists():
            return None
        plain = read_json(path, "`backburn eval`")
        require_format(plain, path, FORMAT, VERSION)
        try:
            saved = validated(Transcript, plain)
        except InputError as error:
            raise unusable(path, str(error)) from error
        for name in _MUST_MATCH:
            was, now = (json.dumps(getattr(each, name), sort_keys=True) for each in (saved, self))
            if was != now:
                raise unusable(path, f"{name}: it was made with {was:.80}, not {now:.80}")
        return saved


def unusable(path: Path, why: str) -> InputError:
    return InputError(f"{path}: cannot resume it: {why}; delete it, or give another --out")
