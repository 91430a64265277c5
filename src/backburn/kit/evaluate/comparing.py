"""Comparing policies seed by seed."""

import itertools
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import gymnasium as gym

from backburn.kit.core.environment import EnvFactory
from backburn.kit.core.files import write_text
from backburn.kit.core.statistics import estimate, paired_interval, seed_reach, widened
from backburn.kit.errors import InputError, quote
from backburn.kit.evaluate.differences import (
    doubts,
    obstacle,
    reward_differences,
    world_differences,
)
from backburn.kit.evaluate.evaluation import Trial
from backburn.kit.evaluate.methods import as_one
from backburn.kit.evaluate.report import page, scores_figure
from backburn.kit.evaluate.results import Outputs, Result, read_result
from backburn.kit.evaluate.summary import summarise

FORMAT, VERSION = "backburn-comparison", 1
UNCLEAR = "no clear difference"
# Five wins out of five come by luck one time in 16, which is more than 5%.
_FEWEST_DIFFERING = 6

Source = Mapping[str, Any] | str | os.PathLike[str]


class Method(NamedTuple):
    """The policies of its training seeds."""

    name: str | None
    runs: Sequence[Any]


def compare(
    results: Iterable[Source | Sequence[Source]] | Mapping[str, Source | Sequence[Source]],
    *,
    out: str | os.PathLike[str] | None = None,
    across_tasks: bool = False,
) -> dict[str, Any]:
    """Rank results of `evaluate`, or their files, and judge each difference between them.

    A mapping gives each its name. A list in place of a result is a method's training seeds.
    Results of different evaluators or seeds are refused, and so are those of different worlds
    unless `across_tasks`. `out` is a .json file, an .html report, an .svg figure, or a folder.
    """
    outputs = None if out is None else Outputs.at(out, "comparison.json", has_figure=True)
    is_one = isinstance(results, Mapping) and "per_episode" in results
    sources: list[Any] = list(results.values() if isinstance(results, Mapping) else results)
    if is_one or isinstance(results, str) or len(sources) < 2:
        raise InputError("compare: give two or more results")
    places = [
        str(source) if isinstance(source, str | os.PathLike) else f"result {number}"
        for number, source in enumerate(sources, 1)
    ]
    if isinstance(results, Mapping):
        places = list(map(str, results))
    read = [_read(source, place) for source, place in zip(sources, places, strict=True)]
    _require_comparable(places, read, across_tasks)
    names = places if isinstance(results, Mapping) else _names(read, places)
    return _compared(dict(zip(names, read, strict=True)), outputs)


def _read(source: Any, place: str) -> Result:
    if isinstance(source, Mapping | str | os.PathLike):
        return read_result(source, place)
    if not isinstance(source, list | tuple) or not source:
        raise InputError(
            f"{place}: give a result, its file, or a list of them, not {quote(source)}"
        )
    places = [f"{place}, run {number}" for number in range(1, len(source) + 1)]
    runs = [_read(each, where) for each, where in zip(source, places, strict=True)]
    _require_comparable(places, runs)
    return as_one(runs)


def _require_comparable(
    places: list[str], results: list[Result], across_tasks: bool = False
) -> None:
    for (a, first), (b, second) in itertools.combinations(zip(places, results, strict=True), 2):
        if why := obstacle(first, second, across_tasks):
            raise InputError(f"{a} and {b} {why}")


def compare_policies(
    env: str | Callable[..., gym.Env],
    methods: Sequence[Method],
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
    outputs = None if out is None else Outputs.at(out, "comparison.json", has_figure=True)
    trial = Trial(EnvFactory(env, arguments), episodes, seed, max_steps, workers, ray)
    played = iter(trial.run([run for method in methods for run in method.runs], outputs, progress))
    results = [as_one([next(played) for _ in method.runs]) for method in methods]
    for method, result in zip(methods, results, strict=True):
        result.policy = method.name or result.policy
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
    data: dict[str, Any] = {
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
        if outputs.figure:
            write_text(outputs.figure, scores_figure(data))
            data["files"]["figure"] = str(outputs.figure)
    return data


def _difference(a: str, b: str, first: Result, second: Result) -> dict[str, Any]:
    (tops, bottoms), (other_tops, other_bottoms) = first.scores, second.scores
    gap = estimate(tops, bottoms) - estimate(other_tops, other_bottoms)
    on_episodes = paired_interval(tops, other_tops, bottoms, other_bottoms)
    low, high = widened(
        gap, on_episodes, seed_reach(first.run_scores), seed_reach(second.run_scores)
    )
    gaps = [x.score - y.score for x, y in zip(first.per_episode, second.per_episode, strict=True)]
    wins, losses = sum(gap > 0 for gap in gaps), sum(gap < 0 for gap in gaps)
    is_clear = low > 0 and wins + losses >= _FEWEST_DIFFERING
    returns = first.returns, second.returns
    one_reward, has_spread = not reward_differences(first.reward, second.reward), len(gaps) > 1
    earned = estimate(returns[0]) - estimate(returns[1])
    reaches = seed_reach(first.run_returns), seed_reach(second.run_returns)
    return {
        "first": a,
        "second": b,
        "score": gap,
        "score_interval": [low, high] if has_spread else None,
        "clear": is_clear,
        "verdict": f"{a} is better" if is_clear else UNCLEAR,
        "wins": wins,
        "ties": len(gaps) - wins - losses,
        "losses": losses,
        "return": earned if one_reward else None,
        "return_interval": list(widened(earned, paired_interval(*returns), *reaches))
        if one_reward and has_spread
        else None,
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
        if worlds := next(world_differences(first.lock, second.lock), None):
            notes.append(f"{a} and {b} are of different tasks: {worlds}")
        if rewards := reward_differences(first.reward, second.reward):
            notes.append(f"the returns of {a} and {b} cannot be compared: {rewards[0]}")
        if not worlds and (changes := doubts(first.lock, second.lock)):
            notes.append(f"between {a} and {b}, {', '.join(changes)}; no probe shows an effect")
    return list(dict.fromkeys(notes))
