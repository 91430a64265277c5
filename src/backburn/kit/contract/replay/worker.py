"""The process in which an environment is run.

A new process sees which modules and files the environment loads, always runs its current source,
and keeps its prints and crashes to itself.
"""

import os
from contextlib import suppress
from typing import Any

from backburn.kit.contract.drift.runs import APPLIED, differences, first_difference
from backburn.kit.contract.lockfile import FORMAT, Lock, Recording, Setup, Survey
from backburn.kit.contract.replay.recorder import Recorder
from backburn.kit.contract.replay.requests import Answer, Request
from backburn.kit.contract.replay.search import golden_episodes
from backburn.kit.contract.replay.subject import Subject
from backburn.kit.contract.replay.target import local_name
from backburn.kit.core.children import Receive, Send
from backburn.kit.core.failure import FAILURES, explain
from backburn.kit.core.identity import assets
from backburn.kit.core.identity.views import EXACT
from backburn.kit.core.loading import NotFoundError
from backburn.kit.errors import InputError


def main(question: str, _: Receive, send: Send) -> None:
    """Messages are JSON, so that nothing of the environment's own types reaches the parent."""
    request = Request.model_validate_json(question)
    try:
        if request.stand_ins:
            assets.redirect(request.stand_ins)
        subject = Subject(request.target, request.home, request.search)
        if request.lock is None:
            answer = discover(subject, request)
        else:
            answer = survey(subject, request.lock, request.stand_ins)
    except InputError as error:
        answer = Answer(error=str(error), not_found=isinstance(error, NotFoundError))
    except FAILURES as error:
        answer = Answer(error=f"{request.target.env}: {explain(error, request.target.env)}")
    send(answer.model_dump_json())


def discover(subject: Subject, request: Request) -> Answer:
    """Search the environment, and draft its lock."""
    setup = subject.describe([])
    named = request.search.policies
    with subject.recorder.opened() as env:
        offered = list(getattr(env.unwrapped, "policy_names", ()))
    policies = offered if named is None else [local_name(name, subject.home) for name in named]
    golden, warnings = golden_episodes(subject.recorder, policies, named is None)
    bare: Any = "same"
    if subject.is_wrapped:
        unwrapped = subject.bare_recorder(setup.time_limit)
        if any(first_difference(e, unwrapped.replay(e), EXACT) for e in golden):
            try:
                bare, _ = golden_episodes(unwrapped, offered, True)
            except Exception:  # it works only inside its wrappers
                bare = "unavailable"
    draft = Lock(
        backburn_lock=FORMAT,
        target=subject.needed_target(),
        setup=setup,
        tolerance=request.tolerance,
        search=request.search,
        episodes=golden,
        bare_episodes=bare,
    )
    return Answer(lock=draft, warnings=warnings)


def survey(subject: Subject, lock: Lock, stand_ins: dict[str, str]) -> Answer:
    """Replay a lock's episodes, and describe the environment as it is now."""
    replays = list(map(subject.recorder.replay, lock.episodes))
    unwrapped = subject.bare_recorder(lock.setup.time_limit)
    bare = []
    if subject.is_wrapped or lock.bare_episodes != "same":
        bare = list(map(unwrapped.replay, lock.bare))
    opened = {os.path.realpath(name) for name in subject.opened_files()}
    found = Survey(
        read_stand_ins=opened >= set(stand_ins.values()) and not opened & set(stand_ins),
        setup=subject.describe(replays),
        episodes=replays,
        bare=bare,
    )
    if _differs_in_code(lock.setup, found.setup):
        found.further = _further(subject.recorder, lock, lock.episodes, replays)
        found.further_bare = _further(unwrapped, lock, lock.bare, bare)
    return Answer(survey=found, asset_paths=subject.asset_paths)


def _differs_in_code(old: Setup, new: Setup) -> bool:
    parts = {"source", "packages", "environment"}
    return old.model_dump(include=parts) != new.model_dump(include=parts)


def _further(
    recorder: Recorder, lock: Lock, old: list[Recording], new: list[Recording]
) -> list[Recording]:
    found = (d for a, b in zip(old, new, strict=False) for d in differences(a, b, lock.tolerance))
    if any(d.area in ("dynamics", "termination") and d.what != APPLIED for d in found):
        search = lock.search.model_copy(update={"seconds": min(lock.search.seconds, 8)})
        with suppress(Exception):  # the replays have already shown what is broken
            return golden_episodes(Recorder(recorder.make_env, search), [], True)[0]
    return []
