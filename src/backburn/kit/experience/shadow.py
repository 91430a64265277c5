"""Shadow mode: the incumbent acts, and a candidate is only asked."""

import json
import os
import threading
import warnings
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np

from backburn.kit.core.actions import allows, read_mask
from backburn.kit.core.episodes import summed
from backburn.kit.core.spaces import as_json
from backburn.kit.errors import InputError, InputWarning, label, quote
from backburn.kit.experience.second_policy import WithSecondPolicy, differ, named


class Shadow(WithSecondPolicy, gym.utils.RecordConstructorArgs):
    """Runs the action that it is given, and notes what `candidate` would have done.

    A candidate that raises, answers illegally or takes over `timeout` seconds has failed at that
    decision, and nothing else comes of it. Each decision is in `info["shadow"]`, and is added to
    the file `path` as a line of JSON.
    """

    def __init__(
        self,
        env: gym.Env,
        candidate: Any,
        *,
        path: str | os.PathLike[str] | None = None,
        tolerance: float = 0.0,
        timeout: float = 10.0,
    ) -> None:
        gym.utils.RecordConstructorArgs.__init__(
            self,
            candidate=candidate,
            path=path,
            tolerance=tolerance,
            timeout=timeout,
            _disable_deepcopy=True,
        )
        WithSecondPolicy.__init__(self, env, candidate)
        if not 0 < timeout <= threading.TIMEOUT_MAX:
            raise InputError(f"timeout: must be a finite number of seconds above 0, not {timeout}")
        self._path = None if path is None else Path(path)
        self._tolerance, self._timeout = tolerance, timeout
        self._asking: threading.Thread | None = None
        self._reset_failure: str | None = None
        self._episode, self._step, self._decisions, self._agreed = -1, 0, 0, 0
        self._failures: Counter[str] = Counter()
        self._changes: Counter[str] = Counter()
        if cause := self._append(""):
            raise InputError(cause)

    def summary(self) -> dict[str, Any]:
        """Counts so far. `changes` are of Discrete actions, as "incumbent's -> candidate's"."""
        return {
            "decisions": self._decisions,
            "agreement": self._agreed / self._decisions if self._decisions else None,
            "changes": dict(self._changes.most_common()),
            "failures": dict(self._failures.most_common()),
        }

    def _begin(self, seed: int | None) -> None:
        self._episode, self._step = self._episode + 1, 0
        _, self._reset_failure = self._ask(lambda: WithSecondPolicy._begin(self, seed))

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        observation, info = self._seen()
        line: dict[str, Any] = {"version": 1, "episode": self._episode, "step": self._step}
        if self._path is not None:
            line["observation"] = as_json(observation)  # before the candidate can change it
        mask = read_mask(self.env, observation, info)
        proposed, failure = None, self._reset_failure
        if failure is None:
            proposed, failure = self._ask(
                lambda: self._legal(self._policy(observation, info), mask)
            )
        agrees = not (failure or differ(self.action_space, action, proposed, self._tolerance))
        note = {"candidate_action": proposed, "agrees": agrees, "failure": failure}
        result = self._run(action, shadow=note)

        self._step, self._decisions = self._step + 1, self._decisions + 1
        self._agreed += agrees
        if failure:
            self._failures[failure.partition(":")[0]] += 1
        elif not agrees and isinstance(self.action_space, gym.spaces.Discrete):
            self._changes[f"{named(self, action)} -> {named(self, proposed)}"] += 1
        if self._path is not None:
            line |= as_json({"action": action, **note, "reward": summed(result[1])})
            if cause := self._append(json.dumps(line, default=str) + "\n"):
                warnings.warn(cause, InputWarning, stacklevel=2)  # the incumbent must go on
        return result

    def _legal(self, action: Any, mask: Any) -> Any:
        space = self.action_space
        if isinstance(space, gym.spaces.Box) and space.low.dtype.kind == "f":
            action = np.array(action, space.dtype)
        if not (space.contains(action) and allows(space, mask, action)):
            raise IllegalAction(quote(action))
        return action

    def _ask(self, question: Callable[[], Any]) -> tuple[Any, str | None]:
        """The answer, or why there is none. Only a thread can be left behind when it hangs."""
        if self._asking is not None and self._asking.is_alive():
            return None, "Timeout: still busy with an earlier decision"
        outcome: list[tuple[Any, str | None]] = []

        def ask() -> None:
            try:
                outcome.append((question(), None))
            except BaseException as error:
                outcome.append((None, label(f"{type(error).__name__}: {error}")))

        thread = threading.Thread(target=ask, daemon=True)
        thread.start()
        thread.join(self._timeout)
        self._asking = None if outcome else thread
        return outcome[0] if outcome else (None, f"Timeout: no answer in {self._timeout:g} s")

    def _append(self, text: str) -> str | None:
        if self._path is None:
            return None
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("a", encoding="utf-8") as file:
                file.write(text)
        except OSError as error:
            return f"{self._path}: cannot write it: {error.strerror or error}"
        return None


class IllegalAction(ValueError):
    """Outside the space, or masked."""
