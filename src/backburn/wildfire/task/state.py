"""The state of an episode, and what passes in and out of the kernel."""

from backburn.wildfire.fleet.state import MOST_CLASSES, REPORTS
from backburn.wildfire.kernel.memory import declare, record
from backburn.wildfire.land.state import SKY
from backburn.wildfire.physics.state import STRUCTURE

COMPONENTS = (
    "land",
    "structures",
    "cost",
    "overrun",
    "land_beyond",
    "escape",
    "contained",
    "out",
    "pressure",
)
EVENTS = (
    "order_refused",
    "route_blocked",
    "drop",
    "backfire",
    "spot_fire",
    "structure_caught",
    "structure_lost",
    "overrun",
    "escaped",
    "contained",
    "out",
)
# When a step is a decision, these follow.
MORE_EVENTS = ("call_out", "breach", "new_fire", "overstay", *REPORTS)

RULES = record(
    decisions="?",
    wind_forecast="?",
    grid_actions="?",
    draws_map="?",
    makes_land="?",
    makes_weather="?",
    makes_ignition="?",
    makes_base="?",
    wait_minutes="i8",
    minutes="f8",
    horizon_minutes="f8",
    outlook_minutes="f8",
    lightning="f8",
    lightning_minutes="f8",
    head_start_low="f8",
    head_start_high="f8",
    structures="i8",  # to place in each episode; 0 if they are given
    settlements="i8",
    lively_rate="f8",
    land_dollars="f8",
    house_dollars="f8",
    overrun_dollars="f8",
    map_dollars="f8",
    discount="f8",
    weights=("f8", (len(COMPONENTS),)),
    budgets=("f8", (len(COMPONENTS),)),
)

# ORDER is a step whose action names a unit and a cell. ASK only sizes such an order up.
STEP, RESET, COAST, REST, ORDER, ASK = range(6)
COMMAND = record(kind="i8", seed="u8", difficulty="f8")

EPISODE = record(
    reported_at="f8",  # minutes after the ignition
    limit="f8",
    coast_until="f8",
    steps="i8",
    cells_at_report="i8",
    structure_events="i8",  # as of the last survey of structures
    surveyed="i8",  # the refresh of the last survey
    mask_basis="i8",  # the bits from which the mask was last written
    potential="f8",
    paid=("f8", (len(COMPONENTS),)),  # measures, as of the last step
    spent=("f8", (len(COMPONENTS),)),
    counted=("i8", (len(EVENTS),)),
    next_arrival=("f4", (MOST_CLASSES,)),  # by class, when a unit next leaves or arrives
    next_ready=("f4", (MOST_CLASSES,)),
)

OUTCOME = record(
    reward="f8",
    terminated="?",
    truncated="?",
    is_success="?",
    minute="i8",
    area_burned="f8",  # ha
    structures_lost="i8",
    cost="f8",  # $
    loss="f8",  # $
    components=("f8", (len(COMPONENTS),)),
    events=("i4", (len(EVENTS) + len(MORE_EVENTS),)),
)

TARGET_NAMES = ("head", "left", "right", "heel", "spot", "ahead", "structure_1", "structure_2")
HEAD, LEFT, RIGHT, HEEL, SPOT_FIRE, AHEAD, STRUCTURE_1, STRUCTURE_2 = range(len(TARGET_NAMES))
NO_TARGET = len(TARGET_NAMES)  # of a recall
TARGET = record(
    cell="i4",  # 0 if there is none
    x="f4",
    y="f4",
    minutes="f4",  # until fire comes to it, or if it is alight, until it is lost
    stalled="?",
    alight="?",
)
TACTIC = record(kind="u1", mission="u1", target="u1")  # action 1 + i is row i

SURVEY = record(
    live_cells="i8",
    stalled_cells="i8",
    cool_cells="i8",  # that hand tools can work
    hottest="f8",  # kW/m
    growth="f8",  # m²/min
    minutes_to_edge="f8",
    value_at_risk="f8",  # of the structures that may be lost within the horizon's wait
    heading_x="f8",
    heading_y="f8",
    new_fires="i8",
)

# A cell of the front, from which a structure's time to impact is judged, with its ground's slope.
PROBES = 9
PROBE = record(
    x="f8",
    y="f8",
    minutes="f8",  # until fire reaches it
    pace="f8",
    push_x="f8",
    push_y="f8",
    rise_x="f8",
    rise_y="f8",
)

# What is kept when a step is a decision.
DESK = record(
    asked="i8",  # the unit, or -1
    refusal="i8",  # the cause, if the last order was refused
    next_outlook="f8",
    outlook_wind_from="f8",  # radians, when it was made
    expected_damage="f8",  # $ from the report to the outlook's end
    after_limit=("f8", (3,)),  # $ of land, structures and land beyond, from then to the horizon
    sized_up_at="f8",
    moved="?",  # the map's window has, since it was painted
    # Totals, as they were when they were last looked at.
    refreshes="i8",
    news="i8",
    new_fires="i8",
    counted=("i8", (len(MORE_EVENTS),)),
)
BLAZE = record(
    cells="i8",  # of its front
    growth="f8",  # m²/min
    fastest="f8",  # m/min
    worth="f8",  # $ that the outlook has it burn
    heading_x="f8",
    heading_y="f8",
    ranks=("f8", (4,)),  # of the best cell so far for each part
)
# The facts of one order, for the unit that is asked about.
JOB = record(
    post="i4",  # where it would begin; 0 if it cannot
    units="i4",  # others that have been sent there
    arrival="f4",  # the minute
    margin="f4",  # min that it could stay
    intensity="f4",  # kW/m
    rate="f4",  # m/min of the front
    worth="f4",  # $
    pace="f4",  # m/min of its own line
    work="f4",  # min to finish
    lead="f4",  # min until fire comes
    anchored="f4",
)

DELIVERY = record(address="i8")  # of the array that is to receive the maps of the batch, or 0

MAP_SIZE = 36
VIEW = record(top="i8", left="i8", zoom="i8")  # the cell at the first pixel; cells across a pixel

declare(single=True, rules=RULES, command=COMMAND, episode=EPISODE, outcome=OUTCOME)
declare(single=True, survey=SURVEY, window=VIEW)
declare(single=True, delivery=DELIVERY)
declare(action="i8", mask="i1", grid_mask="i1", tactics=TACTIC, features="f4")
declare(shown_planes="i8", unit_pixels="i4")
declare(sized=False, targets=TARGET, probes=PROBE, planes="u1", bed_shades="u1")
declare(given_bases="i4", given_structures=STRUCTURE)
declare(single=True, desk=DESK)
declare(forecast=SKY, blazes=BLAZE, places="i4", jobs=JOB, house_ranks="f4", groups="i4")
declare(named_homes="i4")  # the place that each number of a group of homes was last given to
