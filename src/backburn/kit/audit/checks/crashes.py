"""Exceptions on legal use. Hangs and deaths are seen from outside, by the supervisor."""

from pathlib import Path

import gymnasium as gym
import numpy as np

from backburn.kit.audit.checks import contract, isolation, values
from backburn.kit.audit.lab import Lab
from backburn.kit.audit.play.subject import Broken
from backburn.kit.audit.registry import Check, Phase
from backburn.kit.audit.replays.playback import Episodes, Fault, MakeEnv, play, run_through
from backburn.kit.audit.replays.scripts import Case

CRASH = Check(
    "crash",
    "error",
    fault="`reset`, `step` or `close` raises on legal use, or any call hangs or kills the process.",
    method="One instance lives through the whole audit: thousands of seeds, resets in mid-episode "
    "and twice running, every strategy, a search for new states, and one episode for as long as it "
    "will last. Others are closed unused, and twice. A `Discrete` action is also sent as "
    "the 0-d array that many learners give; to fail on that alone is a warning.",
    why="Training makes millions of calls, so it will meet this one, and die hours in.",
    fix="Run the replay to see the stack, and handle that state. If the action should be "
    "impossible there, mask it.",
)
CRASH.runs(Phase.VERDICT)(contract.watched)


def report_crash(lab: Lab, broken: Broken, closes: int = 0) -> None:
    if broken.raised_in.is_relative_to(Path(gym.__file__).parent) and broken.call != "close":
        for inspect, check in (
            (contract.api_fault, contract.API),
            (values.space_fault, values.OUT_OF_SPACE),
        ):
            if contract.explains_crash(lab, broken, inspect, check):
                return
    if isinstance(broken.error, TypeError) and broken.call == "reset":
        case = Case(contract.takes_seed_and_options, [])
        if isinstance(outcome := lab.attempt(case), Fault):
            lab.prove(contract.API, case, outcome)
            return
    if broken.call == "make" and lab.plain_actions and isolation.refuses_a_second(lab):
        return
    closing = {"closes": closes or 1} if broken.call == "close" else {}
    lab.prove(CRASH, Case(run_through, broken.history, closing), broken, kind=broken.kind)


@CRASH.runs(Phase.COMPARE, 0.01)
def short_lives(lab: Lab) -> None:
    played: Episodes = next(lab.data.batches(min(30, lab.budget.affordable(0.003)), 1), [(0, [])])
    lives: list[tuple[Episodes, int]] = [(played, 1), (played[:1], 2), ([], 1), ([(None, [])], 1)]
    for episodes, closes in lives:
        outcome = lab.attempt(Case(run_through, episodes, {"closes": closes}))
        if isinstance(outcome, Broken):
            report_crash(lab, outcome, closes)
    contract.watched(lab)


def takes_arrays(make_env: MakeEnv, episodes: Episodes) -> None:
    """`Discrete` contains a 0-d array, and Stable-Baselines3's `predict` returns one."""
    for _ in play(make_env(), episodes):
        pass
    env = make_env()
    for seed, actions in episodes:
        env.reset(seed=seed)
        for action in actions:
            try:
                result = env.step(np.array(action, env.action_space.dtype))
            except Exception as error:
                raise Fault(
                    f"step raises {error!r:.120} on np.array({action}), a 0-d array such as "
                    "model.predict returns; begin step with action = int(action)"
                ) from error
            if result[2] or result[3]:
                break


@CRASH.runs(Phase.COMPARE, 0.005)
def array_actions(lab: Lab) -> None:
    contract.watched(lab)
    if not isinstance(lab.runner.sampler.space, gym.spaces.Discrete) or lab.has_error(CRASH):
        return
    # A run that cannot be repeated may come to a state that forbids the recorded action.
    if lab.unrepeatable and lab.data.saw_mask:
        return
    longer = lab.data.batches(min(200, lab.budget.affordable(0.002)), 1)
    for episodes in ([r.episode(1) for r in lab.data.varied()[:1]], *longer):
        case = Case(takes_arrays, episodes)
        if fault := lab.attempt_bare(case, "the episodes could not be played again"):
            return lab.warn(CRASH, str(fault), case, kind="array")
