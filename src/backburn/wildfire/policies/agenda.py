"""What the learned commander must decide now: where a ready unit goes, or whom to recall."""

import numpy as np

from backburn.wildfire.fleet.orders import NO_UNIT, Order
from backburn.wildfire.fleet.resources import Classes
from backburn.wildfire.fleet.state import (
    RECALL,
    ROLES,
)
from backburn.wildfire.kernel.compiler import Entry, compiled
from backburn.wildfire.kernel.memory import Memory, World, world_at
from backburn.wildfire.policies import sizeup
from backburn.wildfire.policies.doctrine import maxims
from backburn.wildfire.policies.state import INPUTS, MOST_OPTIONS, REVIEW
from backburn.wildfire.task.actions import tactical_order
from backburn.wildfire.task.planes import bed_shades
from backburn.wildfire.task.state import NO_TARGET

_SHELF_MINUTES = 15.0  # before a subject on which it chose to wait comes up again


def make_room(memory: Memory, classes: Classes) -> None:
    """It takes the classes in doctrine's turn."""
    memory.add(agenda=1, inputs=MOST_OPTIONS * INPUTS)
    memory.share(bed_shades=bed_shades(memory.shared["beds"]))
    memory.share(subjects=np.append(maxims(classes)["kind"], REVIEW))


def clear(memory: Memory, worlds: slice | np.ndarray = slice(None)) -> None:
    """For new incidents."""
    shelved = memory.own["agenda"]["shelved_until"]
    shelved[worlds, :REVIEW], shelved[worlds, REVIEW] = 0.0, _SHELF_MINUTES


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
    for row in range(len(world.tactics)):
        kind, mission = world.tactics[row].kind, world.tactics[row].mission
        if not world.mask[1 + row] or subject != (REVIEW if mission == RECALL else kind):
            continue
        if not _is_listed(world, row) and agenda.count < MOST_OPTIONS - 1:
            agenda.count += 1
            agenda.actions[agenda.count] = 1 + row
            role = world.resources[kind].role
            sizeup.describe(world, agenda.count, role, tactical_order(world, 1 + row))
    if agenda.count:
        role = ROLES if subject == REVIEW else world.resources[subject].role
        sizeup.describe(world, 0, role, Order(NO_UNIT, 0, 0))
        agenda.count += 1


@compiled
def _is_listed(world: World, row: int) -> bool:
    """On a small fire, two of its parts may be one cell."""
    tactic = world.tactics[row]
    for option in range(1, world.agenda.count + 1):
        other = world.tactics[world.agenda.actions[option] - 1]
        if tactic.target == NO_TARGET or other.mission != tactic.mission:
            continue
        if world.targets[other.target].cell == world.targets[tactic.target].cell:
            return True
    return False


def _draw_up_agendas(addresses: np.ndarray, start: int, stop: int) -> None:
    for number in range(start, stop):
        world = world_at(addresses, number)
        agenda, outcome = world.agenda, world.outcome
        agenda.count = 0
        if outcome.terminated or outcome.truncated:
            continue
        for subject in world.subjects:
            if agenda.count == 0 and outcome.minute >= agenda.shelved_until[subject]:
                _list_options(world, subject)


_DRAW_UP = Entry(_draw_up_agendas)
