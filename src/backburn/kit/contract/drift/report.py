"""What `verify` found."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

from backburn.kit.contract.drift.runs import Difference
from backburn.kit.errors import printable

AREAS = (
    *("packages", "source", "config", "assets", "wrappers"),
    *("spaces", "dynamics", "reward", "termination", "info"),
)
BEHAVIOUR = AREAS[-4:]


@dataclass(frozen=True)
class Change:
    """One thing that changed. `step` (0 is the reset) is the first at which a run shows it."""

    area: str
    message: str
    old: Any = None
    new: Any = None
    step: int | None = None
    episode: int | None = None
    seed: int | None = None

    def with_effect(self, effect: Difference | None) -> "Change":
        if effect is None:
            return self
        return replace(
            self,
            message=f"{self.message}; {effect}",
            old=effect.old if self.old is None and self.new is None else self.old,
            new=effect.new if self.old is None and self.new is None else self.new,
            step=effect.step,
            episode=effect.episode,
            seed=effect.seed,
        )

    def to_json(self) -> dict[str, Any]:
        return {name: _json(value) for name, value in vars(self).items()}


@dataclass
class Report:
    """`drift` fails a check, and `notes` do not."""

    lock: str
    env: str
    episodes: int
    steps: int
    drift: list[Change] = field(default_factory=list)
    notes: list[Change] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    updated: bool = False
    new_name: str | None = None

    @property
    def ok(self) -> bool:
        return self.updated or not self.drift

    @property
    def areas(self) -> list[str]:
        return [area for area in AREAS if any(change.area == area for change in self.drift)]

    def to_json(self) -> dict[str, Any]:
        return {
            "format": 1,
            "ok": self.ok,
            **vars(self),
            "drift": [change.to_json() for change in self.drift],
            "notes": [change.to_json() for change in self.notes],
        }

    def __str__(self) -> str:
        lines = [f"drift [{change.area}] {change.message}" for change in self.drift]
        lines += [f"note [{change.area}] {change.message}" for change in self.notes]
        lines += [f"warning: {warning}" for warning in self.warnings]
        if self.updated:
            lines.append(f"{self.lock} now pins {self.env} as it is.")
        elif self.drift:
            lines.append(f"{self.env} has drifted: {', '.join(self.areas)}.")
            renaming = f" --env {self.new_name}" if self.new_name else ""
            lines.append(f"If that is intended: backburn verify {self.lock}{renaming} --update")
        else:
            replayed = f"{self.episodes} episodes, {self.steps} steps"
            lines.append(f"{self.env} behaves as {self.lock} says ({replayed}).")
        return "\n".join(printable(line) for line in lines)


def _json(value: Any) -> Any:
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else str(value)
    if isinstance(value, list | tuple):
        return [_json(item) for item in value]
    if isinstance(value, dict):
        return {key: _json(item) for key, item in value.items()}
    return value
