"""SOAP: Adam along the principal axes of each matrix's gradients (Vyas and others, 2024).

The facts in an observation move together. Adam scales each weight alone, so it is slow to learn
from their differences, and this is not.
"""

from collections.abc import Iterable
from typing import Any

import torch

_MOMENTUM, _MEMORY = 0.9, 0.99  # Adam's betas
_STEPS_ON_AXES = 20  # before they are found anew
_DAMPING = 0.1  # of the mean spread, or an axis with almost no gradient would move by noise


class Soap(torch.optim.Optimizer):
    def __init__(self, parameters: Iterable[torch.Tensor]) -> None:
        super().__init__(parameters, {"lr": 0.0})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for weights in group["params"]:
            if weights.grad is not None:
                weights.sub_(_direction(weights.grad, self.state[weights]), alpha=group["lr"])


def _direction(gradient: torch.Tensor, state: dict[str, Any]) -> torch.Tensor:
    if not state:
        state |= {"step": torch.zeros(()), "mean": 0 * gradient, "square": 0 * gradient}
    step = int(state["step"].add_(1))
    mean = state["mean"].lerp_(gradient, 1 - _MOMENTUM) / (1 - _MOMENTUM**step)
    if gradient.ndim < 2:
        return mean / (_spread(gradient, state, step) + 1e-8)
    left, right = _axes("left", gradient, state, step), _axes("right", gradient.T, state, step)
    spread = _spread(left.T @ gradient @ right, state, step)
    return left @ (left.T @ mean @ right / (spread + _DAMPING * spread.mean() + 1e-8)) @ right.T


def _spread(gradient: torch.Tensor, state: dict[str, Any], step: int) -> torch.Tensor:
    return (state["square"].lerp_(gradient**2, 1 - _MEMORY) / (1 - _MEMORY**step)).sqrt()


def _axes(side: str, gradient: torch.Tensor, state: dict[str, Any], step: int) -> torch.Tensor:
    products = gradient @ gradient.T
    state.setdefault(side, products).lerp_(products, 1 - _MEMORY)
    if step <= _STEPS_ON_AXES or step % _STEPS_ON_AXES == 0:
        # In float32 it can fail to converge, as many inputs never vary.
        state[f"{side}_axes"] = torch.linalg.eigh(state[side].double().nan_to_num())[1].float()
    return state[f"{side}_axes"]
