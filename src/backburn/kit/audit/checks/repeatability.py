"""One seed and one action sequence must give one run."""

import os
import pickle
import random
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from backburn.kit.audit.lab import Lab
from backburn.kit.audit.registry import Check, Phase, Skip
from backburn.kit.audit.replays.playback import (
    ROUNDING,
    Episodes,
    Fault,
    MakeEnv,
    as_sampled,
    compare,
    outcomes,
    play,
)
from backburn.kit.audit.replays.scripts import Case
from backburn.kit.audit.replays.shrink import count_steps
from backburn.kit.core.children import scratch_folder

NOT_REPRODUCIBLE = Check(
    "not-reproducible",
    "error",
    fault="One seed and one action sequence give different runs, in new instances or in new "
    "processes.",
    method="Recorded actions are played on two new instances, and in new processes with other hash "
    "seeds. Copies of the observations, rewards and flags are compared; `info` is not. A first "
    "difference the size of rounding is a warning.",
    why="No result or bug can be repeated, nor two policies compared on the same episodes.",
    fix="Call super().reset(seed=seed), and draw only from self.np_random. Do not read the clock, "
    "hash() a string, or iterate over a set.",
)

MOST_PROCESSES = 6
MOST_NUMBERS_SAVED = 5_000_000


def two_instances_agree(make_env: MakeEnv, episodes: Episodes) -> None:
    first = list(outcomes(play(make_env(), episodes)))
    second = outcomes(play(make_env(), episodes))
    compare(first, second, "two new instances differ, given the same seeds and actions")


def save_run(make_env: MakeEnv, episodes: Episodes, path: str) -> None:
    run = []
    with suppress(Exception):  # a run that has diverged may refuse a recorded action
        for outcome in outcomes(play(make_env(), episodes)):
            run.append(outcome)
    Path(path).write_bytes(pickle.dumps(run))


def processes_agree(make_env: MakeEnv, episodes: Episodes, hash_seeds: list[int]) -> None:
    """Run this script again under each hash seed, a second apart, and compare the runs."""
    if "REPLAY_RUN" in os.environ:
        save_run(make_env, episodes, os.environ["REPLAY_RUN"])
        sys.exit()
    runs: list[Any] = []
    with tempfile.TemporaryDirectory() as folder:
        for hash_seed in hash_seeds:
            time.sleep(1 if runs else 0)
            path = Path(folder, "run")
            settings = {"REPLAY_RUN": str(path), "PYTHONHASHSEED": str(hash_seed)}
            subprocess.run([sys.executable, *sys.orig_argv[1:]], env=os.environ | settings)
            runs.append(pickle.loads(path.read_bytes()))
            compare(runs[0], runs[-1], "two new processes differ, given the same seeds and actions")


@NOT_REPRODUCIBLE.runs(Phase.REPEAT, 0.04)
def in_new_instances(lab: Lab) -> None:
    if getattr(lab.runner.subject.env.spec, "nondeterministic", False):
        lab.unrepeatable = "it is registered as nondeterministic"
        raise Skip(lab.unrepeatable)
    batches = lab.data.batches(min(1000, lab.budget.affordable(0.015)), 12)
    # An unseeded reset must carry on from the seeded one before it.
    cases = (Case(two_instances_agree, [*b, (None, b[0][1][:20])]) for b in batches)
    if found := lab.search(cases):
        report_unrepeatable(lab, *found)


@NOT_REPRODUCIBLE.runs(Phase.REPEAT, 0.02)
def in_new_processes(lab: Lab) -> None:
    if lab.unrepeatable:
        raise Skip(lab.unrepeatable)
    size = sum(getattr(part, "size", 1) for part in _parts(lab.runner.episode.observation))
    steps = min(1500, lab.budget.affordable(0.012), MOST_NUMBERS_SAVED // max(1, size))
    episodes = [
        rollout.episode(max(2, steps // 6))
        for rollout in lab.data.varied()[: 6 if steps > 30 else 2]
    ]
    here: list[Any] = []
    if lab.attempt(Case(_keep_run, episodes, {"run": here})) or not here:
        raise Skip("no episode could be played again")
    # Two strings keep their order under half of all hash seeds, so one try is too few.
    affordable = lab.job.seconds / 10 / (0.4 + lab.start_seconds)
    processes = round(min(MOST_PROCESSES, max(affordable, 3.5 - lab.start_seconds, 1)))
    for hash_seed in range(1, 1 + processes):
        there = new_process_run(lab, episodes, hash_seed)
        if (call := _first_difference(here, there)) is not None:
            _explain(lab, episodes, there, hash_seed)
            if lab.process_state:  # the episode that shows it comes first
                lab.process_state = _up_to(episodes, here, call) + episodes
            return


def report_unrepeatable(lab: Lab, case: Case, fault: Fault) -> None:
    lab.prove(NOT_REPRODUCIBLE, case, fault)
    if ROUNDING not in str(fault):
        lab.unrepeatable = "it is not reproducible"
        with lab.budget.paused():
            runs = [new_process_run(lab, case.episodes, 0) for _ in range(2)]
        if _first_difference(*runs) is None:
            lab.process_state = case.episodes


def steps_draw(lab: Lab) -> bool:
    """Whether chance plays a part after the start, as far as the generators that it holds show."""
    kinds = np.random.Generator | np.random.RandomState | random.Random
    subject = lab.new()

    def states() -> list[bytes]:
        return [pickle.dumps(v) for v in vars(subject.unwrapped).values() if isinstance(v, kinds)]

    for rollout in lab.data.varied()[:6]:
        subject.reset(seed=rollout.seed)
        before = states()
        for action in rollout.actions[: min(200, max(5, lab.budget.affordable(0.002)))]:
            if any(subject.step_as(as_sampled(subject.env, action), action)[2:4]):
                break
        if before != states():
            return True
    return False


def new_process_run(lab: Lab, episodes: Episodes, hash_seed: int) -> list[Any]:
    with scratch_folder() as folder, lab.budget.paused():
        path = Path(folder, "run")
        lab.outside(Case(save_run, episodes, {"path": str(path)}), hash_seed)
        run = pickle.loads(path.read_bytes()) if path.exists() else []
    if not run:
        raise Skip("it could not be run in a new process")
    return run


def _explain(lab: Lab, episodes: Episodes, there: list[Any], hash_seed: int) -> None:
    """A new process differs from ours: by its hash seed, by the clock, or because ours is used."""
    with lab.budget.paused():
        for wait in (0, 1):
            time.sleep(wait)
            alike = new_process_run(lab, episodes, 0)
            if (call := _first_difference(alike, there)) is not None:
                break
        else:
            lab.process_state = episodes
            lab.unrepeatable = "instances share state"
            return
    try:
        compare(alike, there, "two new processes differ, given the same seeds and actions")
    except Fault as fault:
        hash_seeds = [0, hash_seed, *range(10, 14)]
        proofs = [
            lab.proof(NOT_REPRODUCIBLE, Case(processes_agree, e, {"hash_seeds": hash_seeds}), fault)
            for e in (_up_to(episodes, alike, call), episodes)
        ]
        rounding = ROUNDING in str(fault)
        kind = "rounding" if rounding else ""
        lab.claim(NOT_REPRODUCIBLE, kind, "warning" if rounding else "error", proofs)


def _keep_run(make_env: MakeEnv, episodes: Episodes, run: list[Any]) -> None:
    run.extend(outcomes(play(make_env(), episodes)))


def _first_difference(first: list[Any], second: list[Any]) -> int | None:
    for index, (old, new) in enumerate(zip(first, second, strict=False)):
        try:
            compare([old], [new], "")
        except Fault:
            return index
    return None


def _up_to(episodes: Episodes, run: list[Any], call: int) -> Episodes:
    """The episode in which a call falls, cut there."""
    resets = [i for i, (name, _) in enumerate(run[: call + 1]) if name.startswith("reset")]
    seed, actions = episodes[len(resets) - 1]
    shortest = [(seed, actions[: call - resets[-1]])]
    return shortest if seed is not None and count_steps(episodes) else episodes


def _parts(value: Any) -> list[Any]:
    return list(value.values()) if isinstance(value, dict) else [value]
