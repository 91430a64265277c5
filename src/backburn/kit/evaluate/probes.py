"""Short runs of seeded random play, which tell one world from another in a moment."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from backburn.kit.core.actions import ActionSampler, read_mask
from backburn.kit.core.environment import EnvFactory, judge
from backburn.kit.core.episodes import Episode
from backburn.kit.core.identity.views import Tolerance, View, difference, rounded, short_hash, view
from backburn.kit.core.seeds import seed_globals
from backburn.kit.evaluate.results import Probe

TOLERANCE = Tolerance(relative=1e-4, absolute=1e-5)  # last digits differ between processors
_STEPS, _LONGEST, _MOST_RUNS = 512, 128, 12
_SELDOM = 0.15


@dataclass
class Probing:
    runs: list[Probe] = field(default_factory=list)
    returns: list[float] = field(default_factory=list)
    verdicts: list[dict[str, float] | None] = field(default_factory=list)


def probe(factory: EnvFactory, most_runs: int = _MOST_RUNS) -> Probing:
    found = Probing()
    with factory.opened() as env:
        for seed in range(most_runs):
            if sum(run.steps for run in found.runs) >= _STEPS:
                break
            # Stored results pin this seeding.
            _run(Episode(env, seed, factory.name, seeding=seed_globals), seed, found)
    return found


def _run(episode: Episode, seed: int, found: Probing) -> None:
    env, views, verdict = episode.env, [view(episode.observation)], None
    try:
        sampler = ActionSampler(env.action_space, seed + 1000)
        while not episode.is_over and len(views) <= _LONGEST:
            mask = read_mask(env, episode.observation, episode.info)
            # Every other run acts seldom, so that what it starts has time to take effect.
            rests = seed % 2 and sampler.dice.random() > _SELDOM
            action = sampler.nearest_legal(sampler.idle(), mask) if rests else sampler.random(mask)
            episode.take(action)
            views.append(view(episode.observation))
        ending, verdict = episode.ending if episode.is_over else "cut", judge(env)
    except Exception:  # it may bear only sensible play; a real fault shows in the episodes
        ending = "raised"
    last = len(views) - 1
    kept = {step: _storable(views[step]) for step in sorted({0, 1, 4, 16, last}) if step <= last}
    found.runs.append(Probe(steps=last, ending=ending, views=kept, path=_storable(_path(views))))
    found.returns.append(rounded(episode.total) if math.isfinite(episode.total) else 0.0)
    found.verdicts.append(verdict)


def _path(views: list[View]) -> View:
    """Runs that part may meet again, so every step counts here."""
    parts: View = {}
    for name, first in views[0].items():
        column: list[Any] = [each.get(name) for each in views]
        is_real = all(isinstance(part, list) and len(part) == len(first) for part in column)
        if is_real and any(isinstance(number, float) for number in first):
            parts[name] = [rounded(size) for size in np.abs(column).mean(axis=0).tolist()]
        elif not any(isinstance(n, float) for part in column for n in part or ()):
            parts[name] = short_hash(str(column))
    return parts


def _storable(parts: View) -> dict[str, Any]:
    """JSON has no infinity."""
    return {
        name: part if isinstance(part, str) else [n if math.isfinite(n) else str(n) for n in part]
        for name, part in parts.items()
    }


def _restored(parts: dict[str, Any]) -> View:
    return {
        name: part if isinstance(part, str) else [_number(n) for n in part]
        for name, part in parts.items()
    }


def _number(stored: float | str) -> float:
    return (
        {"inf": math.inf, "-inf": -math.inf}.get(stored, math.nan)
        if isinstance(stored, str)
        else stored
    )


def parting(first: list[Probe], second: list[Probe]) -> str | None:
    """Where two worlds first differ under the same play."""

    def differ(a: dict[str, Any], b: dict[str, Any]) -> tuple[str, Any, Any] | None:
        return difference(_restored(a), _restored(b), TOLERANCE)

    for seed, (a, b) in enumerate(zip(first, second, strict=False)):
        for step in sorted(a.views.keys() & b.views.keys()):
            if found := differ(a.views[step], b.views[step]):
                name, was, now = found
                values = "differs" if isinstance(was, list) else f"is {was} against {now}"
                return f"at step {step} of probe {seed}, {name.split(' ')[0]} {values}"
        if (a.steps, a.ending) != (b.steps, b.ending):
            return f"probe {seed} is {a.ending} at step {a.steps}, against {b.ending} at {b.steps}"
        if differ(a.path, b.path):
            return f"probe {seed} takes another path"
    return None
