"""The stages that drive the environment, to provoke faults and to gather episodes."""

import itertools
import pickle
import time

import numpy as np
from gymnasium.spaces import Text

from backburn.kit.audit.lab import Lab
from backburn.kit.audit.play import strategies
from backburn.kit.audit.play.search import Search
from backburn.kit.audit.registry import Phase, stage
from backburn.kit.core.spaces import leaves

ODD_SEEDS = (0, 1, 42, 123, 1234, 12345, 2**16, 2**31 - 1, 2**31, 2**32 - 1)
LEAST_SWEPT_SEEDS, MOST_SWEPT_SEEDS = 2000, 3000
MOST_SURVEY_CALLS = 40_000
MOST_SEARCH_CALLS = 40_000
MOST_SOAK_CALLS = 3_000_000
MOST_REMEMBERED_BYTES = 150_000_000
LEAST_MILEAGE = 60_000
OVERTIME_SECONDS = 5
LONGEST_PILOT = 5000
SEARCHED_SEEDS = 3
MOST_EXAMPLES = 200
KEPT_FOR_VERDICTS = 0.04


@stage(Phase.EDGES, 0.05)
def odd_resets(lab: Lab) -> None:
    """Resets twice running, in mid-episode and with no seed, then a sweep of seeds."""
    runner, data, began, calls = lab.runner, lab.data, time.perf_counter(), 0
    odd = [(0, 0), (0, 0), (1, 3), (2, 1), (None, 0), (None, 2), *((s, 1) for s in ODD_SEEDS)]
    turns = itertools.chain(range(6), lab.budget.sweep(LEAST_SWEPT_SEEDS, MOST_SWEPT_SEEDS))
    starts = itertools.chain(odd, ((seed, 1) for seed in data.unswept_seeds))
    for _, (seed, steps) in zip(turns, starts, strict=False):
        rollout = runner.run("edge", strategies.random(runner.sampler), seed, steps, keep=False)
        calls += 1 + len(rollout)
        if seed is not None and len(rollout.rows) and len(data.starts) < 200:
            data.starts[seed] = rollout.rows[0]
        if steps == len(rollout) == 1:
            data.first_steps.append(rollout)
        if runner.is_stuck:
            break
    lab.budget.seconds_per_call = (time.perf_counter() - began) / calls


@stage(Phase.EXPLORE, 0.04)
def given_policies(lab: Lab) -> None:
    """They reach what blind play cannot, and what they write shows it how to be understood."""
    sampler = lab.runner.sampler
    for seed in range(1000 * lab.job.seed, 1000 * lab.job.seed + SEARCHED_SEEDS):
        for player in lab.policies.values():
            actions = player.play(seed).actions
            if _takes_text(lab):
                sampler.examples = [*sampler.examples, *actions][:MOST_EXAMPLES]
        if lab.budget.over:
            break


def _takes_text(lab: Lab) -> bool:
    return any(isinstance(leaf, Text) for _, leaf in leaves(lab.runner.sampler.space))


@stage(Phase.EXPLORE, 0.06)
def episode_lengths(lab: Lab) -> None:
    """Find how long an episode may last, so that others can be cut a little later."""
    runner, data = lab.runner, lab.data
    if data.limit and data.limit <= LONGEST_PILOT:
        return
    data.horizon = 200
    pilots = [strategies.random(runner.sampler), *map(itertools.repeat, lab.plain_actions[:3])]
    for seed, actions in enumerate(pilots):
        if runner.can_go_on:
            pilot = runner.run("pilot", actions, seed, LONGEST_PILOT, record=False)
            if pilot.ended:
                data.horizon = max(data.horizon, len(pilot) + 1)


@stage(Phase.EXPLORE, 0.2)
def blind_strategies(lab: Lab) -> None:
    """Play each strategy on the same seeds, so that their returns can be compared in pairs."""
    runner, budget = lab.runner, lab.budget
    first_call, began = budget.calls, budget.spent
    fresh_seeds = itertools.count(1_000_000 * (lab.job.seed + 1))
    for turn, seed in enumerate(itertools.count(1000 * lab.job.seed)):
        sampler = runner.sampler
        idle, *others = sampler.constants()
        plays = [(blind.__name__, blind(sampler), seed) for blind in strategies.BLIND]
        plays.insert(1, (f"constant {strategies.describe(idle)}", itertools.repeat(idle), seed))
        plays += [("random", strategies.random(sampler), next(fresh_seeds)) for _ in range(4)]
        for name, actions, episode_seed in plays:
            if runner.can_go_on or not lab.data.kept:
                runner.run(name, actions, episode_seed)
        if not budget.steps and budget.calls > first_call:
            elapsed = (budget.spent - began) * budget.seconds
            budget.seconds_per_call = max(1e-6, elapsed / (budget.calls - first_call))
        if turn < SEARCHED_SEEDS:
            lab.data.searched_seeds.append(seed)
        # Every constant on the searched seeds, as far as a fair part of the stage allows.
        stop = budget.left * 0.75
        for action in others if turn < SEARCHED_SEEDS else others[turn % max(1, len(others)) :][:1]:
            if runner.can_go_on and budget.left > stop:
                name = f"constant {strategies.describe(action)}"
                runner.run(name, itertools.repeat(action), seed)
        enough = budget.calls - first_call > MOST_SURVEY_CALLS and turn >= 7
        if enough or not runner.can_go_on:
            break


@stage(Phase.EXPLORE, 0.1)
def searched_sequences(lab: Lab) -> None:
    if not lab.data.kept:
        return
    search, last_call = Search(lab.runner), lab.budget.calls + MOST_SEARCH_CALLS
    while lab.runner.can_go_on and lab.budget.calls < last_call:
        search.explore()
        search.climb()


@stage(Phase.EXPLORE, 0.0)
def how_far_it_went(lab: Lab) -> None:
    """If nothing that was tried got anywhere, the design cannot be judged."""
    groups = [group for group in lab.data.by_seed().values() if len(group) > 1]
    if not groups or any(r.rewards != group[0].rewards for group in groups for r in group):
        return
    answered = any(not np.array_equal(r.rows, group[0].rows) for group in groups for r in group)
    if _takes_text(lab) and not (lab.runner.sampler.examples and answered):
        at_once = ", and every episode ended at once" * (lab.data.longest == 1)
        lab.thin = (
            f"no sampled action seems to have been understood{at_once}. "
            "Give examples with --action, or a --policy that can play"
        )
    elif lab.data.longest == 1:
        lab.thin = (
            "every episode ended at once, and paid the same whatever the action. "
            "Give a --policy that can play"
        )


@stage(Phase.SOAK, 0.0)
def long_run(lab: Lab) -> None:
    """Spend what is left on the veteran: one episode for as long as it lasts, then many."""
    runner, budget = lab.runner, lab.budget
    # Every action is remembered, for the replay of a crash.
    calls = min(
        MOST_SOAK_CALLS, MOST_REMEMBERED_BYTES // len(pickle.dumps(runner.sampler.random()))
    )
    dice, last_call = runner.sampler.dice, budget.calls + calls

    def overtime(steps: int) -> float:
        """Even a short audit goes far, if the environment is quick enough."""
        share = steps / max(1, budget.affordable(1))
        most = max(0, 1 - budget.spent) + OVERTIME_SECONDS / budget.seconds
        return min(share, most) if share < 1.5 * most and not budget.steps else 0.0

    remaining = 1 - KEPT_FOR_VERDICTS - budget.spent
    remaining = max(0.02, remaining, overtime(LEAST_MILEAGE - runner.subject.steps))
    end = budget.spent + remaining

    budget.allot(max(overtime(LEAST_MILEAGE), 0.8 * remaining))
    runner.run("marathon", strategies.random(runner.sampler), 0, calls // 3, record=False)
    budget.allot(max(0, end - budget.spent) * 0.6)
    for action in lab.plain_actions[:3]:
        if runner.can_go_on:
            runner.run("marathon", itertools.repeat(action), 0, LEAST_MILEAGE, record=False)

    budget.allot(max(0.01, end - budget.spent))
    is_overtime = end > 1
    search = Search(lab.runner) if lab.data.kept and runner.can_go_on else None
    for turn in itertools.count():
        if not runner.can_go_on or budget.calls > last_call:
            break
        if is_overtime and budget.spent > 1 and runner.subject.steps > LEAST_MILEAGE:
            break
        if search and turn % 3 == 2:
            search.explore(keep=False)
            continue
        swept = next(lab.data.unswept_seeds)
        runner.run("edge", strategies.random(runner.sampler), swept, 1, record=False)
        seed = dice.choice([None, dice.getrandbits(16), dice.getrandbits(32)])
        steps = dice.choice([lab.data.horizon * 5] * 5 + [dice.randrange(lab.data.horizon)])
        blind = dice.choice([strategies.random, *strategies.BLIND])
        runner.run("soak", blind(runner.sampler), seed, steps, record=False)
