"""A maze with a fixed start.

Observation: the number of the cell that the walker is in.
Action: a step north, east, south or west. A wall stops it.
Reward: 1 at the goal.
Ending: terminated at the goal; truncated after 40 steps.
Score: 1 if the goal was reached, else 0.
"""

from typing import Any

import gymnasium as gym

from backburn.kit.reward import Component, RewardSpec
from backburn.lessons.stepping import choice, pay

PLAN = (
    "S..#...",
    ".#...#.",
    ".#.###.",
    "...G#..",
    "##.##.#",
    "....#..",
    ".##...#",
)
STEPS = 40  # steps; our assumption
MOVES = {"north": (-1, 0), "east": (0, 1), "south": (1, 0), "west": (0, -1)}

MARKS = {(row, column): mark for row, line in enumerate(PLAN) for column, mark in enumerate(line)}
CELLS = [cell for cell, mark in MARKS.items() if mark != "#"]
STARTS = [cell for cell in CELLS if MARKS[cell] != "G"]


class Fixed(gym.Env):
    reward_spec = RewardSpec("1", [Component("goal")], discount=0.9)
    action_names = tuple(MOVES)
    starts = tuple(STARTS)

    def __init__(self) -> None:
        self.action_space = gym.spaces.Discrete(len(MOVES))
        self.observation_space = gym.spaces.Discrete(len(CELLS))

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        self.clock = 0
        self.cell = self.starts[self.np_random.integers(len(self.starts))]
        return CELLS.index(self.cell), {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        down, right = MOVES[self.action_names[choice(action, self.action_space)]]
        ahead = (self.cell[0] + down, self.cell[1] + right)
        if MARKS.get(ahead, "#") != "#":
            self.cell = ahead
        self.clock += 1
        arrived, out_of_time = MARKS[self.cell] == "G", self.clock >= STEPS
        reward, info = pay(self.reward_spec, goal=arrived)
        if arrived or out_of_time:
            info["is_success"] = arrived
        return CELLS.index(self.cell), reward, arrived, out_of_time, info

    def score(self) -> float:
        return float(MARKS[self.cell] == "G")


class Flawed(Fixed):
    """Every episode starts at S."""

    starts = tuple(cell for cell in CELLS if MARKS[cell] == "S")
