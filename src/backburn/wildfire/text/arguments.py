"""What the arguments of a call mean in this incident."""

import math
import re
from typing import Any, NamedTuple

from backburn.wildfire.task.command.menu import PLACE_NAMES
from backburn.wildfire.task.state import STRUCTURE_1, TARGET_NAMES
from backburn.wildfire.text import places
from backburn.wildfire.text.situation import Situation
from backburn.wildfire.text.vocabulary import PLACES, class_named, key
from backburn.wildfire.text.wording import quoted

_LONGEST = 200  # characters of a value that are looked at
_WHOLE = r"(-?\d{1,9})(?:\.0+)?"
_CELL = re.compile(
    rf"(?:cell|at)?[\s(\[]*(?:row|r)?[\s=:]*{_WHOLE}(?:[\s,;]*(?:column|col|c)[\s=:]*|[\s,;]+)"
    rf"{_WHOLE}[\s)\].]*"
)
_STRUCTURE = re.compile(r"(s|structure|house)[\s_#-]*s?(\d{1,9})\b")
_SPAN = re.compile(r"\+?(\d{1,12}(?:\.\d*)?(?:e\+?\d{1,2})?|[a-z]+?) ?(h|hrs?|hours?|m|min\w*)?\.?")
_NUMBER_WORDS = {"one": 1, "an": 1, "two": 2, "three": 3, "five": 5, "ten": 10, "fifteen": 15}
_NUMBER_WORDS |= {"twenty": 20, "thirty": 30, "sixty": 60}


class Refusal(Exception):
    """Why a call cannot be carried out, and what would work."""


class Place(NamedTuple):
    cell: int
    said: str  # how a reply names it
    kind: str  # a part of the fire, "ahead", "structure" or "cell"


def units_named(situation: Situation, given: Any) -> tuple[str, list[int], bool]:
    """The class, the units that may be meant, and whether one of them was singled out."""
    fleet = list(dict.fromkeys(situation.incidents.unit_names))
    if not fleet:
        raise Refusal("this incident has no units. You can only look and wait.")
    choices = f"Name one of {', '.join(fleet)}, or one unit, such as {fleet[0]} 1."
    if isinstance(given, list) and len(given) == 1:
        given = given[0]
    if not isinstance(given, str):
        raise Refusal(f"each order needs exactly one unit. {choices}")
    word = key(re.sub(r"^(?:the|an?) ", "", given[:_LONGEST].strip(), flags=re.I))
    stem = word.rstrip("0123456789")
    kind = class_named(stem, situation.task.classes)
    if kind not in fleet:
        raise Refusal(f"there is no unit {quoted(given, 20)} here. {choices}")
    units = situation.of_class(kind)
    if stem == word:
        return kind, units, False
    if not 1 <= (number := int(word[len(stem) :])) <= len(units):
        known = f"{kind} 1 to {len(units)}" if len(units) > 1 else f"{kind} 1"
        raise Refusal(f"there is no {quoted(given, 20)}. Name {known}, or just {kind}.")
    return kind, [units[number - 1]], True


def place_named(situation: Situation, arguments: dict[str, Any]) -> Place:
    given = arguments.get("target")
    if isinstance(given, dict):
        parts = {key(name): item for name, item in given.items()}
        row = parts.get("row", parts.get("r", parts.get("y")))
        given = [row, parts.get("column", parts.get("col", parts.get("c", parts.get("x"))))]
    elif "column" in arguments and key(given) not in PLACES:
        given = [arguments.get("row", given), arguments["column"]]
    if isinstance(given, list) and all(isinstance(part, str | int | float) for part in given):
        given = ",".join(str(part) for part in given[:3])
    if not isinstance(given, str):
        raise Refusal(f"it needs a target. {_places(situation)}")
    text = given[:_LONGEST].strip().casefold()
    if cell := _CELL.fullmatch(text):
        return _cell(situation, int(cell[1]), int(cell[2]))
    plain = re.sub(r"\bthe\b|\(?(?:\bat )?\br\d+ ?c\d+\)?", "", text)  # "the head (r3c4)"
    if situation.task.decisions and (name := places.named(plain)):
        return _part(situation, name)._replace(kind=places.kind_of(name))
    if part := PLACES.get(key(plain)):
        return _part(situation, part)
    number = _STRUCTURE.match(text)
    # A file may call its fifth structure "House 1".
    if not (number and number[1] == "s") and (named := _called(situation, given)):
        return _structure(situation, min(named, key=situation.impact.__getitem__))
    if number:
        return _structure(situation, int(number[2]) - 1)
    raise Refusal(f"there is no place {quoted(given, 20)}. {_places(situation)}")


def _places(situation: Situation) -> str:
    names = PLACE_NAMES if situation.task.decisions else TARGET_NAMES[:STRUCTURE_1]
    present = [name for name in names if situation.target(name)]
    if len(situation.structures):
        present.append(f"a structure such as S{[*situation.threatened(1), 0][0] + 1}")
    example = situation.at(situation.target("head") or situation.state["bases"][0])
    return f"Use {', '.join([*present, f'a cell such as {example}'])}."


def _cell(situation: Situation, row: int, column: int) -> Place:
    rows, columns = situation.incidents.shape
    if not (0 <= row < rows and 0 <= column < columns):
        raise Refusal(
            f"that cell is off the map. Rows run from 0 to {rows - 1} "
            f"and columns from 0 to {columns - 1}."
        )
    index = situation.index((row, column))
    return _mapped(situation, Place(index, situation.at(index), "cell"))


def _part(situation: Situation, part: str) -> Place:
    if part == "structure":
        if not (threatened := situation.threatened(2)):
            raise Refusal(f"no structure is threatened now. {_places(situation)}")
        return _structure(situation, threatened[0])
    if part == "ahead" and situation.task.decisions:
        raise Refusal(f"say where ahead. {_places(situation)}")
    if not (index := situation.target(part)):
        lacking = {"spot": "there is no spot fire", "ahead": "there is no open ground ahead"}
        otherwise = (
            f"there is no {part}" if situation.task.decisions else "the fire has no live front"
        )
        raise Refusal(f"{lacking.get(part, otherwise)} now. {_places(situation)}")
    return Place(index, f"{part} {situation.at(index)}", part)


def _structure(situation: Situation, structure: int) -> Place:
    count = len(situation.structures)
    if not 0 <= structure < count:
        known = f"structures run from S1 to S{count}" if count else "this map has no structures"
        raise Refusal(f"{known}. {_places(situation)}")
    index = int(situation.structures[structure].cell)
    return _mapped(situation, Place(index, f"S{structure + 1} {situation.at(index)}", "structure"))


def _called(situation: Situation, given: str) -> list[int]:
    """The structures with this name, in full or cut short as the briefing shows it."""
    wanted, cut = key(given[:_LONGEST]), given.rstrip('"').endswith("...")
    return [
        situation.structure_at(situation.index(cell)) or 0
        for cell, name in situation.names.items()
        if wanted and key(name[:_LONGEST])[: len(wanted) if cut else None] == wanted
    ]


def _mapped(situation: Situation, place: Place) -> Place:
    if not situation.is_mapped(place.cell):
        raise Refusal(f"{place.said} is outside the mapped land. {_places(situation)}")
    return place


def minutes_named(arguments: dict[str, Any]) -> int | None:
    """How long to wait, if the call says."""
    unit = "minutes" if "minutes" in arguments else "hours"
    if unit not in arguments:
        return None
    given = arguments[unit]
    text = str(given)[:_LONGEST].strip().lower() if isinstance(given, str | int | float) else ""
    if text.startswith("until"):
        return None
    if span := _SPAN.fullmatch(text):
        count = float(span[1]) if span[1][0].isdigit() else _NUMBER_WORDS.get(span[1], 0)
        if count > 0:
            return math.ceil(count * (60 if (span[2] or unit).startswith("h") else 1))
    raise Refusal("minutes must be a number of 1 or more, such as 10.")


def is_yes(given: Any) -> bool:
    """Anything that a model waits "until" counts as an event."""
    return bool(given) and key(given) not in ("false", "no", "0", "none", "null", "never")
