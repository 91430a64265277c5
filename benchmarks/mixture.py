"""The incidents on which version 1's `learned` is trained. All their land is generated."""

from typing import Any

import gymnasium as gym
import numpy as np

from backburn.wildfire import Landscape

_WILDERNESS_METRES = 6000


def _wilderness(seed: int, steepness: float, crown_base: float, cell_size: float) -> Landscape:
    """Fuel with no break in it. The presets' generator always lays a road, and bares a cliff."""
    cells = round(_WILDERNESS_METRES / cell_size)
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
        canopy_base_height=np.where(fuel == 165, 1, 2) * crown_base * timber,
        canopy_bulk_density=0.1 * timber,
    )


_LOW_CROWNS = [(fuel, 0.5, 20, 1.2, 0.1) for fuel in (165, 165, 188, 184)]
_ROADLESS = {"road_spacing": 1e7, "lake_chance": 0.2, "head_start": (10, 60)}
_MOUNTAINS = {"cell_size": 70, "relief": 300, "valley_spacing": 2600, "lively_rate": 4}
_WOODS = {"cell_size": 30, "relief": 30, "fuels": (186, 186, 185, 143, 183), "lively_rate": 0.5}
_WILDS = ((0.6, 1.5, 30), (0.5, 1.5, 30), (0.35, 0.7, 40), (0.55, 1.2, 60), (0.35, 0.7, 60))
_KINDS: list[tuple[str, dict[str, Any], int]] = [  # an id, its arguments, and how often
    ("Hard-", {}, 16),
    ("Outbreak-", {}, 7),
    ("Medium-", {}, 1),
    ("Large-", {}, 1),
    ("", {"task": {**_ROADLESS, **_MOUNTAINS, "fuels": (102, 122, 122, 122, *_LOW_CROWNS)}}, 1),
    ("", {"task": {**_ROADLESS, **_WOODS}}, 2),
    *(("", {"landscape": _wilderness(seed, *each)}, 1) for seed, each in enumerate(_WILDS)),
]
_CHARGES = {  # $
    **dict.fromkeys(("too_hot", "no_work", "cut_off"), 1500),
    "in_danger": 5000,
    "overstay": 55_000,
}
_LONG_RUN = {
    "arguments": {},
    "steps": 19_000_000,
    "gamma": 1.0,
    "rollout": 256,
    "batch": 2048,
    "widths": (96, 48),
    "value_widths": (128, 64),
    "entropy": 0.005,
    "gae_lambda": 0.993,
    "clone_steps": 100_000,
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
