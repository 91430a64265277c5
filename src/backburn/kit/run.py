"""One episode of any environment, kept as a summary and whatever its recorder makes."""

import json
import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol

import gymnasium as gym
import numpy as np
from PIL import Image

from backburn import __version__
from backburn.kit.core.animation import Reel
from backburn.kit.core.environment import EnvFactory
from backburn.kit.core.episodes import Episode, Policy
from backburn.kit.core.failure import explain
from backburn.kit.core.files import write_text
from backburn.kit.errors import InputError, InputWarning, warn

FORMAT = 1  # of the summary
SUMMARY, ANIMATION = "summary.json", "animation.gif"
MOST_STEPS = 100_000  # an environment with no time limit may never end
_LARGEST_FRAME = (800, 800)  # pixels


class Recorder(Protocol):
    def watch(self, episode: Episode, action: Any, last: bool) -> None:
        """After the reset, with no action, and after each step."""

    def facts(self) -> dict[str, Any]: ...

    def write(self, folder: Path, summary: dict[str, Any]) -> dict[str, Path]: ...


def play(
    episode: Episode, policy: Policy, name: str, recorder: Recorder, most: int | None = None
) -> dict[str, Any]:
    """What came of it. It is seeded as in `backburn eval`, whose episodes can so be seen again."""
    most = MOST_STEPS if most is None else most
    recorder.watch(episode, None, False)
    for action in episode.decisions(policy, name, most):
        episode.take(action)
        recorder.watch(episode, action, episode.is_over or episode.length == most)
    if not math.isfinite(episode.total):
        warn(f"{episode.name}: the return is {episode.total}")
    return {
        "policy": name,
        "seed": episode.seed,
        "ending": episode.ending,
        "steps": episode.length,
        "return": episode.total if math.isfinite(episode.total) else None,
        "is_success": episode.success,
    }


def write(out: Path, facts: dict[str, Any], recorder: Recorder, notes: list[str]) -> dict[str, Any]:
    """The recorder's files and the summary, which is returned too."""
    summary = {"format": FORMAT, "backburn": __version__, **facts, **recorder.facts()}
    files = recorder.write(out, summary) | {"summary": out / SUMMARY}
    summary |= {"notes": notes, "files": {kind: str(path) for kind, path in files.items()}}
    write_text(out / SUMMARY, json.dumps(summary, indent=2, allow_nan=False) + "\n")
    return summary


class FrameRecorder:
    """An environment that cannot draw still has a return, so that is only a warning."""

    def __init__(self, env: gym.Env, name: str) -> None:
        self._env, self._name = env, name
        self._size: tuple[int, int] | None = None
        self._reel = Reel(self._shoot, np.asarray) if env.render_mode == "rgb_array" else None
        if self._reel is None:
            warn(f"{name}: no animation, as it does not render to rgb_array")

    def watch(self, episode: Episode, action: Any, last: bool) -> None:
        if self._reel is None:
            return
        try:
            self._reel.offer(last=last)
        except Exception as error:
            self._reel = None
            warn(f"{self._name}: no animation, as rendering raised {explain(error)}")

    def facts(self) -> dict[str, Any]:
        return {"score": None, "chosen": {}}

    def write(self, folder: Path, summary: dict[str, Any]) -> dict[str, Path]:
        if self._reel is None:
            return {}
        self._reel.write(folder / ANIMATION)
        return {"animation": folder / ANIMATION}

    def _shoot(self) -> Image.Image:
        image = Image.fromarray(np.asarray(self._env.render())).convert("RGB")
        image.thumbnail(_LARGEST_FRAME)
        self._size = self._size or image.size
        return image.resize(self._size)


def drawable(env: gym.Env, factory: EnvFactory) -> gym.Env:
    """The environment, drawing to arrays if it can."""
    can_draw = "rgb_array" in env.metadata.get("render_modes", ())
    if env.render_mode == "rgb_array" or "render_mode" in factory.kwargs or not can_draw:
        return env
    try:
        drawable = factory(render_mode="rgb_array")
    except InputError:  # its factory takes no render_mode
        return env
    env.close()
    return drawable


@contextmanager
def noting() -> Iterator[list[str]]:
    """Collect what had to be assumed. Other warnings are shown as usual."""
    notes: list[str] = []
    show_as_usual = warnings.showwarning

    def show(message: Warning | str, category: type[Warning], *where: Any) -> None:
        if not issubclass(category, InputWarning):
            show_as_usual(message, category, *where)
        elif str(message) not in notes:
            notes.append(str(message))

    with warnings.catch_warnings():
        warnings.simplefilter("always", InputWarning)
        warnings.showwarning = show  # type: ignore[assignment]
        yield notes
