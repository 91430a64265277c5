"""What a check is, and the one list of them."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, Literal

Severity = Literal["error", "warning", "note"]
Work = Callable[[Any], None]  # it is given the `Lab`


class Phase(IntEnum):
    """When work runs. Each phase may use what the ones before it gathered."""

    EDGES = 0
    EXPLORE = 1
    REPEAT = 2
    COMPARE = 3
    POLICY = 4
    DESIGN = 5
    SOAK = 6
    VERDICT = 7


class Skip(Exception):
    """The check could not run. The message says why."""


@dataclass(frozen=True)
class Check:
    """A fault that the audit looks for. `lacks` is what a fault of design denies the agent."""

    name: str
    severity: Severity
    fault: str
    method: str
    why: str
    fix: str
    lacks: Literal["state", "action", "reward"] | None = None

    def __post_init__(self) -> None:
        CHECKS[self.name] = self

    def runs(self, phase: Phase, share: float = 0.0) -> Callable[[Work], Work]:
        """Schedule a function that reports to the lab or raises `Skip`."""
        return stage(phase, share, self)


@dataclass(frozen=True)
class Stage:
    """A piece of work, and the share of the budget that it may use."""

    phase: Phase
    share: float
    work: Work
    check: Check | None

    @property
    def title(self) -> str:
        return self.check.name if self.check else self.work.__name__.replace("_", " ")


CHECKS: dict[str, Check] = {}
STAGES: list[Stage] = []


def stage(phase: Phase, share: float, check: Check | None = None) -> Callable[[Work], Work]:
    def schedule(work: Work) -> Work:
        STAGES.append(Stage(phase, share, work, check))
        STAGES.sort(key=lambda scheduled: scheduled.phase)
        return work

    return schedule
