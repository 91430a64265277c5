"""Playing either view from the features alone."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from backburn.wildfire.fleet.records import RECALL
from backburn.wildfire.land.scenario import RESOURCE_NAMES
from backburn.wildfire.task.actions import TACTICS
from backburn.wildfire.task.features import ZOOM_UNIT
from backburn.wildfire.task.incidents import Incidents
from backburn.wildfire.task.records import MAP_SIZE, TARGET_NAMES


def features_of(observation: Any) -> np.ndarray:
    return observation["features"] if isinstance(observation, dict) else observation


def on_grid(incidents: Incidents, features: Sequence[float], action: int) -> np.ndarray:
    """A tactical dispatch as a grid action, by the first ready unit of its class."""
    if action == 0:
        return np.zeros(4, np.int64)
    seen = dict(zip(incidents.feature_names, features, strict=True))
    kind, mission, target = TACTICS[action - 1]
    assert mission != RECALL
    unit = next(
        number
        for number, name in enumerate(incidents.unit_names, start=1)
        if name == RESOURCE_NAMES[kind] and seen[f"unit_{number}_ready"]
    )
    half_view = 0.5 * MAP_SIZE * round(2.0 ** (seen["view_zoom"] * ZOOM_UNIT))
    rows, columns = incidents.shape
    row = seen["view_top"] * rows + (seen[f"{TARGET_NAMES[target]}_y"] + 1.0) * half_view
    column = seen["view_left"] * columns + (seen[f"{TARGET_NAMES[target]}_x"] + 1.0) * half_view
    cell = np.clip([round(row), round(column)], 0, [rows - 1, columns - 1])
    return np.array([unit, mission, *cell], np.int64)
