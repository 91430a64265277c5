"""One landscape and its weather, made ready once and burned many times."""

import math
from collections.abc import Iterable
from datetime import timedelta
from typing import NamedTuple

import numpy as np

from backburn.wildfire.land import packing
from backburn.wildfire.land.climate import DRIFT_DIRECTION, DRIFT_MINUTES, DRIFT_SPEED
from backburn.wildfire.land.landscape import Cell, Landscape
from backburn.wildfire.land.state import SKY_ROW_MINUTES
from backburn.wildfire.land.weather import Weather
from backburn.wildfire.physics import burn, free_burn, setting

_SINKS = ("sink_dry", "sink_1h", "sink_10h", "sink_100h")
_MEMORY = math.exp(-SKY_ROW_MINUTES / DRIFT_MINUTES)
_ECHO = math.sqrt(1 - _MEMORY**2) * _MEMORY ** np.arange(32)  # of one shock, in later rows


class Factors(NamedTuple):
    """What a calibration may change."""

    surface_spread: float = 1.0  # times Rothermel's rate, as FARSITE's adjustments are
    wind_speed: float = 1.0  # times
    wind_turn: float = 0.0  # degrees clockwise


AS_THEY_ARE = Factors()


class Burner:
    def __init__(
        self,
        land: Landscape,
        sky: Weather,
        ignitions: tuple[Cell, ...],
        longest: float,
        latest_begin: float = 0.0,
        without: Iterable[str] = (),
    ) -> None:
        """`sky` is on the landscape's clock. `without` names mechanisms to leave off."""
        physics = free_burn.ALL_PHYSICS | dict.fromkeys(without, False)
        self.memory = free_burn.prepare(
            land, sky, ignitions, longest, latest_begin=latest_begin, **physics
        )
        free_burn.keep_behaviour(self.memory)
        self._sky, self._shape = sky, land.shape
        self._times = packing.sky_minutes(longest + burn.REFRESH_MINUTES)
        self._day, self._beds = (self.memory.shared[name].copy() for name in ("day", "beds"))
        self._factors = AS_THEY_ARE

    def burn(
        self,
        ignitions: tuple[Cell, ...],
        minutes: float,
        *,
        begin: float = 0.0,
        seed: int = 0,
        factors: Factors = AS_THEY_ARE,
        drift: np.random.Generator | None = None,
    ) -> None:
        """From minute `begin` of the weather. With `drift`, its wind strays as ours does."""
        shared = self.memory.shared
        day, north = shared["day"][0], math.degrees(self._day["north"][0])
        day.begin, day.clock = begin, self._day["clock"][0] + begin
        day.declination = packing.declination(
            (self._sky.start + timedelta(minutes=begin)).timetuple().tm_yday
        )
        day.constant = self._day["constant"][0] and drift is None

        sky = packing.pack_sky(self._sky, self._times + begin, north + factors.wind_turn)
        sky["wind"] *= factors.wind_speed
        if drift is not None:
            shocks = drift.standard_normal((2, len(sky) + len(_ECHO) - 1))
            sky["wind"] *= np.maximum(1 + DRIFT_SPEED * np.convolve(shocks[0], _ECHO, "valid"), 0)
            sky["wind_from"] += DRIFT_DIRECTION * np.convolve(shocks[1], _ECHO, "valid")
        shared["sky"][:] = sky
        if factors != self._factors:
            self._factors = factors
            for name in _SINKS:
                shared["beds"][name] = self._beds[name] / factors.surface_spread

        setting.share_ignitions(self.memory, ignitions, self._shape)
        fire = self.memory.own["fire"][0]
        fire.seed, fire.horizon = seed, minutes
        free_burn.burn_out(self.memory)

    def burned(self) -> np.ndarray:
        return np.isfinite(free_burn.arrival_times(self.memory, 0))
