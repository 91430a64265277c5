"""Whether the reward carries a signal that can be learned from."""

from collections import Counter

import numpy as np

from backburn.kit.audit.lab import Lab
from backburn.kit.audit.play.players import surely_positive
from backburn.kit.audit.play.rollouts import Rollout
from backburn.kit.audit.registry import Check, Phase, Skip
from backburn.kit.audit.replays.playback import show_steps
from backburn.kit.audit.replays.scripts import Case

REWARD_IGNORES_ACTION = Check(
    "reward-ignores-action",
    "warning",
    fault="No policy tried, nor the user's good and bad ones, earns a different return.",
    method="Returns are compared on the same seeds, so that noise cannot pass for an effect. With "
    "`--good` or `--bad`, the good one must earn more by two standard errors; a missing one is "
    "played by random actions.",
    why="If better behaviour earns no more, there is nothing to learn.",
    fix="Make the reward depend on what the action brought about, and check its sign.",
    lacks="reward",
)
SUCCESS_UNPAID = Check(
    "success-unpaid",
    "warning",
    fault="`is_success` comes true, and nothing is paid for it.",
    method="The step that succeeds never pays more than the median step, and on the same seeds, "
    "episodes that succeed earn no more than those that do not.",
    why="The agent has no reason to do the task. Often the goal is moved or the state is reset "
    "before the reward is worked out.",
    fix="Work out the reward and is_success from the same state, before anything is moved.",
    lacks="reward",
)
REWARD_SPARSE = Check(
    "reward-sparse",
    "warning",
    fault="Almost no rollout ever meets a reward.",
    method="Fewer than 3% of random episodes meet any reward but zero or a flat step cost.",
    why="A learner begins with random actions, and learns nothing until they stumble on a reward.",
    fix="Add potential-based shaping, start some episodes near the goal, or begin with an easier "
    "version.",
    lacks="reward",
)
REWARD_SCALE = Check(
    "reward-scale",
    "warning",
    fault="Rewards are huge, or one component drowns the rest.",
    method="A reward is beyond ±500 or their mean size is above 50, or one component's largest "
    "total in an episode is 50 times that of all the others together.",
    why="Huge targets make the value loss swamp the policy's, and a term that is drowned is never "
    "learned.",
    fix="Scale rewards to about 1 a step or less, and weigh the components by what they add up to "
    "over an episode.",
    lacks="reward",
)


@REWARD_IGNORES_ACTION.runs(Phase.DESIGN, 0.08)
def returns_differ(lab: Lab) -> None:
    if lab.policies.keys() & {"good", "bad"}:
        _good_beats_bad(lab)
        return
    groups = [group for group in lab.data.by_seed().values() if len(group) >= 3]
    if any(_spread(group) for group in groups):
        lab.need_repeatable()
        return
    if len(groups) < 2:
        raise Skip("fewer than 2 seeds were played to the end by several strategies")
    count = sum(map(len, groups))
    message = (
        f"on each of {len(groups)} seeds, every strategy earned the same return ({count} episodes)"
    )
    case = Case(show_steps, [rollout.episode() for rollout in groups[0][:2]])
    lab.warn(REWARD_IGNORES_ACTION, message, case, seeds=len(groups), episodes=count)


def _spread(group: list[Rollout]) -> bool:
    totals = [rollout.total for rollout in group]
    return bool(np.ptp(totals) > 1e-9 + 1e-6 * np.abs(totals).max())


def _good_beats_bad(lab: Lab) -> None:
    good, bad = lab.head_to_head("good", "bad")
    lead = np.array([a.total - b.total for a, b in zip(good, bad, strict=True)])
    if surely_positive(lead):
        return
    means = [float(np.mean([rollout.total for rollout in side])) for side in (good, bad)]
    names = [
        f"the {role} policy" if role in lab.policies else "random play" for role in ("good", "bad")
    ]
    verdict = "ranks them backwards" if surely_positive(-lead) else "cannot tell them apart"
    message = (
        f"{names[0]} earns {means[0]:.4g} and {names[1]} {means[1]:.4g} over {len(lead)} shared "
        f"seeds: the reward {verdict}"
    )
    case = Case(show_steps, [good[0].episode(), bad[0].episode()])
    lab.warn(REWARD_IGNORES_ACTION, message, case, good=means[0], bad=means[1], seeds=len(lead))


@SUCCESS_UNPAID.runs(Phase.DESIGN)
def successes_against_the_rest(lab: Lab) -> None:
    data = lab.data
    wins = {r: r.first_win for r in data.kept if r.first_win is not None}
    leads = []
    for group in data.by_seed().values():
        won, lost = ([r.total for r in group if (r in wins) == side] for side in (True, False))
        leads += [np.mean(won) - np.mean(lost)] if won and lost else []
    if len(leads) < 2 or len(wins) < 5:
        raise Skip("is_success was true in too few episodes, or in all")
    usual = float(np.median(np.concatenate([rollout.rewards for rollout in data.kept])))
    most = max(rollout.rewards[step] for rollout, step in wins.items())
    if most <= usual and np.mean(leads) <= 1e-9:
        message = (
            f"success is never paid: in {len(wins):,} episodes, the step on which is_success came "
            f"true paid at most {most:.4g}, against {usual:.4g} for the median step"
        )
        first = min(wins, key=wins.__getitem__)
        case = Case(show_steps, [first.episode(wins[first] + 1)], {"last": 2})
        lab.warn(SUCCESS_UNPAID, message, case, episodes=len(wins))


@REWARD_SPARSE.runs(Phase.DESIGN)
def random_play_is_paid(lab: Lab) -> None:
    if SUCCESS_UNPAID.name in lab.reported:
        raise Skip("success is not paid at all")
    random = lab.data.whole("random")
    usual = Counter(reward for r in random for reward in r.rewards).most_common(1)
    flat = min(usual[0][0], 0.0) if usual else 0.0
    # Under a step cost, an early end is itself a reward.
    met = [r for r in random if set(r.rewards) != {flat} or (flat and len(r) < lab.data.longest)]
    if len(met) > 0.03 * max(len(random), 30):
        return
    if len(random) < 10:
        raise Skip("fewer than 10 random episodes were played to the end")
    message = f"{len(met)} of {len(random)} random episodes met any reward but {flat:g}"
    case = Case(show_steps, [next(r for r in random if r not in met).episode()])
    lab.warn(REWARD_SPARSE, message, case, episodes=len(random), rewarded=len(met))


@REWARD_SCALE.runs(Phase.DESIGN)
def sizes(lab: Lab) -> None:
    kept = lab.data.kept
    if sum(map(len, kept)) < 20:
        raise Skip("fewer than 20 steps were played")
    rewards = np.abs(np.concatenate([rollout.rewards for rollout in kept]))
    largest, mean = float(rewards.max()), float(rewards.mean())
    if largest > 500 or mean > 50:
        rollout = min((r for r in kept if max(map(abs, r.rewards)) > largest / 2), key=len)
        case = Case(show_steps, [rollout.episode(1 + int(np.abs(rollout.rewards).argmax()))])
        message = f"rewards reach {largest:.4g} in size, and average {mean:.4g}"
        lab.warn(REWARD_SCALE, message, case, kind="huge", largest=largest, mean=mean)

    peaks: dict[str, float] = {}
    for rollout in kept:
        for name, values in rollout.components.items():
            peaks[name] = max(peaks.get(name, 0.0), float(np.abs(np.nan_to_num(values)).sum()))
    top = max(peaks, key=lambda name: peaks[name], default="")
    rest = sum(peak for name, peak in peaks.items() if name != top)
    if rest and peaks[top] >= 50 * rest:
        message = (
            f"the component {top!r} adds up to as much as {peaks[top]:.4g} in an episode, and all "
            f"the others together to {rest:.4g}"
        )
        rollout = max(kept, key=lambda r: np.abs(r.components.get(top, [0])).max())
        steps = 1 + int(np.abs(rollout.components[top]).argmax())
        case = Case(show_steps, [rollout.episode(steps)])
        lab.warn(REWARD_SCALE, message, case, kind="drowned", components=peaks)
