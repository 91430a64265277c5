"""How episodes start and end."""

import re

import numpy as np

from backburn.kit.audit.lab import Lab
from backburn.kit.audit.play import strategies
from backburn.kit.audit.play.rollouts import Rollout, Rollouts
from backburn.kit.audit.registry import Check, Phase, Skip
from backburn.kit.audit.replays.playback import show_steps
from backburn.kit.audit.replays.scripts import Case

TIMEOUT_AS_TERMINATION = Check(
    "timeout-as-termination",
    "warning",
    fault="Episodes report `terminated` at a fixed step whatever the state, and time is not "
    "observed.",
    method="Every episode that reaches some step terminates there, and the step number cannot be "
    "read from the observation, directly or as a weighted sum.",
    why="The learner takes the last state to be worth nothing, though it looks like any other, and "
    "the error spreads to the values of all states.",
    fix="Report a time limit as truncated, or leave it to TimeLimit. If the deadline is part of "
    "the task, put the time left in the observation.",
    lacks="state",
)
NEVER_ENDS = Check(
    "never-ends",
    "warning",
    fault="No ending was seen, and there is no time limit.",
    method="No episode ended, though one was played for at least 5,000 steps.",
    why="The agent never sees another start, no return is logged, and evaluation never ends.",
    fix="Register it with max_episode_steps, or wrap it in TimeLimit.",
)
FIXED_START = Check(
    "fixed-start",
    "warning",
    fault="Every seed gives the same first observation, or unseeded resets repeat one episode.",
    method="First observations are compared over up to 200 seeds, and over resets with no seed.",
    why="The agent can memorise one action sequence instead of learning to respond, and its score "
    "says nothing of other starts.",
    fix="Draw the start from self.np_random, and reseed only when reset is given a seed.",
)
STARTS_WON = Check(
    "starts-won",
    "warning",
    fault="Some episodes are won before the agent acts.",
    method="On at least 1 seed in 100, the first step succeeds whatever the action: `is_success` "
    "is true or, where there is none, the episode terminates with a prize.",
    why="It resets into a terminal state, so the agent is paid for nothing that it did, and every "
    "success rate is too high.",
    fix="Draw the start and the goal again until they are apart.",
    lacks="reward",
)
INFO_THIN = Check(
    "info-thin",
    "note",
    fault="Episodes end with no `is_success` or other word of why.",
    method="The last `info` has no key that names an outcome, no text, and nothing that is new.",
    why="A return cannot tell you whether the agent did the task or found another way to be paid.",
    fix='Set info["is_success"] on the last step, and name the ending in another key.',
)

LONG_EPISODE = 5000  # steps
_OUTCOME = re.compile(
    "success|reason|cause|outcome|result|status|ending|ended|terminat|fail|crash|collision|"
    "dead|died|won|win|goal|solved|done",
    re.IGNORECASE,
)


def timed_out(data: Rollouts) -> list[Rollout]:
    """The episodes that were terminated by the step count alone."""
    last = [rollout for rollout in data.kept if len(rollout) == data.longest]
    if data.longest < 3 or len(last) < 3 or not all(rollout.terminated for rollout in last):
        return []
    if any(rollout.crashed and len(rollout) == data.longest - 1 for rollout in data.kept):
        return []  # the others were stopped there by a crash
    return last if len({repr(rollout.actions) for rollout in last[:20]}) >= 3 else []


@TIMEOUT_AS_TERMINATION.runs(Phase.VERDICT)
def ending_by_the_clock(lab: Lab) -> None:
    data = lab.data
    if sum(rollout.ended for rollout in data.kept) < 3:
        raise Skip("fewer than 3 of the recorded episodes ended")
    last = timed_out(data)
    if last and not _time_is_observed(data, last):
        message = (
            f"all {len(last)} episodes that reached step {data.longest} report terminated there, "
            "whatever was done, and the observation does not show the time"
        )
        case = Case(show_steps, [rollout.episode() for rollout in last[:2]])
        lab.warn(TIMEOUT_AS_TERMINATION, message, case, step=data.longest, episodes=len(last))


def _time_is_observed(data: Rollouts, last: list[Rollout]) -> bool:
    data.rows(at_least=1)
    runs = np.nan_to_num(np.array([rollout.rows[:-1] for rollout in last[:60]]))
    count, steps, _ = runs.shape
    clock = runs[0][:, (runs == runs[0]).all(axis=(0, 1))]
    looks_like_the_end = (clock == clock[-1]).all(axis=1)
    if not looks_like_the_end[: max(1, int(0.7 * steps))].any():
        return True
    # Fit on some episodes and test on the others, or many columns would fit anything.
    runs = runs[:, :: 1 + steps // 200, ~data.layout.of_kind("digest")]
    inputs = np.concatenate([runs, np.ones((*runs.shape[:2], 1))], axis=2)
    times = np.broadcast_to(np.linspace(0, 1, runs.shape[1]), runs.shape[:2])
    fit, test = slice(count // 3, None), slice(count // 3)
    weights = np.linalg.lstsq(np.concatenate(inputs[fit]), times[fit].ravel(), rcond=None)[0]
    return bool(np.mean((inputs[test] @ weights - times[test]) ** 2) < 0.02 * times.var())


@NEVER_ENDS.runs(Phase.VERDICT)
def some_ending(lab: Lab) -> None:
    data = lab.data
    is_open = not (data.endings or data.limit)
    if is_open and data.longest < LONG_EPISODE <= lab.budget.affordable(0.25):
        lab.budget.allot(0.3)
        actions = strategies.random(lab.runner.sampler)
        lab.runner.run("marathon", actions, 0, LONG_EPISODE, record=False)
    if data.endings or data.limit:
        return
    if data.longest < LONG_EPISODE:
        raise Skip(f"none ended, but the longest episode had only {data.longest} steps")
    message = (
        f"no episode ended, though one ran for {data.longest:,} steps, and it has no TimeLimit"
    )
    longest = max(data.kept, key=len, default=Rollout(0, ""))
    lab.warn(NEVER_ENDS, message, Case(show_steps, [longest.episode()]), longest=data.longest)


@FIXED_START.runs(Phase.DESIGN, 0.01)
def variety_of_starts(lab: Lab) -> None:
    starts = [row.tobytes() for row in lab.data.starts.values()]
    if len(starts) < 5:
        raise Skip("fewer than 5 seeds could be tried")
    if len(set(starts)) == 1:
        message = f"all {len(starts)} seeds give the same first observation"
        lab.warn(FIXED_START, message, Case(show_steps, [(0, []), (1, [])]), seeds=len(starts))
        return
    # So many repeats that chance would give them less than one time in a million.
    commonest = max(map(starts.count, set(starts))) / len(starts)
    needed, seen = min(300, 2 + int(np.log(1e-6) / np.log(commonest))), set()
    for seed in [0] + [None] * needed:
        rollout = lab.runner.run("edge", strategies.random(lab.runner.sampler), seed, 0, keep=False)
        seen |= {rollout.rows.tobytes()} if seed is None else set()
        if len(seen) > 1 or rollout.crashed:
            return
    message = f"seeds give different starts, but {needed} resets with no seed all gave the same one"
    lab.warn(FIXED_START, message, Case(show_steps, [(0, []), (None, []), (None, [])]))


@STARTS_WON.runs(Phase.DESIGN, 0.01)
def won_by_any_action(lab: Lab) -> None:
    firsts, runner = lab.data.first_steps, lab.runner
    if len(firsts) < 20:
        raise Skip("fewer than 20 seeds could be tried")
    suspects = list(filter(_is_won, firsts))
    # A game of one step is no such fault, nor an `is_success` that holds until it is lost.
    if lab.data.longest < 3 or (len(suspects) > 0.9 * len(firsts) and not suspects[0].ended):
        return
    actions = [*lab.plain_actions, *(runner.sampler.extreme() for _ in range(4))]
    won, tried = [], 0
    for suspect in suspects:
        if tried >= 2 and lab.budget.over:
            break
        tried += 1
        runs = (runner.run("edge", iter([a]), suspect.seed, 1, record=False) for a in actions)
        if all(map(_is_won, runs)):
            won.append(suspect)
    share = len(won) / max(1, tried) * len(suspects) / len(firsts)
    if len(won) >= 2 and share >= 0.01:
        message = (
            f"about {share:.0%} of {len(firsts):,} seeds reset into a state that is already won: "
            f"every action tried succeeds at the first step, as on seed {won[0].seed}"
        )
        lab.warn(
            STARTS_WON, message, Case(show_steps, [won[0].episode()], {"last": 2}), share=share
        )


def _is_won(rollout: Rollout) -> bool:
    if rollout.success is None:
        return rollout.terminated and rollout.total > 0
    return rollout.success


@INFO_THIN.runs(Phase.VERDICT)
def word_of_why(lab: Lab) -> None:
    ended = [rollout for rollout in lab.data.kept if rollout.ended]
    if not ended:
        raise Skip("none of the recorded episodes ended")
    usual = {key for r in lab.data.kept if not r.ended for key in r.last_info}
    for rollout in ended:
        for key, value in rollout.last_info.items():
            new = isinstance(value, bool) and value and not rollout.first_info.get(key)
            if _OUTCOME.search(key) or isinstance(value, str) or (new and key not in usual):
                return
    shortest = min(ended, key=len)
    keys = ", ".join(shortest.last_info) or "nothing"
    message = f"{len(ended)} episodes ended with no word of why: the last info holds {keys}"
    lab.warn(INFO_THIN, message, Case(show_steps, [shortest.episode()]), episodes=len(ended))
