"""Asking a worker process about an environment."""

from pathlib import Path

from pydantic import Field

from backburn.kit.contract.lockfile import Lock, Record, Search, Survey, Target
from backburn.kit.core.children import Worker
from backburn.kit.core.identity.views import Tolerance

_SETTINGS = {
    "PYTHONHASHSEED": "0",  # the order of a set must not look like drift
    "PYTHONDONTWRITEBYTECODE": "1",  # it would hide an edit that keeps the file's size and second
}


class Request(Record):
    """With a lock: replay it. Without: search, and draft one."""

    home: Path  # the lock's folder
    target: Target
    search: Search
    tolerance: Tolerance
    lock: Lock | None = None
    stand_ins: dict[str, str] = Field(default_factory=dict)  # files to read in place of the assets


class Answer(Record):
    lock: Lock | None = None
    survey: Survey | None = None
    asset_paths: dict[str, str] = Field(default_factory=dict)
    warnings: list[str] = Field(default_factory=list)
    error: str = ""
    not_found: bool = False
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
    with Worker(f"{__package__}.worker:main", request.model_dump_json(), _SETTINGS) as worker:
        try:
            return Answer.model_validate_json(worker.receive())
        except EOFError:
            cause = _cause_of_death(worker.process.returncode, worker.tail.strip())
            return Answer(error=f"{request.target.env}: {cause}", died=True)


def _cause_of_death(status: int, last_words: str) -> str:
    if "Timeout (" in last_words:
        frames = last_words.rpartition("(most recent call first):")[2].strip().splitlines()
        return f"it hung, at {frames[0].strip()}" if frames else "it hung"
    said = f": {last_words.splitlines()[-1][:200]}" if last_words else ""
    return f"it killed its process, with status {status}{said}"
