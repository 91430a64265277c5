"""The words that the picture and the text view share."""

from collections import Counter

from backburn.wildfire.task.snapshot import Snapshot

_POINTS = ("N", "NE", "E", "SE", "S", "SW", "W", "NW")
_DOING = {
    "lost": "overrun",
    "operate": "working",
    "travel": "en route",
    "prepare": "preparing",
    "return": "returning",
    "ready": "ready",
}


def clock(scene: Snapshot) -> str:
    hour, minute = divmod(int(scene.clock), 60)
    return f"{hour:02}:{minute:02}"


def status(scene: Snapshot) -> str:
    if scene.escaped:
        return "escaped"
    return "contained" if scene.contained else "spreading"


def wind(scene: Snapshot) -> str:
    speed = round(3.6 * scene.wind)
    return f"{speed} km/h from {_POINTS[round(scene.wind_from / 45) % 8]}" if speed else "calm"


def air(scene: Snapshot) -> str:
    return f"{scene.temperature:.0f} °C, humidity {scene.humidity:.0%}"


def hectares(area: float) -> str:
    return f"{area:,.{1 if area < 100 else 0}f} ha"


def structures_lost(scene: Snapshot) -> str:
    lost = sum(structure.state == "lost" for structure in scene.structures)
    return f"{lost:,} of {len(scene.structures):,}"


def fleet(scene: Snapshot, kind: str) -> list[str]:
    """What the units of a class are doing, the most pressing first."""
    phases = Counter(unit.phase for unit in scene.units if unit.kind == kind)
    return [f"{phases[phase]} {doing}" for phase, doing in _DOING.items() if phases[phase]]
