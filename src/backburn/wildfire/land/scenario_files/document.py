"""From a scenario's TOML file to the fields of `Scenario`."""

import os
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from backburn.kit.errors import InputError
from backburn.kit.tables import quote, read_text
from backburn.wildfire.land.landscape import Landscape
from backburn.wildfire.land.scenario_files.geojson import read_structures
from backburn.wildfire.land.scenario_files.schema import (
    LandscapeSection,
    StructureSection,
    WeatherSection,
    parse_document,
)
from backburn.wildfire.land.weather import Weather

MAX_BYTES = 8 * 2**20
_BACKSLASH_ADVICE = "in a path, write / for each backslash"


def read_fields(path: Path) -> dict[str, Any]:
    """The fields, with the files that they name read. Every error starts with `path`."""
    text = read_text(path, MAX_BYTES)
    with _within(path):
        document = parse_document(_parse_toml(text))
        fields = document.model_dump(
            include={"minutes", "ignitions", "bases", "fleet"}, exclude_none=True
        )
        files = [path]
        with _within("landscape"):
            fields["landscape"] = land = _landscape(path.parent, document.landscape)
        if document.weather is not None:
            with _within("weather"):
                fields["weather"] = _weather(path.parent, document.weather)
        if document.structures is not None:
            with _within("structures"):
                fields["structures"] = [
                    structure
                    for section in document.structures
                    for structure in _structures(path.parent, section, land, files)
                ]
    return fields | {"name": document.name or path.stem, "files": tuple(files)}


@contextmanager
def _within(place: object) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def _parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise InputError("not valid TOML: its lists are nested too deeply") from None
    except ValueError as error:
        number = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(number[1]) - 1 if number else -1]
        advice = ""
        if "\\" in line:
            advice = f"; {_BACKSLASH_ADVICE}"
        elif re.search("[“”‘’„]", line):
            advice = '; use straight quotes (")'
        elif "\xa0" in line:
            advice = "; it has a no-break space, where a plain one is needed"
        raise InputError(f"not valid TOML: {error}: {quote(line.strip())}{advice}") from None


def _beside(folder: Path, name: str) -> Path:
    """The file that a scenario names, also if it was written on Windows."""
    if re.search(r"[\x00-\x1f]", name):  # "data\town.lcp" holds a tab
        raise InputError(f"{quote(name)} is not a path; {_BACKSLASH_ADVICE}")
    if not name.strip():
        raise InputError("the file's name is empty")
    path = folder / os.path.expanduser(name)
    return path if os.path.exists(path) else folder / os.path.expanduser(name.replace("\\", "/"))


def _landscape(folder: Path, section: LandscapeSection) -> Landscape:
    options = section.model_dump(exclude={"file"}, exclude_none=True)
    if section.fuel_models is not None:
        options["fuel_models"] = _beside(folder, section.fuel_models)
    return Landscape.read(_beside(folder, section.file), **options)


def _weather(folder: Path, section: WeatherSection) -> Weather:
    options = section.model_dump(exclude={"file"}, exclude_none=True)
    if not options and section.file is None:
        raise InputError("needs a file, or a wind for steady weather")
    if section.file is None:
        if for_files := options.keys() & {"start", "units"}:
            raise InputError(f"{min(for_files)} needs a file; steady weather has none")
        return Weather.steady(**options)
    if key := next((key for key in options if "wind" in key), None):
        raise InputError(f"{key} is for steady weather, and cannot go with a file")
    return Weather.read(_beside(folder, section.file), **options)


def _structures(
    folder: Path, section: StructureSection, land: Landscape, files: list[Path]
) -> list[dict[str, Any]]:
    options = section.model_dump(exclude={"file"}, exclude_none=True)
    if section.file is None:
        if "value_property" in options:
            raise InputError("value_property needs a GeoJSON file")
        return [options]
    if key := next((key for key in options if key not in ("value", "value_property")), None):
        raise InputError(f"{key} is for one structure, and cannot go with a file")
    files.append(_beside(folder, section.file))
    return read_structures(files[-1], land, **options)
