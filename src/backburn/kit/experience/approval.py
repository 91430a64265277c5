"""A person's approval of each decision that differs from the incumbent's."""

import sys
from collections.abc import Callable
from typing import Any

import gymnasium as gym

from backburn.kit.core.spaces import as_json
from backburn.kit.errors import label, quote
from backburn.kit.experience.second_policy import WithSecondPolicy, differ, named


class Approval(WithSecondPolicy, gym.utils.RecordConstructorArgs):
    """Runs the action given if `incumbent` agrees or a person does, and else the incumbent's.

    `approve(observation, proposed, usual)` returns True to allow it, and by default asks at the
    terminal. `info["approval"]` is "same", "approved" or "refused".
    """

    overrules = True

    def __init__(
        self,
        env: gym.Env,
        incumbent: Any,
        approve: Callable[[Any, Any, Any], bool] | None = None,
        *,
        tolerance: float = 0.0,
    ) -> None:
        gym.utils.RecordConstructorArgs.__init__(
            self, incumbent=incumbent, approve=approve, tolerance=tolerance, _disable_deepcopy=True
        )
        WithSecondPolicy.__init__(self, env, incumbent)
        self._approve, self._tolerance = approve or self._ask_at_terminal, tolerance

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        observation, info = self._seen()
        usual = self._policy(observation, info)
        if not differ(self.action_space, action, usual, self._tolerance):
            return self._run(action, executed_action=action, approval="same")
        # Only True approves: the answer "no" is true too.
        if as_json(self._approve(observation, action, usual)) is True:
            return self._run(action, executed_action=action, approval="approved")
        return self._run(usual, executed_action=usual, approval="refused")

    def _ask_at_terminal(self, observation: Any, proposed: Any, usual: Any) -> bool:
        names = getattr(self.unwrapped, "feature_names", ())
        values = (
            observation.get("features", observation) if type(observation) is dict else observation
        )
        if getattr(values, "shape", None) == (len(names),):
            state = ", ".join(f"{n} {value:.3g}" for n, value in zip(names, values, strict=True))
        else:
            state = str(observation)
        choice = f"{quote(named(self, proposed))} in place of {quote(named(self, usual))}"
        print(f"{label(state)}\nRun {choice}? [y/N] ", end="", file=sys.stderr, flush=True)
        return sys.stdin.readline().strip().lower() in ("y", "yes")
