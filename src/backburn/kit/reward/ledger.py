"""What a reward pays in one episode, step by step."""

import math

import numpy as np

from backburn.kit.errors import InputError
from backburn.kit.reward.spec import Component, RewardSpec, Transition


class Ledger:
    """Applies weights, caps, budgets and `once`. Make a new one for each episode."""

    def __init__(self, spec: RewardSpec) -> None:
        if not isinstance(spec, RewardSpec):
            raise InputError(f"spec: must be a RewardSpec, not a {type(spec).__name__}")
        for component in spec.components:
            if component.measure is None:
                raise InputError(
                    f"reward component {component.name!r}: measure: none was given, "
                    "so only its own environment can compute it"
                )
        self.spec = spec
        self.spent = dict.fromkeys(spec.names, 0.0)

    def pay(self, transition: Transition) -> dict[str, float]:
        paid = {c.name: self._amount(c, transition) for c in self.spec.components}
        for name, amount in paid.items():
            self.spent[name] += abs(amount)
        return paid

    def _amount(self, component: Component, transition: Transition) -> float:
        # Measured even when it can pay no more, since a measure may keep count of something.
        amount = component.weight * _measured(component, transition)
        spent = self.spent[component.name]
        if component.once and spent:
            return 0.0
        size = abs(amount)
        if component.cap is not None:
            size = min(size, component.cap)
        if component.budget is not None:
            size = min(size, component.budget - spent)
        return math.copysign(size, amount) if size > 0 else 0.0


def _measured(component: Component, transition: Transition) -> float:
    assert component.measure is not None
    return as_number(component.measure(transition), f"reward component {component.name!r}: measure")


def as_number(value: object, where: str) -> float:
    """A bool, a number or an array of one, as a finite float."""
    array = np.asarray(value)
    if array.size != 1 or array.dtype.kind not in "biuf" or not np.isfinite(array).all():
        raise InputError(f"{where}: must return one finite number, not {value!r}")
    return float(array.item())
