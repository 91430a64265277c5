"""The tutorial's stand-in for a mail service in production."""

import math

import numpy as np

NOW, IN_1_HOUR, IN_4_HOURS, TOMORROW, SKIP = range(5)
TESTED = 0.3  # the share of decisions that its send-time test makes at random


def quiet_hours(observation, info):
    """Send at once by day. Hold the night's messages until the morning."""
    if not info["action_mask"][NOW]:
        return SKIP
    _, hour_sin, hour_cos = observation[:3]
    hour = round(math.atan2(hour_sin, hour_cos) * 24 / math.tau) % 24
    if 9 <= hour < 21:
        return NOW
    return IN_4_HOURS if 5 <= hour < 9 else TOMORROW


class Mailer:
    """Quiet hours, with a send-time test running. It can say how likely each action is."""

    def __init__(self):
        self.reset()

    def reset(self, seed=None):
        self.rng = np.random.default_rng(seed)

    def probabilities(self, observation, info):
        chances = TESTED * info["action_mask"] / info["action_mask"].sum()
        chances[quiet_hours(observation, info)] += 1 - TESTED
        return chances

    def __call__(self, observation, info):
        return int(self.rng.choice(5, p=self.probabilities(observation, info)))
