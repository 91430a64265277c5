"""What weather can be, and how it runs from one reading to the next."""

from datetime import datetime

import numpy as np

SUMMER_AFTERNOON = datetime(2001, 8, 1, 13)  # for weather that gives no date

# For weather that gives only the wind. With the moisture held, it does not change the spread.
DRY_AFTERNOON = {"temperature": 25.0, "humidity": 0.25, "rain": 0.0, "cloud": 0.0}

# The least and the most that is believable, a little beyond the world's records.
LIMITS = {
    "temperature": (-90.0, 60.0, "°C"),
    "humidity": (0.0, 1.0, "as a fraction"),
    "wind": (0.0, 120.0, "m/s"),
    "wind_from": (0.0, 360.0, "degrees"),
    "rain": (0.0, 2500.0, "mm/h"),
    "cloud": (0.0, 1.0, "as a fraction"),
}


def interpolate_direction(
    times: np.ndarray, minutes: np.ndarray, wind_from: np.ndarray, wind: np.ndarray
) -> np.ndarray:
    """Directions at `times`, the short way round. A calm reading takes its neighbour's."""
    blowing = wind > 0
    if not blowing.any():
        return np.full(len(times), wind_from[0])
    minutes_blowing, turned = minutes[blowing], np.unwrap(wind_from[blowing], period=360)
    direction = np.interp(times, minutes_blowing, turned)
    # A wind dies away in its old direction, and rises from the last calm reading in its new one.
    index = np.clip(np.searchsorted(minutes, times, side="right") - 1, 0, len(minutes) - 1)
    following = np.minimum(index + 1, len(minutes) - 1)
    latest = np.maximum(np.cumsum(blowing) - 1, 0)
    direction = np.where(blowing[following], direction, turned[latest[index]])
    direction = np.where(blowing[index], direction, turned[latest[following]])
    return direction % 360 % 360
