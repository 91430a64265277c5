"""Specimens whose reward is badly designed."""

from gymnasium import spaces

from tests.kit.audit.zoo.bases import Grid, Guess, Reach, Walk, specimen
from tests.kit.audit.zoo.breakage import Itemised


def seek(observation):
    return 2 if observation[0] < observation[1] else 1


def flee(observation):
    return 3 - seek(observation)


@specimen("reward-ignores-action")
class PaysForTheContext(Guess):
    def pay(self, action):
        return self.context[0] if self.faulty else super().pay(action)


@specimen("reward-ignores-action")
class ComparesWithText(Guess):
    def pay(self, action):
        return super().pay(str(action) if self.faulty else action)


@specimen("reward-ignores-action")
class WrongSign(Walk):
    @staticmethod
    def policies(faulty):
        return {"good": seek, "bad": flee}

    def pay(self, progress):
        return super().pay(progress) * (-1 if self.faulty else 1)


@specimen("reward-sparse")
class Pinpoint(Reach):
    def act(self, action):
        reward = super().act(action)
        return float(self.won()) if self.faulty else reward

    def won(self):
        return self.distance() < 0.01


@specimen("reward-sparse")
class LongCorridor(Walk):
    def start(self):
        self.x, self.goal = int(self.np_random.integers(2)), 10

    def move(self, action):
        return (-1, -1, 1)[action]

    def pay(self, progress):
        return self.won() - 0.01 if self.faulty else super().pay(progress)

    limit = 14


@specimen("reward-sparse")
class Jackpot(Guess):
    def act(self, action):
        reward = super().act(action)
        return float(reward > 1.7) if self.faulty else reward


@specimen("reward-scale")
class Dollars(Guess):
    def pay(self, action):
        return super().pay(action) * (20_000 if self.faulty else 1)


@specimen("reward-scale")
class HugePrize(Grid):
    def pay(self, progress):
        return super().pay(progress) + self.won() * (1e6 if self.faulty else 9)


@specimen("reward-scale")
class Drowned(Itemised):
    def pay(self, progress):
        super().pay(progress)
        self.parts["time"] = -20.0 if self.faulty else -0.02
        return sum(self.parts.values())


@specimen("idle-pays")
class AliveBonus(Walk):
    def act(self, action):
        return super().act(action) + 0.2 * self.faulty - 0.05 * (action > 0)


@specimen("idle-pays")
class EfficiencyBonus(Reach):
    def act(self, action):
        return super().act(action) + 0.5 * self.faulty - 0.3 * float(abs(action).sum())


@specimen("idle-pays")
class SafeInterest(Guess):
    def actions(self):
        return spaces.Discrete(3)

    def pay(self, action):
        return (1.5 if self.faulty else 0.1) if action == 2 else super().pay(action)


@specimen("quitting-pays")
class CheapLava(Grid):
    def lost(self):
        return self.row == 0 and self.column == 3

    def pay(self, progress):
        return -1.0 - (0 if self.faulty else 50) * self.lost()

    def start(self):
        self.row, self.column = 0, int(self.np_random.integers(3))


@specimen("quitting-pays")
class GiveUpButton(Guess):
    """Nothing in info says that giving up is a failure."""

    def actions(self):
        return spaces.Discrete(3)

    def start(self):
        super().start()
        self.gave_up = False

    def pay(self, action):
        self.gave_up = action == 2
        return (-1.0 if self.faulty else -80.0) if self.gave_up else super().pay(action) - 2

    def lost(self):
        return self.gave_up

    def info(self):
        return {}


@specimen("quitting-pays")
class CrashIsCheap(Reach):
    def lost(self):
        return abs(self.at).max() >= 1

    def act(self, action):
        super().act(action)
        return -1.0 - self.lost() * (2 if self.faulty else 100)

    def won(self):
        return False

    def info(self):
        return {"crashed": bool(self.lost())}


@specimen("reward-loop")
class PaidOnlyForwards(Walk):
    def pay(self, progress):
        return super().pay(max(progress, 0) * 2 if self.faulty else progress)


@specimen("reward-loop")
class CheckpointRespawns(Grid):
    def start(self):
        super().start()
        self.taken = False

    def pay(self, progress):
        there = progress != 0 and (self.row, self.column) == (1, 3) and not self.taken
        self.taken |= there and not self.faulty
        return 0.5 * there + self.won()


@specimen("reward-loop")
class PickUpAndDrop(Walk):
    def observations(self):
        return spaces.MultiDiscrete([11, 11, 2, self.limit + 1])

    def start(self):
        super().start()
        self.holding = 0

    def act(self, action):
        self.holding ^= int(action == 0)
        handling = 0.3 if self.holding else 0.0 if self.faulty else -0.3
        return super().act(action) + handling * (action == 0)

    def observe(self):
        return self.observation_space.nvec * 0 + [self.x, self.goal, self.holding, self.t]
