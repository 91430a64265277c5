"""The hidden airflow field: warm air that burning feeds, and that diffuses and decays.

Air is drawn up its gradient. That draft bends the wind and fans whatever burns, which gives off
its heat sooner and so feeds the field. The draft saturates and the fuel runs out, so the loop is
bounded. The field lives on coarse nodes, and only near the fire.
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

NODE_MARGIN = 2  # the nodes reach this far past the map, so that its edge is no sink


@inlined
def _node_at(world: World, index: int) -> tuple[int, float, float]:
    """The node north-west of a cell, and the cell's way from it to the next ones."""
    options = world.options
    column, row = locate(world, index)
    x, y = column * options.nodes_per_cell + NODE_MARGIN, row * options.nodes_per_cell + NODE_MARGIN
    return int(y) * options.node_columns + int(x), x - int(x), y - int(y)


@inlined
def draft_at(world: World, index: int) -> tuple[float, float]:
    """m/s in the open."""
    if not world.options.airflow:
        return 0.0, 0.0
    node, east, south = _node_at(world, index)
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
def _feed(world: World, index: int, heat: float) -> None:
    node, east, south = _node_at(world, index)
    nodes, below = world.nodes, node + world.options.node_columns
    warmth = heat * world.options.nodes_per_cell**2
    nodes[node].warmth += warmth * (1.0 - south) * (1.0 - east)
    nodes[node + 1].warmth += warmth * (1.0 - south) * east
    nodes[below].warmth += warmth * south * (1.0 - east)
    nodes[below + 1].warmth += warmth * south * east


@compiled
def consume_fuel(world: World, minutes: float) -> None:
    """Release the heat of the last minutes' burning, and forget the cells that have burned out."""
    fire, burning = world.fire, world.burning
    kept, total = 0, 0.0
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
            _feed(world, index, heat)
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
    cells = options.node_cells
    reach = int(WARMTH_REACH / (cells * world.site.cell_size)) + 1
    return (
        max(extent.top // cells + NODE_MARGIN - reach, 1),
        min(extent.bottom // cells + NODE_MARGIN + reach + 2, options.node_rows - 1),
        max(extent.left // cells + NODE_MARGIN - reach, 1),
        min(extent.right // cells + NODE_MARGIN + reach + 2, options.node_columns - 1),
    )


@compiled
def advance_airflow(world: World, minutes: float) -> None:
    nodes, width = world.nodes, world.options.node_columns
    top, bottom, left, right = active_nodes(world)
    spacing = world.options.node_cells * world.site.cell_size
    mixing = WARMTH_DIFFUSIVITY * minutes / spacing**2
    sweeps = int(mixing / 0.23) + 1  # an explicit sweep is stable below 1/4
    mixing /= sweeps
    left_over = math.exp(-minutes / sweeps / WARMTH_LIFETIME)
    for _ in range(sweeps):
        for row in range(top, bottom):
            for at in range(row * width + left, row * width + right):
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
