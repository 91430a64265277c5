"""Small environments whose best policy or true value is known."""

import os
import signal

import gymnasium as gym
import numpy as np
from gymnasium import spaces

QUICK = {"envs": 4, "rollout": 32, "epochs": 2, "widths": 16}


class Steady(gym.Env):
    """Pays 1 a step for five steps, and nothing that it shows tells when it ends."""

    observation_space = spaces.Box(0, 1, (1,))
    action_space = spaces.Discrete(2)

    def __init__(self, ending="truncated"):
        self.ending = ending

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.steps = 0
        return np.zeros(1, np.float32), {}

    def step(self, action):
        self.steps += 1
        over = self.steps == 5
        endings = over and self.ending != "truncated", over and self.ending != "terminated"
        info = {"reward_components": {"wage": 1.5, "tax": -0.5}, "is_success": over}
        return np.ones(1, np.float32), 1.0, *endings, info


class Echo(gym.Env):
    """Say the number shown, from 3 to 6. The next one up pays more, but is masked."""

    def __init__(self, masks_by="info"):
        self.masks_by = masks_by
        self.action_space = spaces.Discrete(4, start=3)
        self.observation_space = spaces.Dict(shown=spaces.Discrete(4, start=3))
        if masks_by == "observation":
            self.observation_space["action_mask"] = spaces.MultiBinary(4)
        if masks_by == "method":
            self.action_masks = lambda: self.mask

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.shown = int(self.np_random.integers(3, 7))
        self.mask = (np.arange(4) != (self.shown - 2) % 4).astype(np.int8)
        return self.observe(), {"action_mask": self.mask} if self.masks_by == "info" else {}

    def observe(self):
        extra = {"action_mask": self.mask} if self.masks_by == "observation" else {}
        return {"shown": self.shown, **extra}

    def step(self, action):
        assert self.mask[action - 3]
        return self.observe(), float(action == self.shown), True, False, {}


class Aim(gym.Env):
    """Pays for an action, from 100 to 120, near a tenth of what is shown."""

    observation_space = spaces.Box(1000, 1200, (1,))
    action_space = spaces.Box(100, 120, (1,))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.shown = self.np_random.uniform(1020, 1180, 1).astype(np.float32)
        return self.shown, {}

    def step(self, action):
        assert self.action_space.contains(action)
        return self.shown, -float(abs(action - self.shown / 10)[0]), True, False, {}


class Noise(gym.Env):
    """Any pair of spaces."""

    def __init__(self, observation_space, action_space, reward=0.5):
        self.observation_space, self.action_space = observation_space, action_space
        self.reward = reward

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        if seed is not None:
            self.observation_space.seed(seed)
        return self.observation_space.sample(), {}

    def step(self, action):
        assert self.action_space.contains(action)
        return (
            self.observation_space.sample(),
            self.reward,
            self.np_random.random() < 0.2,
            False,
            {},
        )


class Graded(Steady):
    """Has a curriculum, and sends its process the signal in $STOP_WITH at its 200th step."""

    training_defaults = {  # noqa: RUF012
        **QUICK,
        "arguments": {"ending": "terminated"},
        "steps": 1536,
        "curriculum": 0.75,
        "checkpoint_seconds": 0,
    }

    def __init__(self, ending="truncated", resets=None):
        super().__init__(ending)
        self.resets, self.lifetime = [] if resets is None else resets, 0

    def reset(self, *, seed=None, options=None):
        self.resets.append((seed, options))
        return super().reset(seed=seed)

    def step(self, action):
        self.lifetime += 1
        if self.lifetime == 200 and (name := os.environ.pop("STOP_WITH", None)):
            signal.raise_signal(getattr(signal, name))
        return super().step(action)
