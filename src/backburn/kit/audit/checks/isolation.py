"""State that crosses from one episode to the next, or from one instance to another."""

import dataclasses
import itertools
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from backburn.kit.audit.checks.repeatability import (
    NOT_REPRODUCIBLE,
    report_unrepeatable,
    two_instances_agree,
)
from backburn.kit.audit.lab import Lab
from backburn.kit.audit.play.rollouts import Rollout
from backburn.kit.audit.play.subject import Broken
from backburn.kit.audit.registry import Check, Phase, Skip
from backburn.kit.audit.replays.playback import (
    ROUNDING,
    Episodes,
    Fault,
    MakeEnv,
    compare,
    outcomes,
    play,
    snapshot,
)
from backburn.kit.audit.replays.scripts import Case
from backburn.kit.audit.replays.shrink import Spent, shrink

RESET_LEAK = Check(
    "reset-leak",
    "error",
    fault="An earlier episode changes a later one with the same seed.",
    method="An episode on a new instance is compared with the same episode after others, finished "
    "and unfinished, and on the instance that has lived through the whole audit. Some episodes are "
    "chosen to cover the states that were seen. The starts of up to 1,000 seeds are compared too.",
    why="Episodes are not independent: the task drifts during training, and evaluation on a new "
    "instance measures another task.",
    fix="In reset, set every attribute that step changes, and copy any template that it edits.",
)
SHARED_STATE = Check(
    "shared-state",
    "error",
    fault="Two instances affect each other.",
    method="An episode alone is compared with the same episode while another instance is made, "
    "reset, stepped and closed, and after another has run in the same process.",
    why="In a vector environment the copies corrupt each other's episodes, and so does an "
    "evaluation environment beside the training one.",
    fix="Move mutable state from the class, the module or a default argument into __init__.",
)


LEAST_COMPARED_SEEDS, MOST_COMPARED_SEEDS = 600, 1000


def reset_forgets(make_env: MakeEnv, episodes: Episodes) -> None:
    """Play the last episode on a new instance, and again after the others."""
    *earlier, last = episodes
    fresh = list(outcomes(play(make_env(), [last])))
    env = make_env()
    for _ in play(env, earlier):
        pass
    compare(fresh, outcomes(play(env, [last])), "an episode differs when others came before it")


def one_instance_repeats(make_env: MakeEnv, episodes: Episodes) -> None:
    """Play the last episode before the others and after them, with no second instance."""
    *earlier, last = episodes
    env = make_env()
    first = list(outcomes(play(env, [last])))
    for _ in play(env, earlier):
        pass
    compare(first, outcomes(play(env, [last])), "an episode differs when others came before it")


def neighbour_is_harmless(make_env: MakeEnv, episodes: Episodes) -> None:
    """Play the last episode alone, and again while a second instance plays the others."""
    *others, last = episodes
    alone = list(outcomes(play(make_env(), [last])))

    def life(neighbour: Any) -> Iterator[Any]:
        yield from play(neighbour, others)
        with suppress(Exception):  # a close that raises is a crash, with or without company
            neighbour.close()

    def in_company() -> Iterator[tuple[str, Any]]:
        env, turns = make_env(), None
        for call, result in play(env, [last]):
            turns = turns or life(make_env())
            yield call, snapshot(result)
            next(turns, None)

    compare(
        alone, outcomes(in_company()), "an episode differs when another instance runs beside it"
    )


def predecessor_is_harmless(make_env: MakeEnv, episodes: Episodes) -> None:
    """Play the last episode, and again on a new instance once another has played the others."""
    *others, last = episodes
    first = list(outcomes(play(make_env(), [last])))
    for _ in play(make_env(), others):
        pass
    second = outcomes(play(make_env(), [last]))
    compare(first, second, "a new instance differs once others have run in the same process")


@RESET_LEAK.runs(Phase.COMPARE, 0.04)
def after_other_episodes(lab: Lab) -> None:
    if lab.process_state and _prove_in_new_process(lab, RESET_LEAK, one_instance_repeats):
        return
    lab.need_repeatable()
    if _differential(lab, RESET_LEAK, _pairings(lab, reset_forgets)):
        lab.unrepeatable = "episodes leak into later ones"


@RESET_LEAK.runs(Phase.COMPARE, 0.03)
def after_each_place(lab: Lab) -> None:
    """A prize that stays taken shows only in an episode that passes by it."""
    lab.need_repeatable()
    steps = min(600, max(4, lab.budget.affordable(0.01)))
    twice = ([rollout.episode(steps)] * 2 for rollout in lab.data.tour(24))
    if _differential(lab, RESET_LEAK, (Case(reset_forgets, e, paired=True) for e in twice)):
        lab.unrepeatable = "episodes leak into later ones"


@RESET_LEAK.runs(Phase.COMPARE, 0.08)
def over_many_seeds(lab: Lab) -> None:
    """What is left over may change the start of only a few seeds."""
    lab.need_repeatable()
    used, played = lab.new(), itertools.cycle(lab.data.varied() or [Rollout(0, "")])
    for seed in lab.budget.sweep(LEAST_COMPARED_SEEDS, MOST_COMPARED_SEEDS):
        if seed % 50 == 0:
            lab.attempt(Case(_as_veteran, [next(played).episode(10)], {"veteran": used}))
        earlier = list(used.history)
        outcome = lab.attempt(Case(_as_veteran, [(seed, [])], {"veteran": used}))
        if isinstance(outcome, Broken):
            raise outcome
        lab.data.compared_seeds += 1
        if isinstance(outcome, Fault):
            cases = (
                Case(reset_forgets, [*e, (seed, [])], paired=True) for e in (earlier[-1:], earlier)
            )
            with lab.budget.paused():
                if any(_differential(lab, RESET_LEAK, iter([case])) for case in cases):
                    lab.unrepeatable = "episodes leak into later ones"
            return


@RESET_LEAK.runs(Phase.VERDICT, 0.015)
def after_a_long_life(lab: Lab) -> None:
    """A curriculum or a worn-down stock may need thousands of episodes to show."""
    lab.need_repeatable()
    for batch in lab.data.batches(min(300, lab.budget.affordable(0.003)), 3):
        veteran, last = lab.runner.subject, batch[0]
        earlier = list(veteran.history)
        if lab.budget.over:
            return
        if isinstance(lab.attempt(Case(_as_veteran, [last], {"veteran": veteran})), Fault):
            with lab.budget.paused():
                lengths = [n for n in (10, 100, 1000, 10_000) if n < len(earlier)] + [len(earlier)]
                cases = (Case(reset_forgets, [*earlier[:n], last], paired=True) for n in lengths)
                for case in cases:
                    if _differential(lab, RESET_LEAK, iter([case])):
                        return
            raise Skip("a difference after a long life did not come again")


@SHARED_STATE.runs(Phase.REPEAT, 0.03)
def beside_another_instance(lab: Lab) -> None:
    if lab.process_state and _prove_in_new_process(lab, SHARED_STATE, predecessor_is_harmless):
        _prove_in_new_process(lab, NOT_REPRODUCIBLE, two_instances_agree)
        return
    lab.need_repeatable()
    cases = list(itertools.islice(_pairings(lab, neighbour_is_harmless), 12))
    # A neighbour that plays another episode shows the most, and time may allow only one case.
    cases.sort(key=lambda case: case.episodes[0][0] == case.episodes[-1][0])
    for case in cases:
        try:
            if _differential(lab, SHARED_STATE, iter([case])) or lab.budget.over:
                return
        except Broken as broken:
            if isinstance(lab.attempt(Case(two_instances_agree, case.episodes)), Broken):
                raise
            lab.prove(SHARED_STATE, case, broken)
            return


def two_at_once(make_env: MakeEnv, episodes: Episodes) -> None:
    first = make_env()
    try:
        make_env()
    except Exception as error:
        raise Fault(f"a second instance cannot be made beside the first: {error!r}") from error
    first.close()


def refuses_a_second(lab: Lab) -> bool:
    """Whether making it failed only because another instance is alive."""
    case = Case(two_at_once, [])
    if lab.wants(SHARED_STATE, "second"):
        with lab.budget.paused():
            if fault := lab.outside(case).fault:
                lab.claim(SHARED_STATE, "second", "error", [lab.proof(SHARED_STATE, case, fault)])
    return "second" in lab.reported.get(SHARED_STATE.name, {})


def _as_veteran(make_env: MakeEnv, episodes: Episodes, veteran: Any) -> None:
    fresh = list(outcomes(play(make_env(), episodes)))
    compare(fresh, outcomes(play(veteran, episodes)), "")


def _pairings(lab: Lab, probe: Any) -> Iterator[Case]:
    """An episode after itself, whole and cut short, and after a mixture of others."""
    steps = min(600, max(4, lab.budget.affordable(0.012)))
    mixtures = lab.data.batches(steps, 8)
    for number, rollout in enumerate(lab.data.varied()[:16]):
        episode = rollout.episode(steps)
        yield Case(probe, [episode, episode], paired=True)
        if number % 2:
            yield Case(probe, [rollout.episode(1 + len(episode[1]) // 2), episode], paired=True)
            yield Case(probe, [*next(mixtures, [episode]), episode], paired=True)


def _differential(lab: Lab, check: Check, cases: Iterator[Case]) -> bool:
    """Report the first case that differs, unless it would have differed anyway."""
    if not (found := lab.search(cases)):
        return False
    case, fault = found
    with lab.budget.paused():
        control = Case(two_instances_agree, case.episodes[-1:])
        for _ in range(3):
            if isinstance(outcome := lab.attempt(control), Fault):
                report_unrepeatable(lab, control, outcome)
                lab.need_repeatable()
                return False
            if not isinstance(lab.attempt(case), Fault):
                raise Skip("a difference came once and not again, so chance may be the cause")
    lab.prove(check, case, fault)
    return ROUNDING not in str(fault)


def _prove_in_new_process(lab: Lab, check: Check, probe: Any) -> bool:
    """State that the whole process shares is spoilt here, so each try needs a new one."""
    assert lab.process_state is not None
    if not lab.wants(check):
        return False
    seeded = [episode for episode in lab.process_state if episode[0] is not None]
    others = [rollout.episode(500) for rollout in lab.data.varied()[:20]]
    paired = probe is not two_instances_agree
    case = Case(probe, [*others, *seeded, seeded[0]], paired=paired)
    deadline = time.monotonic() + max(1.5, lab.job.seconds / 12)
    faults: list[str] = []

    def fails(episodes: Episodes) -> Episodes | None:
        if len(faults) > 1 and time.monotonic() > deadline:
            raise Spent
        fault = lab.outside(dataclasses.replace(case, episodes=episodes)).fault
        faults.extend([fault] if fault else [])
        return episodes if fault else None

    with lab.budget.paused():
        if not fails(case.episodes):
            return False
        shortest = shrink(case.episodes, fails, [], paired=paired)
    proof = lab.proof(check, dataclasses.replace(case, episodes=shortest), faults[-1])
    lab.claim(check, "", "warning" if ROUNDING in faults[-1] else "error", [proof])
    return True
