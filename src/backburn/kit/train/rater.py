"""A network that rates each action from its own row of the observation, as `Network` does."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import nn

from backburn.kit.train.groups import HINTS
from backburn.kit.train.settings import Settings
from backburn.kit.train.soap import Soap

FORBIDDEN = -1e8  # the logit that sb3-contrib gives a masked action
RARE = -5.0  # the logit that a rare action starts with
ACTIVATIONS = {"tanh": nn.Tanh, "relu": nn.ReLU}
_USUAL = 3.0  # action 0's first logit, as a new policy would else undo its own orders at once
_GAIN = 3.0  # of the last layer's weights, which would else take long to grow

Layers = list[tuple[np.ndarray, np.ndarray]]


class Rater(nn.Module):
    """Its first layer takes what all actions share, one row, that action, and the action's kind.

    Actions whose names begin with the same word are of a kind, and so learn from each other.
    """

    def __init__(self, shared: int, names: Sequence[str], settings: Settings) -> None:
        super().__init__()
        self._parts = [shared, settings.rows, len(names)]
        _, kinds = np.unique([name.partition(" ")[0] for name in names], return_inverse=True)
        self.kinds = torch.eye(kinds.max() + 1)[kinds]
        self._parts.append(self.kinds.shape[1])
        widths = settings.widths
        critic = widths if settings.value_widths is None else settings.value_widths
        self.actor = _perceptron([sum(self._parts), *widths, 1], settings)
        self.critic = _perceptron([shared + HINTS, *critic, 1], settings)
        first, last = self.actor[0], self.actor[-1]
        spreads = 0.3 / shared**0.5, 0.6 / settings.rows**0.5, 0.03, 0.3
        for part, spread in zip(first.weight.data.split(self._parts, 1), spreads, strict=True):
            part.normal_(0, spread)
        last.weight.data *= 0.3 / _GAIN
        self.sharpness = nn.Parameter(torch.ones(()), requires_grad=False)  # of all logits
        last.bias = nn.Parameter(torch.zeros(len(names)))
        last.bias.data[0] = _USUAL
        last.bias.data[list(settings.rare_actions)] = RARE
        self.critic[-1].weight.data *= 0.01
        self.optimizer = Soap(self.parameters())

    def forward(self, observations: torch.Tensor, masks: torch.Tensor) -> torch.Tensor:
        """The log of each action's chance. Only legal ones are rated."""
        shared, rows, actions, _ = self._parts
        first, *middle, last = self.actor
        of_shared, of_row, of_action, of_kind = first.weight.split(self._parts, 1)
        which, action = masks.nonzero(as_tuple=True)
        own = observations[:, -actions * rows :].unflatten(1, (actions, rows))[which, action]
        values = (
            own @ of_row.T
            + (observations[:, :shared] @ of_shared.T + first.bias).index_select(0, which)
            + (of_action.T + self.kinds @ of_kind.T).index_select(0, action)
        )
        for layer in middle:
            values = layer(values)
        logits = torch.full(masks.shape, FORBIDDEN).masked_scatter(masks, values @ last.weight[0])
        return (self.sharpness * (_GAIN * logits + last.bias)).log_softmax(1)

    def evaluate_actions(self, observations: Any, actions: Any, masks: Any) -> Any:
        """As Stable-Baselines3's policies do, but with no value."""
        logs = self(observations, masks)
        return None, logs.gather(1, actions.long())[:, 0], -(logs.softmax(1) * logs).sum(1)

    def as_network(self, layers: Layers) -> Layers:
        """Its layers as `Network` has them: each kind's weights are added to its actions'."""
        (first, biases), *middle, (last, of_actions) = layers
        (*_, actions, kinds), sharpness = self._parts, float(self.sharpness)
        folded = first[:, :-kinds].copy()
        folded[:, -actions:] += first[:, -kinds:] @ self.kinds.numpy().T
        return [(folded, biases), *middle, (sharpness * _GAIN * last, sharpness * of_actions)]

    def from_network(self, layers: Layers) -> Layers:
        (first, biases), *middle, (last, of_actions) = layers
        padded = np.pad(first, [(0, 0), (0, self._parts[-1])])
        return [(padded, biases), *middle, (last / _GAIN, of_actions)]


def _perceptron(widths: list[int], settings: Settings) -> Any:
    activation = ACTIVATIONS[settings.activation]
    layers = [layer for sizes in pairwise(widths) for layer in (nn.Linear(*sizes), activation())]
    return nn.Sequential(*layers[:-1])
