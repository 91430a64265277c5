"""What `reset` and `step` must return."""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import gymnasium as gym
import numpy as np

from backburn.kit.audit.lab import Lab
from backburn.kit.audit.play.subject import Broken, Subject
from backburn.kit.audit.registry import Check, Phase, Skip, stage
from backburn.kit.audit.replays.playback import ROUNDING, Episodes, Fault, MakeEnv, play, snapshot
from backburn.kit.audit.replays.scripts import Case

API = Check(
    "api",
    "error",
    fault="A wrong shape of return value, a reward that is no number, flags that are no booleans, "
    "an `info` that is no dict, or a goal method that is wrong on a batch.",
    method="Every result is inspected. A vector reward is accepted if there is a `reward_space`. "
    "`compute_reward`, `compute_terminated` and `compute_truncated` are given a batch of goals, as "
    "hindsight replay gives them, and must answer as they do for each row.",
    why="Learners and wrappers unpack these values blindly, and crash or store nonsense.",
    fix="Define reset(self, *, seed=None, options=None) and return (observation, info). From step "
    "return (observation, float(reward), bool(terminated), bool(truncated), info). In a goal "
    "method, reduce over the last axis only, as with np.linalg.norm(x, axis=-1).",
)
COMPONENTS_MISMATCH = Check(
    "components-mismatch",
    "error",
    fault='`info["reward_components"]` does not sum to the reward.',
    method="Every step is inspected, allowing for the rounding of 32-bit floats.",
    why="The logs then describe another reward than the one that the agent learns from, and you "
    "will tune the wrong term.",
    fix="Compute the components first, with their weights and caps, and return their sum.",
)


def inspect_each(
    make_env: MakeEnv,
    episodes: Episodes,
    inspect: Callable[..., str | None],
    forgive_rounding: bool = False,
    bare: bool = False,
) -> None:
    env = make_env().unwrapped if bare else make_env()
    for call, result in play(env, episodes):
        fault = inspect(env, call, result)
        if fault and not (forgive_rounding and ROUNDING in fault):
            raise Fault(f"at {call}, {fault}")


def api_fault(env: Any, call: str, result: Any) -> str | None:
    names = ["observation", "reward", "terminated", "truncated", "info"]
    names = names if call.startswith("step") else ["observation", "info"]
    if not isinstance(result, tuple) or len(result) != len(names):
        is_tuple = isinstance(result, tuple)
        got = f"{len(result)} values" if is_tuple else f"one {type(result).__name__}"
        old = ", as in the old gym API" if is_tuple and len(result) == 4 else ""
        return f"the result is {got}{old}, not the tuple ({', '.join(names)})"
    if not isinstance(result[-1], dict):
        return f"info is {result[-1]!r:.40}, of type {type(result[-1]).__name__}, not a dict"
    shape = getattr(getattr(env.unwrapped, "reward_space", None), "shape", ())
    for name, value in zip(names[1:-1], result[1:-1], strict=True):
        kinds, shapes = ("biuf", [(), shape]) if name == "reward" else ("b", [()])
        is_array = isinstance(value, int | float) or hasattr(value, "__array__")
        is_array |= name == "reward" and isinstance(value, list | tuple) and shape == (len(value),)
        if (
            not is_array
            or np.asarray(value).dtype.kind not in kinds
            or np.shape(value) not in shapes
        ):
            wanted = "a single number" if name == "reward" else "a boolean"
            return f"{name} is {value!r:.40}, of type {type(value).__name__}, not {wanted}"
    return None


def numeric_components(info: dict[str, Any]) -> dict[str, Any]:
    try:
        return {str(name): float(value) for name, value in info["reward_components"].items()}
    except (AttributeError, TypeError, ValueError):
        return {}


def components_fault(env: Any, call: str, result: Any) -> str | None:
    if len(result) != 5 or not isinstance(result[4], dict) or "reward_components" not in result[4]:
        return None
    given, parts = result[4]["reward_components"], numeric_components(result[4])
    if not hasattr(given, "items") or len(parts) != len(given):
        return f"info['reward_components'] is {given!r:.80}, not a dict of names and numbers"
    reward = result[1] if isinstance(result[1], float) else float(np.sum(result[1]))
    total, size = sum(parts.values()), sum(map(abs, parts.values()))
    if math.isfinite(reward) and not abs(total - reward) <= 1e-5 * size + 1e-6:
        return f"the reward is {reward:.6g}, but its components sum to {total:.6g}: {parts!r:.200}"
    return None


def declares_spaces(make_env: MakeEnv, episodes: Episodes) -> None:
    env = make_env()
    for name in ("action_space", "observation_space"):
        if not isinstance(space := getattr(env, name, None), gym.Space):
            raise Fault(f"{name} is {space!r:.60}, not a gymnasium.spaces.Space")


def takes_seed_and_options(make_env: MakeEnv, episodes: Episodes) -> None:
    try:
        make_env().reset(seed=0, options=None)
    except Exception as error:
        if "argument" not in str(error) or not any(w in str(error) for w in ("seed", "options")):
            raise
        raise Fault(f"reset does not take seed and options: {error}") from error


def goal_methods_take_batches(make_env: MakeEnv, episodes: Episodes) -> None:
    env = make_env().unwrapped
    results = [snapshot(result) for _, result in play(env, episodes)][1:]
    achieved = np.array([result[0]["achieved_goal"] for result in results])
    desired = np.array([result[0]["desired_goal"] for result in results])
    desired[::2] = achieved[::2]  # as hindsight relabels them
    infos = np.array([result[-1] for result in results])
    for name in ("compute_reward", "compute_terminated", "compute_truncated"):
        try:
            method = getattr(env, name)
            rows, again = (np.array(list(map(method, achieved, desired, infos))) for _ in range(2))
        except Exception:  # it is not there, or not meant for this
            continue
        if rows.dtype.kind not in "biuf" or not np.array_equal(rows, again):
            continue
        try:
            batch = np.asarray(method(achieved, desired, infos), float)
        except Exception as error:
            raise Fault(f"{name} raises {error!r:.120} on a batch of goals") from error
        if batch.shape not in ((), rows.shape) or not np.allclose(batch, rows, 1e-4, 1e-6):
            raise Fault(
                f"{name} gives {batch.round(4).tolist()!s:.80} for a batch of {len(rows)} goals, "
                f"but {(rows * 1.0).round(4).tolist()!s:.80} for them one by one"
            )


@API.runs(Phase.COMPARE, 0.005)
def goal_methods(lab: Lab) -> None:
    watched(lab)
    env = lab.runner.subject.env
    keys: Any = getattr(env.unwrapped.observation_space, "keys", tuple)()
    is_goal_env = "achieved_goal" in keys and "desired_goal" in keys
    if is_goal_env and env.action_space == env.unwrapped.action_space:
        case = Case(goal_methods_take_batches, [r.episode(2) for r in lab.data.varied()[:3]])
        if fault := lab.attempt_bare(case, "its goals could not be read"):
            lab.claim(API, "goals", "error", [lab.proof(API, case, fault)])


def has_spaces(lab: Lab, subject: Subject) -> bool:
    try:
        declares_spaces(lambda: subject.env, [])
    except Fault as fault:
        lab.prove(API, Case(declares_spaces, []), fault)
        return False
    return True


@stage(Phase.EDGES, 0.0)
def reset_signature(lab: Lab) -> None:
    case = Case(takes_seed_and_options, [])
    if isinstance(outcome := lab.attempt(case), Fault):
        lab.prove(API, case, outcome)


def explains_crash(lab: Lab, broken: Broken, inspect: Any, check: Check) -> bool:
    """Gymnasium's wrappers choke on a malformed result, so look at it without them."""
    case = Case(inspect_each, broken.history, {"inspect": inspect, "bare": True})
    with suppress(Skip):
        if fault := lab.attempt_bare(case, "it crashes without them too"):
            lab.prove(check, case, fault)
            return True
    return False


@API.runs(Phase.VERDICT)
def watched(lab: Lab) -> None:
    """The work of a check that looks at every call is done by then."""
    if lab.play_failed:
        raise Skip(lab.play_failed)
    if not lab.data.steps:
        raise Skip("no step could be taken")


@COMPONENTS_MISMATCH.runs(Phase.VERDICT)
def components_watched(lab: Lab) -> None:
    if not lab.data.saw_components:
        raise Skip("info has no reward_components")
