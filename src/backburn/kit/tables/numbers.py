"""The number in a cell."""

import math
import re
import unicodedata

_BLANK = re.compile(r"[-–—_.*?/]*|m|mm|n/?a|n/?d|n\.a\.|nan|null|none|missing|no data|#.*", re.I)
_NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?", re.I | re.ASCII)


def is_blank(text: str) -> bool:
    """Whether a cell is empty, or says so: NA, --, M, #N/A."""
    return _BLANK.fullmatch(text) is not None


def parse_number(text: str) -> float | None:
    """A finite number with a decimal point or comma and no thousands mark, or else None."""
    digits = ascii_digits(text).replace(",", ".")
    return float(digits) if _NUMBER.fullmatch(digits) and math.isfinite(float(digits)) else None


def ascii_digits(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFKC", re.sub("[−–]", "-", text))
