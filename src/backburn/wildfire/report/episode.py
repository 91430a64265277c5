"""One episode of any Gymnasium environment."""

import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium as gym

from backburn.kit.errors import InputError
from backburn.kit.evaluate.seeds import policy_seed
from backburn.kit.policy import Policy
from backburn.kit.seeding import seed_globals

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


class Step(NamedTuple):
    action: Any
    info: dict[str, Any]
    last: bool


def play(
    env: gym.Env,
    name: str,
    policy: Policy,
    policy_name: str,
    seed: int,
    watch: Callable[[Step | None], None],
    most_steps: int | None = None,
) -> dict[str, Any]:
    """`watch` is called after the reset, with None, and after each step.

    All is seeded as in `backburn eval`, so that one of its episodes can be seen again.
    """
    seed_globals(policy_seed(policy_seed(seed)))
    with blaming(name, "reset"):
        observation, info = env.reset(seed=seed)
    with blaming(policy_name, "resetting the policy"):
        policy.reset(policy_seed(seed))
    watch(None)
    total, steps, ending = 0.0, 0, None
    while ending is None:
        steps += 1
        with blaming(policy_name, f"at step {steps}, the policy"):
            action = policy(observation, info)
        with blaming(name, f"step {steps}, with the action {action!r:.60},"):
            observation, reward, terminated, truncated, info = env.step(action)
            total += float(reward)
        if terminated or truncated or steps == (most_steps or MOST_STEPS):
            ending = "terminated" if terminated else "truncated" if truncated else "stopped"
        watch(Step(action, info, ending is not None))
    success = info.get("is_success")
    return {
        "ending": ending,
        "steps": steps,
        "return": total,
        "is_success": None if success is None else bool(success),
    }
