"""No error is reported until its replay has failed in a new process."""

import dataclasses
import math
import os
import signal
import subprocess
import sys
import time
from typing import Any

from backburn.kit.audit.messages import Claim, Death, Loaded, Proof
from backburn.kit.audit.replays.playback import Episodes, Fault, MakeEnv, run_watched
from backburn.kit.audit.replays.scripts import FINISHED, Case, run_script, script
from backburn.kit.audit.replays.shrink import Spent, count_steps, shrink, where_in

UNPROVEN = ". Its replay did not fail in a new process, so this is only a warning"


def confirm(claim: Claim) -> Claim:
    """The claim with one proof: the first that works. If none does, it becomes a warning."""
    if claim.severity != "error":
        return claim
    for proof in claim.proofs:
        ended = run_script(proof.replay, proof.timeout)
        raised = proof.raises and ended.code and proof.raises in ended.output
        if raised or (ended.fault and not proof.raises):
            return dataclasses.replace(claim, proofs=[proof])
    return _unproven(claim, claim.proofs[-1])


def explain_death(death: Death, loaded: Loaded, seconds: float) -> Claim:
    """Shrink and confirm the calls that hung or killed a worker, each try in its own process."""
    life, hung = death.life, death.code is None
    starting = math.ceil(death.waited + 3 * loaded.start_seconds if hung else 600)
    arguments: dict[str, Any] = {"patience": (starting, math.ceil(death.waited) if hung else 600)}
    if life.mode:
        arguments |= {"mode": life.mode, "by_argument": bool(life.arguments)}
    if life.closes:
        arguments["closes"] = life.closes
    case = Case(ends_early if death.code == 0 else run_watched, life.episodes, arguments)
    timeout = 30 + 2 * starting * hung + 10 * loaded.start_seconds + 2 * seconds

    def proof(episodes: Episodes, attempts: int = 1, **changes: Any) -> Proof:
        message = _describe(death, episodes)
        tried = Case(case.probe, episodes, arguments | changes)
        return Proof(message, script(tried, loaded.setup, f"crash: {message}", attempts))

    def dies(candidate: Proof, timeout: float) -> bool:
        ended = run_script(candidate.replay, timeout)
        if hung:
            return "Timeout (" in ended.output
        if death.code == 0:
            return ended.fault is not None
        return ended.code == death.code and FINISHED not in ended.output

    # Each try that hangs costs its patience, so shrink with little and confirm with all of it.
    hasty: dict[str, Any] = (
        {"patience": (1 + 3 * math.ceil(loaded.start_seconds), 0.5)} if hung else {}
    )
    deadline = time.monotonic() + max(3.0, seconds / 5)

    def fails(episodes: Episodes) -> Episodes | None:
        if time.monotonic() > deadline:
            raise Spent
        limit = 5 + 3 * loaded.start_seconds + count_steps(life.episodes) / 5000
        return episodes if dies(proof(episodes, **hasty), limit) else None

    claim = Claim("crash", "fatal", "error", [], {})
    if not loaded.start_seconds:  # the worker itself was a new process that made only these calls
        return dataclasses.replace(claim, proofs=[proof(life.episodes)])
    shortest = shrink(life.episodes, fails, loaded.plain_actions)
    for candidate in (proof(shortest), proof(life.episodes, attempts=10)):
        if dies(candidate, timeout):
            return dataclasses.replace(claim, proofs=[candidate])
    return _unproven(claim, proof(life.episodes))


def ends_early(make_env: MakeEnv, episodes: Episodes, **arguments: Any) -> None:
    """Make the calls in a second process, since the environment exits as if all were well."""
    if "REPLAY_CHILD" in os.environ:
        run_watched(make_env, episodes, **arguments)
        sys.exit(99)
    command = [sys.executable, *sys.orig_argv[1:]]
    if subprocess.run(command, env=os.environ | {"REPLAY_CHILD": "1"}).returncode != 99:
        raise Fault("the environment ended the process")


def _unproven(claim: Claim, proof: Proof) -> Claim:
    hedged = dataclasses.replace(proof, message=proof.message + UNPROVEN)
    return dataclasses.replace(claim, severity="warning", proofs=[hedged])


def _describe(death: Death, episodes: Episodes) -> str:
    call = "making the environment" if death.call == "make" else death.call
    place = f", {where_in(episodes)}" if episodes and death.call != "close" else ""
    if death.code is None:
        return f"{call} hangs: it had not returned after {death.waited:.0f} s{place}"
    names = {-number.value: number.name for number in signal.Signals}
    return f"{call} kills the process ({names.get(death.code, f'exit code {death.code}')}){place}"
