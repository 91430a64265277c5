"""What the learned commander keeps beside the world."""

from backburn.wildfire.fleet.state import KINDS
from backburn.wildfire.kernel.memory import declare, record
from backburn.wildfire.task import state as _task  # noqa: F401  (its slots come first)

INPUTS = 95  # that describe one option
SITUATION = 28  # the first of them, which all options share; its class and its mission follow
MOST_OPTIONS = 10
AGENDA = record(
    count="i8",  # of options now; 0 if there is nothing to decide
    subject="i8",  # the class that they are about, or KINDS for a review of the units that are out
    cursor="i8",
    actions=("i8", (MOST_OPTIONS,)),  # tactical; the first is "wait"
    shelved_until=("f8", (KINDS + 1,)),  # by subject, in minutes since the report
)

declare(single=True, agenda=AGENDA)
declare(inputs="f4")
