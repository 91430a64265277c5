"""How fast fire crosses one cell in each direction.

An ellipse with the ignition at its rear focus spreads at R (1 - e) / (1 - e cos θ), so the time to
cross a vector v is pace·|v| - push·v. Lengths are along the ground, in the plane of the slope.
"""

import math

import numpy as np

from backburn.wildfire.kernel.compiler import compiled, inlined
from backburn.wildfire.kernel.memory import Record, World
from backburn.wildfire.land.state import RISE_STEPS, length, wind_adjustment
from backburn.wildfire.physics import crown, rothermel
from backburn.wildfire.physics.airflow import draft_at
from backburn.wildfire.physics.moisture import dead_moisture
from backburn.wildfire.physics.patches import steered_wind
from backburn.wildfire.physics.state import CURVE_STEPS, CURVE_WIND
from backburn.wildfire.physics.wetting import added_moisture, is_treated

# A fire that cannot spread still creeps this fast on paper, so that a front keeps its place in a
# cell while the fuel is too wet, and goes on from there if it dries.
_CREEP = 1e-6
NO_HEAT = 1.0


@compiled
def to_open_wind(world: World, index: int) -> float:
    """The factor from the weather's wind to that at 10 m, for weather given at midflame."""
    return 1.0 / wind_adjustment(world.ground[index]) if world.day.midflame else 1.0


@inlined
def ambient_wind(world: World, index: int) -> tuple[float, float]:
    """The wind at 10 m over a cell, if there were no fire, in m/s."""
    if world.options.steered:
        return steered_wind(world, index)
    scale = to_open_wind(world, index)
    return world.air.wind_x * scale, world.air.wind_y * scale


@inlined
def open_wind(world: World, index: int) -> tuple[float, float]:
    """The wind at 10 m over a cell, with the fire's own draft, in m/s."""
    wind_x, wind_y = ambient_wind(world, index)
    draft_x, draft_y = draft_at(world, index)
    return wind_x + draft_x, wind_y + draft_y


@compiled
def rate_cell(world: World, index: int) -> None:
    """Work out a burnable cell's ellipse under the present weather."""
    wind_x, wind_y = open_wind(world, index)
    head_x, head_y = drive(world, index, wind_x, wind_y)
    shape_cell(world, index, wind_x, wind_y, head_x, head_y)


@inlined
def drive(world: World, index: int, wind_x: float, wind_y: float) -> tuple[float, float]:
    """The factors of an open wind and of the slope, added as vectors in the plane of the slope."""
    ground = world.ground[index]
    bed = world.beds[ground.bed]
    rise_x, rise_y = ground.rise_x / RISE_STEPS, ground.rise_y / RISE_STEPS
    steepness = rise_x * rise_x + rise_y * rise_y
    per_wind = 1.0 / (ground_length(ground, wind_x, wind_y) + 1e-12)
    by_wind = per_wind * _wind_factor(bed, length(wind_x, wind_y) * wind_adjustment(ground))
    by_slope = rothermel.slope_factor(bed, 1.0) * math.sqrt(steepness / (1.0 + steepness))
    return by_wind * wind_x + by_slope * rise_x, by_wind * wind_y + by_slope * rise_y


@compiled
def shape_cell(
    world: World, index: int, wind_x: float, wind_y: float, head_x: float, head_y: float
) -> None:
    """Give a cell its ellipse, from its open wind and its `drive`."""
    cell, ground = world.cells[index], world.ground[index]
    bed = world.beds[ground.bed]
    rise_x, rise_y = ground.rise_x / RISE_STEPS, ground.rise_y / RISE_STEPS
    factor = ground_length(ground, head_x, head_y)
    per_head = 1.0 / (factor + 1e-12)

    added = added_moisture(cell, bed, world.fire.now) if is_treated(cell, world.fire.now) else 0.0
    m_1h, m_10h, m_100h = dead_moisture(world, index)
    m_1h += added
    calm_rate, heat = rothermel.calm_fire(bed, m_1h, m_10h + added, m_100h + added)
    head_rate = max(calm_rate * (1.0 + factor), _CREEP)
    head_to_back = _sample(bed.shape_curve, min(math.sqrt(factor) * bed.shape_steps, CURVE_STEPS))

    if is_crowning(world, ground, rothermel.fireline_intensity(heat, head_rate)):
        density, wind = 0.01 * ground.crown_density, length(wind_x, wind_y)
        per_wind = 1.0 / (ground_length(ground, wind_x, wind_y) + 1e-12)
        critical = 60.0 * _crowning_intensity(world, ground) / heat
        climbs = (head_x * rise_x + head_y * rise_y) * (wind_x * rise_x + wind_y * rise_y)
        cosine = per_head * per_wind * (head_x * wind_x + head_y * wind_y + climbs)
        fastest = crown.fastest_run(head_rate, head_rate / head_to_back, critical, cosine)
        if world.options.full_crown_rate and fastest > 0.0:
            fastest = math.inf  # Cruz's rate was measured at heads, however sharp they were
        crown_rate = min(crown.crown_rate(wind, density, m_1h), fastest)
        if crown_rate > head_rate:
            # The crown fire runs downwind. Its heel is the surface fire's run upwind.
            back_rate = 2.0 * head_rate / (head_to_back + 1.0 + (head_to_back - 1.0) * cosine)
            head_to_back = crown_rate / back_rate
            if back_rate > critical:
                in_crowns = rothermel.head_to_back(crown.crown_length_to_breadth(wind))
                head_to_back = min(head_to_back, in_crowns)
            head_rate, head_x, head_y, per_head = crown_rate, wind_x, wind_y, per_wind
        heat += density * ground.crown_depth_m * bed.heat_content * crown_rate / head_rate

    half_head = 0.5 * world.site.cell_size / head_rate
    push = half_head * (head_to_back - 1.0) * per_head
    climb = head_x * rise_x + head_y * rise_y
    cell.pace = half_head * (head_to_back + 1.0)
    cell.push_x, cell.push_y = push * (head_x + climb * rise_x), push * (head_y + climb * rise_y)
    cell.heat = max(heat, NO_HEAT)
    cell.rated = world.fire.refreshes


@inlined
def _sample(curve: np.ndarray, position: float) -> float:
    step = int(position)
    return curve[step] + (position - step) * (curve[step + 1] - curve[step])


@inlined
def _wind_factor(bed: Record, midflame_wind: float) -> float:
    if not midflame_wind < CURVE_WIND:
        return rothermel.wind_factor(bed, midflame_wind)
    position = CURVE_STEPS * math.sqrt(midflame_wind / CURVE_WIND)
    return midflame_wind * _sample(bed.wind_curve, position)


@compiled
def is_crowning(world: World, ground: Record, surface_intensity: float) -> bool:
    if ground.canopy_percent <= crown.CROWNING_COVER or ground.crown_density == 0:
        return False
    return surface_intensity > _crowning_intensity(world, ground)


@compiled
def _crowning_intensity(world: World, ground: Record) -> float:
    return crown.crowning_intensity(0.1 * ground.crown_base_dm, world.options.foliar_moisture)


@compiled
def record_behaviour(world: World, index: int) -> None:
    """Of a cell that catches. Its ellipse is that of a head, but a flank may stay on the ground."""
    cell, ground, behaviour = world.cells[index], world.ground[index], world.behaviour[index]
    behaviour.spread_rate, behaviour.intensity = front_speed(cell), cell.intensity
    behaviour.crowned = False
    if is_crowning(world, ground, cell.intensity):
        m_1h, m_10h, m_100h = dead_moisture(world, index)
        _, heat = rothermel.calm_fire(world.beds[ground.bed], m_1h, m_10h, m_100h)
        at_surface = rothermel.fireline_intensity(heat, behaviour.spread_rate)
        behaviour.crowned = is_crowning(world, ground, at_surface)
        if not behaviour.crowned:
            behaviour.intensity = at_surface


@compiled
def rated(world: World, index: int) -> Record:
    """A burnable cell, with its ellipse up to date."""
    cell = world.cells[index]
    if cell.rated != world.fire.refreshes:
        rate_cell(world, index)
    return cell


@compiled
def ground_length(ground: Record, x: float, y: float) -> float:
    climb = (ground.rise_x * x + ground.rise_y * y) / RISE_STEPS
    return math.sqrt(x * x + y * y + climb * climb)


@compiled
def crossing_minutes(cell: Record, ground: Record, x: float, y: float) -> float:
    return cell.pace * ground_length(ground, x, y) - cell.push_x * x - cell.push_y * y


@inlined
def time_gradient(cell: Record, ground: Record) -> tuple[float, float]:
    """Minutes a cell, at right angles to the front that the cell's ray carries."""
    rise_x, rise_y = ground.rise_x / RISE_STEPS, ground.rise_y / RISE_STEPS
    climb = rise_x * cell.ray_x + rise_y * cell.ray_y
    scale = cell.pace / ground_length(ground, cell.ray_x, cell.ray_y)
    return (
        scale * (cell.ray_x + climb * rise_x) - cell.push_x,
        scale * (cell.ray_y + climb * rise_y) - cell.push_y,
    )


@inlined
def refract(cell: Record, ground: Record, gradient_x: float, gradient_y: float) -> float:
    """Turn a cell's ray so that its front keeps facing the same way under a new ellipse.

    Returns how many times slower that front now moves. This solves |k g + push| = pace for k, in
    the norm that is dual to length along the ground.
    """
    rise_x, rise_y = ground.rise_x / RISE_STEPS, ground.rise_y / RISE_STEPS
    tilt = 1.0 / (1.0 + rise_x * rise_x + rise_y * rise_y)
    push_x, push_y = float(cell.push_x), float(cell.push_y)
    gradient_climb = gradient_x * rise_x + gradient_y * rise_y
    push_climb = push_x * rise_x + push_y * rise_y
    a = gradient_x**2 + gradient_y**2 - tilt * gradient_climb**2
    b = gradient_x * push_x + gradient_y * push_y - tilt * gradient_climb * push_climb
    c = push_x**2 + push_y**2 - tilt * push_climb**2 - float(cell.pace) ** 2
    slower = (math.sqrt(b * b - a * min(c, 0.0)) - b) / a
    climb = tilt * (slower * gradient_climb + push_climb)
    x = slower * gradient_x + push_x - climb * rise_x
    y = slower * gradient_y + push_y - climb * rise_y
    stretch = math.sqrt((float(cell.ray_x) ** 2 + float(cell.ray_y) ** 2) / (x * x + y * y))
    cell.ray_x, cell.ray_y = x * stretch, y * stretch
    return slower


@compiled
def front_speed(cell: Record) -> float:
    """m/min of the front in a threatened cell, at right angles to itself."""
    return 60.0 * cell.intensity / cell.heat


@compiled
def speed_toward(cell: Record, x: float, y: float) -> float:
    """Cells a minute of a straight front that faces along a unit vector, on level ground."""
    squash = max(cell.pace**2 - cell.push_x**2 - cell.push_y**2, 1e-3 * cell.pace**2)
    along = cell.push_x * x + cell.push_y * y
    return (along + (squash + along * along) ** 0.5) / squash


@inlined
def measure_intensity(world: World, cell: Record, ground: Record) -> None:
    gradient_x, gradient_y = time_gradient(cell, ground)
    steepness = gradient_x * gradient_x + gradient_y * gradient_y
    speed = world.site.cell_size * ground_length(ground, gradient_x, gradient_y) / steepness
    cell.intensity = rothermel.fireline_intensity(cell.heat, speed)


@compiled
def bounds_of_run(cell: Record, ground: Record) -> tuple[float, float, float, float]:
    """The ellipse of one minute's run, in cells: its centre's x and y, and its half-widths in each.

    Squared, pace·|v| = 1 + push·v is the quadric v·A·v - 2 push·v = 1.
    """
    rise_x, rise_y = ground.rise_x / RISE_STEPS, ground.rise_y / RISE_STEPS
    squared = np.float64(cell.pace) ** 2
    push_x, push_y = np.float64(cell.push_x), np.float64(cell.push_y)
    xx = squared * (1.0 + rise_x * rise_x) - push_x * push_x
    xy = squared * rise_x * rise_y - push_x * push_y
    yy = squared * (1.0 + rise_y * rise_y) - push_y * push_y
    determinant = xx * yy - xy * xy
    if not determinant > 1e-5 * squared * squared:  # too long and thin for its digits
        return 0.0, 0.0, math.inf, math.inf
    x, y = (yy * push_x - xy * push_y) / determinant, (xx * push_y - xy * push_x) / determinant
    size = (1.0 + push_x * x + push_y * y) / determinant
    return x, y, math.sqrt(size * yy), math.sqrt(size * xx)
