"""Playing copies of an incident out to the horizon under doctrine, as a batch."""

from collections.abc import Sequence

import numpy as np

from backburn.wildfire.kernel.compiler import Entry
from backburn.wildfire.kernel.memory import Memory, world_at
from backburn.wildfire.policies.doctrine import decide
from backburn.wildfire.policies.tactical import tactical_mask
from backburn.wildfire.task import actions
from backburn.wildfire.task.features import FEATURE_NAMES
from backburn.wildfire.task.futures import Future
from backburn.wildfire.task.incidents import Incidents
from backburn.wildfire.task.state import COAST, DELIVERY, REST, STEP
from backburn.wildfire.task.step import ADVANCE

_BATCH_BYTES = 1 << 20  # so that a batch stays in the processor's cache
_MOST_CELLS = 640  # that a rollout may burn, which is more than Hard has
_STEPS_BETWEEN_LOOKS = 8
_NOT_COPIED = ("planes", "unit_pixels", "sky", "mask", "features")


def _command_worlds(addresses: np.ndarray, start: int, stop: int) -> None:
    for number in range(start, stop):
        world = world_at(addresses, number)
        if world.outcome.terminated or world.fire.now > world.episode.limit:
            world.command.kind = REST
        elif world.outcome.truncated:
            world.command.kind = COAST
        else:
            world.action[0] = decide(world.features)


COMMAND = Entry(_command_worlds)


class Rollouts:
    """The copies play the tactical view and draw no map, whatever the incident does."""

    def __init__(self, incidents: Incidents) -> None:
        self._incidents = incidents
        first = incidents.memory.take([0])
        first.own = {name: each for name, each in first.own.items() if name not in _NOT_COPIED}
        self._copied = list(first.own)
        first.add(sky=len(incidents.memory.of(0)["sky"]))
        first.add(mask=len(actions.ACTION_NAMES), features=len(FEATURE_NAMES))
        first.shared.pop("sky", None)
        rules = first.shared["rules"].copy()
        rules["grid_actions"] = rules["draws_map"] = False
        first.share(rules=rules, delivery=np.zeros(1, DELIVERY))
        size = sum(array.nbytes for array in first.own.values())
        self.work = 0.0  # minutes played and cells burned, which a rollout's time goes with
        self.batch: Memory = first.repeat(max(_BATCH_BYTES // size, 1), 1)

    def losses(self, first_actions: Sequence[int], futures: Sequence[Future]) -> np.ndarray:
        """Dollars lost from now to the horizon, by first action and future."""
        trials = [(action, future) for action in first_actions for future in futures]
        size, mask = self.batch.worlds, tactical_mask(self._incidents)
        played = [self._play(trials[at : at + size], mask) for at in range(0, len(trials), size)]
        return np.concatenate(played).reshape(len(first_actions), len(futures))

    def _play(self, trials: list[tuple[int, Future]], mask: np.ndarray) -> np.ndarray:
        count, source, own = len(trials), self._incidents.memory.own, self.batch.own
        for name in self._copied:
            _bytes(own[name][:count])[:] = _bytes(source[name][:1])
        own["mask"][:], own["features"][:] = mask, source["features"][0, : len(FEATURE_NAMES)]
        for world, (action, future) in enumerate(trials):
            own["action"][world], own["sky"][world] = action, future.sky
        own["fire"]["seed"][:count] = [future.seed for _, future in trials]
        self._run(count)
        return self._losses(count)

    def _run(self, count: int) -> None:
        own, addresses = self.batch.own, self.batch.addresses
        commands, burned = own["command"]["kind"][:count], own["fire"]["burned_cells"][:count]
        commands[:], too_large = STEP, burned[0] + _MOST_CELLS
        while commands.min() != REST:
            for _ in range(_STEPS_BETWEEN_LOOKS):
                ADVANCE.run(addresses, 0, count)
                COMMAND.run(addresses, 0, count)
            own["outcome"]["terminated"][:count] |= burned > too_large
            commands[burned > too_large] = REST

    def _losses(self, count: int) -> np.ndarray:
        """A rollout that was cut short is taken to go on losing at the same rate."""
        start, fire = self._incidents.memory.of(0), self.batch.own["fire"][:count]
        played = fire["now"] - start["fire"]["now"]
        burned = fire["burned_cells"] - start["fire"]["burned_cells"]
        self.work += float(played.sum() + burned.sum())
        lost = self.batch.own["outcome"]["loss"][:count] - start["outcome"]["loss"]
        stretch = (fire["horizon"] - start["fire"]["now"]) / played
        return np.where((burned > _MOST_CELLS) & (fire["threatened"] > 0), lost * stretch, lost)


def _bytes(worlds: np.ndarray) -> np.ndarray:
    """numpy copies records field by field, and bytes at the speed of memory."""
    return worlds.reshape(len(worlds), -1).view(np.uint8)
