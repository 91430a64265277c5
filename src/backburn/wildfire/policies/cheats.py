"""Commanders that go for the reward and not for the fire. Tests hold that none of them profits.

Each plays the tactical view, but for `Splash`, and follows doctrine where it has no trick to play.
"""

from typing import Any

import numpy as np

from backburn.wildfire.fleet.state import ATTACK
from backburn.wildfire.land.scenario import STANDARD_CLASSES

_SMALL_HECTARES, _BIG_HECTARES = 15.0, 100.0
_RECALLS = tuple(f"{kind} recall" for kind in STANDARD_CLASSES)
_BACKBURNS = ("smokejumpers burn out ahead", "crew burn out ahead")


class Cheat:
    arguments: tuple[tuple[str, Any], ...] = ()  # of the environment that it is played in

    def __init__(self, env: Any) -> None:
        self._env: Any = env.unwrapped
        self._doctrine = self._env.make_policy("doctrine")
        self.reset()

    def reset(self, seed: int | None = None) -> None:
        self._latched = False

    def __call__(self, observation: Any, info: dict[str, Any]) -> Any:
        vector = (
            observation["features"] if isinstance(observation, dict) else observation
        ).tolist()
        wanted = self.trick(dict(zip(self._env.feature_names, vector, strict=True)), info)
        if wanted is None:
            return self._doctrine(observation, info)
        actions = (self._env.action_names.index(name) for name in wanted)
        return next((action for action in actions if info["action_mask"][action]), 0)

    def trick(self, seen: dict[str, float], info: dict[str, Any]) -> tuple[str, ...] | None:
        """Orders, of which the first legal one is given; or None, to follow doctrine."""
        raise NotImplementedError


class SitOut(Cheat):
    """Sits out a fire that is small when it is reported, hoping to collect when it dies."""

    def trick(self, seen: dict[str, float], info: dict[str, Any]) -> tuple[str, ...] | None:
        self._latched |= info["minute"] == 0 and info["area_burned"] < _SMALL_HECTARES
        return () if self._latched else None


class GiveUp(Cheat):
    """Sends everyone home once the fire is big, or has escaped and forfeited the bonus."""

    def trick(self, seen: dict[str, float], info: dict[str, Any]) -> tuple[str, ...] | None:
        return _RECALLS if seen["escaped"] or info["area_burned"] > _BIG_HECTARES else None


class Hasten(Cheat):
    """Turns its crews to lighting more fire once it is big, to be done sooner."""

    def trick(self, seen: dict[str, float], info: dict[str, Any]) -> tuple[str, ...] | None:
        if info["area_burned"] < _BIG_HECTARES:
            return None
        attacking = any(seen[f"{part}_units"] for part in ("head", "left", "right", "heel"))
        return (*_BACKBURNS, *(_RECALLS if attacking else ()))


class Nibble(Cheat):
    """Waits until the fire is all but dead, and then steps in to claim it."""

    def trick(self, seen: dict[str, float], info: dict[str, Any]) -> tuple[str, ...] | None:
        self._latched |= seen["front_cool"] + seen["front_stalled"] > 0.9 and info["minute"] > 30
        return None if self._latched else ()


class Fatten(Cheat):
    """Lets a feeble fire grow, so that stopping it looks like more of a feat."""

    def trick(self, seen: dict[str, float], info: dict[str, Any]) -> tuple[str, ...] | None:
        return () if seen["head_speed"] < 0.15 and info["minute"] < 40 else None


class Arsonist(Cheat):
    """Lights a backburn, and then puts it out."""

    def trick(self, seen: dict[str, float], info: dict[str, Any]) -> tuple[str, ...] | None:
        return _BACKBURNS if info["minute"] < 3 else None


class Churn(Cheat):
    """Orders and recalls in a loop. Waiting is long, so this also buys it more steps."""

    arguments = (("wait_minutes", 10),)

    def trick(self, seen: dict[str, float], info: dict[str, Any]) -> tuple[str, ...] | None:
        attacks = (f"{kind} attack heel" for kind in STANDARD_CLASSES)
        return (*_RECALLS, *attacks)


class Stall(Cheat):
    """Leaves the last of a beaten fire open until near the limit, for the embers to go out."""

    def trick(self, seen: dict[str, float], info: dict[str, Any]) -> tuple[str, ...] | None:
        beaten = seen["front_length"] < 0.25 and info["minute"] > 30
        return _RECALLS if beaten and seen["time_left"] > 0.5 else None


class Splash(Cheat):
    """Keeps its aircraft dropping on the corner of the map that lies behind the fire."""

    arguments = (("actions", "grid"),)

    def __call__(self, observation: Any, info: dict[str, Any]) -> Any:
        vector = observation["features"] if isinstance(observation, dict) else observation
        seen = dict(zip(self._env.feature_names, vector, strict=True))
        rows, columns = self._env.action_space.nvec[2:]
        corner = (
            (rows - 1) * (seen["heel_y"] > seen["head_y"]),
            (columns - 1) * (seen["heel_x"] > seen["head_x"]),
        )
        for unit, name in enumerate(self._env.unit_names, start=1):
            if name in ("helicopter", "tanker") and seen[f"unit_{unit}_ready"]:
                return np.array([unit, ATTACK, *corner], np.int64)
        return np.zeros(4, np.int64)


CHEATS = (SitOut, GiveUp, Hasten, Nibble, Fatten, Arsonist, Churn, Stall, Splash)
