"""The state of the fleet."""

from backburn.wildfire.kernel.compiler import compiled
from backburn.wildfire.kernel.memory import Record, declare, record
from backburn.wildfire.physics.state import BOX, QUEUED

# A unit's kind is the number of its class. Its role is the standard class that it works like.
CREW, ENGINE, HELICOPTER, TANKER, DOZER, SMOKEJUMPERS = range(6)
ROLES = 6
MOST_CLASSES = 12  # that the plane of units has shades for

MISSION_NAMES = ("attack", "protect", "line", "burn out", "recall")
ATTACK, PROTECT, CUT_LINE, BURN_OUT, RECALL = range(5)

PHASE_NAMES = ("ready", "prepare", "travel", "operate", "return", "lost")
READY, PREPARE, TRAVEL, OPERATE, RETURN, OVERRUN = range(6)

WAITING, MOVING, CUTTING, WETTING, DOUSING, LIGHTING = range(6)  # what a ground unit is at

# What a unit that does as it is told may report. Each is an event.
REPORTS = (
    *("available", "too_hot", "no_work", "cut_off", "in_danger"),
    *("timed_out", "out_of_water", "dusk", "released"),  # why it goes home unbidden
)
(
    NO_NEWS,
    AVAILABLE,
    TOO_HOT,
    NO_WORK,
    CUT_OFF,
    IN_DANGER,
    TIMED_OUT,
    OUT_OF_WATER,
    AT_DUSK,
    RELEASED,
) = range(1 + len(REPORTS))

CONDUCT = record(
    as_told="?",  # units keep to their orders, report, and can be redirected
    attack_reach="f8",  # m
    hot_minutes="f8",  # for which burned ground bars the way, at most
    hasty="?",  # it is played in a planner's head, where trips are guessed and routes are rough
)

RESOURCE = record(
    role="i8",
    missions="i8",  # one bit each
    prepare_minutes="f8",
    return_minutes="f8",  # the least, from leaving the fire to being ready again
    shift_minutes="f8",
    dollars_per_minute="f8",
    dollars_per_load="f8",
    dollars_per_call="f8",
    duty_minutes="f8",
    tiring="f8",
    by_day="?",
    line_width="f8",  # m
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
    # Of a unit that does as it is told.
    tried="i8",  # a bit for each cell of its course at which it has used its torch
    worked="f4",  # min, less what rest has made up for
    aimed_at="f4",  # when its target was last where the fire's edge is
    arrives="f4",  # at the end of its route
    next_order="f4",  # the first minute at which it takes another
    looks_at="f4",  # when it next checks its margin
    spared_until="f4",  # no front can have built up to overrun it before this
    leave_by="f4",  # the minute at which that margin runs out; 0 if no danger is near
    asked_at="f4",
    report="u1",
    asks="?",  # the commander is yet to be asked about it
    called_out="?",
    must_rest="?",
    follows="u1",  # of its course
    fire_side="u1",  # the direction of the fire from its middle
    torch_side="u1",  # and from the cell that it is to light from
)

FLEET = record(
    marked=BOX,  # of the cells at which the outlook has something
    changed="?",  # since it was last observed: a phase, its end, or a target
    checked="i8",  # the refresh at which units last judged the flames
    # Running totals.
    dollars="f8",
    overruns="i8",
    line_cells="i8",
    drops="i8",
    backfires="i8",
    blocked="i8",
    call_outs="i8",
    overstays="i8",  # minutes that units have spent past their margins
    reports=("i4", (1 + len(REPORTS),)),
    is_dark="?",
)

# What is expected at a cell, if nothing more is done. A minute of 0 is never.
OUTLOOK = record(
    arrival="f4",
    danger="f4",  # the minute at which deadly fire is here or next door
    worth="f4",  # $ that the fire goes on to burn from here
)
STRETCH = record(cell="i4", side="i4")  # of a course, and the direction of its fire's side
# The last course, which is kept while orders are sized up, since the fire then stands still.
TRACED = record(is_kept="?", target="i8", first="i8", last="i8")
COURSE_REACH = 31  # cells each way from its middle, so that `tried` has a bit for each

VISIT = record(search="u4", minutes="f4", crossing="f4", direction="u1", settled="?")
WAY = record(
    search="u4",
    wanted_in="u4",  # the last search that was for this cell
    cost="f4",
    crossing="f4",  # min
    wariness="f4",  # the cost of each of those
    minute="f4",  # of arrival
    berth="f4",  # the least time by which the way here is ahead of deadly fire
    direction="u1",  # of its last step
    is_open="?",
)
# A visit or a way is out of date unless its search is this one.
SEARCHES = record(count="u4", wanted="i4", toward="i4", last_resort="i4")

declare(single=True, fleet=FLEET, searches=SEARCHES, conduct=CONDUCT, kept_unit=UNIT)
declare(single=True, traced=TRACED)
declare(resources=RESOURCE, units=UNIT, bases="i4", frontier=QUEUED)
declare(sized=False, visits=VISIT, ways=WAY, outlook=OUTLOOK, course=STRETCH)


@compiled
def flies(unit: Record) -> bool:
    return unit.role == HELICOPTER or unit.role == TANKER
