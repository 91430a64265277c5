"""Asking a worker process about an environment."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from pydantic import Field

from backburn.kit.contract.records import (
    FORMAT,
    Episode,
    Lock,
    Record,
    Search,
    Setup,
    Survey,
    Target,
    Tolerance,
)


class Request(Record):
    """With a lock: replay it. Without: search, and draft one."""

    home: Path  # the lock's folder
    target: Target
    search: Search
    tolerance: Tolerance
    lock: Lock | None = None
    stand_ins: dict[str, str] = Field(default_factory=dict)  # files to read in place of the assets

    def draft(self, target: Target, setup: Setup, episodes: list[Episode], bare: Any) -> Lock:
        return Lock(
            backburn_lock=FORMAT,
            target=target,
            setup=setup,
            tolerance=self.tolerance,
            search=self.search,
            episodes=episodes,
            bare_episodes=bare,
        )


class Answer(Record):
    lock: Lock | None = None
    survey: Survey | None = None
    asset_paths: dict[str, str] = Field(default_factory=dict)
    warnings: list[str] = Field(default_factory=list)
    error: str = ""
    died: bool = False


def replay(lock: Lock, home: Path, stand_ins: dict[str, str] | None = None) -> Answer:
    request = Request(
        home=home,
        target=lock.target,
        search=lock.search,
        tolerance=lock.tolerance,
        lock=lock,
        stand_ins=stand_ins or {},
    )
    return ask(request)


def ask(request: Request) -> Answer:
    with tempfile.TemporaryDirectory(prefix="backburn-") as scratch:
        question, answer, log = (Path(scratch, name) for name in ("request", "answer", "log"))
        question.write_text(request.model_dump_json(), encoding="utf-8")
        variables = {
            "PYTHONPATH": os.pathsep.join(_extra_import_paths()),
            "PYTHONHASHSEED": "0",  # the order of a set must not look like drift
        }
        # -B: bytecode would hide a later edit that keeps the file's size and second.
        command = [sys.executable, "-B", "-P", "-m", f"{__package__}.worker", question, answer]
        with log.open("wb") as output:
            status = subprocess.run(
                command,  # type: ignore[arg-type]
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=output,
                env=os.environ | variables,
            ).returncode
        if answer.exists():
            return Answer.model_validate_json(answer.read_bytes())
        with log.open("rb") as output:
            output.seek(max(log.stat().st_size - 2**15, 0))
            last_words = output.read().decode(errors="replace").strip()
    return Answer(error=f"{request.target.env}: {_cause_of_death(status, last_words)}", died=True)


def _extra_import_paths() -> list[str]:
    """The caller's import path, which pytest and scripts add to."""
    return [os.path.abspath(folder) for folder in sys.path]


def _cause_of_death(status: int, last_words: str) -> str:
    if "Timeout (" in last_words:
        frames = last_words.rpartition("(most recent call first):")[2].strip().splitlines()
        return f"it hung, at {frames[0].strip()}" if frames else "it hung"
    said = f": {last_words.splitlines()[-1][:200]}" if last_words else ""
    return f"it killed its process, with status {status}{said}"
