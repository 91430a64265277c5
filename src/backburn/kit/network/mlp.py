"""A multilayer perceptron as a policy."""

import copy
import itertools
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces

from backburn.kit.core.actions import MaskError, given_mask, mask_method
from backburn.kit.core.arguments import whole
from backburn.kit.errors import InputError, did_you_mean
from backburn.kit.network import layout
from backburn.kit.network.archive import read_archive, write_archive

ACTIVATIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "tanh": np.tanh,
    "relu": lambda values: np.maximum(values, 0),
}
_FEATURES = "features"


class Network:
    """Call it as `network(observation, info)` for the likeliest legal action.

    `layers` are (weights, biases), with weights of shape (outputs, inputs) as in torch. The first
    takes the flattened observation. The last gives logits, or the action itself for a `Box`.
    `about` is JSON that says where it came from.

    With `rows`, the observation ends with that many numbers for each action, and the layers rate
    each in turn. The first takes the observation up to the end of action 0's row, the action's own
    row, and the action, one-hot. The last has one row of weights, and a bias for each action.
    """

    def __init__(
        self,
        layers: Sequence[tuple[Any, Any]],
        observation_space: spaces.Space,
        action_space: spaces.Space,
        *,
        activation: str = "tanh",
        about: Mapping[str, Any] | None = None,
        rows: int = 0,
    ) -> None:
        layout.require_supported(observation_space, action_space)
        if activation not in ACTIVATIONS:
            hint = did_you_mean(activation, ACTIVATIONS)
            raise InputError(f"activation: {activation!r} is unknown; {hint}")
        self.layers = [(np.array(w, np.float32), np.array(b, np.float32)) for w, b in layers]
        self.observation_space, self.action_space = observation_space, action_space
        self.activation, self.about = activation, dict(about or {})
        self.rows = whole("rows", rows, 0)
        self._cuts = np.cumsum(layout.choices(action_space))[:-1]
        self._masks: Callable[[], Any] | None = None
        self._check_layers()

    @classmethod
    def load(cls, path: str | os.PathLike[str], env: gym.Env | None = None) -> "Network":
        """Read a saved network and, given `env`, do as `on(env)` does."""
        header, arrays = read_archive(path, "network")
        try:
            network = cls(
                [(arrays[f"weights{i}"], arrays[f"biases{i}"]) for i in range(header["layers"])],
                layout.rebuild(header["observation_space"]),
                layout.rebuild(header["action_space"]),
                activation=header["activation"],
                about=header["about"],
                rows=header["rows"] if header["version"] > 1 else 0,
            )
        except KeyError as error:
            raise InputError(f"{path}: {error.args[0]}: is missing") from error
        except (ValueError, TypeError, AttributeError, AssertionError, StopIteration) as error:
            raise InputError(f"{path}: {str(error) or 'a space is damaged'}") from error
        try:
            return network if env is None else network.on(env)
        except InputError as error:
            raise InputError(f"{path}: {error}") from error

    def save(self, path: str | os.PathLike[str]) -> None:
        header = {
            "layers": len(self.layers),
            "activation": self.activation,
            "observation_space": layout.describe(self.observation_space),
            "action_space": layout.describe(self.action_space, bounds=True),
            "about": self.about,
            **({"version": 2, "rows": self.rows} if self.rows else {}),
        }
        arrays: dict[str, np.ndarray] = {}
        for i, (weights, biases) in enumerate(self.layers):
            arrays |= {f"weights{i}": weights, f"biases{i}": biases}
        write_archive(path, "network", header, arrays)

    def on(self, env: gym.Env) -> "Network":
        """A copy that also heeds `env.action_masks()`. It refuses an environment that differs."""
        seen: Any = env.observation_space
        if isinstance(seen, spaces.Dict) and not isinstance(self.observation_space, spaces.Dict):
            seen = seen.get(_FEATURES, seen)
        for name, trained, given in (
            ("action_space", self.action_space, env.action_space),
            ("observation_space", self.observation_space, seen),
        ):
            if layout.describe(trained) != layout.describe(given, name):
                raise InputError(f"{name}: trained for {trained}, not {given}")
        for name in ("feature_names", "action_names"):
            _require_same_names(name, self.about.get(name), getattr(env.unwrapped, name, None))
        bound = copy.copy(self)
        bound.action_space, bound._masks = env.action_space, mask_method(env)
        return bound

    def reset(self, seed: int | None = None) -> None:
        """It remembers nothing."""

    def __call__(self, observation: Any, info: dict[str, Any] | None = None) -> Any:
        space = self.action_space
        if isinstance(space, spaces.Box):
            return layout.to_actions(space, self._outputs(observation))[0, ...]
        best = [axis.argmax() for axis in self._logits(observation, info)]
        action = layout.to_actions(space, np.array(best))[0]
        return int(action) if isinstance(space, spaces.Discrete) else action

    def probabilities(self, observation: Any, info: dict[str, Any] | None = None) -> np.ndarray:
        """Each action's chance, 0 where it is masked. Several axes lie end to end."""
        if isinstance(self.action_space, spaces.Box):
            raise InputError("action_space: a Box's actions have no probabilities")
        odds = [np.exp(axis - axis.max()) for axis in self._logits(observation, info)]
        return np.concatenate([axis / axis.sum() for axis in odds])

    def _logits(self, observation: Any, info: Any) -> list[np.ndarray]:
        logits = self._outputs(observation).astype(np.float64)
        try:
            mask = layout.flat_mask(self.action_space, given_mask(observation, info, self._masks))
        except MaskError:
            mask = None
        if mask is not None:
            logits[~mask] = -np.inf
        return np.split(logits, self._cuts) if len(self._cuts) else [logits]

    def _outputs(self, observation: Any) -> np.ndarray:
        if isinstance(observation, Mapping) and not isinstance(self.observation_space, spaces.Dict):
            observation = observation[_FEATURES]
        (values,) = layout.flatten(self.observation_space, observation)
        if self.rows:
            return self._ratings(values)
        for weights, biases in self.layers[:-1]:
            values = ACTIVATIONS[self.activation](weights @ values + biases)
        weights, biases = self.layers[-1]
        return weights @ values + biases

    def _ratings(self, observed: np.ndarray) -> np.ndarray:
        (first, biases), *middle, (last, of_actions) = self.layers
        actions = len(of_actions)
        of_shared, of_row, of_action = np.hsplit(first, [-actions - self.rows, -actions])
        own = observed[-actions * self.rows :].reshape(actions, self.rows)
        values = (
            own @ of_row.T + of_action.T + (of_shared @ observed[: of_shared.shape[1]] + biases)
        )
        for weights, biases in middle:
            values = ACTIVATIONS[self.activation](values) @ weights.T + biases
        return ACTIVATIONS[self.activation](values) @ last[0] + of_actions

    def _check_layers(self) -> None:
        width, wanted = spaces.flatdim(self.observation_space), layout.outputs(self.action_space)
        if self.rows:
            shared = layout.shared_width(self.observation_space, self.action_space, self.rows)
            width = shared + self.rows + wanted
            if len(self.layers) < 2:
                raise InputError("layers: with rows, there must be two or more")
        for i, (weights, biases) in enumerate(self.layers):
            rates = self.rows and i == len(self.layers) - 1
            if biases.ndim != 1 or weights.shape != (1 if rates else len(biases), width):
                raise InputError(
                    f"layer {i}: weights of shape {weights.shape} do not fit {width} inputs "
                    f"and biases of shape {biases.shape}"
                )
            if not (np.isfinite(weights).all() and np.isfinite(biases).all()):
                raise InputError(f"layer {i}: holds NaN or infinity")
            width = len(biases)
        if not self.layers or width != wanted:
            raise InputError(f"layers: the last needs {wanted} outputs for {self.action_space}")


def _require_same_names(kind: str, trained: Any, given: Any) -> None:
    if trained is None or given is None:
        return
    for i, (was, now) in enumerate(itertools.zip_longest(trained, map(str, given))):
        if was != now:
            raise InputError(f"{kind}: number {i} was {was!r} in training, and is {now!r} here")
