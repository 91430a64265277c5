"""Incidents in words: small ones in which all is given, and the most crowded that can be made."""

import json
import random

import gymnasium as gym
import numpy as np

from backburn.wildfire import Scenario, Structure, Weather
from backburn.wildfire.land.scenario import STANDARD_CLASSES
from tests.wildfire.incidents import GRASS, field, incident

WEST_WIND = Weather.steady(wind=4, wind_from=270)
COSTLY_LETTERS = ("𒀀𓀀🜁🯅", "鬱龘靐齉", "q7Xz_K9j", "ӜꙮѮ҂")  # that tokenizers split finely


def meadow(**arguments):
    """Fire at r15c8 on 30 × 40 cells of 30 m, running east."""
    usual = {"weather": WEST_WIND, "fleet": {"crew": 2, "engine": 1}, "minutes": 60}
    land = arguments.pop("land", None) or field(GRASS, (30, 40))
    return incident(land, (15, 8), actions="text", **usual | arguments)


def preset(name, **arguments):
    return gym.make(f"backburn/Wildfire-{name}-v0", actions="text", **arguments).unwrapped


def call(name, **arguments):
    return {"name": name, "arguments": arguments}


def turn(env, *calls):
    return env.step(json.dumps(calls))


def crowded_briefings(shape=(160, 1100), structures=3000, rounds=12, added=()):
    """64 units and a named town in a gale, with turns full of looks and of long, bad orders."""
    dice, classes = random.Random(0), (*STANDARD_CLASSES, *added)

    def gibberish():
        return "".join(dice.choices(dice.choice(COSTLY_LETTERS), k=60))

    top, left = shape[0] - 60, shape[1] - 100
    cells = np.random.default_rng(0).integers((top, left), shape, (structures, 2))
    scenario = Scenario(
        name=gibberish(),
        landscape=field(GRASS, shape),
        weather=Weather.steady(wind=8.5, wind_from=250),
        ignitions=[(top + 40, left + 5), (top + 12, left + 20)],
        structures=[Structure(tuple(cell), 1234.5, gibberish()) for cell in cells.tolist()],
        bases=[(top + n, left) for n in range(8)],
        fleet=dict(zip(classes, map(len, np.array_split(range(64), len(classes))), strict=True)),
        task={"classes": dict(added)},
        minutes=10_000,
    )
    env = gym.make("backburn/Wildfire-v0", scenario=scenario, actions="text").unwrapped
    yield env.reset(seed=0)[0]
    for number in range(rounds):
        targets = ["head", "left", "right", "heel", "ahead", "structure", f"S{number + 1000}"]
        orders = [
            call("dispatch", unit=dice.choice(classes), target=dice.choice(targets))
            for _ in range(10)
        ]
        looks = [call("inspect", target=dice.choice([*targets, "crew"])) for _ in range(5)]
        bad = [
            call(gibberish()[:40]),
            call("dispatch", unit=gibberish()[:40], mission="attack", target="head"),
            call("dispatch", unit="crew", mission=gibberish()[:40], target="head"),
            call("inspect", target=gibberish()[:40]),
        ]
        calls = [*orders, *looks, *bad, call("forecast"), call("wait", minutes=1)]
        yield turn(env, *calls)[0]
        yield turn(env, *orders[:1])[0]
