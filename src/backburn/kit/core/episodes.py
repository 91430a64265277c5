"""The one way to play an episode: how it is seeded, what an action may be, and who is blamed."""

from collections.abc import Callable, Iterator, Mapping
from numbers import Real
from typing import Any, NoReturn, Protocol

import numpy as np

from backburn.kit.core.actions import action_reader
from backburn.kit.core.failure import FAILURES, blame
from backburn.kit.core.seeds import policy_seed, seed_globals_apart

STEP_CAP = 10_000  # for an environment with no time limit


class Policy(Protocol):
    """Chooses actions. Call `reset` at the start of each episode."""

    def __call__(self, observation: Any, info: dict[str, Any]) -> Any: ...

    def reset(self, seed: int | None = None) -> None: ...


class Episode:
    """An episode, from its reset. `play` sees it through, or it can go a step at a time:

        for action in episode.decisions(policy):
            episode.take(action)

    What a named environment or policy raises becomes one line that blames it.
    """

    def __init__(
        self,
        env: Any,
        seed: int | None,
        name: str = "",
        *,
        seeding: Callable[[int], None] | None = seed_globals_apart,
        **options: Any,
    ) -> None:
        """`seeding` sets the global generators. `options` go to `reset`."""
        self.env, self.seed, self.name = env, seed, name
        self.length, self.total = 0, 0.0
        self.reward = 0.0  # of the last step; the sum, if that was a vector
        self.given_reward: Any = 0.0
        self.terminated = self.truncated = False
        if seeding and seed is not None:
            seeding(seed)
        try:
            self.observation, self.info = env.reset(seed=seed, **options)
        except FAILURES as error:
            self._fail(name, "reset", 0, error)

    @property
    def is_over(self) -> bool:
        return self.terminated or self.truncated

    @property
    def ending(self) -> str:
        return "terminated" if self.terminated else "truncated" if self.truncated else "stopped"

    @property
    def success(self) -> bool | None:
        verdict = self.info.get("is_success")
        return bool(verdict) if isinstance(verdict, Real | np.bool_) else None

    @property
    def components(self) -> dict[str, float]:
        """The terms of the last reward."""
        terms = self.info.get("reward_components")
        if type(terms) is not dict and not isinstance(terms, Mapping):
            return {}
        return {
            str(name): float(value)
            for name, value in terms.items()
            if type(value) is float or isinstance(value, Real | np.bool_)
        }

    def take(self, action: Any) -> None:
        try:
            observation, reward, terminated, truncated, info = self.env.step(action)
            self.reward = reward if type(reward) is float else summed(reward)
            self.terminated, self.truncated = bool(terminated), bool(truncated)
        except FAILURES as error:
            self._fail(self.name, "step", self.length + 1, error)
        self.observation, self.given_reward, self.info = observation, reward, info
        self.length += 1
        self.total += self.reward

    def decisions(
        self, policy: Policy, name: str = "", most: int | None = None, *, leniently: bool = False
    ) -> Iterator[Any]:
        """The policy's action for each step, in its space's types. The caller takes it.

        One outside the space is an error. `leniently` is as in `action_reader`.
        """
        read = action_reader(self.env.action_space, leniently)
        try:
            policy.reset(None if self.seed is None else policy_seed(self.seed))
        except FAILURES as error:
            self._fail(name, "resetting the policy", 0, error)
        while not (self.terminated or self.truncated or self.length == most):
            try:
                action = read(policy(self.observation, self.info))
            except FAILURES as error:
                self._fail(name, "the policy", self.length + 1, error)
            yield action

    def play(self, policy: Policy, name: str = "", most: int | None = None) -> None:
        for action in self.decisions(policy, name, most):
            self.take(action)

    def _fail(self, culprit: str, doing: str, step: int, error: BaseException) -> NoReturn:
        when = f"on seed {self.seed}{f' at step {step}' if step else ''}"
        blamed = blame(culprit, f"{when}, {doing}", error) if culprit else error
        if blamed is error:
            raise error
        raise blamed from error


def summed(reward: Any) -> float:
    return float(reward) if isinstance(reward, Real) else float(np.asarray(reward).sum())
