"""From a scenario's TOML file to the fields of `Scenario`, which checks their values."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from backburn.kit.errors import InputError, did_you_mean, quote, within
from backburn.wildfire.files.structures import read_structures
from backburn.wildfire.files.toml import BACKSLASH_ADVICE, read_toml
from backburn.wildfire.land.landscape import Landscape
from backburn.wildfire.land.weather import Weather

VERSION = 1


def _not_true_or_false(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("should be a number")
    return value


def _as_list(value: Any) -> object:
    """One item may stand for a list of one."""
    is_cell = isinstance(value, list) and value and isinstance(value[0], int | float)
    return [value] if is_cell or isinstance(value, str | dict) else value


Whole = Annotated[int, BeforeValidator(_not_true_or_false)]
Number = Annotated[float, BeforeValidator(_not_true_or_false)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _spell_out(cls, value: object) -> object:
        """A bare path stands for `file`, and a bare list for `cell`."""
        key = "file" if isinstance(value, str) else "cell" if isinstance(value, list) else None
        return {key: value} if key in cls.model_fields else value


class LandscapeSection(Section):
    file: str
    fuel_models: str | None = None
    crop: list[Whole] | None = None
    coarsen: Whole = 1
    fuel_set: Whole = 40
    fuel_map: Any = None
    roads: str | None = None
    barriers: str | None = None
    water: str | None = None


class WeatherSection(Section):
    file: str | None = None
    start: Any = None
    units: dict[str, str] | None = None
    wind: Number | None = None
    midflame_wind: Number | None = None
    wind_from: Number | None = None
    moisture: list[Number] | None = None
    moisture_file: str | None = None
    live_moisture: list[Number] | None = None
    foliar_moisture: Number | None = None
    wind_grids: str | None = None
    first_band: Any = None


class Place(Section):
    cell: list[Any] | None = None
    longitude: Number | None = None
    latitude: Number | None = None


class IgnitionSection(Place):
    file: str | None = None


class StructureSection(Place):
    value: Number | None = None
    name: str | None = None
    file: str | None = None
    value_property: str | None = None


class Document(Section):
    version: Whole
    name: str | None = None
    minutes: Whole | None = None
    landscape: LandscapeSection
    weather: WeatherSection | None = None
    ignitions: Annotated[list[IgnitionSection], BeforeValidator(_as_list)] | None = None
    structures: Annotated[list[StructureSection], BeforeValidator(_as_list)] | None = None
    bases: Annotated[list[Place], BeforeValidator(_as_list)] | None = None
    fleet: dict[str, Whole] | None = None
    task: Any = None


# Right meanings under other words, which are too far off for a spelling check to find.
_OTHER_WORDS = {
    "path": "file", "lon": "longitude", "lng": "longitude", "long": "longitude", "lat": "latitude",
    "row": "cell", "col": "cell", "column": "cell", "time_limit": "minutes", "duration": "minutes",
    "resources": "fleet", "wind_direction": "wind_from", "wind_speed": "wind", "title": "name",
}  # fmt: skip
_WANTED = {
    "model": "should be a table",
    "dict": "should be a table",
    "list": "should be a list",
    "int": "should be a whole number",
    "float": "should be a number",
    "finite": "should be a finite number",
    "value": "should be a number",
    "string": "should be text in quotes",
}


def read_fields(path: Path) -> dict[str, Any]:
    """The fields, with the files that they name read. Every error starts with `path`."""
    content = read_toml(path, VERSION)
    with within(path):
        document = _parse(content)
        fields = document.model_dump(
            include={"minutes", "ignitions", "bases", "fleet"}, exclude_none=True
        )
        files = [path]
        with within("landscape"):
            fields["landscape"] = land = _landscape(path.parent, document.landscape)
        with within("ignitions"):
            for number, place in enumerate(fields.get("ignitions", ())):
                if place.keys() == {"file"}:
                    fields["ignitions"][number] = _beside(path.parent, place["file"])
        if document.weather is not None:
            with within("weather"):
                fields["weather"] = _weather(path.parent, document.weather)
        if document.structures is not None:
            with within("structures"):
                fields["structures"] = [
                    structure
                    for section in document.structures
                    for structure in _structures(path.parent, section, land, files)
                ]
        with within("task"):
            named = isinstance(document.task, str)
            fields["task"] = _beside(path.parent, document.task) if named else document.task
    return fields | {"name": document.name or path.stem, "files": tuple(files)}


def _beside(folder: Path, name: str) -> Path:
    """The file that a scenario names, also if it was written on Windows."""
    if re.search(r"[\x00-\x1f]", name):  # "data\town.lcp" holds a tab
        raise InputError(f"{quote(name)} is not a path; {BACKSLASH_ADVICE}")
    if not name.strip():
        raise InputError("the file's name is empty")
    path = folder / os.path.expanduser(name)
    return path if os.path.exists(path) else folder / os.path.expanduser(name.replace("\\", "/"))


def _landscape(folder: Path, section: LandscapeSection) -> Landscape:
    options = section.model_dump(exclude={"file"}, exclude_none=True)
    for key, value in options.items():
        options[key] = _beside(folder, value) if isinstance(value, str) else value
    return Landscape.read(_beside(folder, section.file), **options)


def _weather(folder: Path, section: WeatherSection) -> Weather:
    options = section.model_dump(exclude={"file"}, exclude_none=True)
    if not options and section.file is None:
        raise InputError("needs a file, or a wind for steady weather")
    for key, option in (("moisture_file", "moisture"), ("wind_grids", "wind_grids")):
        if key in options:
            if option != key and option in options:
                raise InputError("give moisture or moisture_file, not both")
            options[option] = _beside(folder, options.pop(key))
    if section.file is None:
        if for_files := options.keys() & {
            "start",
            "units",
            "live_moisture",
            "wind_grids",
            "first_band",
        }:
            raise InputError(f"{min(for_files)} needs a file; steady weather has none")
        foliar = options.pop("foliar_moisture", None)
        return replace(Weather.steady(**options), foliar_moisture=foliar)
    if steady := [key for key in options if "wind" in key and key != "wind_grids"]:
        raise InputError(f"{steady[0]} is for steady weather, and cannot go with a file")
    return Weather.read(_beside(folder, section.file), **options)


def _structures(
    folder: Path, section: StructureSection, land: Landscape, files: list[Path]
) -> list[dict[str, Any]]:
    options = section.model_dump(exclude={"file"}, exclude_none=True)
    if section.file is None:
        if "value_property" in options:
            raise InputError("value_property needs a file")
        return [options]
    if key := next((key for key in options if key not in ("value", "value_property")), None):
        raise InputError(f"{key} is for one structure, and cannot go with a file")
    return read_structures(_beside(folder, section.file), land, files, **options)


def _parse(content: dict[str, Any]) -> Document:
    fleet = content.get("fleet")
    if isinstance(fleet, dict) and (strays := fleet.keys() & Document.model_fields.keys()):
        raise InputError(_unknown_key(["fleet"], min(strays)))
    try:
        return Document.model_validate(content)
    except ValidationError as error:
        # A mistyped key also leaves the right one missing: name the cause.
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        *above, key = fault["loc"]
        if fault["type"] == "extra_forbidden":
            raise InputError(_unknown_key(above, str(key))) from None
        where = _spelled([*above, key])
        if fault["type"] == "missing":
            hint = f"; begin with the line 'version = {VERSION}'" if key == "version" else ""
            raise InputError(f"{where}: is missing{hint}") from None
        wanted = _WANTED.get(fault["type"].partition("_")[0], fault["msg"])
        raise InputError(f"{where}: {wanted}, not {quote(fault['input'])}") from None


def _unknown_key(above: list[int | str], key: str) -> str:
    known = _keys(Document.model_fields[str(above[0])].annotation if above else Document)
    home = next((n for n, f in Document.model_fields.items() if key in _keys(f.annotation)), None)
    if above and key in Document.model_fields:
        advice = "move it above the first [table], as a key below one belongs to it"
    elif _OTHER_WORDS.get(key.lower()) in known:
        advice = f"did you mean {_OTHER_WORDS[key.lower()]!r}?"
    elif home and not above:
        advice = f"it belongs under [{home}]"
    else:
        advice = did_you_mean(key, known)
    return f"{_spelled(above)}{': ' if above else ''}unknown key {quote(key)}; {advice}"


def _keys(annotation: Any) -> list[str]:
    """The keys of the section that a field's type holds."""
    if isinstance(annotation, type) and issubclass(annotation, Section):
        return list(annotation.model_fields)
    return [key for inner in get_args(annotation) for key in _keys(inner)]


def _spelled(location: list[int | str]) -> str:
    """Such as "weather.wind", or "bases, item 2, latitude"."""
    if all(isinstance(part, str) for part in location):
        return ".".join(" ".join(str(part).split()) for part in location)
    return ", ".join(f"item {part + 1}" if isinstance(part, int) else part for part in location)
