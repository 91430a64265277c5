"""The state of the fire."""

from backburn.wildfire.kernel.memory import declare, either, record
from backburn.wildfire.land.state import SKY

ROTHERMEL, ALEXANDRIDIS = range(2)
OPTIONS = record(
    spread="i8",
    airflow="?",
    plume="?",
    spotting="?",
    breaching="?",
    holdover="?",
    full_crown_rate="?",
    steered="?",  # there is `steering`
    local_moisture="?",  # there is `mapped_moisture`, or fuels differ in theirs
    records="?",  # there is `behaviour`
    road_width="f8",  # m
    refresh_minutes="f8",  # between updates of weather, moisture, airflow and rates
    foliar_moisture="f8",  # %
    automaton_minutes="f8",  # one step of the Alexandridis model
    node_cells="i8",  # cells between the nodes of the airflow field
    nodes_per_cell="f8",
    node_margin="i8",  # nodes past each edge of the map
    node_rows="i8",
    node_columns="i8",
)

GRASS, BRUSH, TIMBER, BARE = range(4)

CURVE_STEPS = 256
CURVE_WIND = 16.0  # m/s at midflame, up to which the wind factor is sampled; numerical

# All of Rothermel's model that depends on the fuel and its live moisture alone.
BED = record(
    code="i8",
    cover="i8",
    dead_weight_1h="f8",  # shares of the dead fuel's surface
    dead_weight_10h="f8",
    dead_weight_100h="f8",
    fine_weight_1h="f8",  # shares of the dead fuel that heats live fuel
    fine_weight_10h="f8",
    fine_weight_100h="f8",
    dead_extinction="f8",
    live_moisture="f8",
    dead_per_live="f8",
    dead_reaction="f8",  # kJ/m²/min, undamped
    live_reaction="f8",
    sink_dry="f8",  # kJ/m³, over the propagating flux ratio
    sink_1h="f8",  # the same, for each unit of moisture
    sink_10h="f8",
    sink_100h="f8",
    wind_coefficient="f8",  # for wind in m/s
    wind_exponent="f8",
    slope_coefficient="f8",
    residence_minutes="f8",
    heat_content="f8",  # kJ/kg
    fine_load="f8",  # kg/m²
    load="f8",
    burn_minutes="f8",  # flaming and smouldering
    holdover_minutes="f8",  # for which embers then last in its heavy fuel
    extra_1h="f8",  # the moisture that it was given at the start, over that of the other fuels
    extra_10h="f8",
    extra_100h="f8",
    # Two curves of the model, sampled once: a cell's ellipse then needs no power or exponential.
    wind_curve=("f4", (CURVE_STEPS + 2,)),  # the wind factor over the midflame wind, by its root
    shape_curve=("f4", (CURVE_STEPS + 2,)),  # head over backing rate, by the root of the factor
    shape_steps="f8",  # of that curve, for each unit of the root
)

UNBURNED, THREATENED, BURNED, LINE = range(4)  # a threatened cell is one that the front is crossing
MAIN, SPOT, BACKFIRE = range(3)  # origins; those that follow are other fires, by their number
NO_SOURCE = 8

# All zeros is a cell that nothing has touched.
CELL = record(
    state="u1",
    origin="u1",
    source="u1",  # the direction of the neighbour that the fire comes from
    listed="?",  # it is in the front's list, which is swept lazily
    rated="u2",  # the refresh at which its pace was worked out
    structure="u2",  # 1 + the index of the structure here
    wet_until="u2",  # minute
    retardant_until="u2",
    time="f4",  # the minute at which the fire reaches, or reached, its centre
    burns_until="f4",  # of a burned cell
    intensity="f4",  # kW/m
    # Crossing the vector v, in cells, takes pace·|v| - push·v minutes: an ellipse from its focus.
    pace="f4",
    push_x="f4",
    push_y="f4",
    heat="f4",  # kJ/m² released in the flaming front
    ray_x="f4",  # the last straight run of the fire to its centre, in cells
    ray_y="f4",
)
# Of a threatened cell: when its stalled front dies, and 0 while it moves. A step's time goes with
# the size of a cell, so this takes the place of a field that only a burned cell needs.
# So does the width of a line, in m.
CELL = either(CELL, dies_at="burns_until", line_width="burns_until")

# How a cell burned, in m/min and kW/m.
BEHAVIOUR = record(spread_rate="f4", intensity="f4", crowned="?")

INTACT, ALIGHT, LOST = range(3)
STRUCTURE = record(cell="i4", state="i4", value="f4", lost_at="f4")

# A dead fuel class across the map: in the shade, its response to sun and height, and the share
# of its first moisture that it has yet to forget.
MOISTURE = record(shade="f8", sun_x="f8", sun_y="f8", sun_up="f8", per_metre="f8", kept="f8")
AIR = record(
    temperature="f8",
    humidity="f8",
    wind="f8",
    wind_x="f8",  # where it blows to
    wind_y="f8",
    rain="f8",
    cloud="f8",
    band="f8",  # of the weather's grids, with the way to the next
    fine=MOISTURE,  # 1 h
    medium=MOISTURE,  # 10 h
    coarse=MOISTURE,  # 100 h
)

NODE = record(
    warmth="f4",
    rising="f4",  # a plume's new warmth, which joins it evenly until the next refresh
    previous="f4",
    draft_x="f4",
    draft_y="f4",
)
BOX = record(top="i8", bottom="i8", left="i8", right="i8")  # inclusive; empty if top > bottom

FIRE = record(
    seed="u8",
    now="f8",  # minutes since the ignition
    horizon="f8",
    refreshes="i8",
    next_refresh="f8",
    threatened="i8",  # cells
    front_count="i8",  # the list may also hold cells that have left the front since its last sweep
    due_count="i8",
    due_until="f8",  # each cell that is due by then is in the heap
    burning_count="i8",
    changed_count="i8",
    structure_count="i8",
    alight_count="i8",  # of the list `alight`
    extent=BOX,  # of the burned cells
    touched=BOX,  # of all cells that are no longer zero, less a margin of one
    power="f8",  # kW, over the last refresh
    projected="?",  # it is burning for a look ahead: no embers fly, and the draft stays as it is
    projected_from="f8",
    # Running totals.
    burned_cells="i8",
    edge_cells="i8",
    cells_beyond="f8",  # what the fire that left the map will burn by the horizon
    spot_fires="i8",
    breaches="i8",
    new_fires="i8",  # that lightning started
    structures_caught="i8",
    structures_lost="i8",
    value_lost="f8",
    stops_natural="i8",  # stretches of front that ended by themselves
    stops_by_hand="i8",  # and those that suppression ended
    speed_stopped="f8",  # m/min, summed over the stretches that suppression met
)

# A cell of the front while it is rated again: the front that it had, and what now drives it.
RENEWAL = record(
    cell="i4",
    stalled="?",
    speed="f8",  # m/min
    gradient_x="f8",
    gradient_y="f8",
    wind_x="f8",
    wind_y="f8",
    head_x="f8",
    head_y="f8",
)
RENEWALS = 64  # at a time

QUEUED = record(key="f4", cell="i4")

declare(single=True, options=OPTIONS, air=AIR, fire=FIRE)
declare(
    sized=False, beds=BED, cells=CELL, structures=STRUCTURE, nodes=NODE, front="i4", burning="i4"
)
declare(due=QUEUED, changed="i4", given_ignitions="i4", given_burned="i4", behaviour=BEHAVIOUR)
declare(sized=False, renewals=RENEWAL)
declare(alight="u2", nearby="u2", structure_cells="i4")
# Where `rewind` keeps the fire.
declare(single=True, kept_fire=FIRE, kept_air=AIR, kept_cell=CELL)
declare(kept_cells=CELL, kept_front="i4", kept_burning="i4", kept_due=QUEUED, kept_nodes=NODE)
declare(kept_structures=STRUCTURE, kept_alight="u2", kept_sky=SKY)
