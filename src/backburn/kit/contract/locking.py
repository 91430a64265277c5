"""Making a lock."""

import math
import os
import re
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from backburn.kit.contract.drift.runs import Difference, first_difference
from backburn.kit.contract.drift.setups import VARIES
from backburn.kit.contract.lockfile import (
    DEFAULT_PATH,
    Lock,
    Recording,
    Search,
    Setup,
    Step,
    Survey,
    Target,
    write_lock,
)
from backburn.kit.contract.replay import requests
from backburn.kit.contract.replay.target import portable_name, portable_target
from backburn.kit.core.arguments import number, positive, whole
from backburn.kit.core.files import require_writable, writing
from backburn.kit.core.identity.views import Tolerance
from backburn.kit.errors import InputError, InputWarning, printable, quote

COST = "cost"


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
    info: Sequence[str] = (),
) -> dict[str, Any]:
    """Pin `env` (a registered id, `module:id` or `file.py:name`) in the file `path`.

    The search for golden episodes tries `policies`, by default those that the environment offers,
    and takes at most about `seconds`. The value of `info["cost"]` is pinned, as are those of the
    keys in `info`. Returns a summary of what was pinned.
    """
    if not isinstance(env, str):
        raise InputError("env: name it as an id, module:id or file.py:name, so a lock can find it")
    file = Path(path)
    home = file.resolve().parent
    _refuse_to_clobber(file)
    require_writable(file)
    tolerance = Tolerance(
        relative=number("rtol", rtol, 1e-6, math.nextafter(1, 0)), absolute=number("atol", atol, 0)
    )
    search = Search(
        seed=whole("seed", seed, 0),
        max_steps=whole("max_steps", max_steps, 1),
        seconds=positive("seconds", seconds),
        policies=None if policies is None else [portable_name(name, home) for name in policies],
        info=[info] if isinstance(info, str) else list(map(str, info)),
    )
    target = portable_target(env, arguments or {}, home)
    with writing(file):
        home.mkdir(parents=True, exist_ok=True)
    pinned = draw_up(target, home, search, tolerance)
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
        "info": pinned.search.info,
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
    keys = list(dict.fromkeys([*search.info, COST]))
    asked = search.model_copy(update={"info": keys, "seeds_torch": True})
    found = requests.ask(
        requests.Request(home=home, target=target, search=asked, tolerance=tolerance)
    )
    if found.lock is None:
        raise InputError(printable(found.error))
    draft = found.lock
    for key in keys:
        if not any(_is_of(key, part) for step in _steps(draft.episodes) for part in step.info):
            if key != COST:
                raise InputError(f"info: no step of {target.env} gave the key {quote(key)}")
            _unpin(key, draft)
    survey = _replayed(draft, target, home)
    unsteady = _unsteady(draft.episodes, survey.episodes, tolerance)
    if unsteady and _is_of(COST, unsteady.what) and COST not in search.info:  # perhaps a timing
        found.warnings.append(f"info[{COST!r}] differs from run to run, so it is not pinned")
        _unpin(COST, draft)
        survey = _replayed(draft, target, home)
        unsteady = _unsteady(draft.episodes, survey.episodes, tolerance)
    if unsteady:
        raise InputError(
            printable(
                f"{target.env}: cannot be locked, as one seed and script give different runs: "
                f"{unsteady}; `backburn audit` looks for the cause"
            )
        )
    if survey.bare and _unsteady(draft.bare, survey.bare, tolerance):
        draft.bare_episodes = "unavailable"
    draft.setup = _steady(draft.setup, survey.setup)
    for warning in found.warnings:
        warnings.warn(printable(warning), InputWarning, stacklevel=3)
    return draft


def _replayed(draft: Lock, target: Target, home: Path) -> Survey:
    checked = requests.replay(draft, home)
    if checked.survey is None and draft.target.working_folder != target.working_folder:
        draft.target.working_folder = target.working_folder  # it needs that folder after all
        checked = requests.replay(draft, home)
    if checked.survey is None:
        raise InputError(printable(checked.error))
    return checked.survey


def _steps(episodes: list[Recording]) -> list[Step]:
    return [step for episode in episodes for step in episode.steps]


def _is_of(key: str, part: str) -> bool:
    return bool(re.match(rf"info\.{re.escape(key)}($|[.\[ ])", part))


def _unpin(key: str, draft: Lock) -> None:
    draft.search.info.remove(key)
    for step in _steps(draft.episodes + draft.bare):
        step.info = {part: value for part, value in step.info.items() if not _is_of(key, part)}


def _unsteady(
    old: list[Recording], new: list[Recording], tolerance: Tolerance
) -> Difference | None:
    found = (first_difference(was, now, tolerance) for was, now in zip(old, new, strict=True))
    return next(filter(None, found), None)


def _steady(first: Setup, second: Setup) -> Setup:
    """The replay's setup, less the arguments that change by themselves, as a time stamp does."""
    layers = [(setup.environment, *setup.wrappers) for setup in (first, second)]
    for was, now in zip(*layers, strict=False):
        for before, after in ((was.arguments, now.arguments), (was.defaults, now.defaults)):
            after.update({name: VARIES for name in after if before.get(name) != after[name]})
    return second
