"""One fire with a person in command. It knows nothing of windows."""

import copy
import math
from dataclasses import dataclass
from typing import Any

from backburn.kit.core.seeds import policy_seed
from backburn.wildfire.env import WildfireEnv
from backburn.wildfire.fleet.duty import ALARM_MARGIN
from backburn.wildfire.fleet.orders import NO_ORDER, Order
from backburn.wildfire.fleet.resources import missions_of
from backburn.wildfire.fleet.state import (
    ATTACK,
    AVAILABLE,
    MISSION_NAMES,
    PHASE_NAMES,
    READY,
    RECALL,
    REPORTS,
)
from backburn.wildfire.fleet.tasking import REFUSALS, objection
from backburn.wildfire.land.landscape import Cell
from backburn.wildfire.land.state import INSIDE
from backburn.wildfire.task.command.forecast import LEAD_MINUTES
from backburn.wildfire.task.enquiry import prospect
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
        units = self.incidents.memory.own["units"][0]
        before, said = units["phase"].copy(), units["report"].copy()
        self.incidents.give(0, order)
        self.observation, _, terminated, truncated, self.info = self.env._advance()
        self.ended = terminated or truncated
        back = (units["phase"] == READY) & (before != READY)
        news = [f"{self.labels[unit]} is ready" for unit in back.nonzero()[0]]
        for unit in ((units["report"] != said) & (units["report"] > AVAILABLE)).nonzero()[0]:
            news.append(f"{self.labels[unit]} {captions.SAYS[REPORTS[units['report'][unit] - 1]]}")
        news += [words for name, words in captions.NEWS.items() if self.info["events"].get(name)]
        self.news += [(self.minute, words) for words in news]

    def refusal(self, order: Order) -> str | None:
        """Why the world would refuse an order, or None if it would not."""
        if order.unit < 0:
            return None
        if self.env.task.decisions:
            return self._worded(order.unit, prospect(self.incidents, 0, order).refusal)
        mapped = self.incidents.memory.of(0)["ground"]["flags"][order.target] & INSIDE
        astray = None if mapped or order.mission == RECALL else "That is outside the mapped land"
        return self.why_not(order.unit, order.mission) or astray

    def why_not(self, unit: int, mission: int) -> str | None:
        """Why a unit cannot take a mission now, wherever it is."""
        if self.env.task.decisions:
            world = self.incidents.memory.world(0)
            return self._worded(unit, REFUSALS[objection(world, world.units[unit], mission)])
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

    def _worded(self, unit: int, cause: str) -> str | None:
        return f"{self.labels[unit]}: {cause}" if cause else None

    def can_send(self, unit: int) -> bool:
        """Whether it is ready, or can be redirected."""
        if self.env.task.decisions:
            return self.why_not(unit, ATTACK) is None
        return bool(self.incidents.memory.own["units"]["phase"][0, unit] == READY)

    def prospect(self, order: Order) -> tuple[str, bool]:
        """Words for what an order would come to, and whether they are a warning."""
        refusal, job = prospect(self.incidents, 0, order)
        if refusal:
            return refusal, True
        away = job.arrival - self.incidents.memory.own["fire"]["now"][0]
        margin = f", then {captions.margin(job.margin)}" if math.isfinite(job.margin) else ""
        return f"there in {max(away, 1):.0f} min{margin}", bool(job.margin < ALARM_MARGIN)

    def forecast(self, lead: int) -> str:
        """The wind that agents are told to expect, errors and all."""
        if self.env.task.decisions:
            told = self.incidents.memory.own["forecast"][0, 1 + LEAD_MINUTES.index(lead)]
            return captions.wind_of(float(told.wind), math.degrees(told.wind_from))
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
        if not self.env.task.decisions:
            return self._order_from(policy)
        self._ask_about_everyone()
        minute = self.minute
        while self.minute == minute and not self.ended:
            if (order := self._order_from(policy)) != NO_ORDER:
                return order
            self._step(0)
        return NO_ORDER

    def _ask_about_everyone(self) -> None:
        """On a fork. The player can give any unit an order, and so may the adviser."""
        own = self.incidents.memory.own
        own["units"]["asks"], own["desk"]["asked"] = True, NO_ORDER.unit
        self._step(0)

    def _step(self, action: Any) -> None:
        self.incidents.memory.own["action"][0] = action
        self.observation, _, terminated, truncated, self.info = self.env._advance()
        self.ended = terminated or truncated

    def result(self) -> Result:
        return Result(self.env.score(), self.incidents)

    def result_of(self, name: str) -> Result:
        """Of a built-in commander on the same fire."""
        game = Game(self.fork().env, self.seed)
        policy = game.env.make_policy(name)
        policy.reset(policy_seed(self.seed))
        while not game.ended:
            game._step(policy(game.observation, game.info))
        return game.result()

    def _order_from(self, policy: Any) -> Order:
        order = self.incidents.order_for(0, policy(self.observation, self.info))
        return order if order.unit >= 0 else NO_ORDER
