"""What work does to a cell. The fire's answer is left to the physics."""

import math

from backburn.wildfire.fleet.resources import MACHINE_FLAME
from backburn.wildfire.kernel.compiler import compiled
from backburn.wildfire.kernel.memory import Record, World
from backburn.wildfire.land.state import BURNABLE
from backburn.wildfire.physics import changes, ellipse, front, wetting
from backburn.wildfire.physics.rothermel import intensity_at
from backburn.wildfire.physics.state import BACKFIRE, BURNED, LINE, THREATENED

HOPELESS_FLAME = 3.4  # m, at which no drop reaches the fuel; Andrews and Rothermel (1982)
MOP_UP_MINUTES = 10.0  # min that embers last once a hose has found them; our assumption

_FULL_EFFECT = intensity_at(MACHINE_FLAME)
_NO_EFFECT = intensity_at(HOPELESS_FLAME)


@compiled
def cut_line(world: World, index: int, width: float) -> None:
    """Take a strip of fuel out of the fire's way through a cell, for good."""
    cell = world.cells[index]
    if cell.state >= BURNED or not world.ground[index].flags & BURNABLE:
        return
    if cell.state == THREATENED:
        _credit(world, cell)
        front.drop(world, index, True)
    cell.state = LINE
    if world.options.breaching:
        cell.line_width = width
    world.fleet.line_cells += 1
    changes.touch(world, index)
    front.close_corners(world, index)


@compiled
def _credit(world: World, cell: Record) -> None:
    if cell.origin != BACKFIRE:
        world.fire.speed_stopped += ellipse.front_speed(cell)


@compiled
def share_that_lands(cell: Record) -> float:
    """Tall flames boil away and blow aside what is dropped on them."""
    if cell.state != THREATENED:
        return 1.0
    return min(max((_NO_EFFECT - cell.intensity) / (_NO_EFFECT - _FULL_EFFECT), 0.0), 1.0)


@compiled
def treat(world: World, index: int, water: float, by_hose: bool, retardant: bool) -> None:
    """Put water (kg/m² on a strip across the cell) or retardant on a cell.

    Water also drowns embers. A hose finds them, while most of a drop runs off.
    """
    cell, now = world.cells[index], world.fire.now
    share = share_that_lands(cell)
    load = max(world.beds[world.ground[index].bed].load, 0.01)
    embers_left = math.exp(-water * share * (1.0 if by_hose else wetting.WATER_HELD) / load)
    if cell.state == BURNED:
        cell.burns_until = min(cell.burns_until, now + (cell.burns_until - now) * embers_left)
        changes.log_change(world, index)
        return
    wetting.add_water(cell, now, water * share)
    if retardant:
        wetting.add_retardant(cell, now, share)
    changes.touch(world, index)
    if cell.state == LINE or not world.ground[index].flags & BURNABLE:
        return
    if cell.state != THREATENED:
        ellipse.rate_cell(world, index)
    else:
        speed = ellipse.front_speed(cell)
        front.retime(world, index)
        if cell.dies_at > now:
            if by_hose and world.options.holdover:  # it is mopped up, as no drop can do
                cell.dies_at = min(cell.dies_at, now + MOP_UP_MINUTES)
            cell.dies_at = now + (cell.dies_at - now) * embers_left + 0.01
            world.fire.speed_stopped += speed * (cell.origin != BACKFIRE)
    if front.is_stalled(cell):
        front.close_corners(world, index)
