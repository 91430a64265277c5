"""The words that models use for our tools, arguments, units, missions and places."""

import re
from collections.abc import Iterable


def key(word: object) -> str:
    """A word without its case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", word.casefold()) if isinstance(word, str) else ""


def _meanings(synonyms: dict[str, str]) -> dict[str, str]:
    return {key(word): name for name, words in synonyms.items() for word in (name, *words.split())}


TOOLS = _meanings(
    {
        "dispatch": "send deploy assign dispatch_unit send_unit deploy_unit dispatch_resource",
        "recall": "withdraw retreat recall_unit pull_back demobilize",
        "inspect": "look look_at examine scout inspect_place inspect_cell inspect_location",
        "forecast": "weather get_forecast read_forecast get_weather weather_forecast",
        "wait": "hold pass sleep skip noop stand_by wait_minutes wait_until wait_for do_nothing",
    }
)
MISSIONS = _meanings(
    {
        "attack": "direct direct_attack suppress fight extinguish drop water_drop contain",
        "protect": "defend guard protection structure_protection protect_structure",
        "line": "cut_line build_line fire_line fire_break indirect indirect_attack construct_line",
        "burn out": "backfire backburn burn firing",
    }
)
ARGUMENTS = _meanings(
    {
        "unit": "units unit_id unit_name unit_type unit_class resource resource_type class who",
        "mission": "task job tactic assignment mission_type",
        "target": "place location where cell position structure to at destination coordinates",
        "row": "r y",
        "column": "col c x",
        "minutes": "minute min mins duration time for max_minutes duration_minutes",
        "hours": "hour",
        "until_event": "until event until_something_happens wake_on_event",
    }
)
_UNITS = _meanings(
    {
        "crew": "hand_crew hotshot hotshot_crew ground_crew firefighter",
        "engine": "fire_engine truck fire_truck",
        "helicopter": "heli helo chopper copter",
        "tanker": "air_tanker plane airplane",
        "dozer": "bulldozer",
        "smokejumpers": "smokejumper jumper",
    }
)
PLACES = _meanings(
    {
        "head": "front fire fire_head fire_front head_of_fire",
        "left": "left_flank flank_left left_side",
        "right": "right_flank flank_right right_side",
        "heel": "rear back tail",
        "spot": "spot_fire spot_fires spots",
        "ahead": "ahead_of_fire ahead_of_head in_front",
        "structure": "structures house houses homes most_threatened most_threatened_structure",
    }
)


def class_named(word: str, classes: Iterable[str]) -> str | None:
    """From a key, in the singular or the plural. A task's own names come before our synonyms."""
    stem = word.removesuffix("s")
    own = (name for name in classes if key(name).removesuffix("s") in (word, stem))
    return next(own, None) or _UNITS.get(word) or _UNITS.get(stem)
