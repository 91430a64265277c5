"""Changing what belongs to the caller: its random numbers, its results and its actions."""

import itertools
import random
from contextlib import suppress
from typing import Any

import numpy as np

from backburn.kit.audit.lab import Lab
from backburn.kit.audit.play.subject import Broken
from backburn.kit.audit.registry import Check, Phase, Skip
from backburn.kit.audit.replays.playback import (
    ROUNDING,
    Episodes,
    Fault,
    MakeEnv,
    as_sampled,
    differences,
    play,
    snapshot,
)
from backburn.kit.audit.replays.scripts import Case

GLOBAL_RNG = Check(
    "global-rng",
    "error",
    fault="It draws from, or reseeds, the global `random` or `numpy.random`.",
    method="The states of both are compared before and after making it, and throughout play.",
    why="The seed no longer fixes the episode, and the environment and the learner disturb each "
    "other's random numbers. Reseeding makes exploration repeat itself in every episode.",
    fix="Draw from self.np_random, which super().reset(seed=seed) seeds.",
)
ALIASED_OBSERVATION = Check(
    "aliased-observation",
    "error",
    fault="An observation or `info` already returned changes later.",
    method="Each result is kept beside a copy, and the two are compared after the next call and "
    "after all of them.",
    why="A replay buffer or frame stack that keeps the object ends up with the newest state in "
    "place of the old ones, so the agent learns from transitions that never happened.",
    fix="Return a new array and a new dict from each call, such as self.state.copy().",
)
ACTION_MUTATED = Check(
    "action-mutated",
    "error",
    fault="`step` changes the caller's action.",
    method="Each action is compared with a copy after the step. Clipping in place, which changes "
    "only an action beyond the bounds, is a warning.",
    why="The learner stores the changed action, and credits the outcome to one it never chose.",
    fix="Work on a copy: write action = action * scale, not action *= scale.",
)


def global_states() -> dict[str, Any]:
    _, key, *position = np.random.get_state()
    return {"random": random.getstate(), "numpy.random": (bytes(key), position)}  # type: ignore[arg-type]


def globals_untouched(make_env: MakeEnv, episodes: Episodes) -> None:
    make_env()  # the first one may import libraries, which is not the environment's doing
    random.seed(271828)
    np.random.seed(271828)
    before = global_states()
    env = make_env()
    for call, _ in itertools.chain([("making it", None)], play(env, episodes)):
        for name, state in global_states().items():
            if state != before[name]:
                raise Fault(f"{call} draws from, or reseeds, the global {name}")


def results_stay_put(make_env: MakeEnv, episodes: Episodes) -> None:
    def check(earlier: list[Any], now: str) -> None:
        for call, given, copied in earlier:
            for difference in differences(copied, given, ""):
                change = difference.removesuffix(f", a difference {ROUNDING}")
                raise Fault(f"what {call} returned has changed by {now}: {change}")

    kept: list[Any] = []
    for call, result in play(make_env(), episodes):
        check(kept[-1:], call)
        given = {"observation": result[0], "info": result[-1]}
        kept.append((call, given, snapshot(given)))
    check(kept, "the end")


def actions_stay_put(make_env: MakeEnv, episodes: Episodes) -> None:
    env, kept = make_env(), []
    for seed, actions in episodes:
        env.reset(seed=seed)
        for action in actions:
            kept.append((action, as_sampled(env, action)))
            if any(env.step(kept[-1][1])[2:4]):
                break
    for action, given in kept:
        for difference in differences(action, given, "action"):
            raise Fault(f"step changes the action that it is given: {difference}")


@GLOBAL_RNG.runs(Phase.COMPARE, 0.01)
def global_generators(lab: Lab) -> None:
    _search_batches(lab, GLOBAL_RNG, globals_untouched, 2)


@ALIASED_OBSERVATION.runs(Phase.COMPARE, 0.03)
def returned_objects(lab: Lab) -> None:
    _search_batches(lab, ALIASED_OBSERVATION, results_stay_put, 20)


@ACTION_MUTATED.runs(Phase.COMPARE, 0.01)
def given_actions(lab: Lab) -> None:
    _search_batches(lab, ACTION_MUTATED, actions_stay_put, 2)
    space = lab.runner.sampler.space
    if lab.wants(ACTION_MUTATED) and hasattr(space, "low") and space.low.dtype.kind == "f":  # type: ignore[attr-defined]
        _clipped_in_place(lab, space)


def _clipped_in_place(lab: Lab, space: Any) -> None:
    """Only an environment that writes to a legal action is shown one beyond the bounds."""
    subject, action = lab.new(), lab.plain_actions[0].copy()
    action.flags.writeable = False
    subject.reset(seed=0)
    try:
        subject.step(action)
    except Broken as broken:
        if "read-only" not in str(broken) or "buffer" in str(broken):
            return
        case = Case(actions_stay_put, [(0, [np.asarray(space.high + 1, space.dtype)])])
        with suppress(Skip):
            if fault := lab.attempt_bare(case, "it refuses such an action"):
                lab.warn(ACTION_MUTATED, f"{fault}, if the action is beyond the bounds", case)


def _search_batches(lab: Lab, check: Check, probe: Any, count: int) -> None:
    if not lab.wants(check):
        return
    batches = lab.data.batches(min(300, lab.budget.affordable(0.008)), count)
    if found := lab.search(Case(probe, [*batch, (0, [])]) for batch in batches):
        lab.prove(check, *found)
