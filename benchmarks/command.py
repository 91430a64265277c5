"""The tables of docs/command-results.md: does command matter in version 1?

python -m benchmarks.command [gaps] [worth] [land] [--scale 1] [--shared DIR] [--out DIR]

Each episode is kept in --out, and one that is there is not played again. `--scale` multiplies the
numbers of incidents.
"""

import argparse
import json
import logging
import warnings
from collections.abc import Callable
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np

from backburn.kit.evaluate.seeds import evaluation_seed, policy_seed
from backburn.kit.workers import spread
from backburn.wildfire.fleet.state import BURN_OUT, CUT_LINE
from backburn.wildfire.policies.blind import CASES, Blind
from backburn.wildfire.policies.rehearsals import Handicap
from backburn.wildfire.policies.strategist import Strategist
from benchmarks.commanders import table

INCIDENTS = {"Easy": 500, "Medium": 500, "Hard": 500, "Large": 200, "Outbreak": 500}
LANDSCAPES = ("salmon.lcp", "bitterroot.tif", "worcester")
ON_LAND, PLANNED_ON_LAND = 100, 20


class Opening:
    """The planner's first 15 minutes, and then `blind`."""

    def __init__(self, env: Any) -> None:
        self._policies = env.make_policy("planner"), env.make_policy("blind")

    def reset(self, seed: int) -> None:
        for policy in self._policies:
            policy.reset(seed)

    def __call__(self, observation: Any, info: dict[str, Any]) -> int:
        return self._policies[info["minute"] >= 15](observation, info)


def _handicapped(**lacks: Any) -> Callable[[Any], Any]:
    return lambda env: Strategist(env._incidents, handicap=Handicap(**lacks))


_TO_THE_HEAD = {case: [["attack head"] if "base" in case else []] for case in CASES}
POLICIES: dict[str, Callable[[Any], Any]] = {
    "all to the head": lambda env: Blind(env._incidents, table=_TO_THE_HEAD),
    "planner, then blind": Opening,
    "indirect line": _handicapped(missions=(CUT_LINE,)),
    "burning out": _handicapped(missions=(BURN_OUT,)),
    "redirection and recall": _handicapped(redirection=True),
    "leaving a unit at base": _handicapped(reserve=True),
}
# What the planner does without: the preset, and how many incidents.
WORTH = {
    "the forecast": ("Hard", 150),
    "indirect line": ("Large", 60),
    "burning out": ("Large", 60),
    "redirection and recall": ("Hard", 100),
    "leaving a unit at base": ("Easy", 150),
    "crew": ("Hard", 100),
    "engine": ("Hard", 100),
    "helicopter": ("Hard", 100),
    "tanker": ("Hard", 100),
    "dozer": ("Hard", 100),
    "smokejumpers": ("Outbreak", 100),
}


class Game(NamedTuple):
    world: str
    policy: str
    shared: str

    def __call__(self, number: int) -> list[float]:
        """Dollars spared and at stake, units overrun and called out, and reward unaccounted for."""
        env, policy = _opened(self)
        seed = evaluation_seed(0, number)
        observation, info = env.reset(seed=seed)
        policy.reset(policy_seed(seed))
        state = env._incidents.memory.of(0)
        earned, ended = env.task.weights.pressure * state["episode"].potential, False
        while not ended:
            observation, reward, terminated, truncated, info = env.step(policy(observation, info))
            earned, ended = earned + reward, terminated or truncated
        score, fleet = env.score(), state["fleet"]
        due = env.task.weights.land * score.loss / state["rules"].map_dollars
        found = score.numerator, score.denominator, fleet.overruns, fleet.call_outs, earned - due
        return list(map(float, found))


@cache
def _opened(game: Game) -> tuple[Any, Any]:
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")
    name, given = f"backburn/Wildfire-{game.world}-v1", {}
    if game.world in LANDSCAPES:
        name, given = (
            "backburn/Wildfire-v1",
            {"landscape": Path(game.shared, "landscapes", game.world)},
        )
    policy = game.policy
    if policy in WORTH.keys() - POLICIES.keys():
        lacking = {"classes": {policy: {"count": 0}}}
        given["task"] = {"wind_forecast": False} if policy == "the forecast" else lacking
        policy = "planner"
    env: Any = gym.make(name, observation="features", **given).unwrapped
    return env, POLICIES[policy](env) if policy in POLICIES else env.make_policy(policy)


class Results:
    def __init__(self, options: argparse.Namespace) -> None:
        self._options = options

    def __call__(self, world: str, policy: str, incidents: int) -> np.ndarray:
        """A row for each measure of a `Game`, and a column for each incident."""
        count, path = round(incidents * self._options.scale), self._options.out / world / policy
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a+", encoding="utf-8") as file:
            file.seek(0)
            rows = list(map(json.loads, file))
            game = Game(world, policy, str(self._options.shared))
            with closing(spread(game, range(len(rows), count), workers=None)) as played:
                for row in played:
                    rows.append(row)
                    print(json.dumps(row), file=file, flush=True)
        return np.transpose(rows[:count])


def scored(results: np.ndarray, rival: np.ndarray | None = None) -> str:
    """The score, or the lead over a rival on the same incidents, with a 95% bootstrap interval."""
    spared, at_stake = results[0] - (0 if rival is None else rival[0]), results[1]
    drawn = np.random.default_rng(0).integers(len(spared), size=(2000, len(spared)))
    low, high = np.quantile(spared[drawn].sum(1) / at_stake[drawn].sum(1), (0.025, 0.975))
    return f"{spared.sum() / at_stake.sum():.3f} ({low:.3f} to {high:.3f})".replace("-", "−")


def gaps(results: Results) -> None:
    names = ("all to the head", "blind", "doctrine", "planner, then blind", "planner")
    played = {p: [results(world, p, count) for world, count in INCIDENTS.items()] for p in names}
    table("score", INCIDENTS, {name: list(map(scored, row)) for name, row in played.items()})
    pairs = (("doctrine", "blind"), ("planner", "blind"), ("planner", "planner, then blind"))
    leads = {f"{a} − {b}": list(map(scored, played[a], played[b])) for a, b in pairs}
    table("paired", INCIDENTS, leads)
    shares = {f"{p}: loses a unit": [r[2] > 0 for r in played[p]] for p in (*names[:3], names[-1])}
    shares["planner: calls out two or fewer"] = [r[3] <= 2 for r in played["planner"]]
    table("incidents", INCIDENTS, {k: [f"{m.mean():.1%}" for m in v] for k, v in shares.items()})
    astray = max(np.abs(each[4]).max() for row in played.values() for each in row)
    print(f"The return is never further than {astray:.0e} from what the loss comes to.\n")


def worth(results: Results) -> None:
    rows = {}
    for lacking, (world, count) in WORTH.items():
        whole, without = (results(world, policy, count) for policy in ("planner", lacking))
        rows[lacking] = [world, str(whole.shape[1]), scored(whole, without)]
    table("without", ("on", "incidents", "the planner loses"), rows)


def land(results: Results) -> None:
    usual = [results(world, "doctrine", ON_LAND) for world in LANDSCAPES]
    planned = [results(world, "planner", PLANNED_ON_LAND) for world in LANDSCAPES]
    few = planned[0].shape[1]
    rows = {
        "doctrine": list(map(scored, usual)),
        "it loses a unit": [f"{(each[2] > 0).mean():.0%}" for each in usual],
        "it scores below −0.02": [f"{(each[0] < -0.02 * each[1]).mean():.0%}" for each in usual],
        f"doctrine, on the first {few}": [scored(each[:, :few]) for each in usual],
        f"planner, on the first {few}": list(map(scored, planned)),
    }
    table(f"{usual[0].shape[1]} incidents", (f"`{name}`" for name in LANDSCAPES), rows)


def main() -> None:
    parts = {part.__name__: part for part in (gaps, worth, land)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--scale", type=float, default=1.0)
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("--out", type=Path, default=Path("out/command"))
    options = parser.parse_args()
    for name in options.parts:
        parts[name](Results(options))


if __name__ == "__main__":
    main()
