"""What the caller, and a file above its table, say of the readings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import timezone
from typing import NamedTuple


class Request(NamedTuple):
    start: object
    units: Mapping[str, str]
    has_moisture: bool  # so the wind alone will do
    first_band: object = None


@dataclass(frozen=True)
class Station:
    units: Mapping[str, str] = field(default_factory=dict)  # by quantity
    elevation: float | None = None  # m
    zone: timezone | None = None
    is_local: bool = True  # its format keeps local time
    is_in_us: bool = False
