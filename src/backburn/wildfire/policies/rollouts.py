"""Playing copies of an incident out to the horizon under doctrine, as a batch."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from backburn.wildfire.kernel.compiler import Entry
from backburn.wildfire.kernel.memory import world_at
from backburn.wildfire.policies.doctrine import decide, maxims
from backburn.wildfire.task.futures import Future
from backburn.wildfire.task.incidents import Incidents, SavedState
from backburn.wildfire.task.state import COAST, REST, STEP
from backburn.wildfire.task.step import BY_MINUTES

_MOST_WORLDS, _BATCH_BYTES = 64, 1 << 20  # so that a batch stays in the processor's cache
_MOST_CELLS = 640  # that a rollout may burn, which is more than Hard has
_STEPS_BETWEEN_LOOKS = 8


def _command_worlds(addresses: np.ndarray, start: int, stop: int) -> None:
    for number in range(start, stop):
        world = world_at(addresses, number)
        if world.outcome.terminated or world.fire.now > world.episode.limit:
            world.command.kind = REST
        elif world.outcome.truncated:
            world.command.kind = COAST
        else:
            world.action[0] = decide(world)


COMMAND = Entry(_command_worlds)


class Rollouts:
    """Each is a saved state, restored in a spare world, as a user's own search would do it."""

    def __init__(self, incidents: Incidents) -> None:
        self._spare = incidents.spare(_MOST_WORLDS, _BATCH_BYTES)
        self.batch = self._spare.memory
        self.batch.share(maxims=maxims(incidents.task.classes))
        self.work = 0.0  # minutes played and cells burned, which a rollout's time goes with

    def losses(
        self, saved: SavedState, first_actions: Sequence[int], futures: Sequence[Future | None]
    ) -> np.ndarray:
        """Dollars lost from then to the horizon, by first action and future (None: its own)."""
        trials = [(action, future) for action in first_actions for future in futures]
        size = self.batch.worlds
        played = [self._play(saved, trials[at : at + size]) for at in range(0, len(trials), size)]
        return np.concatenate(played).reshape(len(first_actions), len(futures))

    def _play(self, saved: SavedState, trials: list[tuple[int, Future | None]]) -> np.ndarray:
        count, own = len(trials), self.batch.own
        self._spare.restore(slice(count), saved)
        for world, (action, future) in enumerate(trials):
            own["action"][world] = action
            if future is not None:
                self._spare.fork(world, future)
        start = {name: own[name][0].copy() for name in ("fire", "outcome")}
        self._run(count)
        return self._losses(count, start)

    def _run(self, count: int) -> None:
        own, addresses = self.batch.own, self.batch.addresses
        commands, burned = own["command"]["kind"][:count], own["fire"]["burned_cells"][:count]
        commands[:], too_large = STEP, burned[0] + _MOST_CELLS
        while commands.min() != REST:
            for _ in range(_STEPS_BETWEEN_LOOKS):
                BY_MINUTES.run(addresses, 0, count)
                COMMAND.run(addresses, 0, count)
            own["outcome"]["terminated"][:count] |= burned > too_large
            commands[burned > too_large] = REST

    def _losses(self, count: int, start: Mapping[str, Any]) -> np.ndarray:
        """A rollout that was cut short is taken to go on losing at the same rate."""
        fire = self.batch.own["fire"][:count]
        played = fire["now"] - start["fire"]["now"]
        burned = fire["burned_cells"] - start["fire"]["burned_cells"]
        self.work += float(played.sum() + burned.sum())
        lost = self.batch.own["outcome"]["loss"][:count] - start["outcome"]["loss"]
        stretch = (fire["horizon"] - start["fire"]["now"]) / played
        return np.where((burned > _MOST_CELLS) & (fire["threatened"] > 0), lost * stretch, lost)
