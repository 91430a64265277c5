"""The state of the fleet."""

from backburn.wildfire.kernel.memory import declare, record
from backburn.wildfire.physics.state import QUEUED

# A unit's kind is the number of its class. Its role is the standard class that it works like.
CREW, ENGINE, HELICOPTER, TANKER, DOZER, SMOKEJUMPERS = range(6)
ROLES = 6
MOST_CLASSES = 12  # that the plane of units has shades for

MISSION_NAMES = ("attack", "protect", "line", "burn out", "recall")
ATTACK, PROTECT, CUT_LINE, BURN_OUT, RECALL = range(5)

PHASE_NAMES = ("ready", "prepare", "travel", "operate", "return", "lost")
READY, PREPARE, TRAVEL, OPERATE, RETURN, OVERRUN = range(6)

WAITING, MOVING, CUTTING, WETTING, DOUSING, LIGHTING = range(6)  # what a ground unit is at

RESOURCE = record(
    role="i8",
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
    activity="u1",
    cell="i4",
    due="f8",  # when what it is at will be done
    home="i4",
    target="i4",  # of its order; an attack moves it along
    goal="i4",  # the cell that it is going to or working on
    line_done="i4",  # cells of its line, and then of its walk back to light it
    fled_from="i4",
    water="i4",  # where a helicopter fills its bucket
    phase_ends="f4",  # as expected: it has arrived, its shift is over or it is ready
    idle_since="f4",
    litres="f4",
    away_x="f4",  # the unit vector from the fire to the line that it builds
    away_y="f4",
    drops="u2",  # on this mission
    role="u1",
    airborne="?",  # smokejumpers who have not yet jumped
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
SEARCHES = record(count="u4")  # a visit is out of date unless its search is this one

declare(single=True, fleet=FLEET, searches=SEARCHES)
declare(resources=RESOURCE, units=UNIT, bases="i4", frontier=QUEUED)
declare(sized=False, visits=VISIT)
