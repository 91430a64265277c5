"""What a trained agent has learned to do."""

import random
from typing import Any

import numpy as np
from gymnasium import spaces

from backburn.kit.audit.lab import Lab
from backburn.kit.audit.play.features import Layout
from backburn.kit.audit.play.players import Player, surely_positive
from backburn.kit.audit.registry import Check, Phase, Skip, stage
from backburn.kit.audit.replays.playback import show_steps
from backburn.kit.audit.replays.scripts import Case
from backburn.kit.core.spaces import Keys, indexed, part_at, with_part
from backburn.kit.errors import listing

FLAT_POLICY = Check(
    "flat-policy",
    "warning",
    fault="The policy's actions hardly vary with context.",
    method="With `--policy`. One action makes up 98% of its choices, or continuous ones vary by "
    "under 1% of their range, or they differ no more between observations than for one.",
    why="The agent has found one answer that does tolerably everywhere, and has stopped looking.",
    fix="Check that the observation shows when another action is better, and that the reward pays "
    "for taking it. Then raise exploration.",
    lacks="reward",
)
IGNORED_FEATURE = Check(
    "ignored-feature",
    "warning",
    fault="The policy ignores a feature.",
    method="With `--policy`. Putting in the feature's value from other moments never changes the "
    "action.",
    why="If the task depends on it, the agent is blind there, and will fail when it matters.",
    fix="Check the feature's scale, and that heeding it earns more. If it is needless, remove it.",
    lacks="reward",
)
COMPONENT_FARMING = Check(
    "component-farming",
    "warning",
    fault="One reward component pays for everything.",
    method="With `--policy`. One component gives 90% of the positive reward, though another could "
    "pay. A prize for success does not count.",
    why="The agent is maximising one term, probably a helper, instead of the task.",
    fix="Cap that component or give it a budget for each episode, or make it potential-based.",
    lacks="reward",
)
REWARD_WITHOUT_SUCCESS = Check(
    "reward-without-success",
    "warning",
    fault="Reward rises while `is_success` does not.",
    method="With `--policy`. On the same seeds it earns more than random actions by two standard "
    "errors, yet succeeds in under half of its episodes, and hardly more often than they do.",
    why="The reward and the task have come apart, and more training will widen the gap.",
    fix="Watch the replay to see what is being paid for. Make success worth more than that.",
    lacks="reward",
)

MOST_MOMENTS = 150


@stage(Phase.POLICY, 0.12)
def trained_agent(lab: Lab) -> None:
    if player := lab.policies.get("policy"):
        player.played, player.rival = lab.head_to_head("policy", "random play")


def _agent(lab: Lab) -> Player:
    if "policy" not in lab.policies:
        raise Skip("no policy was given")
    if not lab.policies["policy"].played:
        raise Skip("there was time for fewer than 4 episodes of the policy")
    return lab.policies["policy"]


def _moments(player: Player) -> list[tuple[Any, Any]]:
    if len(player.moments) < 10:
        raise Skip("the policy took too few steps")
    return random.Random(0).sample(player.moments, min(MOST_MOMENTS, len(player.moments)))


@FLAT_POLICY.runs(Phase.POLICY, 0.02)
def variety_of_actions(lab: Lab) -> None:
    player = _agent(lab)
    space = lab.runner.sampler.space
    row = Layout(space).row
    actions = np.array([row(a) for rollout in player.played for a in rollout.actions])
    case = Case(show_steps, [rollout.episode(10) for rollout in player.played[:2]], {"last": 10})
    commonest = np.unique(actions, axis=0, return_counts=True)[1].max() / len(actions)
    if commonest >= 0.98:
        message = f"one action makes up {commonest:.0%} of the policy's {len(actions):,} choices"
        return lab.warn(FLAT_POLICY, message, case, share=float(commonest))
    if isinstance(space, spaces.Box) and space.is_bounded() and space.low.size == actions.shape[1]:
        spread = float((actions.std(axis=0) / ((space.high - space.low).ravel() + 1e-12)).max())
        if spread < 0.01:
            message = f"the policy's actions vary by only {spread:.2%} of their range"
            return lab.warn(FLAT_POLICY, message, case, spread=spread)
    moments = _moments(player)
    once, twice = (
        np.array([row(player.act(*m, seed=2 * i + turn)) for i, m in enumerate(moments)])
        for turn in (0, 1)
    )
    within = np.abs(once - twice).sum(axis=1)
    between = np.abs(once - np.roll(twice, 1, axis=0)).sum(axis=1)
    if within.any() and not surely_positive(between - within):
        message = (
            f"over {len(moments)} observations, the policy's actions differ no more between two "
            "observations than when it is asked twice about one"
        )
        lab.warn(FLAT_POLICY, message, case, observations=len(moments))


@IGNORED_FEATURE.runs(Phase.POLICY, 0.06)
def swapped_features(lab: Lab) -> None:
    player = _agent(lab)
    moments, row = _moments(player), Layout(lab.runner.sampler.space).row

    def answer(observation: Any, info: Any) -> bytes:
        random.seed(0)  # so that a policy that samples draws the same numbers each time
        np.random.seed(0)
        return row(player.act(observation, info, seed=0)).tobytes()

    usual = [answer(*moment) for moment in moments]
    if usual != [answer(*moment) for moment in moments]:
        raise Skip("the policy answers one observation differently, even when it is reseeded")
    ignored, heeded = [], 0
    for path in _features(lab.data.layout):
        values = [part_at(observation, path) for observation, _ in moments]
        swaps = [
            (index, donor)
            for shift in (1, 2, 3)
            for index, donor in enumerate(values[shift:] + values[:shift])
            if not np.array_equal(donor, values[index])
        ]
        if any(
            answer(with_part(moments[index][0], path, donor), moments[index][1]) != usual[index]
            for index, donor in swaps
        ):
            heeded += 1
        elif len(swaps) >= 20:
            ignored.append(indexed("observation", path))
        if lab.budget.over and not ignored:
            raise Skip("the time ran out before every feature was tried")
        if lab.budget.over:
            break
    if ignored and not heeded and len(set(usual)) > 1:
        raise Skip("the policy seems to read the environment or info, not the observation")
    if ignored:
        message = f"the policy's action never changed with the value of {listing(ignored)}"
        case = Case(show_steps, [player.played[0].episode(10)], {"last": 10})
        lab.warn(IGNORED_FEATURE, message, case, features=ignored, observations=len(moments))


def _features(layout: Layout) -> list[Keys]:
    """Each number of a vector, and each image, grid or other part as a whole."""
    paths = (
        (*column.leaf, column.index) if column.index and not column.on_grid else column.leaf
        for column in layout.columns
    )
    return list(dict.fromkeys(paths))


@COMPONENT_FARMING.runs(Phase.POLICY)
def sources_of_pay(lab: Lab) -> None:
    played = _agent(lab).played
    seen: dict[str, list[float]] = {}
    for rollout in [*played, *lab.data.kept]:
        for name, values in rollout.components.items():
            seen.setdefault(name, []).extend((min(values), max(values)))
    if len(seen) < 2:
        raise Skip("info has fewer than 2 reward_components")
    paid = {name: sum(max(0.0, sum(r.components.get(name, ()))) for r in played) for name in seen}
    top = max(paid, key=lambda name: paid[name])
    others = [name for name in seen if name != top and (max(seen[name]) > 0 or not any(seen[name]))]
    at_the_end = sum(r.components.get(top, [0])[-1] for r in played if r.terminated or r.success)
    if not paid[top] or not others or at_the_end > paid[top] / 2:
        return
    if (share := paid[top] / sum(paid.values())) >= 0.9:
        message = (
            f"the component {top!r} gives {share:.0%} of the policy's positive reward, and "
            f"{listing(map(repr, others))} next to nothing"
        )
        lab.warn(COMPONENT_FARMING, message, Case(show_steps, [played[0].episode()]), paid=paid)


@REWARD_WITHOUT_SUCCESS.runs(Phase.POLICY)
def return_against_success(lab: Lab) -> None:
    player = _agent(lab)
    if all(rollout.success is None for rollout in [*player.played, *lab.data.kept]):
        raise Skip("info has no is_success")
    sides = (player.played, player.rival)
    totals = [np.array([rollout.total for rollout in side]) for side in sides]
    rates = [float(np.mean([bool(rollout.success) for rollout in side])) for side in sides]
    if surely_positive(totals[0] - totals[1]) and rates[0] < min(0.5, rates[1] + 0.1):
        message = (
            f"the policy earns {totals[0].mean():.4g} against {totals[1].mean():.4g} for random "
            f"actions, but succeeds in {rates[0]:.0%} of {len(totals[0])} episodes against "
            f"{rates[1]:.0%}"
        )
        best = max(player.played, key=lambda rollout: (not rollout.success, rollout.total))
        case = Case(show_steps, [best.episode()])
        lab.warn(REWARD_WITHOUT_SUCCESS, message, case, success=rates[0], random_success=rates[1])
