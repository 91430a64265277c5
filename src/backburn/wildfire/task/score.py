"""The twin score: the share of the loss that the response spared."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from backburn.wildfire.task import state
from backburn.wildfire.task.incidents import Fork, Incidents
from backburn.wildfire.task.task import Task

_BATCH_BYTES = 1 << 24  # of the copies that are judged at once


@dataclass(frozen=True)
class Score:
    """Losses in dollars at the horizon, with the response and in the twin that had none."""

    loss: float
    twin_loss: float
    floor: float = field(default=Task.loss_floor, repr=False)

    @property
    def score(self) -> float:
        return self.numerator / self.denominator

    @property
    def numerator(self) -> float:
        """The loss spared."""
        return self.twin_loss - self.loss

    @property
    def denominator(self) -> float:
        return max(self.twin_loss, self.floor)

    def as_info(self) -> dict[str, float]:
        return {"score": self.score, "loss": self.loss, "twin_loss": self.twin_loss}


def as_reward(score: ArrayLike) -> np.ndarray:
    """A score has no lower bound, and one overrun at a small fire would swamp a whole batch."""
    return np.clip(score, -1.0, 1.0)


def overall_score(scores: Iterable[Score]) -> float:
    """The ratio of summed losses, so that large incidents count for what they cost."""
    judged = list(scores)
    return sum(each.numerator for each in judged) / sum(each.denominator for each in judged)


class Judge:
    """Lets copies of worlds and of their twins run on to the horizon, with no more orders."""

    def __init__(self, incidents: Incidents) -> None:
        self._incidents = incidents
        self._spare: Incidents | None = None

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_spare": None}

    def scores(self, worlds: Sequence[int]) -> list[Score]:
        incidents, memory = self._incidents, self._incidents.memory
        self._spare = spare = self._spare or incidents.spare(
            memory.worlds, _BATCH_BYTES, memory.lanes
        )
        size = spare.memory.worlds
        groups = (worlds[at : at + size] for at in range(0, len(worlds), size))
        return [score for group in groups for score in self._judged(spare, group)]

    def _judged(self, spare: Incidents, worlds: Sequence[int]) -> list[Score]:
        incidents = self._incidents
        slots = np.arange(len(worlds)) * spare.memory.worlds // len(worlds)  # over all the lanes
        spare.memory.load(slots, incidents.memory.save(np.asarray(worlds)))
        losses = _run(spare, slots, state.COAST)
        _run(spare, slots, state.RESET)  # each command still holds its incident's seed
        for slot, world in zip(slots.tolist(), worlds, strict=True):
            _follow(spare, slot, incidents.forks.get(world, ()))
        twin_losses = _run(spare, slots, state.COAST)
        floor = incidents.task.loss_floor
        return [Score(*pair, floor) for pair in zip(losses, twin_losses, strict=True)]


def _run(spare: Incidents, slots: np.ndarray, command: int) -> list[float]:
    commands = spare.memory.own["command"]["kind"]
    commands[:] = state.REST
    commands[slots] = command
    spare.advance()
    return spare.memory.own["outcome"]["loss"][slots].tolist()


def _follow(spare: Incidents, slot: int, forks: Sequence[Fork]) -> None:
    """Take a twin through each change of future that its incident had."""
    own = spare.memory.own
    for now, future in forks:
        own["command"]["kind"][slot], own["episode"]["coast_until"][slot] = state.COAST, now
        spare.advance_one(slot)
        spare.fork(slot, future)
        own["episode"]["coast_until"][slot] = own["fire"]["horizon"][slot]
