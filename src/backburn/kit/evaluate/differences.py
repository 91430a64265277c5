"""Why two results cannot be compared."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from backburn.kit.core.identity.describe import ABSENT, differing
from backburn.kit.core.identity.views import close
from backburn.kit.evaluate.probes import TOLERANCE, parting
from backburn.kit.evaluate.results import Lock, Payment, Result

_MOST_NAMED = 4


def obstacle(first: Result, second: Result, across_tasks: bool = False) -> str | None:
    """What is different, or None if their scores can be compared seed by seed."""
    for kind, found in (
        (
            "are from different worlds",
            () if across_tasks else world_differences(first.lock, second.lock),
        ),
        ("had different evaluators", _evaluators(first, second, across_tasks)),
        ("met different seeds", _seeds(first, second)),
    ):
        if named := list(found):
            more = f"; and {len(named) - _MOST_NAMED} more" if len(named) > _MOST_NAMED else ""
            return f"{kind}: {'; '.join(named[:_MOST_NAMED])}{more}"
    return None


def reward_differences(first: Payment, second: Payment) -> list[str]:
    declared = [reward.model_dump(exclude={"probes"}) for reward in (first, second)]
    if found := list(_fields("the reward's ", *declared)):
        return found
    return list(_probed("the reward", first.probes, second.probes))


def doubts(first: Lock, second: Lock) -> list[str]:
    """Differences that changed nothing in the probes, though they might elsewhere."""
    edited = [name for name, text in first.source.items() if second.source.get(name, text) != text]
    packages = _fields("", first.packages, second.packages)
    return [*(f"{name} was edited" for name in edited), *packages]


def world_differences(first: Lock, second: Lock) -> Iterator[str]:
    if first.id != second.id:
        yield f"the environment is {first.id} against {second.id}"
        return
    simple = [lock.model_dump(include={"revision", "wrappers"}) for lock in (first, second)]
    shared = first.assets.keys() & second.assets.keys()
    declared = [
        *_fields("the ", *simple),
        *_fields("the argument ", first.arguments, second.arguments),
        *_fields("the ", {"time limit": first.time_limit}, {"time limit": second.time_limit}),
        *(f"the file {n} differs" for n in sorted(shared) if first.assets[n] != second.assets[n]),
    ] or list(_fields("the space of ", first.spaces, second.spaces))
    yield from declared
    if declared or not (first.probes or second.probes):
        return
    if not (first.probes and second.probes):
        yield "only one of them gives the same run from one seed"
    elif where := parting(first.probes, second.probes):
        causes = ", ".join(doubts(first, second))
        yield f"the dynamics differ: {where}" + (f" ({causes})" if causes else "")


def _evaluators(first: Result, second: Result, across_tasks: bool) -> Iterator[str]:
    a, b = first.evaluator, second.evaluator
    declared = [each.model_dump(include={"version", "measure"}) for each in (a, b)]
    if found := list(_fields("the evaluator's ", *declared)):
        yield from found
    elif across_tasks:
        return
    elif a.measure == "return":
        for difference in reward_differences(first.reward, second.reward):
            yield f"they are judged by return, and {difference}"
    else:
        yield from _probed("score()", a.probes, b.probes)
    episodes = [*first.per_episode, *second.per_episode]
    if a.max_steps != b.max_steps and any(episode.ending == "stopped" for episode in episodes):
        yield f"episodes were stopped at {a.max_steps:,} steps against {b.max_steps:,}"


def _seeds(first: Result, second: Result) -> Iterator[str]:
    seeds = [[episode.seed for episode in each.per_episode] for each in (first, second)]
    if seeds[0] != seeds[1]:
        a, b = (
            f"--seed {each.seed} --episodes {len(each.per_episode)}" for each in (first, second)
        )
        yield f"{a} against {b}" if a != b else "their lists of episodes differ"


def _probed(what: str, first: list[float] | None, second: list[float] | None) -> Iterator[str]:
    for seed, (a, b) in enumerate(zip(first or (), second or (), strict=False)):
        if not close(a, b, TOLERANCE):
            yield f"{what} gives {a:.6g} against {b:.6g} for the same play, in probe {seed}"
            return


def _fields(prefix: str, first: Mapping[str, Any], second: Mapping[str, Any]) -> Iterator[str]:
    for name, a, b in differing(first, second, prefix):
        yield f"{name} is {_words(a)} against {_words(b)}"


def _words(value: Any) -> str:
    return "not given" if value is ABSENT else f"{json.dumps(value, ensure_ascii=False):.120}"
