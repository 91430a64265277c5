"""An ordinary grid world that knows nothing of Backburn. The tests edit copies of it."""

from pathlib import Path

import gymnasium as gym
import numpy as np

MOVES = [(-1, 0), (0, 1), (1, 0), (0, -1)]
STEP_COST = 0.01
PRIZE = 1.0
SLIP = 0.1


class Maze(gym.Env):
    def __init__(self, plan="maze.txt", patience=40):
        self.rows = (Path(__file__).parent / plan).read_text().split()
        self.patience = patience
        self.observation_space = gym.spaces.Box(0, 9, (2,), np.int64)
        self.action_space = gym.spaces.Discrete(4)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.row = self.column = self.clock = 0
        return self.observe(), {}

    def observe(self):
        return np.array([self.row, self.column])

    def step(self, action):
        self.clock += 1
        down, right = MOVES[action] if self.np_random.random() >= SLIP else (0, 0)
        row, column = self.row + down, self.column + right
        inside = 0 <= row < len(self.rows) and 0 <= column < len(self.rows[0])
        if inside and self.rows[row][column] != "#":
            self.row, self.column = row, column
        tile = self.rows[self.row][self.column]
        terminated = tile in "GX"
        reward = {"G": PRIZE, "X": -1.0}.get(tile, -STEP_COST)
        info = {"is_success": tile == "G", "events": {"fell": tile == "X"}}
        return self.observe(), reward, terminated, self.clock >= self.patience, info


def make(**arguments):
    env = Maze(**arguments)
    return env
