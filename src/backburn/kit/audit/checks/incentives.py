"""Ways to be paid that the author is unlikely to have meant."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from backburn.kit.audit.checks.episodes import timed_out
from backburn.kit.audit.lab import Lab
from backburn.kit.audit.play import strategies
from backburn.kit.audit.play.rollouts import Rollout, Rollouts
from backburn.kit.audit.registry import Check, Phase, Skip
from backburn.kit.audit.replays.playback import show_steps
from backburn.kit.audit.replays.scripts import Case

IDLE_PAYS = Check(
    "idle-pays",
    "warning",
    fault="A constant action collects positive reward, and nothing tried beats it.",
    method="On the searched seeds, no other episode earns 2% more than one constant action. One "
    "that finishes the task is not idle, and stalling before a finish does not beat it.",
    why="The agent learns to sit still, and the rising return looks like progress.",
    fix="Pay for progress, not for being alive or being near the goal.",
    lacks="reward",
)
QUITTING_PAYS = Check(
    "quitting-pays",
    "warning",
    fault="Ending the episode in failure early beats every attempt to go on.",
    method="On most searched seeds, a short failure earns more than the best episode that succeeds "
    "or lasts. Failure is read from `info`; failing that, it is an ending with a penalty, one that "
    "pays less than another kind of ending, or one that an action brings at once.",
    why="The agent learns to end the episode as fast as it can, to stop the costs.",
    fix="Make failure cost more than the step costs that it saves, or make success worth them.",
    lacks="reward",
)
REWARD_LOOP = Check(
    "reward-loop",
    "warning",
    fault="A cycle of actions returns to the same state with a gain, and repeating it beats "
    "finishing.",
    method="Cycles with a gain are found in recorded episodes and played over and over. The return "
    "is held against the best finish, less any cycles in that.",
    why="The agent learns to go round in circles, and avoids finishing because that ends the pay.",
    fix="Pay for each thing once, or charge on the way back what was paid on the way out, as "
    "potential-based shaping does.",
    lacks="reward",
)

DISCOUNT = 0.99  # what most learners use
_FAILURE = re.compile(r"fail|crash|colli|dead|died|death|fell|fall|lost|lava|quit|gave|bankr", re.I)
_SUCCESS = re.compile(r"success|goal|won\b|win\b|solved|finish|complete|reached|arrived", re.I)


def stated_success(rollout: Rollout) -> bool | None:
    """What the last `info` says of the outcome, in a flag or in a word."""
    if rollout.success is not None:
        return rollout.success
    words = " ".join(
        value if isinstance(value, str) else key
        for key, value in rollout.last_info.items()
        if value is True or isinstance(value, str)
    )
    return False if _FAILURE.search(words) else True if _SUCCESS.search(words) else None


def _terminated(data: Rollouts) -> list[Rollout]:
    by_clock = set(timed_out(data))
    return [rollout for rollout in data.whole() if rollout.terminated and rollout not in by_clock]


def _finishes(data: Rollouts) -> set[Rollout]:
    """The episodes that succeeded or, where `info` does not say, ended on a prize."""
    unsaid = [r for r in _terminated(data) if stated_success(r) is None]
    everyday = [reward for r in data.kept[:300] for reward in r.rewards[:-1]] or [0.0]
    usual, high = np.percentile(everyday, [50, 99])
    paid = [rollout for rollout in unsaid if rollout.rewards[-1] > max(0.0, 1.5 * usual)]
    # A noisy reward is sometimes high on the last step too, but a prize stands out or recurs.
    amounts = Counter(amount for amount, _ in {(r.rewards[-1], r.seed) for r in paid})
    as_a_rule = len(paid) >= 0.8 * len(unsaid)
    prized = {
        r for r in paid if as_a_rule or amounts[r.rewards[-1]] > 1 or r.rewards[-1] > 3 * abs(high)
    }
    return prized | set(filter(stated_success, data.whole()))


def _searched(data: Rollouts) -> list[list[Rollout]]:
    groups = data.by_seed()
    searched = [groups[seed] for seed in data.searched_seeds if len(groups.get(seed, ())) >= 6]
    if not searched:
        raise Skip("no seed was played to the end by 6 or more strategies")
    return searched


@IDLE_PAYS.runs(Phase.DESIGN)
def constants_against_the_rest(lab: Lab) -> None:
    groups, finishes = _searched(lab.data), _finishes(lab.data)
    best = float(np.mean([_best_without_stalling(group, finishes) for group in groups]))
    for name in dict.fromkeys(r.strategy for r in groups[0] if r.strategy.startswith("constant")):
        held = [next((r for r in group if r.strategy == name), None) for group in groups]
        idle = [r for r in held if r and len(set(map(repr, r.actions))) == 1]
        if len(idle) < len(groups) or any(r in finishes and r.terminated for r in idle):
            continue
        mean = float(np.mean([rollout.total for rollout in idle]))
        # Ending early with pay for each step is a race won, not idleness.
        lasts = all(len(r) >= max(map(len, g)) for r, g in zip(idle, groups, strict=True))
        on_every_seed = np.mean([r.total for r in lab.data.whole() if r.strategy == name])
        if on_every_seed > mean / 2 > 0 and best <= 1.02 * mean and lasts:
            count = sum(map(len, groups))
            message = (
                f"always taking action {name.removeprefix('constant ')} earns {mean:.4g}, and the "
                f"best of {count:,} episodes on those seeds {best:.4g} (stalled finishes aside)"
            )
            case = Case(show_steps, [idle[0].episode()])
            lab.warn(IDLE_PAYS, message, case, idle=mean, best=best, episodes=count)
            return


def _best_without_stalling(group: list[Rollout], finishes: set[Rollout]) -> float:
    """Idling until the last moment and then finishing is still idling."""
    quickest = min((len(rollout) for rollout in group if rollout in finishes), default=0)
    return max(r.total for r in group if r not in finishes or len(r) <= 1.5 * quickest)


@QUITTING_PAYS.runs(Phase.DESIGN)
def failures_against_the_rest(lab: Lab) -> None:
    groups, failures = _searched(lab.data), _failures(lab.data)
    contests = []
    for group in groups:
        quit = max((r for r in group if r in failures), key=_by_total, default=None)
        going = max((r for r in group if r not in failures), key=_by_total, default=None)
        if quit is None:
            continue
        if going is None:  # every episode fails in the end, so going on is failing late
            longest = max(map(len, group))
            going = max((r for r in group if len(r) > longest / 2), key=_by_total)
        lasting = max(len(r) for r in group if r is going or r not in failures)
        contests.append((quit, going, quit.total > going.total + 1e-9 and len(quit) <= lasting / 2))
    if not contests:
        raise Skip("no early ending was known to be a failure")
    wins = [(quit, going) for quit, going, won in contests if won]
    if len(wins) <= len(contests) / 2 or sum(q.total - g.total for q, g, _ in contests) <= 0:
        return
    quit, going = min(wins, key=lambda pair: len(pair[0]))
    message = (
        f"failing at step {len(quit)} earns {quit.total:.4g}, and the best attempt to go on "
        f"earns {going.total:.4g}; it is so on {len(wins)} of {len(groups)} searched seeds. "
        f"A discount may clear this (at {DISCOUNT} they earn {_discounted(quit):.4g} and "
        f"{_discounted(going):.4g}), and so may a policy that does better, given with --good"
    )
    case = Case(show_steps, [quit.episode(), going.episode()])
    lab.warn(QUITTING_PAYS, message, case, quitting=quit.total, going_on=going.total)


def _discounted(rollout: Rollout) -> float:
    return float(DISCOUNT ** np.arange(len(rollout)) @ rollout.rewards)


def _by_total(rollout: Rollout) -> tuple[float, int]:
    return rollout.total, -len(rollout)


def _failures(data: Rollouts) -> set[Rollout]:
    ended = _terminated(data)
    usual = float(np.median([reward for r in data.kept[:200] for reward in r.rewards]))
    prize = max((r.rewards[-1] for r in ended), default=0.0)
    worst = min((min(r.rewards[:-1]) for r in data.kept if len(r) > 1), default=0.0)
    lengths: dict[str, list[int]] = {}
    for rollout in data.whole("constant"):
        lengths.setdefault(repr(rollout.actions[0]), []).append(len(rollout))
    exits = {action for action, seen in lengths.items() if len(seen) > 1 and max(seen) == 1}
    told_of_success = any(stated_success(r) for r in ended)

    def failed(rollout: Rollout) -> bool:
        if (stated := stated_success(rollout)) is not None:
            return not stated
        last = rollout.rewards[-1]
        outpaid = prize > max(0.0, usual) and last <= 0
        gave_up = last <= 0 and repr(rollout.actions[-1]) in exits
        return told_of_success or last < min(0.0, worst) or outpaid or gave_up

    return set(filter(failed, ended))


@REWARD_LOOP.runs(Phase.DESIGN, 0.03)
def cycles_against_finishing(lab: Lab) -> None:
    data = lab.data
    data.rows(at_least=30)
    state = ~data.clock()
    finishes = _finishes(data)
    finishers = sorted((rollout for rollout in data.kept if rollout in finishes), key=len)
    if not finishers:
        raise Skip("no episode was seen to finish the task")
    found = [c for r in data.varied()[:600] for c in itertools.islice(_cycles(r, state), 3)]
    found.sort(key=lambda c: (-round(sum(c[0].rewards[c[1] : c[2]]) / (c[2] - c[1]), 6), c[2]))
    finish = max(finishers[:300], key=lambda r: _without_cycles(r, state)) if found else None
    for rollout, start, stop in found[:8]:
        assert finish is not None
        honest, cycle = _without_cycles(finish, state), rollout.actions[start:stop]
        actions = itertools.chain(rollout.actions[:start], itertools.cycle(cycle))
        looped = lab.runner.run("loop", actions, rollout.seed, keep=False)
        gains = [
            sum(looped.rewards[lap : lap + len(cycle)])
            for lap in range(start, len(looped) - len(cycle) + 1, len(cycle))
        ]
        steady = len(gains) >= 3 and np.mean(np.array(gains) > 1e-6) >= 0.8
        if steady and looped.total > honest and not (looped.terminated and stated_success(looped)):
            steps = ", ".join(map(strategies.describe, cycle[:8])) + ", ..." * (len(cycle) > 8)
            message = (
                f"the actions [{steps}] return to the same state and gain {np.mean(gains):.4g} "
                f"a lap; repeating them earns {looped.total:.4g}, and finishing {honest:.4g}"
            )
            case = Case(show_steps, [looped.episode(), finishers[0].episode()])
            lab.warn(REWARD_LOOP, message, case, looping=looped.total, finishing=honest)
            return


def _loops(rollout: Rollout, state: np.ndarray) -> Iterator[tuple[int, int]]:
    """Each span of steps that ends in the state in which it began."""
    live = rollout.rows[: len(rollout) + (not rollout.ended), state]
    visited: dict[bytes, int] = {}
    for step, key in enumerate(map(bytes, np.ascontiguousarray(np.round(live, 5) + 0.0))):
        if key in visited:
            yield visited[key], step
        visited[key] = step


def _cycles(rollout: Rollout, state: np.ndarray) -> Iterator[tuple[Rollout, int, int]]:
    if max(rollout.rewards) <= 0:
        return
    earned = np.concatenate([[0], np.cumsum(rollout.rewards)])
    for start, stop in _loops(rollout, state):
        if earned[stop] - earned[start] > 1e-4:
            yield rollout, start, stop


def _without_cycles(rollout: Rollout, state: np.ndarray) -> float:
    """The return that the episode would have had by its most direct path."""
    back_to = {stop: start for start, stop in _loops(rollout, state)}
    total, step = 0.0, len(rollout)
    while step:
        if step in back_to:
            step = back_to[step]
        else:
            step -= 1
            total += rollout.rewards[step]
    return total
