"""Comparing policies seed by seed."""

import itertools
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import gymnasium as gym

from backburn.kit.core.environment import EnvFactory
from backburn.kit.core.statistics import estimate, paired_interval
from backburn.kit.errors import InputError
from backburn.kit.evaluate.differences import doubts, obstacle, reward_differences
from backburn.kit.evaluate.evaluation import Trial
from backburn.kit.evaluate.report import page
from backburn.kit.evaluate.results import Outputs, Result, read_result
from backburn.kit.evaluate.summary import summarise

FORMAT, VERSION = "backburn-comparison", 1
UNCLEAR = "no clear difference"
# Five wins out of five come by luck one time in 16, which is more than 5%.
_FEWEST_DIFFERING = 6

Source = Mapping[str, Any] | str | os.PathLike[str]


def compare(
    results: Iterable[Source] | Mapping[str, Source], *, out: str | os.PathLike[str] | None = None
) -> dict[str, Any]:
    """Rank results of `evaluate`, or their files, and judge each difference between them.

    A mapping gives each its name. Results of different worlds, evaluators or seeds are refused.
    `out` is a .json file, an .html report, or a folder for both.
    """
    outputs = None if out is None else Outputs.at(out, "comparison.json")
    is_one = isinstance(results, Mapping) and "per_episode" in results
    sources: list[Any] = list(results.values() if isinstance(results, Mapping) else results)
    if is_one or isinstance(results, str) or len(sources) < 2:
        raise InputError("compare: give two or more results")
    places = [
        f"result {number}" if isinstance(source, Mapping) else str(source)
        for number, source in enumerate(sources, 1)
    ]
    if isinstance(results, Mapping):
        places = list(map(str, results))
    read = [read_result(source, place) for source, place in zip(sources, places, strict=True)]
    for (a, first), (b, second) in itertools.combinations(zip(places, read, strict=True), 2):
        if why := obstacle(first, second):
            raise InputError(f"{a} and {b} {why}")
    names = places if isinstance(results, Mapping) else _names(read, places)
    return _compared(dict(zip(names, read, strict=True)), outputs)


def compare_policies(
    env: str | Callable[..., gym.Env],
    policies: Sequence[Any],
    *,
    arguments: Mapping[str, Any],
    episodes: int,
    seed: int,
    max_steps: int | None,
    workers: int | None,
    ray: str | None,
    out: str | os.PathLike[str] | None,
    progress: Callable[[int], None] | None,
) -> dict[str, Any]:
    """Play them all with one evaluator, whatever reward each was trained under."""
    outputs = None if out is None else Outputs.at(out, "comparison.json")
    trial = Trial(EnvFactory(env, arguments), episodes, seed, max_steps, workers, ray)
    results = trial.run(policies, outputs, progress)
    names = _names(results, [f"policy {number}" for number in range(1, len(results) + 1)])
    return _compared(dict(zip(names, results, strict=True)), outputs)


def _names(results: Sequence[Result], places: Sequence[str]) -> list[str]:
    """Each policy's own, with more wherever two are alike."""
    names = [result.policy for result in results]
    for suffixes in (places, range(1, len(names) + 1)):
        pairs = zip(names, suffixes, strict=True)
        names = [name if names.count(name) == 1 else f"{name} ({more})" for name, more in pairs]
    return names


def _compared(results: dict[str, Result], outputs: Outputs | None) -> dict[str, Any]:
    results = dict(sorted(results.items(), key=lambda item: -estimate(*item[1].scores)))
    pairs = list(itertools.combinations(results, 2))
    best = next(iter(results.values()))
    data = {
        "format": FORMAT,
        "version": VERSION,
        "env": best.env,
        "episodes": len(best.per_episode),
        "seed": best.seed,
        "evaluator": best.evaluator.model_dump(exclude={"probes"}),
        "policies": [
            {"policy": name, **summarise(result), "reward_version": result.reward.version}
            for name, result in results.items()
        ],
        "differences": [_difference(a, b, results[a], results[b]) for a, b in pairs],
        "notes": _notes(results),
    }
    if outputs:
        data["files"] = outputs.write(data, lambda: page(results, data))
    return data


def _difference(a: str, b: str, first: Result, second: Result) -> dict[str, Any]:
    (tops, bottoms), (other_tops, other_bottoms) = first.scores, second.scores
    low, high = paired_interval(tops, other_tops, bottoms, other_bottoms)
    gaps = [x.score - y.score for x, y in zip(first.per_episode, second.per_episode, strict=True)]
    wins, losses = sum(gap > 0 for gap in gaps), sum(gap < 0 for gap in gaps)
    is_clear = low > 0 and wins + losses >= _FEWEST_DIFFERING
    returns = first.returns, second.returns
    one_reward, has_spread = not reward_differences(first.reward, second.reward), len(gaps) > 1
    return {
        "first": a,
        "second": b,
        "score": estimate(tops, bottoms) - estimate(other_tops, other_bottoms),
        "score_interval": [low, high] if has_spread else None,
        "clear": is_clear,
        "verdict": f"{a} is better" if is_clear else UNCLEAR,
        "wins": wins,
        "ties": len(gaps) - wins - losses,
        "losses": losses,
        "return": estimate(returns[0]) - estimate(returns[1]) if one_reward else None,
        "return_interval": list(paired_interval(*returns)) if one_reward and has_spread else None,
    }


def _notes(results: dict[str, Result]) -> list[str]:
    notes = []
    for name, result in results.items():
        for note in result.notes:
            is_common = all(note in other.notes for other in results.values())
            notes.append(note if is_common or note.startswith(name) else f"{name}: {note}")
    (a, first), *others = results.items()
    if len(first.per_episode) < _FEWEST_DIFFERING:
        notes.append(f"no difference can be clear on fewer than {_FEWEST_DIFFERING} episodes")
    for b, second in others:
        if rewards := reward_differences(first.reward, second.reward):
            notes.append(f"the returns of {a} and {b} cannot be compared: {rewards[0]}")
        if changes := doubts(first.lock, second.lock):
            notes.append(f"between {a} and {b}, {', '.join(changes)}; no probe shows an effect")
    return list(dict.fromkeys(notes))
