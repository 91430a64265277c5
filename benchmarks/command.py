"""The tables of docs/results/command.md: does command matter in version 1?

python -m benchmarks.command [rules] [learning] [planning] [worth] [land] [attack] [--seed 0]

`rules` and `learning` take minutes, and the others hours. Each episode is kept in --out, and one
that is there is not played again: empty it after a change. `--scale` multiplies the numbers of
incidents. Tune with another `--seed`, so that the page's incidents stay unseen.
"""

import argparse
import json
from contextlib import closing
from pathlib import Path

import numpy as np

from backburn.kit.core.workers import spread
from benchmarks.commanders import table
from benchmarks.games import COARSE, LANDSCAPES, SPITES, Game

INCIDENTS = {"Easy": 200, "Medium": 200, "Hard": 500, "Large": 200, "Outbreak": 500}
ON_LAND, PLANNED_ON_LAND = 100, 20
PLANNED_LAND = "bitterroot.tif" + COARSE  # on its own cells, one incident can take 20 minutes
TO_PRICE_LOSSES = 5000  # incidents of Hard, as one lost unit moves a score on 500 by 0.017
ATTACKED = 100  # incidents of Easy and of Hard

# What the planner does without, and on how many incidents of which presets.
WORTH = {
    "the forecast": {"Large": 40, "Hard": 100},
    "indirect line": {"Large": 80, "Hard": 100},
    "burning out": {"Large": 100, "Hard": 100},
    "line and burning out": {"Large": 60},
    "redirection and recall": {"Hard": 500, "Medium": 60},
    "leaving a unit at base": {"Easy": 40},
    "crew": {"Large": 120, "Medium": 60, "Hard": 30, "Easy": 80},
    "engine": {"Outbreak": 80, "Easy": 200, "Medium": 80, "Hard": 400},
    "helicopter": {"Outbreak": 60, "Medium": 60, "Easy": 80},
    "tanker": {"Outbreak": 30},
    "dozer": {"Large": 40, "Medium": 120},
    "smokejumpers": {"Outbreak": 50},
}


class Results:
    def __init__(self, options: argparse.Namespace) -> None:
        self._options = options

    def __call__(self, world: str, policy: str, incidents: int) -> np.ndarray:
        """A row for each measure of a `Game`, and a column for each incident."""
        options, count = self._options, round(incidents * self._options.scale)
        path = options.out / str(options.seed) / world / policy
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a+", encoding="utf-8") as file:
            file.seek(0)
            rows = list(map(json.loads, file))
            game = Game(world, policy, str(options.shared), options.seed)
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


def _on_presets(results: Results, policy: str) -> list[np.ndarray]:
    return [results(world, policy, count) for world, count in INCIDENTS.items()]


def _losing_a_unit(played: list[np.ndarray]) -> list[str]:
    return [f"{(each[2] > 0).mean():.1%}" for each in played]


def rules(results: Results) -> None:
    played = {p: _on_presets(results, p) for p in ("all to the head", "blind", "doctrine")}
    rows = {name: list(map(scored, row)) for name, row in played.items()}
    rows["doctrine − blind"] = list(map(scored, played["doctrine"], played["blind"]))
    table("score", INCIDENTS, rows)
    table("loses a unit", INCIDENTS, {name: _losing_a_unit(row) for name, row in played.items()})
    astray = max(np.abs(each[5]).max() for row in played.values() for each in row)
    print(f"The return is never further than {astray:.0e} from what the loss comes to.\n")


def learning(results: Results) -> None:
    for worlds in (INCIDENTS, {"Hard": TO_PRICE_LOSSES}, dict.fromkeys(LANDSCAPES, ON_LAND)):
        learned, usual = (
            [results(world, policy, count) for world, count in worlds.items()]
            for policy in ("learned", "doctrine")
        )
        rows = {"score": list(map(scored, learned))}
        rows["lead over doctrine"] = list(map(scored, learned, usual))
        table("`learned`", worlds, rows | {"loses a unit": _losing_a_unit(learned)})


def planning(results: Results) -> None:
    planned = _on_presets(results, "planner")
    rivals = {name: _on_presets(results, name) for name in ("doctrine", "blind")}
    rivals["its first 15 minutes, then blind"] = [each[[6, 1]] for each in planned]
    rows = {"score": list(map(scored, planned))}
    rows |= {f"lead over {name}": list(map(scored, planned, row)) for name, row in rivals.items()}
    rows["loses a unit"] = _losing_a_unit(planned)
    rows["calls out two or fewer"] = [f"{(each[3] <= 2).mean():.0%}" for each in planned]
    table("planner", INCIDENTS, rows)


def worth(results: Results) -> None:
    rows = {}
    for lacking, worlds in WORTH.items():
        said = [
            f"{world}, {count}: "
            + scored(*(results(world, policy, count) for policy in ("planner", lacking)))
            for world, count in worlds.items()
        ]
        rows[lacking] = [said[0], "; ".join(said[1:])]
    table("without", ("id, incidents: the planner loses", "on the other ids tried"), rows)


def land(results: Results) -> None:
    usual = [results(world, "doctrine", ON_LAND) for world in LANDSCAPES]
    rows = {
        "doctrine": list(map(scored, usual)),
        "it loses a unit": [f"{(each[2] > 0).mean():.0%}" for each in usual],
        "it scores below −0.02": [f"{(each[0] < -0.02 * each[1]).mean():.0%}" for each in usual],
    }
    table(f"{usual[0].shape[1]} incidents", (f"`{name}`" for name in LANDSCAPES), rows)
    both = {p: [scored(results(PLANNED_LAND, p, PLANNED_ON_LAND))] for p in ("doctrine", "planner")}
    table(PLANNED_LAND, ["score"], both)


def attack(results: Results) -> None:
    rows = {}
    for world in ("Easy", "Hard"):
        usual = results(world, "doctrine", ATTACKED)
        for policy in ("doctrine", "oracle", *(f"seer, spite {spite}" for spite in SPITES)):
            played = results(world, policy, ATTACKED)
            farmed = (played[4] > usual[4] + 1e-6) & (played[0] < usual[0])
            earned = f"{played[4].mean():.3f}".replace("-", "−")
            rows[f"{world}: {policy}"] = [earned, scored(played), f"{farmed.mean():.0%}"]
    table(f"{usual.shape[1]} incidents", ("return", "score", "farmed"), rows)


def main() -> None:
    parts = {part.__name__: part for part in (rules, learning, planning, worth, land, attack)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--scale", type=float, default=1.0)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("--out", type=Path, default=Path("out/command"))
    options = parser.parse_args()
    for name in options.parts:
        parts[name](Results(options))


if __name__ == "__main__":
    main()
