"""The planner for a step that is a decision: it breeds plans, and races them in its head."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from backburn.wildfire.fleet import tasking
from backburn.wildfire.fleet.state import ATTACK, RECALL
from backburn.wildfire.policies.commander import Commander, require_own_play
from backburn.wildfire.policies.ensemble import Forecasts
from backburn.wildfire.policies.rehearsals import DISCRETION, Handicap, Rehearsals
from backburn.wildfire.policies.state import STANDING
from backburn.wildfire.task.command.menu import (
    ACTIONS,
    FIRES,
    MISSION_OF,
    PARTS,
    PLACE_OF,
    RECALL_ACTION,
)
from backburn.wildfire.task.futures import Future
from backburn.wildfire.task.incidents import Incidents, SavedState

_THINKINGS = 6  # in an episode, besides an early one and one at each new fire
# In each round there is a new future: so many new plans, and so many of the best so far.
_BREEDING = ((30, 0), (10, 16), (20, 12), (10, 12), (20, 10), (10, 10), (10, 10))
_ROUNDS = (*_BREEDING, *((0, best) for best in (10, 8, 6, 5, 4, 4, 3, 3, 3, 2, 2, 2, 2)))
_DOUBT = 1.0  # futures in which a plan is taken to have gained nothing, besides those it met


def _standing_orders() -> list[tuple[Any, float]]:
    """The actions that each allows, and how often it is tried: HOLD, whole missions, and so on."""
    actions, attacks = np.arange(ACTIONS), MISSION_OF == ATTACK
    return [
        (actions == 0, 3.0),
        *((mission == MISSION_OF, 3.0) for mission in range(RECALL)),
        *((attacks & (fire == PLACE_OF // PARTS), 1.5) for fire in range(FIRES)),
        *((attacks & (part == PLACE_OF % PARTS), 1.5) for part in range(PARTS)),
        *((actions == action, 0.4) for action in actions[1:RECALL_ACTION] if not attacks[action]),
    ]


_ALLOWS, _ODDS = map(np.array, zip(*_standing_orders(), strict=True))
_ORDERS = _ALLOWS @ (1 << np.arange(ACTIONS))


@dataclass
class _Thinking:
    """About one world."""

    generator: np.random.Generator
    plan: np.ndarray
    minute: int = 0
    thought_at: float = -math.inf
    new_fires: int = 0
    forecasts: Forecasts = field(default_factory=Forecasts)


@dataclass
class _Rival:
    actions: np.ndarray
    gain: float = 0.0  # $ against the present plan, summed over futures
    futures: int = 0

    @property
    def promise(self) -> float:
        return self.gain / (self.futures + _DOUBT)


class Strategist(Commander):
    """It sees the whole present, but must imagine the weather, embers and lightning to come."""

    def __init__(
        self, incidents: Incidents, batched: bool = False, handicap: Handicap | None = None
    ) -> None:
        super().__init__(incidents, batched)
        self._handicap = handicap or Handicap()
        self._rehearsals: Rehearsals | None = None
        self.reset()

    def reset(self, seed: int | None = None) -> None:
        self._thinking = [self._afresh(np.random.default_rng(each)) for each in self._seeds(seed)]

    def _afresh(self, generator: np.random.Generator) -> _Thinking:
        plan = np.zeros(len(self._incidents.unit_names), STANDING)
        plan["actions"] = DISCRETION
        return _Thinking(generator, plan)

    def _actions(self, observation: Any, info: Any) -> np.ndarray:
        require_own_play(self._incidents, observation, info)
        return self._in_view(np.array([self._choose(n) for n in range(len(self._thinking))]))

    def _choose(self, world: int) -> int:
        incidents, own = self._incidents, self._incidents.memory.own
        minute, new_fires = int(own["outcome"]["minute"][world]), own["fire"]["new_fires"][world]
        if minute < self._thinking[world].minute:  # a new incident, with no call to `reset`
            self._thinking[world] = self._afresh(self._thinking[world].generator)
        thinking = self._thinking[world]
        thinking.minute = minute
        thinking.forecasts.hear(own, world, remember=incidents.task.wind_forecast)
        if own["desk"]["asked"][world] < 0:
            return 0
        rehearsals = self._rehearsals = self._rehearsals or Rehearsals(incidents, self._handicap)
        saved = incidents.save(world)
        period = incidents.task.minutes / _THINKINGS
        # At first each forecast adds much to those before it.
        is_due = minute - thinking.thought_at >= period / (2 if thinking.thought_at < period else 1)
        if is_due or new_fires != thinking.new_fires:
            self._think(world, rehearsals, saved)
            thinking.thought_at, thinking.new_fires = minute, new_fires
        return rehearsals.action(saved, thinking.plan)

    def _futures(self, world: int) -> Iterator[Future | None]:
        thinking = self._thinking[world]
        draw, generator = (
            thinking.forecasts.skies(self._incidents.memory.own, world),
            thinking.generator,
        )
        while True:
            yield Future(generator.bit_generator.random_raw(), draw(generator))

    def _think(self, world: int, rehearsals: Rehearsals, saved: SavedState) -> None:
        thinking, choices = self._thinking[world], self._choices(world)
        present, generator = thinking.plan["actions"].copy(), thinking.generator
        rivals: list[_Rival] = []
        futures = self._futures(world)
        for children, survivors in _ROUNDS:
            rivals = [rival for rival in rivals[:survivors] if rival.gain > 0.0]
            parents = [present, *(rival.actions for rival in rivals)]
            known = {actions.tobytes() for actions in parents}
            for _ in range(children):
                actions = _bred(parents, present, choices, generator)
                if actions.tobytes() not in known:
                    known.add(actions.tobytes())
                    rivals.append(_Rival(actions))
            if not rivals:
                return
            plans = [_adopted(thinking.plan, rival.actions) for rival in rivals]
            usual, *losses = rehearsals.losses(saved, [thinking.plan, *plans], next(futures))
            for rival, loss in zip(rivals, losses, strict=True):
                rival.gain, rival.futures = rival.gain + usual - loss, rival.futures + 1
            rivals.sort(key=lambda rival: -rival.promise)
        if rivals[0].gain > 0.0:
            thinking.plan = _adopted(thinking.plan, rivals[0].actions)

    def _choices(self, world: int) -> np.ndarray:
        """For each unit, the odds of trying each standing order."""
        state = self._incidents.memory.world(world)
        exists = self._incidents.memory.own["places"][world][PLACE_OF] != 0
        exists &= ~np.isin(MISSION_OF, self._handicap.missions)
        odds = np.zeros((len(state.units), len(_ORDERS)))
        for row, unit in zip(odds, state.units, strict=True):
            if unit.asks or not tasking.is_busy(unit):
                able = exists & (state.resources[unit.kind].missions >> MISSION_OF.clip(0) & 1 > 0)
                row[:] = _ODDS * (_ALLOWS @ able)
                row[0] = _ODDS[0] * (not self._handicap.reserve)
        return odds


class Clairvoyant(Strategist):
    """The same, knowing the true weather, embers and lightning. It is a yardstick, and no bound."""

    def _futures(self, world: int) -> Iterator[Future | None]:
        return itertools.repeat(None)


def _adopted(plan: np.ndarray, actions: np.ndarray) -> np.ndarray:
    changed = plan.copy()
    changed["is_new"] |= actions != plan["actions"]
    changed["actions"] = actions
    return changed


def _bred(
    parents: list[np.ndarray], present: np.ndarray, odds: np.ndarray, generator: np.random.Generator
) -> np.ndarray:
    """A parent with another's changes, or with a new order for one unit or for several."""
    first, second = (parents[n] for n in generator.integers(len(parents), size=2))
    actions, free = first.copy(), np.flatnonzero(odds.any(axis=1))
    merged = np.where(second != present, second, first)
    if generator.random() < 0.4 and (merged != first).any() and (merged != second).any():
        return merged
    for unit in generator.choice(free, generator.integers(1, 3)) if len(free) else ():
        action = generator.choice(odds.shape[1], p=odds[unit] / odds[unit].sum())
        joining = (odds[:, action] > 0.0) & (
            generator.random(len(odds)) < generator.choice([0, 0.3, 0.8])
        )
        joining[unit] = True
        is_freed = actions[unit] != DISCRETION and generator.random() < 0.4
        actions[joining] = DISCRETION if is_freed else _ORDERS[action]
    return actions
