"""The words that the pictures and the text view share."""

from collections import Counter
from collections.abc import Sequence

from backburn.wildfire.task.snapshot import Snapshot

_POINTS = ("N", "NE", "E", "SE", "S", "SW", "W", "NW")
DOING = {
    "lost": "overrun",
    "operate": "working",
    "travel": "en route",
    "prepare": "preparing",
    "return": "returning",
    "ready": "ready",
}

NEWS = {  # the events that a commander would be told of
    "spot_fire": "Embers have started a spot fire",
    "route_blocked": "A unit finds no way through",
    "structure_caught": "A structure is alight",
    "structure_lost": "A structure is lost",
    "overrun": "A unit is overrun",
    "escaped": "The fire has reached the edge of the map",
    "new_fire": "Lightning has started a fire",
    "breach": "Flames have crossed a line or a road",
}
SAYS = {  # what a unit may report
    "too_hot": "finds the flames too tall",
    "no_work": "has no more to do there",
    "cut_off": "is cut off",
    "in_danger": "is in danger",
    "timed_out": "is going home, as its time is up",
    "out_of_water": "is going home to refill",
    "dusk": "is going home, as it is dark",
    "released": "is going home, for want of orders",
}


def clock(scene: Snapshot) -> str:
    hour, minute = divmod(int(scene.clock), 60)
    return f"{hour:02}:{minute:02}"


def status(scene: Snapshot) -> str:
    if scene.escaped:
        return "escaped"
    return "contained" if scene.contained else "spreading"


def wind(scene: Snapshot) -> str:
    return wind_of(scene.wind, scene.wind_from)


def wind_of(metres_a_second: float, degrees: float) -> str:
    speed = round(3.6 * metres_a_second)
    return f"{speed} km/h from {_POINTS[round(degrees / 45) % 8]}" if speed else "calm"


def air(scene: Snapshot) -> str:
    return f"{scene.temperature:.0f} °C, humidity {scene.humidity:.0%}"


def margin(minutes: float) -> str:
    return f"{minutes:.0f} min to leave" if minutes >= 1 else "out of time"


def hectares(area: float) -> str:
    return f"{area:,.{1 if area < 100 else 0}f} ha"


def structures_lost(scene: Snapshot) -> str:
    lost = sum(structure.state == "lost" for structure in scene.structures)
    return f"{lost:,} of {len(scene.structures):,}"


def fleet(scene: Snapshot, kind: str) -> list[str]:
    """What the units of a class are doing, the most pressing first."""
    phases = Counter(unit.phase for unit in scene.units if unit.kind == kind)
    return [f"{phases[phase]} {doing}" for phase, doing in DOING.items() if phases[phase]]


def title(kind: str) -> str:
    return kind.replace("_", " ").capitalize()


def unit_labels(kinds: Sequence[str]) -> list[str]:
    """Such as "Crew 2", numbered within each class."""
    return [f"{title(kind)} {kinds[: n + 1].count(kind)}" for n, kind in enumerate(kinds)]
