"""What the learned commander must decide now: where a ready unit goes, or whom to recall."""

import numpy as np

from backburn.wildfire.fleet.orders import Order
from backburn.wildfire.fleet.state import (
    CREW,
    DOZER,
    ENGINE,
    HELICOPTER,
    KINDS,
    RECALL,
    SMOKEJUMPERS,
    TANKER,
)
from backburn.wildfire.kernel.compiler import Entry, compiled
from backburn.wildfire.kernel.memory import Memory, World, world_at
from backburn.wildfire.policies import sizeup
from backburn.wildfire.policies.state import INPUTS, MOST_OPTIONS
from backburn.wildfire.task.actions import NO_TARGET, TACTICS, tactical_order
from backburn.wildfire.task.planes import bed_shades

_SUBJECTS = (HELICOPTER, TANKER, DOZER, ENGINE, SMOKEJUMPERS, CREW, KINDS)
_SHELF_MINUTES = 15.0  # before a subject on which it chose to wait comes up again


def make_room(memory: Memory) -> None:
    memory.add(agenda=1, inputs=MOST_OPTIONS * INPUTS)
    memory.share(bed_shades=bed_shades(memory.shared["beds"]))


def clear(memory: Memory) -> None:
    """For new incidents."""
    shelved = memory.own["agenda"]["shelved_until"]
    shelved[:, :KINDS], shelved[:, KINDS] = 0.0, _SHELF_MINUTES


def options(memory: Memory) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The worlds with a decision to make, a mask of the options of each, and all those options."""
    _DRAW_UP.run(memory.addresses, 0, memory.worlds)
    counts = memory.own["agenda"]["count"]
    worlds = counts.nonzero()[0]
    offered = np.arange(MOST_OPTIONS) < counts[worlds, None]
    which, option = offered.nonzero()
    inputs = memory.own["inputs"].reshape(-1, MOST_OPTIONS, INPUTS)
    return worlds, offered, inputs[worlds[which], option]


def choose(memory: Memory, worlds: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """Take an option in each of some worlds. Returns the tactical actions."""
    agenda, waiting = memory.own["agenda"], worlds[chosen == 0]
    until = memory.own["outcome"]["minute"][waiting] + _SHELF_MINUTES
    agenda["shelved_until"][waiting, agenda["subject"][waiting]] = until
    return agenda["actions"][worlds, chosen]


@compiled
def _list_options(world: World, subject: int) -> None:
    agenda = world.agenda
    agenda.subject = subject
    for row in range(len(TACTICS)):
        kind, mission = TACTICS[row, 0], TACTICS[row, 1]
        if not world.mask[1 + row] or subject != (KINDS if mission == RECALL else kind):
            continue
        if not _is_listed(world, row):
            agenda.count += 1
            agenda.actions[agenda.count] = 1 + row
            sizeup.describe(world, agenda.count, kind, tactical_order(world, 1 + row))
    if agenda.count:
        sizeup.describe(world, 0, subject, Order(-1, 0, 0))
        agenda.count += 1


@compiled
def _is_listed(world: World, row: int) -> bool:
    """On a small fire, two of its parts may be one cell."""
    for option in range(1, world.agenda.count + 1):
        other = world.agenda.actions[option] - 1
        if TACTICS[row, 2] == NO_TARGET or TACTICS[other, 1] != TACTICS[row, 1]:
            continue
        if world.targets[TACTICS[other, 2]].cell == world.targets[TACTICS[row, 2]].cell:
            return True
    return False


def _draw_up_agendas(addresses: np.ndarray, start: int, stop: int) -> None:
    for number in range(start, stop):
        world = world_at(addresses, number)
        agenda, outcome = world.agenda, world.outcome
        agenda.count = 0
        if outcome.terminated or outcome.truncated:
            continue
        for subject in _SUBJECTS:
            if agenda.count == 0 and outcome.minute >= agenda.shelved_until[subject]:
                _list_options(world, subject)


_DRAW_UP = Entry(_draw_up_agendas)
