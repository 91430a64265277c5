"""Playing episodes on one long-lived instance, the veteran, with every result inspected."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, Protocol

import numpy as np

from backburn.kit.audit.play.budget import Budget
from backburn.kit.audit.play.rollouts import Rollout, Rollouts
from backburn.kit.audit.play.subject import Broken, Subject
from backburn.kit.core.actions import ActionSampler, allows
from backburn.kit.core.episodes import Episode

MOST_FAILURES_IN_A_ROW = 25


class Unplayable(Exception):
    """The episode cannot go on, for a reason that has been reported."""


class Inspector(Protocol):
    """Stands before `subject`: reports what is wrong with each result, and mends it if it can."""

    subject: Subject

    def reset(self, *, seed: int | None) -> Any: ...
    def step(self, action: Any) -> Any: ...
    def mask(self) -> Any: ...
    def is_swelling(self) -> bool: ...
    def episode_over(self) -> None: ...
    def crashed(self, broken: Broken) -> None: ...
    def forgive_global_draws(self) -> None: ...


class Runner:
    episode: Episode  # the latest

    def __init__(
        self,
        watch: Inspector,
        new_subject: Callable[[], Subject],
        data: Rollouts,
        budget: Budget,
        seed: int,
        examples: Sequence[Any] = (),
    ) -> None:
        self.watch, self._new_subject, self.data, self.budget = watch, new_subject, data, budget
        self._space = watch.subject.env.action_space
        self.sampler = ActionSampler(self._space, seed, examples)
        self.space_varies = False
        self._mask: Any = None
        self._failures = 0

    @property
    def subject(self) -> Subject:
        return self.watch.subject

    @property
    def is_stuck(self) -> bool:
        return self._failures >= MOST_FAILURES_IN_A_ROW

    @property
    def can_go_on(self) -> bool:
        return not (self.is_stuck or self.budget.over)

    def run(
        self,
        name: str,
        actions: Iterator[Any],
        seed: int | None,
        steps: int | None = None,
        *,
        record: bool = True,
        keep: bool = True,
    ) -> Rollout:
        """Play one episode, to its end or the horizon, or for at most `steps`."""
        if self.subject.is_worn_out:
            self._replace_subject()
        if seed is None and not self.subject.history:
            seed = 0  # a life that starts unseeded could not be replayed
        data, rollout = self.data, Rollout(seed, name)
        rows: list[np.ndarray] | None = [] if record else None
        try:
            self._play(rollout, actions, data.horizon if steps is None else steps, rows)
            self._failures = 0
        except (Broken, Unplayable) as failure:
            rollout.crashed = True
            self._failures += 1
            if isinstance(failure, Broken):
                self.watch.crashed(failure)
                self._replace_subject()
        data.count(rollout)
        rollout.whole = rollout.ended or (len(rollout) == data.horizon and not rollout.crashed)
        if rows:
            rollout.rows = np.array(rows[: len(rollout) + 1])
            if keep:
                data.keep(rollout)
        return rollout

    def allows(self, action: Any) -> bool:
        return self._space.contains(action) and allows(self._space, self._mask, action)

    def _replace_subject(self) -> None:
        with suppress(Broken):
            self.subject.close()
        self.watch.subject = self._new_subject()
        self.watch.forgive_global_draws()

    def _play(
        self, rollout: Rollout, actions: Iterator[Any], steps: int, rows: list[Any] | None
    ) -> None:
        watch, env, row_of = self.watch, self.subject.env, self.data.layout.row
        # Seeding the global generators would hide an environment that draws from them.
        episode = self.episode = Episode(watch, rollout.seed, seeding=None)
        rollout.actions, rollout.first_info = self.subject.history[-1][1], _scalars(episode.info)
        if rows is not None:
            rows.append(row_of(episode.observation))
        for count in range(steps):
            if env.action_space is not self._space:
                self._follow_space(env.action_space)
            self._mask = watch.mask()
            if (action := next(actions, None)) is None:
                break
            if self.space_varies and not self._space.contains(action):
                action = self.sampler.random()
            episode.take(self.sampler.nearest_legal(action, self._mask))
            rollout.rewards.append(episode.reward)
            rollout.terminated, rollout.truncated = episode.terminated, episode.truncated
            if rows is not None:
                rows.append(row_of(episode.observation))
                for name, value in episode.components.items():
                    rollout.components.setdefault(name, []).append(value)
                if rollout.first_win is None and episode.success:
                    rollout.first_win = count
            if episode.is_over or (count >= 2 and self.budget.over):
                break
            if count % 256 == 255 and watch.is_swelling():
                break
        rollout.last_info = _scalars(episode.info)
        watch.episode_over()

    def _follow_space(self, space: Any) -> None:
        if space != self._space:
            self.sampler = ActionSampler(space, self.sampler.dice.getrandbits(32))
            self.space_varies = True
        self._space = space


def _scalars(info: dict[Any, Any]) -> dict[str, Any]:
    """The keys of `info`, with those values that are single numbers or words."""
    plain = {str(k): v.item() if isinstance(v, np.generic) else v for k, v in info.items()}
    return {k: v if isinstance(v, int | float | str) else None for k, v in plain.items()}
