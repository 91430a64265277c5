"""The places that have names when a step is a decision, and the words for what is known of them."""

import math
import re
from typing import Any

import numpy as np

from backburn.wildfire.fleet.state import MISSION_NAMES
from backburn.wildfire.physics.rothermel import flame_length
from backburn.wildfire.task.command.menu import (
    FIRE_NAMES,
    FIRST_HOMES,
    FIRST_ROAD,
    MISSION_OF,
    PART_NAMES,
    PLACE_NAMES,
    PLACE_OF,
)
from backburn.wildfire.text import wording
from backburn.wildfire.text.vocabulary import key

_BY_KEY = {key(name): name for name in PLACE_NAMES}
_BY_KEY |= {key(f"fire_1_{part}"): part for part in PART_NAMES}
_BY_KEY |= {key(fire): f"{fire}_heel" for fire in FIRE_NAMES[1:]} | {"fire1": "heel"}
_BY_KEY |= {"spotfire": "spot_heel", "road": "road_ahead", "ridge": "ridge_ahead"}
_FILLERS = re.compile(r"flank|side")


def named(words: str) -> str | None:
    return _BY_KEY.get(_FILLERS.sub("", key(words)))


def kind_of(name: str) -> str:
    """As `Place.kind` has it, for the mission that is meant if none is given."""
    place = PLACE_NAMES.index(name)
    return "ahead" if place >= FIRST_ROAD else "structure" if place >= FIRST_HOMES else name


def dollars(amount: float) -> str:
    return f"${amount / 1e6:.1f}M" if amount >= 1e6 else f"${amount / 1000:.0f}k"


def margin(minutes: float) -> str:
    if not math.isfinite(minutes):
        return "no danger expected"
    return f"margin {minutes:.0f} min" if minutes >= 1 else "NO MARGIN: it may be overrun"


def prospect(job: Any, now: float) -> str:
    return f"arrives in {wording.minutes(job.arrival - now)}, {margin(job.margin)}"


def option(action: int, job: np.record, now: float) -> str:
    """One order that a unit could be given, in few words, since there may be forty."""
    said = [f"{MISSION_NAMES[MISSION_OF[action]]} {PLACE_NAMES[PLACE_OF[action]]}:"]
    said.append(f"{wording.minutes(job.arrival - now)} away,")
    if math.isfinite(job.margin):
        said.append(f"margin {max(job.margin, 0):.0f},")
    if job.work:
        said.append(f"work {job.work:.0f},")
    return " ".join([*said, f"flames {flame_length(float(job.intensity)):.1f}"])
