"""An ordinary continuous task that knows nothing of Backburn. The tests edit copies of it."""

import gymnasium as gym
import numpy as np

THRUST = 0.05
EFFORT = 0.1
FINISH = 2.0
BONUS = 10.0


class Cart(gym.Env):
    def __init__(self, drag=0.1):
        self.drag = drag
        self.observation_space = gym.spaces.Box(-50, 50, (2,), np.float32)
        self.action_space = gym.spaces.Box(-2, 2, (1,), np.float32)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.place, self.speed = self.np_random.uniform(-0.5, 0.5), 0.0
        return self.observe(), {}

    def observe(self):
        return np.array([self.place, self.speed], np.float32)

    def step(self, action):
        push = float(action[0])
        self.speed += THRUST * push - self.drag * self.speed
        self.place += self.speed
        terminated = bool(self.place >= FINISH)
        reward = -0.05 * abs(self.place - 3) - EFFORT * push**2 + BONUS * terminated
        return self.observe(), reward, terminated, False, {}


class Gain(gym.ActionWrapper):
    def __init__(self, env, gain):
        super().__init__(env)
        self.gain = gain

    def action(self, action):
        return action * self.gain


def make():
    env = gym.wrappers.TimeLimit(Cart(drag=0.1), 50)
    return env
