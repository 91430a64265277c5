"""The land and the weather as the kernel holds them.

The map has a border of one unburnable cell, so a neighbour never needs a bounds check, and a cell
is one index into it. Vectors are (x, y) = (east, south), like (column, row).
"""

import math

import numpy as np

from backburn.wildfire.kernel.compiler import compiled
from backburn.wildfire.kernel.memory import Record, World, declare, record

BURNABLE, ROAD, LAKE, EDGE, INSIDE = 1, 2, 4, 8, 16  # flags of the ground
BREAK = 32  # a road or barrier through fuel, which stops flames that cannot cross it
FARTHEST_ROAD = 100  # cells; the distance to a road is kept up to this
WIND_STEPS = 32768
RISE_STEPS = 4096  # a slope of 1 in the ground's 16 bits

SITE = record(rows="i8", columns="i8", stride="i8", per_stride="f8", cell_size="f8")

GROUND = record(
    bed="u1",  # index of its fuel bed
    flags="u1",
    rise_x="i2",
    rise_y="i2",
    elevation="i2",  # m
    canopy_percent="u1",
    crown_base_dm="u1",
    crown_depth_m="u1",
    crown_density="u1",  # kg/m³ × 100
    slope_percent="u1",
    cells_to_road="u1",  # at least
    wind_reaching="u2",  # midflame wind over the open wind at 10 m, in WIND_STEPS
)

# The first HISTORY_ROWS lead up to the ignition, to condition the fuel. Then come even rows.
HISTORY_MINUTES = np.array([-1440, -1200, -960, -780, -600, -480, -360, -270, -180, -120, -80, -40])
HISTORY_ROWS = len(HISTORY_MINUTES)
SKY_ROW_MINUTES = 10
SKY = record(
    temperature="f4",  # °C
    humidity="f4",  # fraction
    wind="f4",  # m/s in the open at 10 m, or at midflame height if the day says so
    wind_from="f4",  # radians, unwrapped so that rows interpolate the short way round
    rain="f4",  # mm/h
    cloud="f4",  # fraction
)

DAY = record(
    clock="f8",  # solar time of the ignition, in minutes after midnight
    latitude="f8",  # radians
    declination="f8",  # radians, of the sun
    station_elevation="f8",  # m
    moisture_1h="f8",  # at the ignition
    moisture_10h="f8",
    moisture_100h="f8",
    moisture_given="?",  # or else it comes from the weather before the ignition
    moisture_held="?",
    constant="?",  # so is the wind
    midflame="?",
    north="f8",  # radians by which true north is clockwise of the grid's
    begin="f8",  # minutes from the weather's start to the ignition
    past_from="f8",  # the minute of the first row of `past`, since the weather's start
)

# Weather that differs from place to place is kept in square patches of cells, a band at a time.
PATCHES = record(cells="i8", columns="i8", count="i8")  # in a side; in a row; in a band
STEERING = record(xx="f4", xy="f4", yx="f4", yy="f4")  # from the weather's wind to a patch's
DEAD_MOISTURE = record(m_1h="f4", m_10h="f4", m_100h="f4")

# What the generator draws from.
CLIMATE = record(
    wind_low="f8",  # m/s at 10 m, at the afternoon peak
    wind_high="f8",
    humidity_low="f8",  # at the afternoon peak
    humidity_high="f8",
    temperature_low="f8",  # °C at the afternoon peak
    temperature_high="f8",
    shift_chance="f8",
    report_hour="f8",  # NaN if it follows from the episode's length
    minutes="f8",  # of the episode
)
COUNTRY = record(
    relief="f8",  # m of height for a deviation
    lake_chance="f8",
    valley_spacing="f8",  # m
    road_spacing="f8",
    breaching="?",
    base_distance="f8",
    settlement_distance="f8",
    scattered="?",
)

declare(single=True, site=SITE, day=DAY, climate=CLIMATE, country=COUNTRY, patches=PATCHES)
declare(sized=False, ground=GROUND)
declare(sky=SKY, given_sky=SKY, palette=GROUND, barrier_widths="f4")
declare(past=SKY, band_minutes="f8", steering=STEERING, mapped_moisture=DEAD_MOISTURE)
declare(heights="f4", plants="f4", wave_field="f4", wave_row="f4")  # the generator's working space

# The eight neighbours, clockwise from north. Odd ones are diagonal.
STEP_X = np.array([0, 1, 1, 1, 0, -1, -1, -1])
STEP_Y = np.array([-1, -1, 0, 1, 1, 1, 0, -1])


@compiled
def neighbour(world: World, index: int, direction: int) -> int:
    return index + STEP_Y[direction & 7] * world.site.stride + STEP_X[direction & 7]


@compiled
def locate(world: World, index: int) -> tuple[int, int]:
    """The column and row of a cell."""
    stride = world.site.stride
    padded_row = int(
        (index + 0.5) * world.site.per_stride
    )  # several times quicker than integer division
    return index - padded_row * stride - 1, padded_row - 1


@compiled
def cell_near(world: World, x: float, y: float) -> int:
    """The cell of the map that is nearest to a point."""
    column = min(max(int(x + 0.5), 0), world.site.columns - 1)
    row = min(max(int(y + 0.5), 0), world.site.rows - 1)
    return (row + 1) * world.site.stride + column + 1


@compiled
def metres_between(world: World, first: int, second: int) -> float:
    x, y = locate(world, first)
    other_x, other_y = locate(world, second)
    return length(x - other_x, y - other_y) * world.site.cell_size


@compiled
def rows_round(world: World, cells: float) -> int:
    """Two cells whose indices differ by more are further apart than that: a quick first test."""
    return (int(cells) + 2) * world.site.stride


@compiled
def length(x: float, y: float) -> float:
    return math.sqrt(x * x + y * y)


@compiled
def wind_adjustment(ground: Record) -> float:
    """Midflame wind over the open wind at 10 m."""
    return ground.wind_reaching / WIND_STEPS
