"""Playing evaluation episodes side by side, where an environment offers a batch for a policy."""

from collections import defaultdict
from collections.abc import Generator, Sequence
from contextlib import closing
from typing import Any

import gymnasium as gym
import numpy as np

from backburn.kit.core.environment import hushed, read_verdict, wrappers
from backburn.kit.core.failure import blaming
from backburn.kit.evaluate.episodes import Match, Played
from backburn.kit.evaluate.usage import Usage


def offered_batch(match: Match, episodes: int, threads: int) -> Any:
    """None if there is none. A function or a wrapper may have changed what a batch would play."""
    if not (isinstance(match.policy, str) and isinstance(match.factory.target(), str)):
        return None
    with match.factory.opened() as env, hushed():
        offer = getattr(env.unwrapped, "batch_for", None)
        return offer(match.policy, episodes, threads) if offer and not wrappers(env) else None


def in_batches(match: Match, envs: Any, seeds: Sequence[int]) -> Generator[Played, None, None]:
    """The records are those that `match` itself would give."""
    with closing(envs), match.factory.opened() as env:
        policy = envs.unwrapped.make_policy(match.policy)
        for start in range(0, len(seeds), envs.num_envs):
            with blaming("playing a batch", match.factory.name):
                played = _play(envs, env, policy, seeds[start : start + envs.num_envs], match)
            yield played


def _play(envs: Any, env: gym.Env, policy: Any, seeds: Sequence[int], match: Match) -> Played:
    """A member that has ended stands still and is paid nothing, so sums need not leave it out."""
    count = envs.num_envs
    observation, info = envs.reset(seed=[*seeds, *[seeds[-1]] * (count - len(seeds))])
    policy.reset()
    members, playing, returns = np.arange(count), np.ones(count, bool), np.zeros(count)
    lengths, masked = np.zeros((2, count), int)
    parts: defaultdict[str, np.ndarray] = defaultdict(lambda: np.zeros(count))
    taken: list[np.ndarray] = []
    while playing.any() and len(taken) < match.max_steps:
        taken.append(actions := policy(observation, info))
        lengths += playing
        masked += playing > info["action_mask"][members, actions]
        observation, rewards, terminated, truncated, info = envs.step(actions)
        returns += rewards
        for name, values in info["reward_components"].items():
            if not name.startswith("_"):  # Gymnasium's masks
                parts[name] += values
        playing = ~(terminated | truncated)
    endings = np.select([terminated, truncated], ["terminated", "truncated"], "stopped")
    usage, kept = Usage(), slice(len(seeds))
    usage.note_batch(env, np.transpose(taken)[kept], lengths[kept])
    records = [
        {
            "seed": seed,
            **read_verdict(verdict),
            "return": float(returns[n]),
            "steps": int(lengths[n]),
            "ending": str(endings[n]),
            "is_success": bool(info["is_success"][n]),
            "masked_actions": int(masked[n]),
            "reward_components": {name: float(sums[n]) for name, sums in parts.items()},
        }
        for n, (seed, verdict) in enumerate(zip(seeds, envs.unwrapped.scores(), strict=False))
    ]
    return records, usage
