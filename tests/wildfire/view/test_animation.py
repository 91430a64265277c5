import itertools

import numpy as np
import pytest
from PIL import Image, ImageSequence

from backburn.kit.core.animation import MOST_FRAMES, Reel


def bar(moment):
    frame = np.zeros((2, 1200, 3), np.uint8)
    frame[:, :moment] = (255, 120, 0)
    return frame


def frames_of(path):
    with Image.open(path) as gif:
        return [np.array(frame.convert("RGB")) for frame in ImageSequence.Iterator(gif)]


@pytest.mark.parametrize("moments", [1, 2, MOST_FRAMES, MOST_FRAMES + 1, 1111])
def test_frames_are_few_evenly_spaced_and_end_with_the_last(tmp_path, moments):
    now = 0
    reel = Reel(lambda: now, bar)
    for now in range(moments):
        reel.offer(last=now == moments - 1)
    reel.write(tmp_path / "bar.gif")
    shown = [int((frame[0, :, 0] > 200).sum()) for frame in frames_of(tmp_path / "bar.gif")]
    assert min(moments, MOST_FRAMES // 2) <= len(shown) <= MOST_FRAMES
    assert (shown[0], shown[-1]) == (0, moments - 1)
    assert len(set(np.diff(shown[:-1]))) <= 1


def test_a_slow_fade_is_not_lost_to_compression(tmp_path):
    reel = Reel(itertools.count(0, 3).__next__, lambda grey: np.full((4, 4, 3), grey, np.uint8))
    for moment in range(80):
        reel.offer(last=moment == 79)
    reel.write(tmp_path / "fade.gif")
    greys = [int(frame[0, 0, 0]) for frame in frames_of(tmp_path / "fade.gif")]
    assert greys == sorted(greys) and len(greys) > 4 and abs(greys[-1] - 237) <= 4
