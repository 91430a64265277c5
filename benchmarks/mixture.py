"""The incidents on which version 1's `learned` is trained. All their land is generated."""

from typing import Any

import gymnasium as gym

_LOW_CROWNS = [(fuel, 0.5, 20, 1.2, 0.1) for fuel in (165, 165, 188, 184)]
_ROADLESS = {"road_spacing": 1e7, "lake_chance": 0.2, "head_start": (10, 60)}
_MOUNTAINS = {"cell_size": 70, "relief": 300, "valley_spacing": 2600, "lively_rate": 4}
_WOODS = {"cell_size": 30, "relief": 30, "fuels": (186, 186, 185, 143, 183), "lively_rate": 0.5}
_KINDS: list[tuple[str, dict[str, Any], int]] = [  # an id, changes to its task, and how often
    ("Hard-", {}, 8),
    ("Outbreak-", {}, 6),
    ("Medium-", {}, 1),
    ("Large-", {}, 1),
    ("", {**_ROADLESS, **_MOUNTAINS, "fuels": (102, 122, 122, 122, *_LOW_CROWNS)}, 4),
    ("", {**_ROADLESS, **_WOODS}, 2),
]
_CHARGES = {"too_hot": 2000, "no_work": 2000, "cut_off": 2000, "overstay": 15_000}  # $
_LONG_RUN = {
    "arguments": {},
    "steps": 10_000_000,
    "gamma": 1.0,
    "rollout": 256,
    "batch": 2048,
    "widths": (64, 32),
    "entropy": 0.005,
}


class Mixture(gym.Env):
    """The seed chooses the kind of incident. Rewards are in the first kind's unit."""

    def __init__(self) -> None:
        self._kinds: list[Any] = []
        for name, task, share in _KINDS:
            given = {"task": task, "observation": "features", "wait_minutes": 60}
            env = gym.make(f"backburn:backburn/Wildfire-{name}v1", **given)
            self._kinds += share * [env.unwrapped]
        self._playing = first = self._kinds[0]
        self.observation_space, self.action_space = first.observation_space, first.action_space
        self.feature_names, self.action_names = first.feature_names, first.action_names
        charges = {event: dollars / _land_dollars(first) for event, dollars in _CHARGES.items()}
        self.training_defaults = {**first.training_defaults, **_LONG_RUN, "charges": charges}

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        self._playing = self._kinds[self.np_random.integers(len(self._kinds))]
        self._scale = _land_dollars(self._playing) / _land_dollars(self._kinds[0])
        return self._playing.reset(seed=int(self.np_random.integers(2**31)))

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = self._playing.step(action)
        del info["reward_components"]
        return observation, self._scale * reward, terminated, truncated, info


def _land_dollars(env: Any) -> float:
    return env.task.land_dollars * (env.task.size * env.task.cell_size) ** 2
