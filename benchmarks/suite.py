"""Choose the incidents of `command-v1`, write its file, and print the tables of its page.

python -m benchmarks.suite [--out out/command]

It takes the episodes of `benchmarks.command` from --out, and plays any that are missing. A released
suite never changes, so after a release this is for making the next one.
"""

import argparse
import json
from pathlib import Path

import numpy as np

from backburn import suites
from backburn.kit.core.files import write_text
from backburn.suites.suite import TIERS, Suite, counted
from benchmarks.command import Results
from benchmarks.pages import DOCS, Table, replace_table

NAME = "command-v1"
IDS, POLICIES = ("Easy", "Medium", "Hard", "Large", "Outbreak"), ("blind", "doctrine", "planner")
CANDIDATES, SIZES = 150, {"short": 10, "full": 40}  # of each id
LEAST_SPREAD, MOST_BLIND = 0.15, 0.9
STAKES = (0.1, 0.9)  # quantiles, so that no incident counts for nothing or for everything


def chosen(results: Results, world: str) -> list[dict[str, object]]:
    played = np.array([results(world, policy, CANDIDATES)[:3] for policy in POLICIES])
    scores, stakes = played[:, 0] / played[:, 1], played[0, 1]
    low, high = np.quantile(stakes, STAKES)
    tells = (np.ptp(counted(scores), axis=0) >= LEAST_SPREAD) & (scores[0] <= MOST_BLIND)
    numbers = np.flatnonzero(tells & (stakes > low) & (stakes <= high))[: SIZES["full"]]
    assert len(numbers) == SIZES["full"], f"{world} has only {len(numbers)}"
    return [
        {
            "env": f"backburn/Wildfire-{world}-v1",
            "number": number,
            "tiers": [tier for tier, size in SIZES.items() if place < size],
            "at_stake": round(stakes[number]),
            "results": {
                p: [round(scores[i, number], 6), int(played[i, 2, number])]
                for i, p in enumerate(POLICIES)
            },
        }
        for place, number in enumerate(numbers.tolist())
    ]


def table() -> Table:
    columns = []
    for tier in TIERS:
        suite = Suite.named(NAME, tier)
        built_in = suite.built_in()
        rows = [suite.standing(name, each, built_in["doctrine"]) for name, each in built_in.items()]
        # A gap of 2.8 standard errors is found four times in five.
        gaps = sorted(2.8 * np.ptp(rows[n]["lead_interval"]) / 3.92 for n in (0, 2))
        scores = (
            "{:.2f} ({:.2f} to {:.2f})".format(row["score"], *row["score_interval"]) for row in rows
        )
        lost = ", ".join(str(row["units_lost"]) for row in rows)
        columns.append(
            (
                f"{tier}: {len(suite.incidents)} incidents",
                *scores,
                lost,
                "{:.2f} to {:.2f}".format(*gaps),
            )
        )
    labels = (
        "",
        *(f"`{name}`" for name in POLICIES),
        "units that they lose",
        "the smallest gap that it tells",
    )
    return list(zip(labels, *columns, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("out/command"))
    results = Results(parser.parse_args(namespace=argparse.Namespace(scale=1, seed=0, shared="")))
    rows = ",\n".join(json.dumps(row) for world in IDS for row in chosen(results, world))
    head = f'"format": "backburn-suite", "version": 1, "name": "{NAME}"'
    write_text(
        Path(suites.__file__).with_name(f"{NAME}.json"), f'{{{head}, "incidents": [\n{rows}\n]}}\n'
    )
    replace_table(DOCS / "results/command.md", "tiers", table())


if __name__ == "__main__":
    main()
