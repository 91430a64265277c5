"""The state of the fleet."""

from backburn.wildfire.kernel.memory import declare, record
from backburn.wildfire.physics.state import QUEUED

CREW, ENGINE, HELICOPTER, TANKER, DOZER, SMOKEJUMPERS = range(6)
KINDS = 6

MISSION_NAMES = ("attack", "protect", "line", "burn out", "recall")
ATTACK, PROTECT, CUT_LINE, BURN_OUT, RECALL = range(5)

PHASE_NAMES = ("ready", "prepare", "travel", "operate", "return", "lost")
READY, PREPARE, TRAVEL, OPERATE, RETURN, OVERRUN = range(6)

WAITING, MOVING, CUTTING, WETTING, DOUSING, LIGHTING = range(6)  # what a ground unit is at

RESOURCE = record(
    missions="i8",  # one bit each
    prepare_minutes="f8",
    return_minutes="f8",  # the least, from leaving the fire to being ready again
    shift_minutes="f8",
    dollars_per_minute="f8",
    dollars_per_load="f8",
    hottest="f8",  # kW/m at which it can still work
    strongest_wind="f8",  # m/s at which it can still be sent
    litres="f8",
    air_speed="f8",  # m/min
    approach_minutes="f8",
    road_speed="f8",  # m/min
    steepest="i8",  # % of slope, off the road
    speed=("f8", (4,)),  # m/min by cover
    line_rate=("f8", (4,)),  # m/min by cover
)

ROUTE_STEPS = 32
UNIT = record(
    kind="u1",
    phase="u1",
    mission="u1",
    task="u1",
    cell="i4",
    due="f8",  # when what it is at will be done
    home="i4",
    target="i4",  # of its order; an attack moves it along
    goal="i4",  # the cell that it is going to or working on
    progress="i4",  # drops made, or cells of a line done
    fled_from="i4",
    water="i4",  # where a helicopter fills its bucket
    until="f4",  # when its phase should end: it has arrived, its shift is over or it is ready
    idle_since="f4",
    litres="f4",
    away_x="f4",  # the unit vector from the fire to the line that it builds
    away_y="f4",
    holding="?",  # the front stands still where it works
    stranded="?",  # it found no way home when it last looked
    route_length="u1",
    route_done="u1",
    route=("u1", (ROUTE_STEPS,)),  # directions
)

FLEET = record(
    changed="?",  # since it was last observed: a phase, its end, or a target
    checked="i8",  # the refresh at which units last judged the flames
    # Running totals.
    dollars="f8",
    overruns="i8",
    line_cells="i8",
    drops="i8",
    backfires="i8",
    blocked="i8",
)

VISIT = record(search="u4", minutes="f4", crossing="f4", direction="u1", settled="?")

declare(single=True, fleet=FLEET)
declare(resources=RESOURCE, units=UNIT, bases="i4", frontier=QUEUED)
declare(sized=False, visits=VISIT)
