"""Testing a reward on hand-made transitions, with no environment."""

import math
from collections.abc import Mapping, Sequence

from backburn.kit.errors import InputError, did_you_mean
from backburn.kit.reward.ledger import Ledger
from backburn.kit.reward.spec import RewardSpec, Transition

Steps = Transition | Sequence[Transition]  # one step, or an episode from its start


def assert_pays(spec: RewardSpec, steps: Steps, expected: Mapping[str, float]) -> None:
    """Over `steps`, each component pays the `expected` total. One that is left out pays 0."""
    __tracebackhide__ = True
    totals = _totals(spec, steps, discount=1.0)
    for name in expected:
        if name not in totals:
            raise InputError(f"expected: no component {name!r}; {did_you_mean(name, totals)}")
    wrong = [
        f"{name} pays {total:.8g}, not {expected.get(name, 0):.8g}"
        for name, total in totals.items()
        if not math.isclose(total, expected.get(name, 0), rel_tol=1e-6, abs_tol=1e-9)
    ]
    if wrong:
        raise AssertionError(f"reward {spec.version}: {'; '.join(wrong)}")


def assert_prefers(spec: RewardSpec, better: Steps, worse: Steps) -> None:
    """`better` earns a greater discounted return than `worse`."""
    __tracebackhide__ = True
    good, bad = (_totals(spec, steps, spec.discount) for steps in (better, worse))
    if not sum(good.values()) > sum(bad.values()):
        terms = ", ".join(f"{name} {good[name]:.6g} against {bad[name]:.6g}" for name in good)
        raise AssertionError(
            f"reward {spec.version}: the better steps return {sum(good.values()):.6g}, "
            f"and the worse {sum(bad.values()):.6g} ({terms})"
        )


def _totals(spec: RewardSpec, steps: Steps, discount: float) -> dict[str, float]:
    episode = [steps] if isinstance(steps, Transition) else list(steps)
    if not episode or not all(isinstance(step, Transition) for step in episode):
        raise InputError("steps: give a Transition, or a list of one or more")
    ledger, totals = Ledger(spec), dict.fromkeys(spec.names, 0.0)
    for number, step in enumerate(episode):
        for name, amount in ledger.pay(step).items():
            totals[name] += discount**number * amount
    return totals
