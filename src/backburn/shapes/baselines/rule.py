"""The form of a policy that remembers nothing."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any


@dataclass(frozen=True)
class Rule:
    """Calls `choose(env, observation)`. Only an oracle may read more of `env` than its settings."""

    choose: Callable[[Any, Any], Any]
    env: Any

    def reset(self, seed: int | None = None) -> None:
        """There is nothing to forget."""

    def __call__(self, observation: Any, info: dict[str, Any]) -> Any:
        return self.choose(self.env, observation)


def rule(choose: Callable[[Any, Any], Any]) -> Callable[[Any], Rule]:
    """An entry for `POLICIES`."""
    return partial(Rule, choose)
