"""Running scales for observations and rewards. Nothing is clipped, so a layer can absorb them."""

from typing import Any

import numpy as np
from stable_baselines3.common.vec_env import VecEnvWrapper

from backburn.kit.network import layout
from backburn.kit.train.adapter import Adapter
from backburn.kit.train.settings import Settings

_FARTHEST = 10  # no value yet seen lies farther from 0, however rare
_FINEST = 1e-4  # of an element's mean; float32 would lose a finer spread once it is absorbed


class Normalised(VecEnvWrapper):
    """Gives `(observation - mean) * scale`, and rewards over the discounted return's RMS."""

    def __init__(self, adapter: Adapter, settings: Settings) -> None:
        super().__init__(adapter)
        self.adapter, self.settings = adapter, settings
        (width,) = adapter.observation_space.shape
        self.shared = width  # the numbers that bear on every action
        if settings.rows:
            spaces = adapter.observation_space, adapter.action_space
            self.shared = layout.shared_width(*spaces, settings.rows)
        self.state: dict[str, np.ndarray] = {
            "frozen": np.array(not settings.normalise_observations),
            "count": np.array(0.0),
            "mean": np.zeros(width),
            "variance": np.zeros(width),
            "low": np.full(width, np.inf),
            "high": np.full(width, -np.inf),
            "scale": np.ones(width),
            "returns": np.zeros(2),  # how many, and the sum of their squares
        }
        self._returns = np.zeros(adapter.num_envs)

    def reset(self) -> np.ndarray:
        rows = self.adapter.reset()
        self._observe(rows)
        return self.scaled(rows)

    def step_wait(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[dict[str, Any]]]:
        rows, rewards, ended, infos = self.adapter.step_wait()
        finals = [infos[i] for i in ended.nonzero()[0]]
        seen = np.vstack([rows, *(i["terminal_observation"] for i in finals)]) if finals else rows
        self._observe(seen)
        scaled = self.scaled(seen)
        for info, row in zip(finals, scaled[len(rows) :], strict=True):
            info["terminal_observation"] = row
        if self.settings.normalise_rewards:
            self._returns = self.settings.gamma * self._returns + rewards
            self.state["returns"] += len(rows), self._returns @ self._returns
            self._returns[ended] = 0
            count, squares = self.state["returns"]
            rewards /= np.sqrt(squares / count) or 1
        return scaled[: len(rows)], rewards, ended, infos

    def scaled(self, rows: np.ndarray) -> np.ndarray:
        mean, scale = (self.state[name].astype(np.float32) for name in ("mean", "scale"))
        return (rows - mean) * scale

    def fix(self, rows: np.ndarray) -> None:
        """Measure `rows` and then hold still, since a change would alter a finished policy."""
        self._observe(rows)
        self.state["scale"][self.state["scale"] == 0] = 1
        self.state["frozen"] = np.array(True)

    def of_inputs(self, name: str, inputs: int) -> np.ndarray:
        """The "mean" or "scale" of each input of the actor's first layer."""
        each = self.state[name]
        if not (rows := self.settings.rows):
            return each
        one_hot = np.full(inputs - self.shared - rows, float(name == "scale"))
        return np.concatenate([each[: self.shared], each[-rows:], one_hot])

    def _pooled(self, values: np.ndarray, pool: Any) -> np.ndarray:
        """The same for every action's row, as one network rates them all."""
        if rows := self.settings.rows:
            table = values[self.shared - rows :].reshape(-1, rows)
            table[:] = pool(table, axis=0)
        return values

    def _observe(self, rows: np.ndarray) -> None:
        state = self.state
        if state["frozen"]:
            return
        state["count"] += len(rows)
        share, middle = len(rows) / state["count"], self._pooled(rows.mean(axis=0), np.mean)
        centred, shift = rows - middle, middle - state["mean"]
        variance = self._pooled(np.einsum("ij,ij->j", centred, centred) / len(rows), np.mean)
        state["variance"] = (1 - share) * (state["variance"] + share * shift**2) + share * variance
        mean = state["mean"] = state["mean"] + share * shift
        low = state["low"] = np.minimum(state["low"], self._pooled(rows.min(axis=0), np.min))
        high = state["high"] = np.maximum(state["high"], self._pooled(rows.max(axis=0), np.max))
        floor = np.maximum(np.maximum(high - mean, mean - low) / _FARTHEST, _FINEST * np.abs(mean))
        spread = np.maximum(np.sqrt(state["variance"]), floor)
        # What has never varied taught the network nothing, so it must not sway it elsewhere.
        state["scale"] = (high > low) / np.maximum(spread, 1e-12)
