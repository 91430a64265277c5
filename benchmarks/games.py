"""One episode of a v1 id under a named policy, for `benchmarks.command`."""

import logging
import warnings
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np

from backburn.kit.core.seeds import evaluation_seed, policy_seed
from backburn.wildfire import Landscape
from backburn.wildfire.fleet.state import BURN_OUT, CUT_LINE
from backburn.wildfire.land.scenario import STANDARD_CLASSES
from backburn.wildfire.policies.blind import CASES, Blind
from backburn.wildfire.policies.rehearsals import COMMAND, Handicap, Rehearsals
from backburn.wildfire.policies.strategist import Clairvoyant, Strategist
from backburn.wildfire.task.state import REST, STEP
from backburn.wildfire.task.step import BY_DECISIONS

OPENING = 15  # min
SPITES = (0, 0.9)
LANDSCAPES = ("salmon.lcp", "bitterroot.tif", "worcester")
COARSE = ", coarse"  # after a landscape's name: with cells three times as wide


class Greedy(Rehearsals):
    """It judges a plan by the rewards that its steps pay, plus `spite` times the loss."""

    spite = 0.0

    def _play(self, saved: Any, plans: Any, future: Any) -> np.ndarray:
        self._load(saved, plans, future)
        count, own, addresses = len(plans), self._batch.own, self._batch.addresses
        commands, earned = own["command"]["kind"][:count], np.zeros(count)
        commands[:] = STEP
        COMMAND.run(addresses, 0, count)
        while (paid := commands != REST).any():
            BY_DECISIONS.run(addresses, 0, count)
            earned += paid * own["outcome"]["reward"][:count]
            COMMAND.run(addresses, 0, count)
        rules = self._batch.shared["rules"][0]
        dollars = earned * rules.map_dollars / rules.weights[0]
        return dollars - self.spite * own["outcome"]["loss"][:count]


def _seer(env: Any, spite: float) -> Clairvoyant:
    policy = Clairvoyant(env._incidents)
    policy._rehearsals = Greedy(env._incidents, Handicap())
    policy._rehearsals.spite = spite
    return policy


def _handicapped(**lacks: Any) -> Callable[[Any], Any]:
    return lambda env: Strategist(env._incidents, handicap=Handicap(**lacks))


_TO_THE_HEAD = {case: [["attack head"] if "base" in case else []] for case in CASES}
POLICIES: dict[str, Callable[[Any], Any]] = {
    "all to the head": lambda env: Blind(env._incidents, table=_TO_THE_HEAD),
    **{f"seer, spite {spite}": partial(_seer, spite=spite) for spite in SPITES},
    # The planner without each of these. So too "the forecast", and each class.
    "indirect line": _handicapped(missions=(CUT_LINE,)),
    "burning out": _handicapped(missions=(BURN_OUT,)),
    "line and burning out": _handicapped(missions=(CUT_LINE, BURN_OUT)),
    "redirection and recall": _handicapped(redirection=True),
    "leaving a unit at base": _handicapped(reserve=True),
}


class Game(NamedTuple):
    world: str
    policy: str
    shared: str
    seed: int

    def __call__(self, number: int) -> list[float]:
        """Dollars spared and at stake, units overrun and called out, the return and its error.

        For the planner, last are the dollars spared if `blind` takes over after 15 minutes.
        """
        env, policy = _opened(self)
        seed = evaluation_seed(self.seed, number)
        observation, info = env.reset(seed=seed)
        policy.reset(policy_seed(seed))
        state = env._incidents.memory.of(0)
        shaping, earned, ended = -env.task.weights.pressure * state["episode"].potential, 0.0, False
        opening = None
        while not ended:
            if self.policy == "planner" and opening is None and info["minute"] >= OPENING:
                opening = env.clone_state()
            observation, reward, terminated, truncated, info = env.step(policy(observation, info))
            earned, ended = earned + reward, terminated or truncated
        score, fleet = env.score(), state["fleet"]
        due = shaping + env.task.weights.land * score.loss / state["rules"].map_dollars
        found = score.numerator, score.denominator, int(fleet.overruns), int(fleet.call_outs)
        row = [*found, earned, earned - due]
        if self.policy == "planner":
            row.append(_finished_blind(env, opening) if opening else score.numerator)
        return list(map(float, row))


def _finished_blind(env: Any, opening: Any) -> float:
    (observation, info), policy, ended = env.restore_state(opening), env.make_policy("blind"), False
    while not ended:
        observation, _, terminated, truncated, info = env.step(policy(observation, info))
        ended = terminated or truncated
    return env.score().numerator


@cache
def _opened(game: Game) -> tuple[Any, Any]:
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")
    name, given = f"backburn/Wildfire-{game.world}-v1", {}
    if (file := game.world.removesuffix(COARSE)) in LANDSCAPES:
        land = Landscape.read(Path(game.shared, "landscapes", file))
        land = land.coarsen(3 if game.world.endswith(COARSE) else 1)
        name, given = "backburn/Wildfire-v1", {"landscape": land}
    policy = game.policy
    if policy in (*STANDARD_CLASSES, "the forecast"):
        lacking = {"classes": {policy: {"count": 0}}}
        given["task"] = {"wind_forecast": False} if policy == "the forecast" else lacking
        policy = "planner"
    env: Any = gym.make(name, observation="features", **given).unwrapped
    return env, POLICIES[policy](env) if policy in POLICIES else env.make_policy(policy)
