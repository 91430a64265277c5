"""The incidents on which version 1's `learned` is trained. All their land is generated."""

import logging
from typing import Any

import gymnasium as gym
import numpy as np

from backburn.wildfire import Landscape

logging.getLogger("backburn.chosen").disabled = True  # it would repeat for every copy


def _wilderness(seed: int, steepness: float, cells: int = 192, cell_size: float = 45) -> Landscape:
    """Fuel with no break in it. The presets' generator always lays a road, and bares a cliff."""
    rng, waves = np.random.default_rng(seed), np.fft.fftfreq(cells, cell_size)
    frequency = np.hypot(*np.meshgrid(waves, waves))

    def noise(metres: float) -> np.ndarray:
        smooth = np.fft.fft2(rng.normal(size=(cells, cells))) / (1 + (metres * frequency) ** 2.5)
        return np.fft.ifft2(smooth).real

    hills, plants = noise(3000), noise(500)
    hills *= steepness / np.median(np.hypot(*np.gradient(hills, cell_size)))
    fuels = np.array((102, 122, 122, 165, 165, 184, 184, 183, 188))
    fuel = fuels[np.digitize(plants, np.quantile(plants, np.arange(1, len(fuels)) / len(fuels)))]
    timber = fuel > 160
    return Landscape(
        fuel=fuel,
        elevation=2000 + hills,
        cell_size=cell_size,
        canopy_cover=0.5 * timber,
        canopy_height=20.0 * timber,
        canopy_base_height=np.where(fuel == 165, 1.2, 3.0) * timber,
        canopy_bulk_density=0.1 * timber,
    )


_LOW_CROWNS = [(fuel, 0.5, 20, 1.2, 0.1) for fuel in (165, 165, 188, 184)]
_ROADLESS = {"road_spacing": 1e7, "lake_chance": 0.2, "head_start": (10, 60)}
_MOUNTAINS = {"cell_size": 70, "relief": 300, "valley_spacing": 2600, "lively_rate": 4}
_WOODS = {"cell_size": 30, "relief": 30, "fuels": (186, 186, 185, 143, 183), "lively_rate": 0.5}
_KINDS: list[tuple[str, dict[str, Any], int]] = [  # an id, its arguments, and how often
    ("Hard-", {}, 15),
    ("Outbreak-", {}, 6),
    ("Medium-", {}, 1),
    ("Large-", {}, 1),
    ("", {"task": {**_ROADLESS, **_MOUNTAINS, "fuels": (102, 122, 122, 122, *_LOW_CROWNS)}}, 2),
    ("", {"task": {**_ROADLESS, **_WOODS}}, 2),
    *(("", {"landscape": _wilderness(*each)}, 1) for each in enumerate((0.6, 0.35, 0.55))),
]
_CHARGES = {  # $
    **dict.fromkeys(("too_hot", "no_work", "cut_off"), 1500),
    "in_danger": 5000,
    "overstay": 35_000,
}
_LONG_RUN = {
    "arguments": {},
    "steps": 11_000_000,
    "gamma": 1.0,
    "rollout": 256,
    "batch": 2048,
    "widths": (64, 32),
    "entropy": 0.005,
    "gae_lambda": 0.99,
    "clone_steps": 60_000,
    "critic_first": 0.01,
}


class Mixture(gym.Env):
    """The seed chooses the kind of incident. Rewards are in the first kind's unit."""

    policy_names = ("doctrine",)

    def __init__(self) -> None:
        self._kinds: list[Any] = []
        for name, arguments, share in _KINDS:
            given = {**arguments, "observation": "features", "wait_minutes": 60}
            env = gym.make(f"backburn:backburn/Wildfire-{name}v1", **given)
            self._kinds += share * [env.unwrapped]
        self._playing = first = self._kinds[0]
        self.observation_space, self.action_space = first.observation_space, first.action_space
        self.feature_names, self.action_names = first.feature_names, first.action_names
        charges = {event: dollars / _reward_dollars(first) for event, dollars in _CHARGES.items()}
        self.training_defaults = {**first.training_defaults, **_LONG_RUN, "charges": charges}

    def make_policy(self, name: str) -> Any:
        policies = {kind: kind.make_policy(name) for kind in self._kinds}
        return lambda observation, info: policies[self._playing](observation, info)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        self._playing = self._kinds[self.np_random.integers(len(self._kinds))]
        self._scale = _reward_dollars(self._playing) / _reward_dollars(self._kinds[0])
        return self._playing.reset(seed=int(self.np_random.integers(2**31)))

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = self._playing.step(action)
        del info["reward_components"]
        return observation, self._scale * reward, terminated, truncated, info


def _reward_dollars(env: Any) -> float:
    return env._incidents.memory.shared["rules"]["map_dollars"].item()
