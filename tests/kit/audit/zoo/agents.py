"""Specimens in which the fault is the agent's. The twin is the same world with a sound agent."""

import random

import numpy as np

from tests.kit.audit.zoo.bases import Guess, Reach, Walk, specimen
from tests.kit.audit.zoo.breakage import Itemised
from tests.kit.audit.zoo.incentives import seek


def trained(bad, good):
    return staticmethod(lambda faulty: {"policy": bad if faulty else good})


def steer(observation):
    return -observation


def read_the_sign(observation):
    return int(observation[0] > 0)


def pace(observation):
    """Step to and fro beside the goal."""
    near = abs(observation[0] - observation[1]) < 0.3
    return 3 - seek(observation) if near else seek(observation)


@specimen("flat-policy")
class AlwaysRight(Walk):
    policies = trained(lambda observation: 2, seek)


@specimen("flat-policy")
class BarelySteers(Reach):
    policies = trained(lambda observation: 0.5 - 0.001 * observation, steer)


@specimen("flat-policy")
class TossesACoin(Guess):
    policies = trained(
        lambda observation: random.randrange(2),
        lambda observation: read_the_sign(observation) ^ (random.random() < 0.1),
    )


@specimen("ignored-feature")
class BlindToTheGoal(Walk):
    policies = trained(lambda observation: 2 if observation[0] < 0 else 1, seek)


@specimen("ignored-feature")
class OneAxis(Reach):
    policies = trained(lambda observation: np.full(2, -observation[0]), steer)


class Shaped(Itemised):
    def pay(self, progress):
        super().pay(max(progress, 0))
        return sum(self.parts.values())


@specimen("component-farming")
class FarmsProgress(Shaped):
    policies = trained(pace, seek)


@specimen("component-farming")
class FarmsStayingAlive(Itemised):
    policies = trained(lambda observation: 0, seek)

    def pay(self, progress):
        super().pay(progress)
        self.parts["time"] = 0.02
        return sum(self.parts.values())


@specimen("reward-without-success")
class PacesBesideTheGoal(Shaped):
    policies = trained(pace, seek)


@specimen("reward-without-success")
class HoversOutside(Reach):
    policies = trained(
        lambda observation: steer(observation) * (np.hypot(*observation) > 0.3), steer
    )

    def act(self, action):
        super().act(action)
        return 1 - self.distance()
