"""The process in which an environment is run: `python -m ...worker request.json answer.json`.

A new process sees which modules and files the environment loads, always runs its current source,
and keeps its prints and crashes to itself.
"""

import os
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import gymnasium as gym

from backburn.kit.contract import assets, episodes
from backburn.kit.contract.choose import choose_scripts
from backburn.kit.contract.explore import Explorer
from backburn.kit.contract.process import Answer, Request
from backburn.kit.contract.records import Episode, Lock, Search, Setup, Survey
from backburn.kit.contract.subject import Subject
from backburn.kit.contract.target import local_name
from backburn.kit.contract.timelines import APPLIED, differences, first_difference
from backburn.kit.contract.views import EXACT
from backburn.kit.errors import InputError

PATIENCE = 300  # seconds for one episode, which may have to compile


def discover(subject: Subject, request: Request) -> Answer:
    """Search the environment, and draft its lock."""
    setup = subject.describe([])
    named = request.search.policies
    with episodes.opened(subject.make) as env:
        offered = list(getattr(env.unwrapped, "policy_names", ()))
    policies = offered if named is None else [local_name(name, subject.home) for name in named]
    golden, warnings = golden_episodes(subject.make, request.search, policies, named is None)

    bare: Any = "same"
    if subject.is_wrapped:
        make_bare = subject.bare_maker(setup.time_limit)
        if any(first_difference(e, episodes.replay(make_bare, e), EXACT) for e in golden):
            try:
                bare, _ = golden_episodes(make_bare, request.search, offered, True)
            except Exception:  # it works only inside its wrappers
                bare = "unavailable"
    draft = request.draft(subject.needed_target(), setup, golden, bare)
    return Answer(lock=draft, warnings=warnings)


def golden_episodes(
    make_env: Callable[[], gym.Env], search: Search, policies: list[str], optional: bool
) -> tuple[list[Episode], list[str]]:
    with episodes.opened(make_env) as env:
        explorer = Explorer(env, search)
        trials = explorer.run(policies, optional)
    golden = []
    for script in choose_scripts(trials) if trials else []:
        episode = episodes.record(make_env, script)
        if episode.error:
            explorer.warnings.append(f"seed {script.seed} was left out: {episode.error}")
        else:
            golden.append(episode)
    if not golden:
        cause = explorer.warnings[0].partition("; the locked")[0]
        raise InputError(f"not one step could be played: {cause}")
    return golden, explorer.warnings


def survey(subject: Subject, lock: Lock, stand_ins: dict[str, str]) -> Answer:
    """Replay a lock's episodes, and describe the environment as it is now."""
    replays = [episodes.replay(subject.make, episode) for episode in lock.episodes]
    make_bare = subject.bare_maker(lock.setup.time_limit)
    bare = []
    if subject.is_wrapped or lock.bare_episodes != "same":
        bare = [episodes.replay(make_bare, episode) for episode in lock.bare]
    opened = {os.path.realpath(name) for name in subject.opened_files()}
    found = Survey(
        read_stand_ins=opened >= set(stand_ins.values()) and not opened & set(stand_ins),
        setup=subject.describe(replays),
        episodes=replays,
        bare=bare,
    )
    if _differs_in_code(lock.setup, found.setup):
        found.further = _further(subject.make, lock, lock.episodes, replays)
        found.further_bare = _further(make_bare, lock, lock.bare, bare)
    return Answer(survey=found, asset_paths=subject.asset_paths)


def _differs_in_code(old: Setup, new: Setup) -> bool:
    parts = {"source", "packages", "environment"}
    return old.model_dump(include=parts) != new.model_dump(include=parts)


def _further(
    make_env: Callable[[], gym.Env], lock: Lock, old: list[Episode], new: list[Episode]
) -> list[Episode]:
    found = (d for a, b in zip(old, new, strict=False) for d in differences(a, b, lock.tolerance))
    if any(d.area in ("dynamics", "termination") and d.what != APPLIED for d in found):
        search = lock.search.model_copy(update={"seconds": min(lock.search.seconds, 8)})
        with suppress(Exception):  # the replays have already shown what is broken
            return golden_episodes(make_env, search, [], True)[0]
    return []


def _answer(request: Request) -> Answer:
    try:
        if request.stand_ins:
            assets.redirect(request.stand_ins)
        subject = Subject(request.target, request.home, PATIENCE + request.search.seconds)
        if request.lock is None:
            return discover(subject, request)
        return survey(subject, request.lock, request.stand_ins)
    except InputError as error:
        return Answer(error=str(error))
    except (Exception, SystemExit) as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        place = f"{Path(frame.filename).name}, line {frame.lineno}"
        cause = str(error).partition(" was raised from the environment creator")[0]
        return Answer(error=f"{request.target.env}: {type(error).__name__}: {cause} ({place})")


def main(request_file: str, answer_file: str) -> None:
    request = Request.model_validate_json(Path(request_file).read_bytes())
    answer = _answer(request)
    Path(answer_file).write_text(answer.model_dump_json(), encoding="utf-8")
    os._exit(0)  # a thread that the environment left running must not keep us


if __name__ == "__main__":
    main(*sys.argv[1:])
