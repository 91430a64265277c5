"""The figures of one result."""

import itertools
from collections import Counter
from collections.abc import Mapping
from typing import Any

from backburn.kit.core.statistics import estimate, interval, seed_reach, widened
from backburn.kit.evaluate.results import Episode, Result

MEASURES = {
    "ratio": "the sum of the episodes' numerators over that of their denominators",
    "mean": "the mean of the environment's score()",
    "return": "the mean return, as the environment has no score()",
}
_MOST_PAIRS = 15
_SHOWN = 3  # best episodes, and as many worst


def summarise(result: Result) -> dict[str, Any]:
    episodes, count = result.per_episode, len(result.per_episode)
    verdicts = [e.is_success for e in episodes if e.is_success is not None]
    names = dict.fromkeys(name for episode in episodes for name in episode.reward_components)
    return {
        "episodes": count,
        "score": estimate(*result.scores),
        "score_interval": _interval(result.run_scores, *result.scores),
        "return": estimate(result.returns),
        "return_interval": _interval(result.run_returns, result.returns),
        "reward_components": {
            name: estimate([e.reward_components.get(name, 0.0) for e in episodes]) for name in names
        },
        "steps": estimate([episode.steps for episode in episodes]),
        "endings": dict(sorted(Counter(episode.ending for episode in episodes).items())),
        "success_rate": sum(verdicts) / count if verdicts else None,
        "masked_actions": sum(episode.masked_actions for episode in episodes),
        **({"run_scores": result.run_scores} if result.run_scores else {}),
    }


def _interval(
    runs: list[float], values: list[Any], denominators: list[Any] | None = None
) -> list[float] | None:
    if len(values) < 2:
        return None
    bounds = interval(values, denominators)
    return list(widened(estimate(values, denominators), bounds, seed_reach(runs)))


def extremes(result: Result) -> tuple[list[Episode], list[Episode]]:
    """The best episodes and the worst."""
    ranked = sorted(result.per_episode, key=lambda episode: (-episode.score, -episode.total))
    shown = min(_SHOWN, (len(ranked) + 1) // 2)
    return ranked[:shown], ranked[shown:][::-1][:shown]


def shown_pairs(comparison: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Every pair, or if they are many, each policy with the next."""
    pairs = comparison["differences"]
    neighbours = set(itertools.pairwise(row["policy"] for row in comparison["policies"]))
    if len(pairs) <= _MOST_PAIRS:
        return pairs
    return [pair for pair in pairs if (pair["first"], pair["second"]) in neighbours]


def replay_command(result: Result, episode: Episode) -> str | None:
    if result.command is None:
        return None
    number = result.seed + episode.seed - result.per_episode[0].seed
    return f"{result.command} --seed {number} --episodes 1"


def figure(value: float, bounds: list[float] | None = None, *, signed: bool = False) -> str:
    """A number, and its interval, to as many places as their size calls for."""
    size = max(abs(number) for number in (value, *(bounds or ())))
    places = 0 if size >= 1000 else 1 if size >= 100 else 2 if size >= 10 else 3
    form = ".3g" if 0 < size < 0.001 or size >= 1e12 else f",.{places}f"
    text = f"{value:{'+' if signed else ''}z{form}}"
    return f"{text} [{bounds[0]:z{form}}, {bounds[1]:z{form}}]" if bounds else text
