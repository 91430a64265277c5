"""Where one replay parts from its locked episode.

Once the states differ, all that follows may differ because of that, so the comparison stops.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from backburn.kit.contract.lockfile import Recording, Step
from backburn.kit.core.identity.views import EXACT, Tolerance, View, close, difference

APPLIED = "the action that reaches the environment"


@dataclass(frozen=True)
class Difference:
    area: str
    step: int  # 0 is the reset
    what: str
    old: Any
    new: Any
    seed: int = 0
    episode: int | None = 0  # None: one that is not in the lock
    same_state: bool = True  # to the last stored digit, at this step and all before

    def __str__(self) -> str:
        when = f"step {self.step}" if self.step else "step 0 (the reset)"
        episode = "a new episode" if self.episode is None else f"episode {self.episode}"
        return (
            f"at {when} of {episode} (seed {self.seed}), {self.what} was {self.old}, now {self.new}"
        )


def first_difference(old: Recording, new: Recording, tolerance: Tolerance) -> Difference | None:
    return next(differences(old, new, tolerance), None)


def ending_at(episode: Recording, step: int) -> str:
    if step < episode.length or not episode.ended:
        return "running"
    return "terminated and truncated" if episode.ending == "both" else episode.ending


def differences(
    old: Recording, new: Recording, tolerance: Tolerance, known_events: frozenset[str] = frozenset()
) -> Iterator[Difference]:
    for found in _walk(old, new, tolerance, known_events or frozenset(old.first_events)):
        yield replace(found, seed=old.seed)


def _walk(
    old: Recording, new: Recording, tolerance: Tolerance, known_events: frozenset[str]
) -> Iterator[Difference]:
    if new.ending == "raised" and not new.final_observation and not new.start and not new.steps:
        yield Difference("dynamics", 0, "reset", "fine", f"raises {new.error}")
        return
    if changed := difference(old.start, new.start, tolerance):
        yield Difference("dynamics", 0, *changed)
        return
    if old.start_mask and old.start_mask != new.start_mask:
        yield Difference("dynamics", 0, "the action mask", old.start_mask, new.start_mask)
    same_state = not difference(old.start, new.start, EXACT)
    before = old.start
    for number, (was, now) in enumerate(zip(old.steps, new.steps, strict=False), 1):
        if changed := _state_change(was, now, tolerance, before):
            yield Difference("dynamics", number, *changed)
            return
        same_state = same_state and not difference(was.observation, now.observation, EXACT)
        before = was.observation
        ended, ends = ending_at(old, number), ending_at(new, number)
        if ended != ends:
            # The reward of this step may hold a bonus that merely moved with the ending.
            if ends == "running" and new.ended:
                ends = f"running until step {new.length}"
            yield Difference("termination", number, "the episode", ended, ends, 0, 0, same_state)
            return
        for area, what, a, b in _step_changes(was, now, tolerance, known_events, ends != "running"):
            yield Difference(area, number, what, a, b, same_state=same_state)
    yield from _closing(old, new, tolerance, same_state)


def _state_change(
    was: Step, now: Step, tolerance: Tolerance, before: View
) -> tuple[str, Any, Any] | None:
    if was.applied and now.applied:
        if changed := difference(was.applied, now.applied, tolerance):
            return APPLIED, *changed[1:]
    elif was.applied or now.applied:
        return APPLIED, _applied(was), _applied(now)
    return difference(was.observation, now.observation, tolerance, before)


def _applied(step: Step) -> Any:
    if step.applied is None:
        return step.action
    passed_on: Any = step.applied.get("action", step.applied)
    is_choice = isinstance(step.action, int) and isinstance(passed_on, list) and len(passed_on) == 1
    return passed_on[0] if is_choice else passed_on


def _step_changes(
    was: Step, now: Step, tolerance: Tolerance, known_events: frozenset[str], is_last: bool
) -> Iterator[tuple[str, str, Any, Any]]:
    if not close(was.reward, now.reward, tolerance):
        yield "reward", "the reward", was.reward, now.reward
    for name in {**was.components, **now.components} if was.components else ():
        a, b = was.components.get(name, 0.0), now.components.get(name, 0.0)
        if not close(a, b, tolerance):
            yield "reward", f"the component {name!r}", a, b
    for name in {**was.events, **now.events}:
        a, b = was.events.get(name, 0.0), now.events.get(name, 0.0)
        if name in known_events and not close(a, b, tolerance):
            yield "dynamics", f"the event {name!r}", a, b
    if changed := difference(was.info, now.info, tolerance):
        yield "info", *changed
    if was.mask and was.mask != now.mask and not is_last:
        yield "dynamics", "the action mask", was.mask, now.mask


def _closing(
    old: Recording, new: Recording, tolerance: Tolerance, same_state: bool
) -> Iterator[Difference]:
    if new.length < old.length:
        if new.ending == "refused":
            action = old.steps[new.length].action
            yield Difference("spaces", new.length + 1, f"the action {action}", "legal", "not")
        elif new.ending == "raised":
            yield Difference("dynamics", new.length + 1, "step", "fine", f"raises {new.error}")
        return
    if old.success is not None and old.success != new.success and new.length == old.length:
        verdicts = old.success, new.success
        yield Difference("termination", old.length, "is_success", *verdicts, 0, 0, same_state)
    before = old.steps[-2].observation if old.length > 1 else old.start
    if new.length == old.length and (
        changed := difference(old.final_observation, new.final_observation, tolerance, before)
    ):
        yield Difference("dynamics", old.length, *changed)
