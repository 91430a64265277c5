"""The checks that look at every call. A quick test passes most results; the rest get a full one."""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium import spaces

from backburn.kit.audit.checks import contract, crashes, masks, resources, side_effects, values
from backburn.kit.audit.lab import Lab
from backburn.kit.audit.play.runner import Unplayable
from backburn.kit.audit.play.subject import Broken, Subject
from backburn.kit.audit.registry import Check
from backburn.kit.audit.replays.playback import ROUNDING, Fault, as_sampled, differences, snapshot
from backburn.kit.audit.replays.scripts import Case
from backburn.kit.core.actions import EmptyMaskError, MaskError
from backburn.kit.core.episodes import summed

CALLS_BETWEEN_GLOBAL_CHECKS = 300
_FLAGS = (bool, np.bool_)
_NUMBERS = (float, int, np.float32, np.float64)


class Watch:
    def __init__(self, lab: Lab, subject: Subject) -> None:
        self.lab, self.subject = lab, subject
        self._gauge = resources.Gauge(lab)
        self._mask_unusable = False
        self._space: Any = None
        self._fits: Callable[[Any], bool] = lambda _: False
        self.forgive_global_draws()

    def reset(self, *, seed: int | None) -> tuple[Any, dict[str, Any]]:
        result = self.subject.reset(seed=seed)
        if not (type(result) is tuple and len(result) == 2 and type(result[1]) is dict):
            self._inspect(contract.API, contract.api_fault, "reset", result)
            if not (isinstance(result, tuple | list) and len(result) == 2):
                raise Unplayable
        self._observe("reset", result)
        self._gauge.after_reset(self.subject)
        return result[0], result[1] if isinstance(result[1], dict) else {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, Any]:
        given = as_sampled(self.subject.env, action)
        result = self.subject.step_as(given, action)
        plain = (
            type(result) is tuple
            and len(result) == 5
            and type(result[1]) in _NUMBERS
            and type(result[2]) in _FLAGS
            and type(result[3]) in _FLAGS
            and type(result[4]) is dict
        )
        observation, reward, terminated, truncated, info = (
            result if plain else self._coerced(result)
        )
        self._observe("step", result)
        if not math.isfinite(reward):
            self._inspect(values.NON_FINITE, values.non_finite_fault, "step", result)
            reward = 0.0
        if "reward_components" in info:
            self.lab.data.saw_components = True
            check, inspect = contract.COMPONENTS_MISMATCH, contract.components_fault
            self._inspect(check, inspect, "step", result)
        if type(action) is not int and any(differences(snapshot(action), given, "action")):
            self._prove(side_effects.ACTION_MUTATED, side_effects.actions_stay_put)
        return observation, float(reward), bool(terminated), bool(truncated), info

    def mask(self) -> Any:
        self._mask_unusable = False
        try:
            mask = self.subject.mask()
        except Broken as broken:
            self.lab.data.saw_mask = True
            self.lab.prove(masks.MASK_WRONG, Case(masks.masks_fit, self.subject.history), broken)
            raise Unplayable from broken
        except MaskError as error:
            if self.subject.env.action_space != self.subject.env.unwrapped.action_space:
                return None  # it is the mask of the actions that a wrapper has replaced
            self.lab.data.saw_mask = self._mask_unusable = True
            self._prove(masks.MASK_WRONG, masks.masks_fit)
            if isinstance(error, EmptyMaskError):
                raise Unplayable from error
            return None
        self.lab.data.saw_mask |= mask is not None
        return mask

    def is_swelling(self) -> bool:
        return self._gauge.episode_is_swelling()

    def episode_over(self) -> None:
        if self.lab.budget.calls - self._globals_checked < CALLS_BETWEEN_GLOBAL_CHECKS:
            return
        if side_effects.global_states() != self._globals:
            self._prove(side_effects.GLOBAL_RNG, side_effects.globals_untouched, last=400)
        self.forgive_global_draws()

    def forgive_global_draws(self) -> None:
        self._globals, self._globals_checked = side_effects.global_states(), self.lab.budget.calls

    def crashed(self, broken: Broken) -> None:
        # Without a usable mask we cannot know that the action was legal.
        if not (self._mask_unusable and broken.call == "step"):
            crashes.report_crash(self.lab, broken)

    def _coerced(self, result: Any) -> tuple[Any, float, bool, bool, Any]:
        self._inspect(contract.API, contract.api_fault, "step", result)
        try:
            observation, reward, terminated, truncated, info = result
            info = info if isinstance(info, dict) else {}
            return observation, summed(reward), bool(terminated), bool(truncated), info
        except (TypeError, ValueError) as error:
            raise Unplayable from error

    def _observe(self, call: str, result: Any) -> None:
        space = self.subject.env.observation_space
        if space is not self._space:
            self._space, self._fits = space, _quick_test(space)
        if not self._fits(result[0]):
            self._inspect(values.NON_FINITE, values.non_finite_fault, call, result)
            self._inspect(values.OUT_OF_SPACE, values.space_fault, call, result)

    def _inspect(self, check: Check, inspect: Any, call: str, got: Any) -> None:
        if not self.lab.wants(check) or not (fault := inspect(self.subject.env, call, got)):
            return
        arguments = {"inspect": inspect, "forgive_rounding": ROUNDING not in fault}
        case = Case(contract.inspect_each, self.subject.history, arguments)
        seed, actions = self.subject.history[-1]
        place = f"step {len(actions)}" if call == "step" else f"reset(seed={seed})"
        self.lab.prove(check, case, Fault(f"at {place}, {fault}"))

    def _prove(self, check: Check, probe: Any, last: int = 0) -> None:
        """Have a probe find again what a quick test noticed, in recent episodes or in all."""
        if not self.lab.wants(check):
            return
        history = self.subject.history
        seeded = [i for i, (seed, _) in enumerate(history[: -last or None]) if seed is not None]
        for episodes in (history[seeded[-1] if seeded else 0 :], history):
            case = Case(probe, episodes)
            with self.lab.budget.paused():
                outcome = self.lab.attempt(case)
            if isinstance(outcome, Fault):
                self.lab.prove(check, case, outcome)
                return


def _quick_test(space: Any) -> Callable[[Any], bool]:
    """A test that is true only of finite members of the space."""
    if type(space) is spaces.Box:
        low, high = np.nan_to_num(space.low), np.nan_to_num(space.high)
        dtype, shape = space.dtype, space.shape
        if len(shape) == 1 and shape[0] <= 24:  # where lists are quicker than arrays
            lows, highs = low.tolist(), high.tolist()
            return lambda x: (
                type(x) is np.ndarray
                and x.dtype == dtype
                and x.shape == shape
                and all(map(operator.le, lows, numbers := x.tolist()))
                and all(map(operator.le, numbers, highs))
            )
        return lambda x: (
            type(x) is np.ndarray
            and x.dtype == dtype
            and x.shape == shape
            and bool(((x >= low) & (x <= high)).all())
        )
    if type(space) is spaces.Discrete:
        first, stop, kinds = int(space.start), int(space.start + space.n), (int, space.dtype.type)  # type: ignore[union-attr]
        return lambda x: type(x) in kinds and first <= x < stop
    if type(space) is spaces.Dict:
        tests = {key: _quick_test(part) for key, part in space.items()}
        return lambda x: (
            isinstance(x, dict)
            and x.keys() == tests.keys()
            and all(test(x[key]) for key, test in tests.items())
        )
    return lambda x: not (values.outside(space, x, "") or values.non_finite(x, ""))
