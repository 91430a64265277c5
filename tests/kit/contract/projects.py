"""Copies of the small environments in `worlds`, to lock and then edit."""

import shutil
from pathlib import Path

WORLDS = Path(__file__).parent / "worlds"


def copy(source: Path, folder: Path) -> Path:
    return Path(shutil.copytree(source, folder, ignore=shutil.ignore_patterns("__pycache__")))


def edited(text: str, *edits: tuple[str, str]) -> str:
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    return text


def edit(file: Path, *edits: tuple[str, str]) -> None:
    file.write_text(edited(file.read_text(), *edits))


def wrapped(expression: str) -> tuple[str, str]:
    return "    return env\n", f"    return {expression}\n"
