"""What the built-in commanders keep beside the world."""

from backburn.wildfire.fleet.state import MISSION_NAMES, MOST_CLASSES
from backburn.wildfire.kernel.memory import declare, record
from backburn.wildfire.task import state as _task  # noqa: F401  (its slots come first)

# Doctrine's rules of thumb for one class. The rows are in the turn in which classes are sent.
MAXIM = record(
    kind="i8",
    flies="?",
    guard_turn="i8",  # the lowest is asked first
    guard_minutes="f8",  # before the fire, that it goes to guard a structure
    strongest_wind="f8",  # m/s
    tallest="f8",  # m of flame that it is sent against
    slowest="f8",  # m/min of the front
    fastest="f8",
    first_action=("i8", (len(MISSION_NAMES),)),  # of each mission; the other targets' follow
)

INPUTS = 95  # that describe one option to the learned commander
SITUATION = 28  # the first of them, which all options share; its role and its mission follow
MOST_OPTIONS = 10
REVIEW = MOST_CLASSES  # the subject of an agenda that is about recalls, and not about one class
AGENDA = record(
    count="i8",  # of options now; 0 if there is nothing to decide
    subject="i8",  # the class that they are about, or REVIEW
    cursor="i8",
    actions=("i8", (MOST_OPTIONS,)),  # tactical; the first is "wait"
    shelved_until=("f8", (REVIEW + 1,)),  # by subject, in minutes since the report
)

STANDING = record(actions="i8", is_new="?")  # a unit's part of a plan
HANDICAP = record(missions="i8", redirection="?", reserve="?")  # a bit for each mission

declare(single=True, agenda=AGENDA, handicap=HANDICAP)
declare(maxims=MAXIM, subjects="i8", inputs="f4", plan=STANDING)
