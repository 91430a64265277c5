"""One fire with a person in command. It knows nothing of windows."""

import copy
import math
from dataclasses import dataclass
from typing import Any

from backburn.kit.evaluate.seeds import policy_seed
from backburn.wildfire.env import WildfireEnv
from backburn.wildfire.fleet.orders import NO_ORDER, Order
from backburn.wildfire.fleet.resources import missions_of
from backburn.wildfire.fleet.state import MISSION_NAMES, PHASE_NAMES, READY, RECALL
from backburn.wildfire.land.landscape import Cell
from backburn.wildfire.land.state import INSIDE
from backburn.wildfire.task.features import WIND_UNIT
from backburn.wildfire.task.incidents import Incidents
from backburn.wildfire.task.score import Score
from backburn.wildfire.view import captions


@dataclass(frozen=True)
class Result:
    score: Score
    incidents: Incidents  # as the episode left it


class Game:
    def __init__(self, env: WildfireEnv, seed: int) -> None:
        self.env, self.seed, self.incidents = env, seed, env._incidents
        self.observation, self.info = env.reset(seed=seed)
        self.labels = captions.unit_labels(env.unit_names)
        self.news: list[tuple[int, str]] = []  # the minute, and what happened
        self.ended = False

    @property
    def minute(self) -> int:
        return self.info["minute"]

    def order(self, unit: int, mission: int, cell: Cell) -> Order:
        return Order(unit, mission, (cell[0] + 1) * (self.incidents.shape[1] + 2) + cell[1] + 1)

    def give(self, order: Order) -> None:
        """One step of the environment, as any agent's order or "wait" is."""
        before = self.incidents.memory.own["units"]["phase"][0].copy()
        self.incidents.give(0, order)
        self.observation, _, terminated, truncated, self.info = self.env._advance()
        self.ended = terminated or truncated
        back = (self.incidents.memory.own["units"]["phase"][0] == READY) & (before != READY)
        news = [f"{self.labels[unit]} is ready" for unit in back.nonzero()[0]]
        news += [words for name, words in captions.NEWS.items() if self.info["events"].get(name)]
        self.news += [(self.minute, words) for words in news]

    def refusal(self, order: Order) -> str | None:
        """Why the world would refuse an order, or None if it would not."""
        if order.unit < 0:
            return None
        mapped = self.incidents.memory.of(0)["ground"]["flags"][order.target] & INSIDE
        astray = None if mapped or order.mission == RECALL else "That is outside the mapped land"
        return self.why_not(order.unit, order.mission) or astray

    def why_not(self, unit: int, mission: int) -> str | None:
        """Why a unit cannot take a mission now, wherever it is."""
        state, label = self.incidents.memory.of(0), self.labels[unit]
        phase, kind = PHASE_NAMES[state["units"][unit].phase], state["units"][unit].kind
        if phase == "lost":
            return f"{label} was overrun, and is out of the fight"
        if mission == RECALL:
            home = {"ready": "is at its base", "return": "is on its way home"}.get(phase)
            return home and f"{label} {home} already"
        if phase == "return":
            return f"{label} is on its way home, and can be sent once it is ready"
        if phase != "ready":
            return f"{label} is {captions.DOING[phase]}; recall it first"
        if state["air"].wind > (most := state["resources"][kind].strongest_wind):
            return f"{label} is grounded in a wind of over {3.6 * most:.0f} km/h"
        missions = missions_of(self.env.task.classes[self.env.unit_names[unit]])
        if mission not in missions:
            known = " or ".join(MISSION_NAMES[each] for each in missions if each != RECALL)
            return f'{label} has no "{MISSION_NAMES[mission]}" mission; it has {known}'
        return None

    def forecast(self, lead: int) -> str:
        """The wind that agents are told to expect, errors and all."""
        seen = self.observation
        vector = seen["features"] if isinstance(seen, dict) else seen
        sine, cosine, speed = (
            float(vector[self.env.feature_names.index(f"forecast_{lead}_wind_{part}")])
            for part in ("sin", "cos", "speed")
        )
        return captions.wind_of(speed * WIND_UNIT, math.degrees(math.atan2(sine, cosine)))

    def fork(self) -> "Game":
        """A copy that another thread may think about or play on. The land is shared."""
        other, env = copy.copy(self), self.env._unseen_copy()
        other.env, other.incidents, other.news = env, env._incidents, []
        return other

    def advice(self, adviser: str) -> Order:
        policy = self.env.make_policy(adviser)
        policy.reset(policy_seed(self.seed))
        return self._order_from(policy)

    def result(self) -> Result:
        return Result(self.env.score(), self.incidents)

    def result_of(self, name: str) -> Result:
        """Of a built-in commander on the same fire."""
        game = Game(self.fork().env, self.seed)
        policy = game.env.make_policy(name)
        policy.reset(policy_seed(self.seed))
        while not game.ended:
            game.give(game._order_from(policy))
        return game.result()

    def _order_from(self, policy: Any) -> Order:
        order = self.incidents.order_for(0, policy(self.observation, self.info))
        return order if order.unit >= 0 else NO_ORDER
