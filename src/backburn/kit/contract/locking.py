"""Making a lock."""

import os
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from backburn.kit.contract import process
from backburn.kit.contract.declared import VARIES
from backburn.kit.contract.lockfile import DEFAULT_PATH, first_problem, write_lock
from backburn.kit.contract.records import Episode, Lock, Search, Setup, Target, Tolerance
from backburn.kit.contract.report import printable
from backburn.kit.contract.target import portable_name, portable_target
from backburn.kit.contract.timelines import Difference, first_difference
from backburn.kit.errors import InputError, InputWarning

_OPTIONS = {"relative": "rtol", "absolute": "atol"}


def lock(
    env: str,
    path: str | os.PathLike[str] = DEFAULT_PATH,
    *,
    arguments: Mapping[str, Any] | None = None,
    policies: Sequence[str] | None = None,
    seed: int = 0,
    max_steps: int = 1000,
    seconds: float = 20.0,
    rtol: float = 1e-4,
    atol: float = 1e-6,
) -> dict[str, Any]:
    """Pin `env` (a registered id, `module:id` or `file.py:name`) in the file `path`.

    The search for golden episodes tries `policies`, by default those that the environment offers,
    and takes at most about `seconds`. Returns a summary of what was pinned.
    """
    if not isinstance(env, str):
        raise InputError("env: name it as an id, module:id or file.py:name, so a lock can find it")
    file = Path(path)
    home = file.resolve().parent
    _refuse_to_clobber(file)
    try:
        tolerance = Tolerance(relative=rtol, absolute=atol)
        named = None if policies is None else [portable_name(name, home) for name in policies]
        search = Search(seed=seed, max_steps=max_steps, seconds=seconds, policies=named)
    except ValidationError as error:
        option, _, cause = first_problem(error).partition(":")
        raise InputError(f"{_OPTIONS.get(option, option)}:{cause}") from error
    try:
        home.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{file}: cannot write it: {error.strerror}") from error
    pinned = draw_up(portable_target(env, arguments or {}, home), home, search, tolerance)
    write_lock(file, pinned)
    endings = [episode.ending for episode in pinned.episodes]
    return {
        "format": 1,
        "lock": str(file),
        "env": env,
        "episodes": len(pinned.episodes),
        "steps": sum(episode.length for episode in pinned.episodes),
        "endings": {ending: endings.count(ending) for ending in sorted(set(endings))},
        "events": sorted({name for episode in pinned.episodes for name in episode.first_events}),
        "assets": list(pinned.setup.assets),
        "wrappers": [layer.name for layer in pinned.setup.wrappers],
    }


def _refuse_to_clobber(file: Path) -> None:
    if file.is_dir():
        raise InputError(f"{file}: is a folder; name a file, such as {file / DEFAULT_PATH}")
    if file.is_file() and os.access(file, os.R_OK):
        with file.open("rb") as existing:
            head = existing.read(4096).replace(b"\0", b"")
        if head.strip() and b"backburn_lock" not in head:
            raise InputError(f"{file}: exists and is not a Backburn lock; choose another name")


def draw_up(target: Target, home: Path, search: Search, tolerance: Tolerance) -> Lock:
    """Search in one process and replay in another, so that a new lock is known to verify."""
    request = process.Request(home=home, target=target, search=search, tolerance=tolerance)
    found = process.ask(request)
    if found.lock is None:
        raise InputError(printable(found.error))
    draft = found.lock
    checked = process.replay(draft, home)
    if checked.survey is None and draft.target.working_folder != target.working_folder:
        draft.target.working_folder = target.working_folder  # it needs that folder after all
        checked = process.replay(draft, home)
    if checked.survey is None:
        raise InputError(printable(checked.error))

    if unsteady := _unsteady(draft.episodes, checked.survey.episodes, tolerance):
        raise InputError(
            printable(
                f"{target.env}: cannot be locked, as one seed and script give different runs: "
                f"{unsteady}; `backburn audit` looks for the cause"
            )
        )
    if checked.survey.bare and _unsteady(draft.bare, checked.survey.bare, tolerance):
        draft.bare_episodes = "unavailable"
    draft.setup = _steady(draft.setup, checked.survey.setup)
    for warning in found.warnings:
        warnings.warn(printable(warning), InputWarning, stacklevel=3)
    return draft


def _unsteady(old: list[Episode], new: list[Episode], tolerance: Tolerance) -> Difference | None:
    found = (first_difference(was, now, tolerance) for was, now in zip(old, new, strict=True))
    return next(filter(None, found), None)


def _steady(first: Setup, second: Setup) -> Setup:
    """The replay's setup, less the arguments that change by themselves, as a time stamp does."""
    layers = [(setup.environment, *setup.wrappers) for setup in (first, second)]
    for was, now in zip(*layers, strict=False):
        for before, after in ((was.arguments, now.arguments), (was.defaults, now.defaults)):
            after.update({name: VARIES for name in after if before.get(name) != after[name]})
    return second
