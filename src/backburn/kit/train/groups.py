"""Whole episodes in groups that share a seed, so that each is a baseline for the others."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from gymnasium.vector import VectorEnv

from backburn.kit.errors import InputError
from backburn.kit.train.adapter import Adapter
from backburn.kit.train.settings import Settings

HINTS = 4  # numbers about its group, which an episode's critic has beside the observation
_LONGEST = 5_000  # steps of an episode, all of which are kept until it ends
_DAMPING = 0.4  # the power of a group's spread by which its advantages are divided


class Episode(NamedTuple):
    """Each has a row for each step."""

    observations: np.ndarray
    masks: np.ndarray
    actions: np.ndarray
    log_chances: np.ndarray
    clocks: np.ndarray
    rewards: np.ndarray


class Dealer(Adapter):
    """Gives each member that ends the next of a run of seeds, and each seed `group` times."""

    def __init__(self, envs: VectorEnv, settings: Settings) -> None:
        super().__init__(envs, settings.charges)
        self._group, self._clock = settings.group, settings.clock
        self.clocks = np.zeros(self.num_envs)
        self._dealt, self._first_seed = 0, 0
        self._member_seeds = np.zeros(self.num_envs, int)
        self._ended_seeds = self._member_seeds.copy()
        self._steps: list[list[tuple[Any, ...]]] = [[] for _ in range(self.num_envs)]
        self._groups: defaultdict[int, list[Episode]] = defaultdict(list)

    def note(self, ended: np.ndarray, *columns: np.ndarray) -> None:
        """Keep the last step of every member: a column for each field of `Episode`."""
        for steps, step in zip(self._steps, zip(*columns, strict=True), strict=True):
            steps.append(step)
            if len(steps) > _LONGEST:
                raise InputError(
                    f"rows: an episode has passed {_LONGEST:,} steps, and this method learns only "
                    "from whole ones; give the environment a time limit, or set rows=0"
                )
        for member in ended.nonzero()[0].tolist():
            episode = Episode(*map(np.array, zip(*self._steps[member], strict=True)))
            if (np.diff(episode.clocks) < 0).any():
                raise InputError(f"clock: info[{self._clock!r}] fell within an episode")
            self._groups[self._ended_seeds[member]].append(episode)
            self._steps[member] = []

    def take_groups(self) -> list[list[Episode]]:
        """Those whose episodes have all ended."""
        whole = [seed for seed, group in self._groups.items() if len(group) == self._group]
        return [self._groups.pop(seed) for seed in whole]

    def _reset(self, chosen: np.ndarray | None) -> tuple[Any, dict[str, Any]]:
        options = dict(self.options)
        if chosen is None:
            chosen, self._first_seed = np.ones(self.num_envs, bool), self._seeds[0] or 0
        else:
            options["reset_mask"] = chosen.copy()
        self._ended_seeds = self._member_seeds.copy()
        tickets = self._dealt + np.arange(chosen.sum())
        self._member_seeds[chosen] = self._first_seed + tickets // self._group
        self._dealt += len(tickets)
        seeds: Any = self._member_seeds.tolist()
        observation, info = self.envs.reset(seed=seeds, options=options or None)
        self.clocks = np.where(chosen, self._read_clocks(info, 0), self.clocks)
        return observation, info

    def _step(self) -> tuple[Any, ...]:
        result = super()._step()
        self.clocks = self._read_clocks(result[4], self.clocks + 1)
        return result

    def _read_clocks(self, info: dict[str, Any], steps: Any) -> Any:
        if not self._clock:
            return steps
        if self._clock not in info:
            raise InputError(f"clock: the environment's info has no {self._clock!r}")
        return np.array(info[self._clock], float)


class Baseline(NamedTuple):
    """For each step of an episode, from how the rest of its group fared."""

    expected: np.ndarray  # their mean return from the same time on
    scale: float  # of its advantages
    hints: np.ndarray


def baselines(groups: Sequence[Sequence[Episode]], gamma: float) -> list[Baseline]:
    """One for each episode. No action of its own affects the others, so this adds no bias.

    Where a group's returns lie far apart, they say less about any one action.
    """
    spreads = np.array([np.std([each.rewards.sum() for each in group]) for group in groups])
    unit = float(np.median(spreads[spreads > 0])) if spreads.any() else 1.0
    return [baseline for group in groups for baseline in _of_group(group, gamma, unit)]


def _of_group(group: Sequence[Episode], gamma: float, unit: float) -> list[Baseline]:
    # Each has one more row, for the times after its end.
    earned = [np.append(0, each.rewards.cumsum()) for each in group]
    to_come = [np.append(discounted(each.rewards, gamma), 0) for each in group]
    found = []
    for own, episode in enumerate(group):
        others = {n: _at(each.clocks, episode.clocks) for n, each in enumerate(group) if n != own}
        expected = np.mean([to_come[n][steps] for n, steps in others.items()], 0)
        lead = earned[own][:-1] - np.mean([earned[n][steps] for n, steps in others.items()], 0)
        spread = (np.std([earned[n][-1] for n in others]) / unit + 0.5) ** _DAMPING
        hints = np.arcsinh(np.column_stack([expected, lead, lead / spread]) / unit)
        hints = np.column_stack([hints, np.full(len(lead), np.log(spread))])
        found.append(Baseline(expected, spread * unit, hints))
    return found


def _at(clocks: np.ndarray, times: np.ndarray) -> np.ndarray:
    """An episode's last step by each time, or one more once it is over."""
    return np.searchsorted(clocks, times, "right").clip(1) - 1 + (times > clocks[-1])


def discounted(values: np.ndarray, factors: Any) -> np.ndarray:
    """The sum of each value and those after it, by one factor or by each step's own."""
    sums, total = values.tolist(), 0.0
    each = np.broadcast_to(factors, values.shape).tolist()
    for step in reversed(range(len(sums))):
        sums[step] = total = sums[step] + each[step] * total
    return np.array(sums)
