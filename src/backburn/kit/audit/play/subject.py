"""An instance of the environment under audit. Every call to it passes through here."""

import itertools
import sys
from collections.abc import Callable
from typing import Any

from backburn.kit.audit.play.budget import Budget
from backburn.kit.audit.play.journal import Journal
from backburn.kit.audit.replays.playback import Episodes, MakeEnv
from backburn.kit.core.actions import (
    EmptyMaskError,
    MaskError,
    allows,
    fit_mask,
    given_mask,
    mask_method,
)
from backburn.kit.core.failure import explain, files_run, place_of

_numbers = itertools.count()


class Broken(Exception):
    """The environment raised."""

    def __init__(self, call: str, error: BaseException, history: Episodes) -> None:
        self.call, self.error, self.history = call, error, history
        self.raised_in = files_run(error)[-1][0]
        self.kind = f"{type(error).__name__} {place_of(error)}"
        name = "making the environment" if call == "make" else call
        super().__init__(f"{name} raised {explain(error)}")


class Illegal(Exception):
    """A recorded action is not allowed where the replay has come to, so it proves nothing."""


class Subject:
    """Logs each call before it is made, and turns the environment's exceptions into `Broken`."""

    def __init__(
        self, make_env: MakeEnv, journal: Journal, budget: Budget, arguments: dict[str, Any]
    ) -> None:
        self._journal, self._budget, self._number = journal, budget, next(_numbers)
        self.history: Episodes = []
        self.steps = 0
        self.weights: list[tuple[int, int, int]] = []  # calls so far, bytes held, and resets
        self.is_worn_out = False
        self.env: Any = self.call("make", arguments, lambda: make_env(**arguments))
        self._mask_method = mask_method(self.env)
        self._latest: Any = (None, {})

    def __getattr__(self, name: str) -> Any:
        return getattr(self.env, name)

    def call(self, call: str, argument: Any, function: Callable[..., Any], *args: Any) -> Any:
        self._journal.begin(self._number, call, argument)
        try:
            return function(*args)
        except BaseException as error:
            raise Broken(call, error, self.history) from error
        finally:
            self._journal.end()

    def reset(self, *, seed: int | None = None, **options: Any) -> Any:
        self.history.append((seed, []))
        self._budget.calls += 1
        self._latest = self.call("reset", seed, lambda: self.env.reset(seed=seed, **options))
        return self._latest

    def step(self, action: Any) -> Any:
        return self.step_as(action, action)

    def step_as(self, action: Any, recorded: Any) -> Any:
        """Step with `action`, which the environment may spoil, and remember `recorded`."""
        self.history[-1][1].append(recorded)
        self._budget.calls += 1
        self.steps += 1
        self._latest = self.call("step", recorded, self.env.step, action)
        return self._latest

    def render(self) -> Any:
        return self.call("render", self.env.render_mode, self.env.render)

    def close(self) -> None:
        self.call("close", None, self.env.close)

    def action_masks(self) -> Any:
        return self._mask_method and self.call("action_masks", None, self._mask_method)

    def mask(self) -> Any:
        """The current mask, fitted to the action space. Raises `MaskError`."""
        method = self._mask_method and self.action_masks
        given = given_mask(self._latest[0], self._latest[-1], method)
        return None if given is None else fit_mask(self.env.action_space, given)


class GuardedSubject(Subject):
    """Refuses an illegal action, which shrinking or a run that has diverged may come to."""

    allowance = sys.maxsize

    def step(self, action: Any) -> Any:
        space, mask_is_unusable = self.env.action_space, False
        try:
            legal = space.contains(action) and allows(space, self.mask(), action)
        except MaskError as error:
            legal = mask_is_unusable = not isinstance(error, EmptyMaskError)
        if not legal or self.steps >= self.allowance:
            raise Illegal
        scalar = getattr(action, "shape", None) == () and not hasattr(space, "low")
        try:
            return self.step_as(action, int(action) if scalar else _copied(action))
        except Broken as broken:
            if mask_is_unusable:
                raise Illegal from broken
            raise


def _copied(action: Any) -> Any:
    if isinstance(action, dict):
        return {key: _copied(part) for key, part in action.items()}
    if type(action) is tuple:
        return tuple(_copied(part) for part in action)
    return action.copy() if hasattr(action, "copy") else action
