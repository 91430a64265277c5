"""One episode of any Gymnasium environment."""

import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import gymnasium as gym

from backburn.kit.errors import InputError
from backburn.kit.loading import EnvFactory
from backburn.kit.policy import load_policy

MOST_STEPS = 100_000  # an environment with no time limit may never end


@contextmanager
def blaming(culprit: str, doing: str) -> Iterator[None]:
    """Turn a failure of a user's code into one line that says where it was."""
    try:
        yield
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        file = Path(culprit.rpartition(":")[0]).name
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if Path(frame.filename).name == file]
        place = f"{culprit}, line {lines[-1]}" if lines else culprit
        raise InputError(f"{place}: {doing} raised {type(error).__name__}: {error}") from error


def make_drawable(factory: EnvFactory) -> gym.Env:
    """The environment, drawing to arrays if it can."""
    env = factory()
    if env.render_mode == "rgb_array" or "rgb_array" not in env.metadata.get("render_modes", ()):
        return env
    try:
        drawable = factory(render_mode="rgb_array")
    except InputError:  # its factory takes no render_mode
        return env
    env.close()
    return drawable


def play(
    env: gym.Env, name: str, policy_name: str, seed: int, watch: Callable[[bool], None]
) -> dict[str, Any]:
    """`watch` is called after the reset and after each step, with whether that was the last."""
    with blaming(policy_name, "starting the policy"):
        policy = load_policy(policy_name, env)
    with blaming(name, "reset"):
        observation, info = env.reset(seed=seed)
    with blaming(policy_name, "resetting the policy"):
        policy.reset(seed)
    watch(False)
    total, steps, ending = 0.0, 0, None
    while ending is None:
        steps += 1
        with blaming(policy_name, f"at step {steps}, the policy"):
            action = policy(observation, info)
        with blaming(name, f"step {steps}, with the action {action!r:.60},"):
            observation, reward, terminated, truncated, info = env.step(action)
            total += float(reward)
        if terminated or truncated or steps == MOST_STEPS:
            ending = "terminated" if terminated else "truncated" if truncated else "stopped"
        watch(ending is not None)
    success = info.get("is_success")
    return {
        "ending": ending,
        "steps": steps,
        "return": total,
        "is_success": None if success is None else bool(success),
    }
