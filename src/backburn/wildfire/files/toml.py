"""The versioned TOML files that people write: scenarios and tasks."""

import re
import tomllib
from pathlib import Path
from typing import Any

from backburn.kit.errors import InputError, quote, within
from backburn.kit.tables.text import read_text

MAX_BYTES = 8 * 2**20
BACKSLASH_ADVICE = "in a path, write / for each backslash"


def read_toml(path: Path, version: int) -> dict[str, Any]:
    """Another version is refused first, as its keys may be anything."""
    text = read_text(path, MAX_BYTES)
    with within(path):
        content = _parse(text)
        if (stated := content.get("version", version)) not in (version, str(version)):
            raise InputError(f"version: this Backburn reads version {version}, not {quote(stated)}")
    return content


def _parse(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise InputError("not valid TOML: its lists are nested too deeply") from None
    except ValueError as error:
        number = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(number[1]) - 1 if number else -1]
        advice = ""
        if "\\" in line:
            advice = f"; {BACKSLASH_ADVICE}"
        elif re.search("[“”‘’„]", line):
            advice = '; use straight quotes (")'
        elif "\xa0" in line:
            advice = "; it has a no-break space, where a plain one is needed"
        raise InputError(f"not valid TOML: {error}: {quote(line.strip())}{advice}") from None
