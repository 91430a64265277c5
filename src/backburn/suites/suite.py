"""A suite's incidents, the results that ship with it, and its score."""

import json
from collections.abc import Mapping, Sequence
from importlib import resources
from typing import Any, NamedTuple

import numpy as np

from backburn.kit.core.arguments import one_of
from backburn.kit.core.seeds import evaluation_seed
from backburn.kit.core.statistics import estimate, interval, paired_interval

NAMES, TIERS = ("command-v1",), ("short", "full")


class Outcome(NamedTuple):
    score: float
    units_lost: int


class Incident(NamedTuple):
    env: str
    number: int  # among the evaluation seeds
    weight: float  # its loss at stake, over that of all its id's incidents in the tier
    built_in: Mapping[str, Outcome]

    @property
    def seed(self) -> int:
        return evaluation_seed(0, self.number)


class Suite(NamedTuple):
    name: str
    tier: str
    incidents: list[Incident]

    @classmethod
    def named(cls, name: str, tier: str) -> "Suite":
        name, tier = one_of("--suite", name, NAMES), one_of("--tier", tier, TIERS)
        text = resources.files(__package__).joinpath(f"{name}.json").read_text(encoding="utf-8")
        rows = [row for row in json.loads(text)["incidents"] if tier in row["tiers"]]
        incidents = [
            Incident(
                row["env"],
                row["number"],
                row["at_stake"]
                / sum(each["at_stake"] for each in rows if each["env"] == row["env"]),
                {policy: Outcome(*found) for policy, found in row["results"].items()},
            )
            for row in rows
        ]
        return cls(name, tier, incidents)

    def built_in(self) -> dict[str, list[Outcome]]:
        return {
            name: [each.built_in[name] for each in self.incidents]
            for name in self.incidents[0].built_in
        }

    def standing(
        self, policy: str, outcomes: Sequence[Outcome], ours: Sequence[Outcome] | None = None
    ) -> dict[str, Any]:
        """A policy's figures, and how far `ours` is ahead of it on the same incidents."""
        weights = np.array([each.weight for each in self.incidents])
        envs = np.array([each.env for each in self.incidents])
        spared = weights * counted([each.score for each in outcomes])
        row = {
            "policy": policy,
            "score": estimate(spared, weights),
            "score_interval": list(interval(spared, weights)),
            "units_lost": sum(each.units_lost for each in outcomes),
            "by_env": {
                env: float(spared[envs == env].sum()) for env in dict.fromkeys(envs.tolist())
            },
        }
        if ours is not None:
            own = weights * counted([each.score for each in ours])
            row["lead"] = estimate(own - spared, weights)
            row["lead_interval"] = list(paired_interval(own, spared, weights, weights))
        return row


def counted(scores: Any) -> np.ndarray:
    """One unit lost at a small fire would otherwise outweigh all the other incidents."""
    return np.maximum(scores, -1.0)
