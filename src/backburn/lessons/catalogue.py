"""The lessons: what is trained, for how long, and where it is judged."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import gymnasium as gym

from backburn.kit.errors import InputError, did_you_mean


@dataclass(frozen=True)
class Remedy:
    """A way to live with the flaw: a third agent, trained on the flawed environment."""

    name: str
    label: str
    frames: int = 1
    settings: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Lesson:
    name: str
    flaw: str
    outcome: str  # what `score()` measures
    steps: int
    check: str | None  # the audit's check that finds the flaw, if any can
    # Where the flaw is in how episodes start or end, both agents are judged in the fixed
    # environment, with these arguments. Otherwise the two already share one world.
    deployment: Mapping[str, Any] | None = None
    remedy: Remedy | None = None

    def id(self, side: str) -> str:
        return f"backburn/{self.name.title()}-{side.title()}-v0"

    def make(self, side: str, frames: int = 1, *, deployed: bool = False) -> gym.Env:
        if deployed and self.deployment is not None:
            env = gym.make(self.id("fixed"), **self.deployment)
        else:
            env = gym.make(self.id(side))
        return env if frames == 1 else gym.wrappers.FrameStackObservation(env, frames)


_ALL = (
    Lesson(
        "robot",
        "A delivery robot that cannot see its battery",
        "parcels delivered in 40 hours",
        steps=32_768,
        check="hidden-state",
        remedy=Remedy("history", "flawed, with FrameStackObservation(6)", frames=6),
    ),
    Lesson("trader", "A trader with no hold", "profit in 50 days, $", steps=32_768, check=None),
    Lesson(
        "recruiter",
        "A recruiter paid for meetings, and not for placements",
        "placements in 60 days",
        steps=16_384,
        check="idle-pays",
    ),
    Lesson(
        "arm",
        "An arm with unscaled observations and raw angles",
        "share of the time on target",
        steps=98_304,
        check="observation-scale",
        remedy=Remedy(
            "normalised",
            "flawed, with normalised observations",
            settings={"normalise_observations": True},
        ),
    ),
    Lesson(
        "fishery",
        "A time limit reported as termination",
        "mean catch over 100 years, kt a year",
        steps=32_768,
        check="timeout-as-termination",
        deployment={"years": 100},
    ),
    Lesson(
        "maze",
        "A maze with a fixed start",
        "share of random starts that reach the goal",
        steps=32_768,
        check="fixed-start",
        deployment={},
    ),
)
LESSONS = {lesson.name: lesson for lesson in _ALL}


def find(name: str) -> Lesson:
    """`robot`, `Robot` and `backburn/Robot-Flawed-v0` all name one lesson."""
    key = name.lower().removeprefix("backburn/")
    key = key.removesuffix("-v0").removesuffix("-flawed").removesuffix("-fixed")
    if key not in LESSONS:
        raise InputError(f"lesson {name!r}: no such lesson; {did_you_mean(key, LESSONS)}")
    return LESSONS[key]
