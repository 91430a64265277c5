"""What the player has chosen and is being shown. None of it touches the fire."""

from dataclasses import dataclass

from backburn.wildfire.fleet.orders import Order
from backburn.wildfire.fleet.state import ATTACK
from backburn.wildfire.view.canvas import Point

SPEEDS = (0.5, 1, 2, 4, 8, 16, 32)  # minutes of the fire in a second


@dataclass
class Desk:
    unit: int | None = None
    mission: int = ATTACK
    paused: bool = True
    speed: float = 2
    overlay: str | None = None
    whole_map: bool = False
    pointer: Point = (0, 0)
    refusal: str | None = None
    wants_hint: bool = False
    hint: Order | None = None
    next_seed: int | None = None  # of the fire that the player has asked for
    leaving: bool = False
