"""The hidden airflow field: warm air that burning feeds, and that diffuses and decays.

Air is drawn up its gradient. That draft bends the wind and fans whatever burns, which gives off
its heat sooner and so feeds the field. The draft saturates and the fuel runs out, so the loop is
bounded. The field lives on coarse nodes, and only near the fire.

With the option `plume`, the wind carries the heat as it rises, and the field after it. Both take
that wind in m/min; without the option it is zero.
"""

import math

from backburn.wildfire.kernel.compiler import compiled, inlined
from backburn.wildfire.kernel.memory import World
from backburn.wildfire.land.state import length, locate
from backburn.wildfire.physics.changes import log_change

NODE_SPACING = 450.0  # m; our assumption
WARMTH_LIFETIME = 15.0  # min; our assumption
WARMTH_DIFFUSIVITY = 12_000.0  # m²/min; our assumption
WARMTH_REACH = 2400.0  # m from the fire, beyond which the field is zero; our assumption
MAX_DRAFT = 4.0 / 3.6  # m/s in the open; our assumption
DRAFT_GRADIENT = 5.0  # kJ/m³ that draws 71% of the most draft; our assumption
FANNING = 1.0  # extra burning rate at the most draft, as a ratio; our assumption
RISE_MINUTES = 3.0  # min for heat to join the plume, 900 m up at 5 m/s; our assumption


def node_margin(spacing: float, plume: bool) -> int:
    """The nodes reach past the map, so that its edge is no sink. A plume needs all its reach."""
    return int(WARMTH_REACH / spacing) + 3 if plume else 2


@inlined
def _node_at(world: World, index: int, east: float, south: float) -> tuple[int, float, float]:
    """For a point some nodes from a cell: the node north-west of it, and its way to the next."""
    options = world.options
    column, row = locate(world, index)
    x = column * options.nodes_per_cell + options.node_margin + east
    y = row * options.nodes_per_cell + options.node_margin + south
    return int(y) * options.node_columns + int(x), x - int(x), y - int(y)


@inlined
def draft_at(world: World, index: int) -> tuple[float, float]:
    """m/s in the open."""
    if not world.options.airflow:
        return 0.0, 0.0
    node, east, south = _node_at(world, index, 0.0, 0.0)
    nodes, below = world.nodes, node + world.options.node_columns
    a, b, c, d = nodes[node], nodes[node + 1], nodes[below], nodes[below + 1]
    north, west = 1.0 - south, 1.0 - east
    return (
        north * (west * a.draft_x + east * b.draft_x)
        + south * (west * c.draft_x + east * d.draft_x),
        north * (west * a.draft_y + east * b.draft_y)
        + south * (west * c.draft_y + east * d.draft_y),
    )


@inlined
def _warm(world: World, node: int, warmth: float) -> None:
    if world.options.plume:
        world.nodes[node].rising += warmth
    else:
        world.nodes[node].warmth += warmth


@inlined
def _feed(world: World, index: int, heat: float, lean_x: float, lean_y: float) -> None:
    node, east, south = _node_at(world, index, lean_x, lean_y)
    below, warmth = node + world.options.node_columns, heat * world.options.nodes_per_cell**2
    _warm(world, node, warmth * (1.0 - south) * (1.0 - east))
    _warm(world, node + 1, warmth * (1.0 - south) * east)
    _warm(world, below, warmth * south * (1.0 - east))
    _warm(world, below + 1, warmth * south * east)


@compiled
def consume_fuel(world: World, minutes: float, wind_x: float, wind_y: float) -> None:
    """Release the heat of the last minutes' burning, and forget the cells that have burned out."""
    fire, burning = world.fire, world.burning
    kept, total = 0, 0.0
    # Heat is blown downwind while it rises, though never out of the field.
    lean = min(RISE_MINUTES, WARMTH_REACH / (length(wind_x, wind_y) + 1e-9))
    lean /= world.options.node_cells * world.site.cell_size
    for position in range(fire.burning_count):
        index = burning[position]
        cell, bed = world.cells[index], world.beds[world.ground[index].bed]
        since = max(cell.time, fire.now - minutes)
        draft_x, draft_y = draft_at(world, index)
        fanned = (fire.now - since) * FANNING * length(draft_x, draft_y) / MAX_DRAFT
        consumed = max(min(cell.burns_until - since, fire.now - since + fanned), 0.0)
        cell.burns_until -= fanned
        heat = bed.load * bed.heat_content * consumed / bed.burn_minutes
        total += heat
        if world.options.airflow:
            _feed(world, index, heat, lean * wind_x, lean * wind_y)
        if cell.burns_until > fire.now:
            burning[kept] = index
            kept += 1
        else:
            log_change(world, index)
    fire.burning_count = kept
    fire.power = total * world.site.cell_size**2 / (60.0 * minutes)


@compiled
def active_nodes(world: World) -> tuple[int, int, int, int]:
    """The rows and columns of the nodes that the fire can affect, as two half-open ranges."""
    options, extent = world.options, world.fire.extent
    cells, margin = options.node_cells, options.node_margin
    reach = int(WARMTH_REACH / (cells * world.site.cell_size)) + 1
    return (
        max(extent.top // cells + margin - reach, 1),
        min(extent.bottom // cells + margin + reach + 2, options.node_rows - 1),
        max(extent.left // cells + margin - reach, 1),
        min(extent.right // cells + margin + reach + 2, options.node_columns - 1),
    )


@inlined
def _blow_row(world: World, start: int, stop: int, east: float, south: float, fed: float) -> None:
    """The warmth that one sweep's wind brings to each node, with a share `fed` before and after.

    The node on the diagonal counts too, or a plume across the grid would smear sideways.
    """
    nodes, width = world.nodes, world.options.node_columns
    behind, onward = -width if south > 0.0 else width, 1 if east > 0.0 else -1
    first, upwind = start if east > 0.0 else stop - 1, 0.0
    for step in range(-1, stop - start):  # downwind, so that each column is mixed only once
        at = first + step * onward
        own, other = nodes[at], nodes[at + behind]
        column = (1.0 - abs(south)) * (own.warmth + fed * own.rising)
        column += abs(south) * (other.warmth + fed * other.rising)
        if step >= 0:
            own.previous = fed * own.rising + (1.0 - abs(east)) * column + abs(east) * upwind
        upwind = column


@compiled
def advance_airflow(world: World, minutes: float, wind_x: float, wind_y: float) -> None:
    nodes, width = world.nodes, world.options.node_columns
    top, bottom, left, right = active_nodes(world)
    spacing = world.options.node_cells * world.site.cell_size
    mixing = WARMTH_DIFFUSIVITY * minutes / spacing**2
    east, south = wind_x * minutes / spacing, wind_y * minutes / spacing
    # An explicit sweep is stable while it mixes under 1/4, and blows under one node.
    sweeps = int(max(mixing / 0.23, abs(east), abs(south))) + 1
    mixing, east, south = mixing / sweeps, east / sweeps, south / sweeps
    left_over = math.exp(-minutes / sweeps / WARMTH_LIFETIME)
    for _ in range(sweeps):
        for row in range(top, bottom):
            start, stop = row * width + left, row * width + right
            if world.options.plume:
                _blow_row(world, start, stop, east, south, 0.5 / sweeps)
            else:
                for at in range(start, stop):
                    nodes[at].previous = nodes[at].warmth
        for row in range(top, bottom):
            for at in range(row * width + left, row * width + right):
                around = nodes[at - 1].previous + nodes[at + 1].previous
                around += nodes[at - width].previous + nodes[at + width].previous
                own = nodes[at].previous
                nodes[at].warmth = left_over * (own + mixing * (around - 4.0 * own))
    for row in range(top, bottom):
        for at in range(row * width + left, row * width + right):
            slope_x = (nodes[at + 1].warmth - nodes[at - 1].warmth) / (2.0 * spacing)
            slope_y = (nodes[at + width].warmth - nodes[at - width].warmth) / (2.0 * spacing)
            pull = MAX_DRAFT / math.sqrt(slope_x**2 + slope_y**2 + DRAFT_GRADIENT**2)
            nodes[at].draft_x, nodes[at].draft_y = pull * slope_x, pull * slope_y
            nodes[at].rising = 0.0
