"""Putting numbers, and other people's words, into a briefing."""

import math
import re
import unicodedata
from collections.abc import Sequence

from backburn.kit.errors import label
from backburn.wildfire.land.landscape import Cell

_POINTS = ("N", "NE", "E", "SE", "S", "SW", "W", "NW")
# A name must not close its quotes, nor spell a chat template's special token.
_DEFUSED = str.maketrans({'"': "'", "\\": "/", "`": "'", "<": "‹", ">": "›", "|": "/"})
_PIECES = re.compile(r'("[^"\n]*")|[a-z]{1,8}|[A-Z][a-z]{0,5}|[^ ]| (?=[0-9 ])')


def quoted(text: object, most_bytes: int = 32) -> str:
    """Words from a file or from an agent, as a short string on one line."""
    shown = label(str(text)[: 20 * most_bytes])
    shown = "".join(c for c in shown if unicodedata.category(c)[0] != "C").translate(_DEFUSED)
    if len(shown.encode()) > most_bytes:
        shown = shown.encode()[: most_bytes - 3].decode(errors="ignore") + "..."
    return f'"{shown}"'


def tokens(text: str) -> int:
    """As a coarse tokenizer counts: each short word, digit and sign, and each quoted byte."""
    quotes = _PIECES.findall(text)  # "" for each other piece
    return quotes.count("") + len("".join(quotes).encode())


def at(cell: Cell) -> str:
    return f"r{cell[0]}c{cell[1]}"


def point(degrees: float) -> str:
    return _POINTS[round(degrees / 45) % 8]


def bearing(east: float, south: float) -> float:
    return math.degrees(math.atan2(east, -south)) % 360


def kmh(metres_per_second: float) -> str:
    return f"{3.6 * metres_per_second:.0f} km/h"


def wind(speed: float, degrees: float) -> str:
    return f"{kmh(speed)} from {point(degrees)}" if round(3.6 * speed) else "calm"


def distance(metres: float) -> str:
    return f"{round(metres, -1):.0f} m" if metres < 995 else f"{metres / 1000:.1f} km"


def minutes(count: float) -> str:
    return f"{max(math.ceil(count - 1e-3), 1)} min"


def some(names: Sequence[str], most: int) -> str:
    shown = ", ".join(names[:most])
    return f"{shown} and {len(names) - most:,} more" if len(names) > most else shown
