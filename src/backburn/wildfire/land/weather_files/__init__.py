"""Reading weather files."""

from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np

from backburn.wildfire.land.tables import read_text


def read_readings(path: Path, start: Any, units: Any) -> dict[str, Any]:
    lines = [line.replace(":", " ").split() for line in read_text(path).lower().splitlines()]
    head = {line[0]: line[1] for line in lines if line and line[0].startswith("raws")}
    rows = np.array([line for line in lines if line and line[0].isdigit()], float)
    times = [
        datetime(int(y), int(m), int(d)) + timedelta(hours=t // 100, minutes=t % 100)
        for y, m, d, t in rows[:, :4]
    ]
    start = datetime.fromisoformat(str(start)) if start else times[0]
    english = head["raws_units"] == "english"
    return {
        "minutes": [(time - start).total_seconds() / 60 for time in times],
        "temperature": (rows[:, 4] - 32) / 1.8 if english else rows[:, 4],
        "humidity": rows[:, 5] / 100,
        "rain": rows[:, 6] * (25.4 if english else 1),
        "wind": rows[:, 7] * (0.44704 * 1.15 if english else 1 / 3.6),
        "wind_from": rows[:, 8],
        "cloud": rows[:, 9] / 100,
        "start": start,
        "elevation": float(head["raws_elevation"]) * (0.3048 if english else 1),
    }
