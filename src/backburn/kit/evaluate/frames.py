"""The last frame of an episode, small enough to keep in a result."""

import warnings
from collections.abc import Iterable

import numpy as np
from PIL import Image

from backburn.kit.core.children import NO_SCREEN, variables
from backburn.kit.core.pages import picture_address
from backburn.kit.errors import InputWarning
from backburn.kit.evaluate.episodes import Match
from backburn.kit.evaluate.results import Episode
from backburn.kit.evaluate.usage import Usage

_SIDE = 480  # pixels


def last_frames(match: Match, episodes: Iterable[Episode]) -> dict[int, str]:
    """Play them again, drawing. One that goes differently this time gets no frame."""
    with match.factory.opened() as env:
        if "rgb_array" not in env.metadata.get("render_modes", ()):
            return {}
        drawing = {} if env.render_mode == "rgb_array" else {"render_mode": "rgb_array"}
    frames = {}
    try:
        with variables(NO_SCREEN), match.factory.opened(**drawing) as env:  # type: ignore[arg-type]
            play = match.player(env, Usage())
            for episode in episodes:
                again = play(episode.seed)
                if again["steps"] == episode.steps and np.isclose(again["return"], episode.total):
                    frames[episode.seed] = _encoded(np.asarray(env.render(), np.uint8))
    except Exception as error:  # the scores stand without pictures
        warnings.warn(f"the report has no frames: {error}", InputWarning, stacklevel=2)
    return frames


def _encoded(frame: np.ndarray) -> str:
    image = Image.fromarray(frame).convert("RGB")
    image.thumbnail((_SIDE, _SIDE), Image.Resampling.LANCZOS)
    return min((picture_address(image, kind, quality=82) for kind in ("PNG", "JPEG")), key=len)
