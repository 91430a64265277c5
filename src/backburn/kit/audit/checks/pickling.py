"""Copying an environment, as a worker process or a planner does."""

import inspect
import io
import pickle
from typing import Any

import gymnasium as gym

from backburn.kit.audit.lab import Lab
from backburn.kit.audit.registry import Check, Phase, Skip
from backburn.kit.audit.replays.playback import (
    Episodes,
    Fault,
    MakeEnv,
    as_sampled,
    compare,
    outcomes,
    play,
)
from backburn.kit.audit.replays.scripts import Case

NOT_PICKLABLE = Check(
    "not-picklable",
    "warning",
    fault="It cannot be pickled or sent to a worker, or the copy behaves differently.",
    method="It is pickled when new and in mid-episode, and the copy is played beside the original. "
    "`EzPickle`, which keeps only the arguments, is compared from the next reset.",
    why="It cannot be sent to another process, saved in a checkpoint, or copied by a planner.",
    fix="Replace lambdas and generators with methods and plain data. Drop locks, files and windows "
    "in __getstate__, and open them again in __setstate__.",
)


def pickled_copy(env: Any) -> Any:
    """Pickle as usual, but without asking whether the code itself could be imported."""
    code: list[Any] = []

    class Pickler(pickle.Pickler):
        def persistent_id(self, value: Any) -> int | None:
            named = inspect.isfunction(value) and "<" not in value.__qualname__
            if named or isinstance(value, type | gym.envs.registration.EnvSpec):
                code.append(value)
                return len(code) - 1
            return None

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, index: int) -> Any:
            return code[index]

    try:
        Pickler(stream := io.BytesIO()).dump(env)
        return Unpickler(io.BytesIO(stream.getvalue())).load()
    except Exception as error:
        raise Fault(f"pickling it raises {type(error).__name__}: {error}") from error


def copy_behaves_alike(make_env: MakeEnv, episodes: Episodes, repeatable: bool) -> None:
    """Copy it when new, and halfway through the episode."""
    pickled_copy(make_env())
    for seed, actions in episodes[:1]:
        env, half = make_env(), len(actions) // 2
        for _ in play(env, [(seed, actions[:half])]):
            pass
        twin = pickled_copy(env)
        rest = [] if isinstance(env.unwrapped, gym.utils.EzPickle) else actions[half:]

        def carry_on(env: Any, rest: list[Any] = rest) -> Any:
            for number, action in enumerate(rest, 1):
                yield f"step {number} after the copy", env.step(as_sampled(env, action))
            yield from play(env, episodes[:1])

        if repeatable:
            original = list(outcomes(carry_on(env)))
            try:
                compare(original, outcomes(carry_on(twin)), "a pickled copy behaves differently")
            except Fault:
                raise
            except Exception as error:
                raise Fault(f"a pickled copy raises {type(error).__name__}: {error}") from error


@NOT_PICKLABLE.runs(Phase.COMPARE, 0.015)
def copies(lab: Lab) -> None:
    comparable = not lab.unrepeatable and not {"global-rng", "shared-state"} & lab.reported.keys()
    steps = min(100, max(4, lab.budget.affordable(0.003)))
    episodes = [rollout.episode(steps) for rollout in lab.data.varied()[:6]]
    for episode in episodes or [(0, [])]:
        if fault := _run(lab, [episode], comparable):
            shorter: list[Episodes] = [[], *([(episode[0], episode[1][:n])] for n in (1, 2, 4, 8))]
            for candidate in [*shorter, [episode]]:
                if again := _run(lab, candidate, comparable):
                    case = Case(copy_behaves_alike, candidate, {"repeatable": comparable})
                    lab.warn(NOT_PICKLABLE, str(again or fault), case)
                    return
        if lab.budget.over:
            break
    if not comparable:
        raise Skip("it can be pickled, but its runs cannot be compared with a copy's")


def _run(lab: Lab, episodes: Episodes, repeatable: bool) -> Fault | None:
    case = Case(copy_behaves_alike, episodes, {"repeatable": repeatable})
    return lab.attempt_bare(case, "the episode could not be played again")
