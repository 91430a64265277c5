"""Playing episodes on one long-lived instance, the veteran, with every result inspected."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from backburn.kit.actions import ActionSampler, allows
from backburn.kit.audit.checks.resources import Gauge
from backburn.kit.audit.lab import Lab
from backburn.kit.audit.playback import as_sampled
from backburn.kit.audit.rollouts import Rollout
from backburn.kit.audit.subject import Broken, Subject
from backburn.kit.audit.watch import Unplayable, Watch

MOST_FAILURES_IN_A_ROW = 25


class Runner:
    def __init__(self, lab: Lab, subject: Subject) -> None:
        self.lab, self.subject = lab, subject
        self.watch = Watch(lab)
        self._space = subject.env.action_space
        self.sampler = ActionSampler(self._space, lab.job.seed)
        self.space_varies = False
        self.observation: Any = None
        self.info: Any = None
        self.mask: Any = None
        self.gauge = Gauge(lab, self)
        self.retire = False  # replace the veteran before the next episode
        self.good_steps = 0
        self._failures = 0

    @property
    def can_go_on(self) -> bool:
        return self._failures < MOST_FAILURES_IN_A_ROW and not self.lab.budget.over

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
        if self.retire:
            self.replace_subject()
        if seed is None and not self.subject.history:
            seed = 0  # a life that starts unseeded could not be replayed
        data = self.lab.data
        rollout = Rollout(seed, name)
        rows: list[np.ndarray] | None = [] if record else None
        try:
            self._play(rollout, actions, data.horizon if steps is None else steps, rows)
            self._failures = 0
        except (Broken, Unplayable) as failure:
            rollout.crashed = True
            self._failures += 1
            if isinstance(failure, Broken):
                self.watch.crashed(failure)
                self.replace_subject()
        self.good_steps += len(rollout)
        data.endings += rollout.ended
        data.longest = max(data.longest, len(rollout))
        rollout.whole = rollout.ended or (len(rollout) == data.horizon and not rollout.crashed)
        if rows:
            rollout.rows = np.array(rows[: len(rollout) + 1])
            if keep:
                data.keep(rollout)
        return rollout

    def allows(self, action: Any) -> bool:
        return self._space.contains(action) and allows(self._space, self.mask, action)

    def replace_subject(self) -> None:
        with suppress(Broken):
            self.subject.close()
        self.subject, self.retire = self.lab.new(), False
        self.watch.forgive_global_draws()

    def _play(
        self, rollout: Rollout, actions: Iterator[Any], steps: int, rows: list[Any] | None
    ) -> None:
        subject, watch, budget = self.subject, self.watch, self.lab.budget
        env, row_of = subject.env, self.lab.data.layout.row
        self.observation, self.info = watch.reset(subject, rollout.seed)
        rollout.actions, rollout.first_info = subject.history[-1][1], _scalars(self.info)
        if rows is not None:
            rows.append(row_of(self.observation))
        self.gauge.after_reset()
        for count in range(steps):
            if env.action_space is not self._space:
                self._follow_space(env.action_space)
            self.mask = watch.mask(subject)
            if (action := next(actions, None)) is None:
                break
            if self.space_varies and not self._space.contains(action):
                action = self.sampler.random()
            action = self.sampler.nearest_legal(action, self.mask)
            result = watch.step(subject, as_sampled(env, action), action)
            self.observation, reward, rollout.terminated, rollout.truncated, self.info = result
            rollout.rewards.append(reward)
            if rows is not None:
                rows.append(row_of(self.observation))
                for name, value in watch.components.items():
                    rollout.components.setdefault(name, []).append(float(value))
            if rollout.terminated or rollout.truncated or (count >= 2 and budget.over):
                break
            if count % 256 == 255 and self.gauge.episode_is_swelling():
                break
        rollout.last_info = _scalars(self.info)
        watch.episode_over(subject)

    def _follow_space(self, space: Any) -> None:
        if space != self._space:
            self.sampler = ActionSampler(space, self.sampler.dice.getrandbits(32))
            self.space_varies = True
        self._space = space


def _scalars(info: dict[Any, Any]) -> dict[str, Any]:
    """The keys of `info`, with those values that are single numbers or words."""
    plain = {str(k): v.item() if isinstance(v, np.generic) else v for k, v in info.items()}
    return {k: v if isinstance(v, int | float | str) else None for k, v in plain.items()}
