"""What is kept of a wildfire's episode."""

import math
from pathlib import Path
from typing import Any

import numpy as np

from backburn.kit.core.animation import MOST_FRAMES, Reel
from backburn.kit.core.episodes import Episode
from backburn.kit.errors import warn
from backburn.kit.run import ANIMATION
from backburn.wildfire.env import WildfireEnv
from backburn.wildfire.land.landscape import Landscape
from backburn.wildfire.land.weather import Weather
from backburn.wildfire.physics.free_burn import arrival_times
from backburn.wildfire.report.replay.log import OrderLog, Turns
from backburn.wildfire.report.replay.page import write_page
from backburn.wildfire.task.snapshot import Snapshot, snapshot
from backburn.wildfire.view import gis, render
from backburn.wildfire.view.framing import framed

ARRIVAL, PERIMETERS, REPLAY = "arrival.tif", "perimeters.geojson", "replay.html"
_PERIMETER_MINUTES = 30
_MOST_PERIMETERS = 48


class FireRecorder:
    def __init__(self, env: WildfireEnv, weather: Weather | None, words: list[str] | None) -> None:
        """`words` are a model's, one for each turn. With none, a text action speaks for itself."""
        self._env, self._incidents, self._weather = env, env._incidents, weather
        self._reel = Reel(lambda: framed(self._incidents, 0, render.MOST_ACROSS), render.picture)
        self._chosen: dict[str, Any] | None = None
        self._log, self._turns = OrderLog(self._incidents), Turns(words)
        self._minute, self._frame_minutes = 0, max(env.task.minutes // MOST_FRAMES + 1, 5)
        env._before_advance = self._log

    def watch(self, episode: Episode, action: Any, last: bool) -> None:
        if not episode.length:
            self._chosen = self._what_was_chosen()
            self._check_weather()
        else:
            self._turns.add(action, episode.info)
        minute = episode.info["minute"] if episode.length else 0
        if not self._incidents.task.decisions or not episode.length or last:
            self._reel.offer(last=last)
        else:  # steps are uneven in time, and frames must not be
            for _ in range(self._minute // self._frame_minutes, minute // self._frame_minutes):
                self._reel.offer()
        self._minute = minute

    def facts(self) -> dict[str, Any]:
        score, scene = self._env.score(), self._scene()
        return {
            "score": score.score,
            "loss": score.loss,
            "twin_loss": score.twin_loss,
            "contained": scene.contained,
            "escaped": scene.escaped,
            "minutes": scene.minute,
            "reported_at": scene.now - scene.minute,
            "area_burned": scene.area_burned,
            "structures": len(scene.structures),
            "structures_lost": sum(each.state == "lost" for each in scene.structures),
            "units_overrun": sum(unit.phase == "lost" for unit in scene.units),
            "cost": scene.cost,
            "generated_land": self._incidents.landscape is None,
            "chosen": self._chosen,
        }

    def write(self, folder: Path, summary: dict[str, Any]) -> dict[str, Path]:
        scene, arrival = self._scene(), arrival_times(self._incidents.memory, 0)
        # Generated land lies nowhere, and the files need only its grid.
        land = self._incidents.landscape or Landscape(
            fuel=np.ones(scene.shape, int),
            elevation=np.zeros(scene.shape),
            cell_size=scene.cell_size,
        )
        every = _PERIMETER_MINUTES * math.ceil(scene.now / _PERIMETER_MINUTES / _MOST_PERIMETERS)
        minutes = [*range(every, math.ceil(scene.now), every), scene.now]
        gis.write_arrival(folder / ARRIVAL, land, arrival)
        gis.write_perimeters(folder / PERIMETERS, land, arrival, minutes)
        self._reel.write(folder / ANIMATION)
        write_page(folder / REPLAY, self._incidents, self._log.orders, self._turns, summary)
        return {
            "replay": folder / REPLAY,
            "animation": folder / ANIMATION,
            "arrival": folder / ARRIVAL,
            "perimeters": folder / PERIMETERS,
        }

    def _scene(self) -> Snapshot:
        return snapshot(self._incidents, 0, (slice(1), slice(1)))

    def _what_was_chosen(self) -> dict[str, Any]:
        scene, arrival = self._scene(), arrival_times(self._incidents.memory, 0)
        found = {
            "ignitions": [list(divmod(int(arrival.argmin()), scene.shape[1]))],
            "bases": [list(cell) for cell in scene.bases],
            "structures": [list(structure.cell) for structure in scene.structures],
            "weather": {
                "wind": scene.wind,
                "wind_from": scene.wind_from,
                "temperature": scene.temperature,
                "humidity": scene.humidity,
            },
        }
        return {name: value for name, value in found.items() if name in self._incidents.chosen}

    def _check_weather(self) -> None:
        weather, scene = self._weather, self._scene()
        needed = scene.now + scene.limit
        if weather is not None and not weather._is_steady and weather.minutes[-1] < needed:
            warn(
                f"{weather.files[0] if weather.files else 'weather'}: the weather ends "
                f"{weather.minutes[-1]:.0f} minutes after the ignition, and the time limit is at "
                f"{needed:.0f}; its last reading holds from there"
            )
