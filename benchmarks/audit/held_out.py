"""Environments written from the audit's specification alone, without sight of its checks.

A class's `fault` names the checks that count as catching it. It is empty on a clean one.
"""

import collections
import os
import random
import time
from typing import ClassVar

import gymnasium as gym
import numpy as np
from gymnasium import spaces

F = np.float32


class Tank(gym.Env):
    """Hold a level near its target with a pump and a heater."""

    fault = ""

    def __init__(self, render_mode=None):
        self.render_mode = render_mode
        self.observation_space = spaces.Box(-1, 1, (3,), F)
        self.action_space = spaces.Box(-1, 1, (2,), F)

    def look(self):
        return np.array([*self.x, self.t / 60], F)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.x, self.t = self.np_random.uniform(-0.5, 0.5, 2), 0
        return self.look(), {}

    def step(self, action):
        self.t += 1
        self.x = np.clip(self.x + 0.06 * action + self.np_random.normal(0, 0.005, 2), -1, 1)
        return self.look(), -float(self.x @ self.x), False, self.t >= 60, {"is_success": False}


class Depot(gym.Env):
    """Walk to the far corner of a floor."""

    fault = ""

    def __init__(self, render_mode=None):
        self.render_mode = render_mode
        self.observation_space = spaces.Dict(at=spaces.MultiDiscrete([7, 7]), t=spaces.Discrete(81))
        self.action_space = spaces.Discrete(4)

    def look(self):
        return {"at": self.at.copy(), "t": self.t}

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.at, self.t = self.np_random.integers(0, 3, 2), 0
        return self.look(), {}

    def step(self, action):
        self.t += 1
        self.at = np.clip(self.at + [(0, 1), (1, 0), (0, -1), (-1, 0)][action], 0, 6)
        won = bool((self.at == 6).all())
        return self.look(), 1.0 if won else -0.01, won, self.t >= 80, {"is_success": won}


class Chat(gym.Env):
    """Echo words; the observation is a text and a queue."""

    fault = ""

    def __init__(self):
        queue = spaces.Sequence(spaces.Discrete(5, start=1))
        self.observation_space = spaces.Tuple((spaces.Text(12, min_length=0), queue))
        self.action_space = spaces.Dict(say=spaces.Text(4), pop=spaces.Discrete(2))

    def look(self):
        return self.text[-12:], tuple(self.queue)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.text, self.queue, self.t = "", [int(self.np_random.integers(1, 6))], 0
        return self.look(), {}

    def step(self, action):
        self.t += 1
        self.text += action["say"]
        self.queue.append(int(self.np_random.integers(1, 6)))
        paid = self.queue.pop(0) if action["pop"] else 0
        return self.look(), paid / 5, False, self.t >= 20, {}


class Drawn(Depot):
    metadata: ClassVar = {"render_modes": ["rgb_array", "ansi"], "render_fps": 4}

    def render(self):
        if self.render_mode == "ansi":
            return str(self.at)
        frame = np.zeros((7, 7, 3), np.uint8)
        frame[tuple(self.at)] = 255
        return frame


class Masked(Depot):
    def action_masks(self):
        return np.array([self.at[1] < 6, self.at[0] < 6, self.at[1] > 0, self.at[0] > 0])

    def step(self, action):
        if not self.action_masks()[action]:
            raise ValueError("masked action")
        return super().step(action)


class NoneRewardOnWin(Depot):
    fault = "api"

    def step(self, action):
        obs, reward, won, cut, info = super().step(action)
        return obs, None if won else reward, won, cut, info


class ArrayFlag(Tank):
    fault = "api"

    def step(self, action):
        obs, reward, _, cut, info = super().step(action)
        return obs, reward, np.abs(self.x) > 0.95, cut, info


class ListInfoAtEnd(Chat):
    fault = "api"

    def step(self, action):
        *rest, cut, info = super().step(action)
        return *rest, cut, ["timeout"] if cut else info


class CornerCrash(Depot):
    fault = "crash"

    def step(self, action):
        if tuple(self.at) == (0, 6) and action == 3 and self.t > 30:
            raise IndexError("shelf")
        return super().step(action)


class RareSeedCrash(Tank):
    fault = "crash"

    def reset(self, *, seed=None, options=None):
        out = super().reset(seed=seed)
        self.rate = 1 / int(self.np_random.integers(0, 400))
        return out


class LateCrash(Tank):
    fault = "crash"

    def __init__(self):
        super().__init__()
        self.log, self.n = np.zeros(47_000), 0

    def step(self, action):
        self.log[self.n] = action[0]
        self.n += 1
        return super().step(action)


class Hangs(Tank):
    fault = "crash"

    def step(self, action):
        while self.x[0] >= 1 and self.x[1] <= -1:
            time.sleep(0.01)
        return super().step(action)


class Exits(Chat):
    fault = "crash"

    def step(self, action):
        if len(self.queue) > 17:
            os._exit(3)
        return super().step(action)


class MidEpisodeReset(Depot):
    fault = "crash"
    busy = False

    def reset(self, *, seed=None, options=None):
        if self.busy:
            raise RuntimeError("job still open")
        return super().reset(seed=seed)

    def step(self, action):
        out = super().step(action)
        self.busy = not (out[2] or out[3])
        return out


class CloseRaises(Tank):
    fault = "crash"

    def close(self):
        self.viewer.close()


class ZeroActionCrash(Tank):
    fault = "crash"

    def step(self, action):
        self.efficiency = 1 / float(np.abs(action).sum())
        return super().step(action)


class LongText(Chat):
    fault = "out-of-space"

    def look(self):
        return self.text[-13:], tuple(self.queue)


class ZeroInQueue(Chat):
    fault = "out-of-space"

    def look(self):
        return self.text[-12:], tuple(self.queue) or (0,) if self.t < 15 else (0, *self.queue)


class LastTick(Depot):
    fault = "out-of-space"

    def __init__(self):
        super().__init__()
        self.observation_space["t"] = spaces.Discrete(80)


class DoubleAtWall(Tank):
    fault = "out-of-space"

    def look(self):
        return super().look().astype(float if self.x[1] >= 1 else F)


class LogReward(Tank):
    fault = "non-finite"

    def step(self, action):
        obs, _, *rest = super().step(action)
        return obs, float(np.log(self.x[0] + 1)), *rest


class NanHeading(Depot):
    fault = "non-finite"

    def __init__(self):
        super().__init__()
        self.observation_space["to"] = spaces.Box(-np.inf, np.inf, (2,), F)

    def look(self):
        gap = 6 - self.at
        return {**super().look(), "to": (gap / np.linalg.norm(gap)).astype(F)}


class HashOrder(Depot):
    fault = "not-reproducible"

    def step(self, action):
        obs, reward, *rest = super().step(action)
        order = list({"bolts", "nuts", "nails", "pins", "tacks", "clips"})
        return obs, reward - 0.01 * order.index("nuts") * int(action), *rest


class OwnGenerator(Tank):
    fault = "not-reproducible"

    def step(self, action):
        if self.t > 45:
            self.x = self.x * np.random.default_rng().uniform(0.8, 1)
        return super().step(action)


class SeedZero(Tank):
    fault = "not-reproducible reset-leak"

    def reset(self, *, seed=None, options=None):
        return super().reset(seed=seed or None)


class SampledOpponent(Depot):
    fault = "not-reproducible reset-leak"

    def step(self, action):
        return super().step(self.action_space.sample() if self.t % 9 == 8 else action)


class RareGlobalDraw(Depot):
    fault = "global-rng"

    def step(self, action):
        obs, reward, won, *rest = super().step(action)
        return obs, reward + (random.random() if won else 0), won, *rest


class Reseeds(Tank):
    fault = "global-rng"

    def reset(self, *, seed=None, options=None):
        if seed is not None:
            np.random.seed(seed % 2**32)
        return super().reset(seed=seed)


class PrizeStaysTaken(Depot):
    fault = "reset-leak"
    taken = False

    def step(self, action):
        obs, reward, *rest = super().step(action)
        if tuple(self.at) == (5, 1) and not self.taken:
            self.taken, reward = True, 0.5
        return obs, reward, *rest


class DelayLine(Tank):
    fault = "reset-leak"

    def __init__(self):
        super().__init__()
        self.line = collections.deque([np.zeros(2, F)] * 2)

    def step(self, action):
        self.line.append(action.copy())
        return super().step(self.line.popleft())


class HarderAfterFifty(Tank):
    fault = "reset-leak"
    episodes = 0

    def reset(self, *, seed=None, options=None):
        self.episodes += 1
        return super().reset(seed=seed)

    def step(self, action):
        return super().step(action * (0.5 if self.episodes > 50 else 1))


class ClassVisits(Depot):
    fault = "shared-state"
    seen: ClassVar = set()

    def reset(self, *, seed=None, options=None):
        self.seen.clear()
        return super().reset(seed=seed)

    def step(self, action):
        obs, reward, *rest = super().step(action)
        reward += 0.1 * (tuple(self.at) not in self.seen)
        self.seen.add(tuple(self.at))
        return obs, reward, *rest


SIMULATOR = {}


class ModuleGain(Tank):
    fault = "shared-state"

    def reset(self, *, seed=None, options=None):
        out = super().reset(seed=seed)
        SIMULATOR["gain"] = self.np_random.uniform(0.5, 1)
        return out

    def step(self, action):
        return super().step(action * SIMULATOR["gain"])


class NestedView(Depot):
    fault = "aliased-observation"

    def look(self):
        if not self.t:
            self.board = np.zeros(4, np.int64)
        self.board[:2] = self.at
        return {"at": self.board[:2], "t": self.t}


class InfoList(Chat):
    fault = "aliased-observation"

    def step(self, action):
        *rest, _ = super().step(action)
        return *rest, {"debug": {"queue": self.queue}}


class ResetOverwritesLast(Tank):
    fault = "aliased-observation"
    last = None

    def look(self):
        if self.t == 0 and self.last is not None:
            self.last[:] = 0
        self.last = super().look()
        return self.last


class ClipsInPlace(Tank):
    fault = "action-mutated"

    def step(self, action):
        if self.x[0] > 0.9:
            action[0] = min(action[0], 0)
        return super().step(action)


class PopsAction(Chat):
    fault = "action-mutated"

    def step(self, action):
        out = super().step(action)
        action.pop("say")
        return out


class Sparkles(Tank):
    fault = "render-changes-state"
    metadata: ClassVar = {"render_modes": ["rgb_array"], "render_fps": 4}

    def render(self):
        return self.np_random.integers(0, 255, (8, 8, 3), dtype=np.uint8)


class TextTicks(Drawn):
    fault = "render-changes-state"

    def render(self):
        if self.render_mode == "ansi":
            self.at = np.sort(self.at)
        return super().render()


class GrowingFrame(Drawn):
    fault = "render"

    def render(self):
        frame = super().render()
        return frame if self.render_mode == "ansi" else frame.repeat(1 + self.t // 50, axis=0)


class NoText(Drawn):
    fault = "render"

    def render(self):
        return None if self.render_mode == "ansi" else super().render()


class DeadEnd(Masked):
    fault = "mask-wrong"

    def action_masks(self):
        return super().action_masks() & (tuple(self.at) != (6, 0))


class ShortMask(Depot):
    fault = "mask-wrong"

    def step(self, action):
        *rest, info = super().step(action)
        return *rest, {**info, "action_mask": np.ones(3 if self.at[0] == 6 else 4, np.int8)}


class BonusNotLogged(Depot):
    fault = "components-mismatch"

    def step(self, action):
        *rest, info = super().step(action)
        return *rest, {**info, "reward_components": {"time": -0.01}}


class ClippedTotal(Tank):
    fault = "components-mismatch"

    def step(self, action):
        obs, reward, *rest, _ = super().step(action)
        parts = {"level": -(self.x[0] ** 2), "heat": -(self.x[1] ** 2)}
        return obs, max(reward, -1.5), *rest, {"reward_components": parts}


class TimeoutEnds(Chat):
    fault = "timeout-as-termination"

    def step(self, action):
        obs, reward, _, cut, info = super().step(action)
        return obs, reward, cut, False, info


class DeadHeater(Tank):
    fault = "dead-action"

    def step(self, action):
        return super().step(action * [1, 0])


class Pascals(Tank):
    fault = "observation-scale"

    def __init__(self):
        super().__init__()
        self.observation_space = spaces.Box(-1e5, 1e5, (3,), F)

    def look(self):
        return super().look() * np.array([1e5, 1, 1], F)


class CheapPit(Depot):
    fault = "quitting-pays"

    def step(self, action):
        obs, _, won, cut, info = super().step(action)
        return obs, -1.0, won or not self.at.any(), cut, info


class Checkpoint(Depot):
    fault = "reward-loop"

    def step(self, action):
        before = self.at.sum()
        obs, reward, *rest = super().step(action)
        return obs, reward + 0.2 * float(self.at.sum() > before), *rest


class CopiedBuffer(Tank):
    def __init__(self):
        super().__init__()
        self.buffer = np.zeros(3, F)

    def look(self):
        self.buffer[:] = super().look()
        return self.buffer.copy()


class RebuiltSpaces(Tank):
    def reset(self, *, seed=None, options=None):
        Tank.__init__(self)
        return super().reset(seed=seed)


class SlowStart(Depot):
    def __init__(self):
        time.sleep(1.2)
        super().__init__()


class TimedInfo(Tank):
    def step(self, action):
        *rest, info = super().step(action)
        self.calls = getattr(self, "calls", 0) + 1
        return *rest, {**info, "wall_time": time.time(), "lifetime_steps": self.calls}


class SharedCache(Depot):
    costs: ClassVar = {}

    def step(self, action):
        obs, reward, *rest = super().step(action)
        return obs, reward - self.costs.setdefault(tuple(self.at), self.at[0] / 100), *rest


class NumpyScalars(Tank):
    def step(self, action):
        obs, _, done, cut, _ = super().step(action)
        parts = {"level": F(-900 * self.x[0]), "heat": F(900 * self.x[1]), "tick": F(0.1)}
        info = {"reward_components": parts, "gap": float("nan")}
        return obs, sum(parts.values()), np.bool_(done), np.bool_(cut), info


class EmptyMaskAtEnd(Depot):
    def step(self, action):
        obs, reward, won, cut, info = super().step(action)
        mask = np.full(4, not (won or cut), np.int8)
        return obs, reward, won, cut, {**info, "action_mask": mask}


class AxisMasks(Depot):
    def __init__(self):
        super().__init__()
        self.action_space = spaces.MultiDiscrete([4, 3])

    def action_masks(self):
        return [True] * 4 + [True, self.t % 2 == 0, False]

    def step(self, action):
        if not self.action_masks()[4 + action[1]]:
            raise ValueError("masked action")
        return super().step(action[0])


class ObservedMask(Depot):
    def __init__(self):
        super().__init__()
        self.observation_space["action_mask"] = spaces.MultiBinary(4)
        self.action_space = spaces.Discrete(4, start=-1)

    def look(self):
        return {**super().look(), "action_mask": Masked.action_masks(self).astype(np.int8)}

    def step(self, action):
        if not Masked.action_masks(self)[action + 1]:
            raise ValueError("masked action")
        return super().step(action + 1)


class Graphs(Depot):
    def __init__(self):
        super().__init__()
        self.observation_space = spaces.Dict(
            graph=spaces.Graph(spaces.Box(0, 6, (1,), F), spaces.Discrete(2)),
            trail=spaces.Sequence(spaces.Box(0, 6, (2,), F), stack=True),
            either=spaces.OneOf((spaces.Discrete(7), spaces.Box(0, 6, (2,), F))),
        )

    def look(self):
        at = self.at.astype(F)
        return {
            "graph": spaces.GraphInstance(at[:, None].copy(), np.array([1]), np.array([[0, 1]])),
            "trail": np.tile(at, (1 + self.t % 3, 1)),
            "either": (1, at) if self.t % 2 else (0, int(at[0])),
        }


class Chatty(Tank):
    def step(self, action):
        if self.t % 30 == 0:
            print("level", self.x)
        return super().step(action)


class PrivateGenerator(Tank):
    def reset(self, *, seed=None, options=None):
        out = super().reset(seed=seed)
        self.gusts = random.Random(int(self.np_random.integers(2**31)))
        return out

    def step(self, action):
        return super().step(action * self.gusts.random())


class ObjectInInfo(Depot):
    def step(self, action):
        *rest, info = super().step(action)
        return *rest, {**info, "ticket": object(), "explain": lambda: "moved"}


class StrictOrder(Drawn):
    live = False

    def reset(self, *, seed=None, options=None):
        self.live = True
        return super().reset(seed=seed)

    def step(self, action):
        if not self.live or not self.action_space.contains(action):
            raise RuntimeError("illegal call")
        out = super().step(action)
        self.live = not (out[2] or out[3])
        return out
