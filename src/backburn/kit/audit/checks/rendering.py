"""Drawing."""

import copy
import inspect
import io
import re
import time
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import gymnasium as gym
import numpy as np

from backburn.kit.audit.lab import Lab
from backburn.kit.audit.play.subject import Broken
from backburn.kit.audit.registry import Check, Phase, Skip
from backburn.kit.audit.replays.playback import (
    Episodes,
    Fault,
    MakeEnv,
    compare,
    in_mode,
    outcomes,
    play,
    run_through,
    snapshot,
)
from backburn.kit.audit.replays.scripts import Case

RENDER = Check(
    "render",
    "error",
    fault="A declared mode fails, or its frames vary in shape.",
    method="Each declared mode except `human` is drawn after every call of some episodes. A size "
    "that changes only between episodes is a warning. A missing library or display is a skip. A "
    "mode of the environment's own may return anything.",
    why="Video recording fails in the middle of training, and you cannot watch the agent.",
    fix="For rgb_array return a uint8 array of one shape, (height, width, 3), and for ansi a "
    'string. List in metadata["render_modes"] only the modes that work.',
)
RENDER_CHANGES_STATE = Check(
    "render-changes-state",
    "error",
    fault="Drawing changes the run, or uses up its random numbers.",
    method="Episodes are played with and without drawing, and `np_random` is compared around each "
    "frame.",
    why="The episodes that you watch are not the ones that the agent trains on, so a bug goes away "
    "when you look at it.",
    fix="Make render only read the state. Give visual effects a generator of their own.",
)

SHARE = 0.03
DEAR_FRAME = 0.15  # seconds
NO_DISPLAY = "drawing needs a display or an OpenGL library that is missing here"


def lacks_display(text: str) -> bool:
    return bool(re.search(r"OpenGL|GLFW|gladLoad|\bEGL|OSMesa|MUJOCO_GL|DISPLAY|video dev", text))


def frames_are_sound(
    make_env: MakeEnv, episodes: Episodes, mode: str, by_argument: bool, across: bool = False
) -> None:
    env, shape = in_mode(make_env, mode, by_argument), None
    for call, _ in play(env, episodes):
        frame = env.render()
        found = f"after {call}, render in mode {mode!r} returns"
        is_text = isinstance(frame, str | io.StringIO)
        if (frame is None and mode.endswith("_array")) or (mode == "ansi" and not is_text):
            raise Fault(f"{found} {frame!r:.40}")
        if mode == "rgb_array":
            if not isinstance(frame, np.ndarray):
                raise Fault(f"{found} a {type(frame).__name__}, not a NumPy array")
            if frame.dtype != np.uint8 or frame.shape[2:] != (3,):
                raise Fault(f"{found} {frame.dtype} of shape {frame.shape}, not uint8 (h, w, 3)")
        if isinstance(frame, np.ndarray):
            if shape not in (None, frame.shape) and (across or call.startswith("step")):
                raise Fault(f"{found} shape {frame.shape}, but the frame before had shape {shape}")
            shape = frame.shape


def drawing_is_harmless(
    make_env: MakeEnv, episodes: Episodes, mode: str, by_argument: bool
) -> None:
    plain = list(outcomes(play(in_mode(make_env, mode, by_argument), episodes)))

    def drawn() -> Iterator[tuple[str, Any]]:
        env = in_mode(make_env, mode, by_argument)
        for call, result in play(env, episodes):
            result, generator = snapshot(result), copy.deepcopy(env.unwrapped.np_random)
            env.render()
            if generator.bytes(16) != copy.deepcopy(env.unwrapped.np_random).bytes(16):
                raise Fault(f"after {call}, render in mode {mode!r} draws from np_random")
            yield call, result

    compare(plain, outcomes(drawn()), f"a run differs when it is drawn in mode {mode!r}")


@RENDER.runs(Phase.COMPARE, SHARE)
def declared_modes(lab: Lab) -> None:
    for arguments in _each_with_its_share(lab, _working_modes(lab)):
        try:
            found = lab.search(_cases(lab, frames_are_sound, arguments))
        except Broken as broken:
            if broken.call != "render":
                raise
            case = Case(frames_are_sound, broken.history, arguments)
            lab.prove(RENDER, case, broken, kind=arguments["mode"])
            continue
        if found:
            lab.prove(RENDER, *found, kind=arguments["mode"])
            continue
        if _frames_are_dear(lab):
            continue
        starts: Episodes = [(seed, []) for seed in range(3 if lab.budget.over else 8)]
        case = Case(frames_are_sound, starts, arguments | {"across": True})
        if isinstance(outcome := lab.attempt(case), Fault):
            lab.prove(RENDER, case, outcome, kind=arguments["mode"], severity="warning")


@RENDER_CHANGES_STATE.runs(Phase.COMPARE, SHARE)
def with_and_without_drawing(lab: Lab) -> None:
    if "not-reproducible" in lab.reported:
        lab.need_repeatable()
    for arguments in _each_with_its_share(lab, _working_modes(lab)):
        try:
            found = lab.search(_cases(lab, drawing_is_harmless, arguments))
        except Broken as broken:
            raise Skip(str(broken)) from broken
        if found and all(isinstance(lab.attempt(found[0]), Fault) for _ in range(2)):
            lab.prove(RENDER_CHANGES_STATE, *found)


def _frames_are_dear(lab: Lab) -> bool:
    return lab.frame_seconds > max(DEAR_FRAME, lab.job.seconds / 100)


def _each_with_its_share(lab: Lab, modes: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for arguments in modes:
        lab.budget.allot(SHARE / len(modes))
        yield arguments


def _cases(lab: Lab, probe: Any, arguments: dict[str, Any]) -> Iterator[Case]:
    """Longer and longer, as far as time allows, since a frame may cost a thousand steps."""
    rollouts, steps = lab.data.varied()[:40], 4
    if _frames_are_dear(lab):
        yield from (Case(probe, [rollout.episode(1)], arguments) for rollout in rollouts)
        return
    for rollout in rollouts[:1] + rollouts:
        before = lab.budget.spent
        yield Case(probe, [rollout.episode(steps), (None, rollout.actions[:1])], arguments)
        cost = max(1e-9, lab.budget.spent - before) / min(steps, len(rollout))
        steps = int(np.clip(lab.budget.left / cost, 4, 500))


def _working_modes(lab: Lab) -> list[dict[str, Any]]:
    working, reason = _try_modes(lab)
    if not working:
        raise Skip(reason)
    if lab.frame_seconds > max(0.5, lab.job.seconds / 30):
        raise Skip(f"only one frame was drawn, as it takes {lab.frame_seconds:.1f} s")
    return working


@lru_cache(maxsize=1)  # with no display, a second try can abort the process
def _try_modes(lab: Lab) -> tuple[list[dict[str, Any]], str]:
    """The arguments of a probe for each mode that draws a first frame, and why one did not."""
    env = lab.runner.subject.env
    declared = env.metadata.get("render_modes") or ()
    modes = [m for m in declared if isinstance(m, str) and m != "human" and "_list" not in m]
    working: list[dict[str, Any]] = []
    reason = "it declares no mode that draws without a window"
    for mode in modes[:4]:
        first_began = time.perf_counter()
        with lab.budget.paused():
            arguments, outcome = _first_frame(lab, mode)
        case = Case(frames_are_sound, [(0, [])], arguments)
        forced = not arguments["by_argument"] and env.render_mode != mode and _prepares_mode(env)
        if getattr(outcome, "call", "") == "make" and lab.attempt(Case(run_through, [])):
            return working, "a second instance could not be made"
        if outcome is None:
            working.append(arguments)
            began = time.perf_counter()
            if began - first_began > DEAR_FRAME and not lab.job.steps:
                lab.attempt(case)  # the first may have been slow only to import a library
                lab.frame_seconds = max(lab.frame_seconds, time.perf_counter() - began)
        elif isinstance(
            getattr(outcome, "error", None), gym.error.DependencyNotInstalled | ImportError
        ):
            reason = f"drawing needs a library that is missing: {outcome}"
        elif lacks_display(f"{outcome} {getattr(outcome, 'raised_in', '')}"):
            return working, NO_DISPLAY
        elif forced and (isinstance(outcome, Broken) or str(outcome).endswith("returns None")):
            reason = f"mode {mode!r} cannot be tried: make_env takes no render_mode"
        else:
            reason = f"mode {mode!r} fails"
            if isinstance(outcome, Broken | Fault):
                lab.prove(RENDER, case, outcome, kind=mode)
    return working, reason


def _prepares_mode(env: Any) -> bool:
    """Whether `__init__` may do more with the mode than keep it, so that setting it later fails."""
    harmless = r"def |assert |super\(\)|render_mode\b[^(]*,$|self.render_mode[^(]*=[^(]*$"
    for cls in type(env.unwrapped).__mro__:
        if inspect.isfunction(init := vars(cls).get("__init__")):
            try:
                lines = inspect.getsource(init).splitlines()
            except OSError:
                return True
            uses = [line.strip() for line in lines if "render_mode" in line]
            if not all(re.search(harmless, use) and not use.startswith("if ") for use in uses):
                return True
    return False


def _first_frame(lab: Lab, mode: str) -> tuple[dict[str, Any], Any]:
    arguments = {"mode": mode, "by_argument": True}
    outcome = lab.attempt(Case(frames_are_sound, [(0, [])], arguments))
    refused = isinstance(outcome, Broken) and outcome.call == "make"
    if refused and re.search("argument.* 'render_mode'|takes no arguments", str(outcome)):
        arguments["by_argument"] = False
        outcome = lab.attempt(Case(frames_are_sound, [(0, [])], arguments))
    return arguments, outcome
