"""What the audit and its worker process tell each other."""

from dataclasses import dataclass, field
from typing import Any

from backburn.kit.audit.play.journal import Life
from backburn.kit.audit.registry import Severity
from backburn.kit.audit.replays.recipe import Recipe


@dataclass(frozen=True)
class Job:
    """A worker's orders. One that replaces a dead worker takes up from `first_stage`."""

    recipe: Recipe
    seconds: float
    steps: int | None
    seed: int
    ignore: frozenset[str]
    policies: dict[str, str | bytes]  # by role: a name, or a pickle
    examples: tuple[Any, ...] = ()  # of actions
    spent: float = 0.0
    first_stage: int = 0
    unrepeatable: str | None = None


@dataclass(frozen=True)
class Loaded:
    setup: str
    plain_actions: list[Any] = field(default_factory=list)
    start_seconds: float = 0.0


@dataclass(frozen=True)
class Began:
    stage: int
    unrepeatable: str | None


@dataclass(frozen=True)
class Ended:
    check: str
    skipped: str | None


@dataclass(frozen=True)
class Proof:
    """A replay that should raise `Fault`, or else the exception that `raises` names."""

    message: str
    replay: str
    timeout: float = 0.0
    raises: str | None = None


@dataclass(frozen=True)
class Claim:
    """A finding to be. If it is an error, the first of its proofs that works is kept."""

    check: str
    kind: str
    severity: Severity
    proofs: list[Proof]
    evidence: dict[str, Any]


@dataclass(frozen=True)
class Measured:
    plots: dict[str, Any]


@dataclass(frozen=True)
class Reach:
    """How far play has gone."""

    seeds: int = 0
    compared_seeds: int = 0  # on a used instance and on a new one
    depth: int = 0
    thin: str | None = None


@dataclass(frozen=True)
class Refused:
    """Bad input. `unknown_id` asks for the ids that are registered in the parent."""

    message: str
    unknown_id: bool = False


@dataclass(frozen=True)
class Finished:
    reason: str  # for the checks that did not run


@dataclass(frozen=True)
class Death:
    """A worker that stopped in `call`: it hung for `waited` seconds, or exited with `code`."""

    call: str
    code: int | None
    waited: float
    life: Life
    output: str


@dataclass(frozen=True)
class Shift:
    """What one worker did."""

    death: Death | None
    spent: float
    steps: int
    resets: int
    lines_printed: int
    bytes_printed: int
    output: str
