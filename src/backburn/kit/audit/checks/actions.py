"""Whether each action gives the agent a means to act."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium import spaces

from backburn.kit.audit.lab import Lab
from backburn.kit.audit.play.rollouts import Rollout
from backburn.kit.audit.registry import Check, Phase, Skip
from backburn.kit.audit.replays.playback import Episodes, show_spaces, show_steps
from backburn.kit.audit.replays.scripts import Case
from backburn.kit.core.spaces import NO_BOUND, Keys, indexed, leaves, part_at, with_part
from backburn.kit.errors import listing

DEAD_ACTION = Check(
    "dead-action",
    "warning",
    fault="An action or action dimension changes nothing, or always equals another.",
    method="Recorded episodes are played again with one choice put for another, one dimension "
    "redrawn, or two dimensions swapped, and nothing differs. One action that only waits is "
    "accepted in first place, or as the middle of three.",
    why="The agent spends its exploration on a choice that is none. Often a branch of step is "
    "missing, and with it something that the task needs.",
    fix="Give it its effect in step, or remove it from the space. If it acts only in states that "
    "the audit did not reach, mask it elsewhere.",
    lacks="action",
)
ACTION_SCALE = Check(
    "action-scale",
    "warning",
    fault="Continuous bounds that are unbounded, lopsided or far from [-1, 1].",
    method="A bound is missing, the middle is off zero by a quarter of the half-width, or the "
    "half-width is above 4 or below 0.2.",
    why="A Gaussian policy starts at 0 with a spread of 1, so it explores a corner of this range, "
    "or is clipped nearly always. A squashed policy needs finite bounds.",
    fix="Declare Box(-1, 1), and scale to your units inside step or with RescaleAction.",
    lacks="action",
)

LEAST_SUBSTITUTIONS = 30
MOST_STEPS_A_SUSPECT = 12_000
MOST_SLOTS = 64


@dataclass
class Suspect:
    """An edit to actions that should change some episode."""

    text: str
    edit: Callable[[Any], Any]  # gives None for an action that it does not apply to
    rollouts: Iterator[Rollout]
    substitutions: int = 0
    steps: int = 0
    example: Episodes | None = None


@DEAD_ACTION.runs(Phase.DESIGN, 0.07)
def substitutions(lab: Lab) -> None:
    lab.need_repeatable()
    lab.data.rows(at_least=30)
    if lab.runner.space_varies:
        raise Skip("the action space changes")
    rollouts = sorted(lab.data.varied()[:400], key=lambda r: r.strategy.startswith("constant"))
    suspects = [Suspect(*edit, iter(rollouts)) for edit in _edits(lab)]
    # In turns, so that a suspect that is never cleared cannot starve the others.
    waiting = list(suspects)
    while waiting and not lab.budget.over:
        suspect = waiting.pop(0)
        rollout = next(suspect.rollouts, None)
        if rollout is not None and _changes(lab, suspect, rollout):
            suspects.remove(suspect)
        elif rollout is not None and suspect.steps < MOST_STEPS_A_SUSPECT:
            waiting.append(suspect)
    dead = [s for s in suspects if s.substitutions >= LEAST_SUBSTITUTIONS and s.example]
    if dead:
        count = min(suspect.substitutions for suspect in dead)
        message = f"{listing(s.text for s in dead)}: at least {count:,} tries each changed nothing"
        lab.warn(DEAD_ACTION, message, Case(show_steps, dead[0].example or []), tries=count)
    elif not _warn_of_waiting(lab) and any(suspect in waiting for suspect in suspects):
        raise Skip(f"the time ran out with {len(suspects)} of its comparisons undecided")


def _slots(space: Any) -> Iterator[tuple[Keys, range | None]]:
    """Each part of an action that can be set alone, with its choices if it is discrete."""
    for path, leaf in leaves(space):
        if isinstance(leaf, spaces.Discrete):
            yield path, range(int(leaf.start), int(leaf.start + leaf.n))
        elif isinstance(leaf, spaces.MultiDiscrete):
            for at in np.ndindex(leaf.shape):
                yield (*path, at), range(int(leaf.start[at]), int(leaf.start[at] + leaf.nvec[at]))
        elif isinstance(leaf, spaces.Box | spaces.MultiBinary):
            yield from (((*path, at), None) for at in np.ndindex(leaf.shape))
        else:
            yield path, None


def _edits(lab: Lab) -> Iterator[tuple[str, Callable[[Any], Any]]]:
    sampler = lab.runner.sampler
    slots = list(itertools.islice(_slots(sampler.space), MOST_SLOTS))
    for path, choices in slots:
        name = indexed("action", path)

        def redrawn(action: Any, path: Keys = path) -> Any:
            return with_part(action, path, part_at(sampler.random(), path))

        if choices is None or len(choices) > 1:
            yield f"{name} has no effect", redrawn
        if choices is None or len(choices) < 3:
            continue
        pairs: Any = itertools.combinations(choices, 2)
        if len(choices) > 32:
            pairs = itertools.islice(itertools.pairwise(choices[::-1]), 256)
        for a, b in pairs:

            def exchanged(action: Any, path: Keys = path, a: int = a, b: int = b) -> Any:
                choice = part_at(action, path)
                other = type(choice)(a + b - choice) if choice in (a, b) else None
                return None if other is None else with_part(action, path, other)

            yield f"{name} {a} always equals {b}", exchanged
    cells = [
        path for path, choices in slots if choices is None and path and type(path[-1]) is tuple
    ]
    for one, other in itertools.combinations(cells[:8], 2):

        def swapped(action: Any, one: Keys = one, other: Keys = other) -> Any:
            first = with_part(action, one, part_at(action, other))
            return with_part(first, other, part_at(action, one))

        if one[:-1] == other[:-1]:
            yield f"{indexed('action', one)} does the same as {indexed('action', other)}", swapped


def _changes(lab: Lab, suspect: Suspect, rollout: Rollout) -> bool:
    """Play an episode again with the edit, as far as the first difference."""
    runner, row_of = lab.runner, lab.data.layout.row
    actions = rollout.actions[: min(len(rollout), max(20, lab.budget.affordable(0.01)))]
    if not any(suspect.edit(action) is not None for action in actions):
        return False
    count = 0

    def edited() -> Iterator[Any]:
        nonlocal count
        for step, action in enumerate(actions):
            if not np.array_equal(
                row_of(runner.episode.observation), rollout.rows[step], equal_nan=True
            ):
                return
            other = suspect.edit(action)
            usable = other is not None and repr(other) != repr(action)
            usable = usable and runner.allows(other)
            count += usable
            yield other if usable else action

    again = runner.run("edit", edited(), rollout.seed, len(actions), keep=False)
    steps = len(again)
    same = again.rewards == rollout.rewards[:steps] and not again.crashed
    same &= again.ended == (rollout.ended and steps == len(rollout))
    if not same or not np.array_equal(again.rows, rollout.rows[: steps + 1], equal_nan=True):
        return True
    suspect.substitutions += count
    suspect.steps += steps + 1
    if count and suspect.example is None:
        first = next(i for i in range(steps) if repr(again.actions[i]) != repr(actions[i]))
        suspect.example = [rollout.episode(first + 1), again.episode(first + 1)]
    return False


def _warn_of_waiting(lab: Lab) -> bool:
    """An action that leaves the observation as it is, where one meant for waiting would not be."""
    space, data = lab.runner.sampler.space, lab.data
    if not isinstance(space, spaces.Discrete):
        return False
    moving = ~data.clock()
    taken = np.concatenate([r.actions[: len(r)] for r in data.kept])
    rewards = np.concatenate([r.rewards for r in data.kept])
    acted = np.concatenate([np.diff(r.rows[:, moving], axis=0).any(axis=1) for r in data.kept])
    acted[np.cumsum([len(r) for r in data.kept]) - 1] |= [
        r.terminated and len(r) < data.longest for r in data.kept
    ]
    for action in np.unique(taken).tolist():
        chosen = taken == action
        conventional = action in (space.start, 0) or (space.n == 3 and action == space.start + 1)
        if conventional or chosen.sum() < 100 or acted[chosen].any() or not acted.any():
            continue
        pays = rewards[chosen].max() > 0 and rewards[chosen].max() >= rewards[~chosen].max()
        if not pays:
            rollout = next(r for r in data.kept if action in r.actions[: len(r)])
            case = Case(
                show_steps, [rollout.episode(rollout.actions.index(action) + 1)], {"last": 2}
            )
            message = (
                f"action {action} changed nothing in {chosen.sum():,} tries; "
                "if it is meant for waiting, ignore this"
            )
            lab.warn(DEAD_ACTION, message, case, tries=int(chosen.sum()))
            return True
    return False


@ACTION_SCALE.runs(Phase.EDGES)
def bounds(lab: Lab) -> None:
    faults = []
    for path, leaf in leaves(lab.runner.sampler.space):
        if isinstance(leaf, spaces.Box) and leaf.low.dtype.kind == "f":
            for at in np.ndindex(leaf.shape):
                low, high = float(leaf.low[at]), float(leaf.high[at])
                if fault := _bounds_fault(low, high):
                    faults.append(
                        f"{indexed('action', (*path, at))} is {fault} [{low:g}, {high:g}]"
                    )
    if faults:
        lab.warn(ACTION_SCALE, listing(faults), Case(show_spaces, []))


def _bounds_fault(low: float, high: float) -> str | None:
    half = (high - low) / 2
    if max(-low, high) >= NO_BOUND:
        return "unbounded:"
    if abs(low + half) > half / 4:
        return "lopsided:"
    return None if 0.2 <= half <= 4 else "far from [-1, 1]:"
