"""Text files as people, stations and spreadsheets save them."""

import codecs
import os
import re
import unicodedata

from backburn.kit.errors import PASTED, InputError

MAX_BYTES = 64 * 2**20
MAX_LINES = 600_000  # a year of readings, one a minute
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),  # before UTF-16's, with which it starts
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")


def read_text(path: str | os.PathLike[str], max_bytes: int = MAX_BYTES) -> str:
    """A text file in UTF-8, -16, -32 or Windows-1252, with every line ending made a newline."""
    try:
        if os.stat(path).st_size > max_bytes:
            raise _too_large(path, max_bytes)
        with open(path, "rb") as file:
            data = file.read(max_bytes + 1)  # a pipe states no size
    except InputError:
        raise
    except (OSError, ValueError) as error:
        cause = "it is a folder" if os.path.isdir(path) else getattr(error, "strerror", error)
        raise InputError(f"{path}: cannot read it: {cause}") from None
    if len(data) > max_bytes:
        raise _too_large(path, max_bytes)
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError(f"{path}: this is a workbook or an archive, not text; save it as CSV")
    text = _decode(data).replace("\ufeff", "").rstrip("\x1a\0")  # end marks and padding
    text = PASTED.sub("", text)
    # Fixed-width exports leave a few control characters; a binary file is full of them.
    if len(_CONTROL.findall(head := text[:10_000])) > 0.04 * len(head):
        raise InputError(f"{path}: this is not a text file")
    text = _CONTROL.sub(" ", text)
    if not text.strip():
        raise InputError(f"{path}: the file is empty")
    return re.sub(r"\r\r\n|\r\n?", "\n", text)


def split_lines(text: str, path: str | os.PathLike[str]) -> list[str]:
    """The lines. The last is empty if the text ends with a newline."""
    if text.count("\n") > MAX_LINES:
        raise InputError(f"{path}: it has more than the limit of {MAX_LINES:,} lines")
    return text.split("\n")


def words(name: str) -> list[str]:
    """A name's words and numbers, in lower case and without accents: WindSpd_10m gives four."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).replace("%", " percent ")
    spaced = re.sub(r"Â?[°º˚\ufffd]", " deg ", spaced)
    letters = unicodedata.normalize("NFKD", spaced.replace("℃", " deg c").replace("℉", " deg f"))
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return re.findall(r"[^\W\d_]+|[0-9]+(?:\.[0-9]+)?", plain.casefold())


def _too_large(path: str | os.PathLike[str], max_bytes: int) -> InputError:
    return InputError(f"{path}: it is larger than the limit of {max_bytes / 2**20:g} MiB")


def _decode(data: bytes) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return data.decode(encoding, errors="replace")
    head = data[:200]
    for zeros, encoding in ((head[1::2], "utf-16-le"), (head[::2], "utf-16-be")):
        if zeros.count(0) > 0.8 * len(zeros):
            return data.decode(encoding, errors="replace")
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        # Excel for Mac writes the degree sign as A1, which is ¡ on Windows.
        mac = re.search(rb"\xa1[CF)]", data)
        return data.decode("mac_roman" if mac else "cp1252", errors="replace")


def never_a_formula(text: str) -> str:
    """Users' words, for a cell that a spreadsheet may open."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text
