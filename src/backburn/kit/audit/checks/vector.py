"""A native vector environment, against the single one."""

import itertools
from collections.abc import Iterator
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector.utils import concatenate, create_empty_array, iterate

from backburn.kit.audit.checks.repeatability import steps_draw
from backburn.kit.audit.lab import Lab
from backburn.kit.audit.play import strategies
from backburn.kit.audit.registry import Check, Phase, Skip
from backburn.kit.audit.replays.playback import (
    ROUNDING,
    Episodes,
    Fault,
    MakeEnv,
    as_sampled,
    differences,
    snapshot,
)
from backburn.kit.audit.replays.scripts import Case

VECTOR_MISMATCH = Check(
    "vector-mismatch",
    "error",
    fault="A native vector environment disagrees with the single one where it claims to be equal.",
    method="It claims so if `reset(seed=s)` starts copy `i` as a single one starts with seed "
    "`s + i`, or every copy as one with seed `s`. Then both get the same actions, through "
    "automatic resets. Another start after an automatic reset is a warning.",
    why="The agent trains on one task and is judged on another.",
    fix="Let both call one implementation of the rules, with the single one as a batch of one.",
)

NO_CLAIM = "its vector environment starts differently from the same seeds, so it claims no equality"
RESTART = "after an automatic reset"


def vector_agrees(make_env: MakeEnv, episodes: Episodes) -> None:
    """Episode i is for copy i. The action that comes after an ending is spent on the reset."""
    singles = [make_env() for _ in episodes]
    vector: Any = gym.make_vec(
        singles[0].spec, len(singles), vectorization_mode="vector_entry_point"
    )
    seed, space = episodes[0][0] or 0, vector.single_action_space
    mode = vector.metadata.get("autoreset_mode", gym.vector.AutoresetMode.NEXT_STEP)
    resets_later = gym.vector.AutoresetMode(mode) is gym.vector.AutoresetMode.NEXT_STEP

    def blank() -> Any:
        return create_empty_array(space, len(singles))

    def check(when: str, index: int, single: dict[str, Any], batch: Any) -> None:
        observations = list(iterate(vector.observation_space, batch[0]))
        parts = [observations[index], *(np.asarray(part)[index] for part in batch[1:-1])]
        given = dict(zip(["observation", "reward", "terminated", "truncated"], parts, strict=False))
        for found in differences(single, {name: given[name] for name in single}, ""):
            if ROUNDING not in found:
                raise Fault(f"{when}, copy {index} differs (single, then vector): {found}")

    batch = vector.reset(seed=seed)
    for index, env in enumerate(singles):
        check("at reset", index, {"observation": env.reset(seed=seed + index)[0]}, batch)
    ended = [False] * len(singles)
    for number, actions in enumerate(zip(*(a for _, a in episodes), strict=False), 1):
        batch = vector.step(concatenate(space, actions, blank()))
        for index, env in enumerate(singles):
            if ended[index]:
                ended[index] = False
                check(f"at step {number}, {RESTART}", index, {"observation": env.reset()[0]}, batch)
                continue
            result = snapshot(env.step(as_sampled(env, actions[index]))[:4])
            single = dict(
                zip(["observation", "reward", "terminated", "truncated"], result, strict=True)
            )
            ended[index] = result[2] or result[3]
            if ended[index] and not resets_later:
                del single["observation"]
            check(f"at step {number}", index, single, batch)
        if any(ended) and not resets_later:
            return


def copies_start_apart(make_env: MakeEnv, episodes: Episodes) -> None:
    env = make_env()
    vector = gym.make_vec(env.spec, 8, vectorization_mode="vector_entry_point")
    for seed, _ in episodes:
        singles = [snapshot(env.reset(seed=(seed or 0) + index)[0]) for index in range(8)]
        copies = iterate(vector.observation_space, vector.reset(seed=seed)[0])
        if any(any(differences(singles[0], copy, "x")) for copy in copies):
            return
        if not any(any(differences(singles[0], single, "x")) for single in singles):
            return
    raise Fault("reset(seed=s) starts every copy as a single one with seed s, not s + i")


@VECTOR_MISMATCH.runs(Phase.COMPARE, 0.06)
def in_lockstep(lab: Lab) -> None:
    spec = lab.runner.subject.env.spec
    if spec is None or spec.vector_entry_point is None:
        raise Skip("it has no native vector environment")
    if spec.additional_wrappers:
        raise Skip("it has wrappers that its vector environment lacks")
    if lab.unrepeatable and "reset-leak" not in lab.reported:
        lab.need_repeatable()
    with lab.budget.paused():
        case = Case(copies_start_apart, [(0, []), (10, []), (20, [])])
        if alike := lab.attempt_bare(case, "its vector environment failed"):
            lab.claim(VECTOR_MISMATCH, "", "error", [lab.proof(VECTOR_MISMATCH, case, alike)])
            return
        copies = _copies_to_compare(lab)
    steps = min(2 * lab.data.horizon + 5, 2000, max(5, lab.budget.affordable(0.01)))
    for turn, blind in enumerate(itertools.islice(itertools.cycle(strategies.BLIND), 10)):
        seeds = range(turn * copies, (turn + 1) * copies)
        episodes = [_stream(lab, seed, blind(lab.runner.sampler), steps) for seed in seeds]
        if isinstance(fault := _run(lab, episodes), Fault):
            number = int(str(fault).split()[2].rstrip(",")) if "at step" in str(fault) else 0
            case = Case(vector_agrees, [(seed, actions[:number]) for seed, actions in episodes])
            proof = lab.proof(VECTOR_MISMATCH, case, fault)
            lab.claim(VECTOR_MISMATCH, "", "warning" if RESTART in str(fault) else "error", [proof])
            return
        if lab.budget.over:
            return


def _copies_to_compare(lab: Lab) -> int:
    """Several if their starts show that each is seeded as a single one. Else one, or none."""
    starts_vary = len({row.tobytes() for row in lab.data.starts.values()}) > 1
    by_chance = steps_draw(lab)
    for copies in (4, 1):
        agree = all(
            _run(lab, [(seed + i, []) for i in range(copies)]) is None for seed in (0, 10, 20)
        )
        if agree and (not by_chance or (starts_vary and copies > 1)):
            return copies
    raise Skip(NO_CLAIM if starts_vary else "its starts do not show how its copies are seeded")


def _stream(
    lab: Lab, seed: int, actions: Iterator[Any], steps: int
) -> tuple[int | None, list[Any]]:
    """Legal actions for one copy, through its endings."""
    stream: list[Any] = []
    while len(stream) < steps:
        rollout = lab.runner.run(
            "vector", actions, None if stream else seed, steps - len(stream), record=False
        )
        stream += rollout.actions[: len(rollout)]
        if not rollout.ended:
            break
        stream.append(lab.plain_actions[0])
    return seed, stream


def _run(lab: Lab, episodes: Episodes) -> Fault | None:
    return lab.attempt_bare(Case(vector_agrees, episodes), "its vector environment failed")
