"""Whether the reward carries a signal that can be learned from."""

from collections import Counter

import numpy as np

from backburn.kit.audit.lab import Lab
from backburn.kit.audit.playback import show_steps
from backburn.kit.audit.players import head_to_head, surely_positive
from backburn.kit.audit.registry import Check, Phase, Skip
from backburn.kit.audit.replay import Case
from backburn.kit.audit.rollouts import Rollout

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
    good, bad = head_to_head(lab, "good", "bad")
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


@REWARD_SPARSE.runs(Phase.DESIGN)
def random_play_is_paid(lab: Lab) -> None:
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
