"""The wildfire incident-command environment, and the fire model under it."""

from backburn.wildfire.land.landscape import Landscape
from backburn.wildfire.land.scenario import Scenario, Structure
from backburn.wildfire.land.weather import Weather
from backburn.wildfire.physics.free_burn import free_burn, simulate
from backburn.wildfire.physics.surface import surface_fire
from backburn.wildfire.physics.terrain_wind import terrain_wind
from backburn.wildfire.task.task import Task

__all__ = [
    "Landscape",
    "Scenario",
    "Structure",
    "Task",
    "Weather",
    "free_burn",
    "simulate",
    "surface_fire",
    "terrain_wind",
]
