"""A log of calls in shared memory, so that the last ones survive the death of the worker."""

import io
import mmap
import pickle
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from backburn.kit.audit.replays.playback import Episodes
from backburn.kit.core.files import writing

CALLS = ("", "make", "reset", "step", "render", "close", "action_masks", "unlogged")
SIZE = 96 << 20
_HEADER = 128
_END, _COUNT, _RUNNING, _COMPILING, _SPENT, _BEGUN = range(6)  # then one count for each call
_CODES = {call: code for code, call in enumerate(CALLS)}


@dataclass
class Life:
    """All that one instance was asked to do."""

    arguments: dict[str, Any] = field(default_factory=dict)
    episodes: Episodes = field(default_factory=list)
    mode: str | None = None
    frames: int = 0
    closes: int = 0


class Journal:
    def __init__(self, path: Path, *, create: bool = False) -> None:
        with writing(path), path.open("w+b" if create else "r+b") as file:
            if create:
                file.truncate(SIZE)
            self._memory = mmap.mmap(file.fileno(), SIZE)
        self._header = memoryview(self._memory)[:_HEADER].cast("q")
        if create:
            self._header[_END] = _HEADER

    def begin(self, instance: int, call: str, argument: Any = None) -> None:
        header = self._header
        record = pickle.dumps((instance, call, argument))
        start = header[_END] if header[_END] + len(record) <= SIZE else _HEADER
        self._memory[start : start + len(record)] = record
        header[_END] = start + len(record)
        header[_COUNT] += 1
        header[_RUNNING] = code = _CODES[call]
        header[_BEGUN + code] += 1

    def end(self) -> None:
        self._header[_RUNNING] = 0

    def beat(self, spent: float, compiling: bool) -> None:
        self._header[_SPENT] = int(spent * 1e6)
        self._header[_COMPILING] += compiling

    @property
    def position(self) -> tuple[int, str]:
        """How many calls have begun, and which one is running."""
        return self._header[_COUNT], CALLS[self._header[_RUNNING]]

    @property
    def compiling_beats(self) -> int:
        return self._header[_COMPILING]

    @property
    def spent(self) -> float:
        return self._header[_SPENT] / 1e6

    def begun(self, call: str) -> int:
        return self._header[_BEGUN + _CODES[call]]

    def last_life(self) -> Life:
        """The life of the instance that was called last."""
        data = self._memory[_HEADER : self._header[_END]]
        stream, life = io.BytesIO(data), Life()
        lives: dict[int, Life] = {}
        while stream.tell() < len(data):
            instance, call, argument = pickle.load(stream)
            life = lives.setdefault(instance, Life())
            if call == "make":
                life.arguments = argument
            elif call == "reset":
                life.episodes.append((argument, []))
            elif call == "step" and life.episodes:
                life.episodes[-1][1].append(argument)
            elif call == "render":
                life.mode, life.frames = argument, life.frames + 1
            elif call == "close":
                life.closes += 1
        return life

    def close(self) -> None:
        self._header.release()
        self._memory.close()
