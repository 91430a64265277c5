"""What `backburn run` does: a wildfire's options, a saved transcript, and the kit's run."""

from pathlib import Path
from typing import Any

import gymnasium as gym

from backburn.kit import run
from backburn.kit.core.environment import closed_after
from backburn.kit.core.episodes import Episode
from backburn.kit.core.files import require_writable
from backburn.kit.core.identity.describe import plain
from backburn.kit.core.seeds import keeping_globals, seed_globals
from backburn.kit.errors import InputError, warn
from backburn.kit.policy import open_policy
from backburn.wildfire.land.weather import Weather
from backburn.wildfire.report.environment import default_name, make_env, wildfire_in
from backburn.wildfire.report.inputs import Inputs
from backburn.wildfire.report.recorder import ARRIVAL, PERIMETERS, REPLAY, FireRecorder
from backburn.wildfire.report.transcript import Transcript


def run_incident(
    name: str | None,
    inputs: Inputs,
    *,
    policy: str | None,
    seed: int | None,
    transcript: Path | None,
    out: Path,
) -> dict[str, Any]:
    """Play one episode, write its files in `out`, and return its summary."""
    if transcript is not None and (policy is not None or seed is not None):
        raise InputError(
            "--transcript: it holds the actions and the seed; leave out --policy and --seed"
        )
    require_writable(*(out / f for f in (run.SUMMARY, run.ANIMATION, REPLAY, ARRIVAL, PERIMETERS)))
    saved = None if transcript is None else Transcript(transcript)
    with run.noting() as notes, keeping_globals():
        arguments = inputs.read()
        if saved is None:
            name, told = name or default_name(arguments), {}
        else:
            name, told = name or saved.env(), saved.arguments(overridden=arguments)
        seed_globals(0)  # as for each instance of an evaluation
        with closed_after(_make(name, told | arguments, inputs, saved)) as env:
            recorder = _recorder(env, name, arguments, saved)
            if saved is None:
                policy = policy or ("doctrine" if wildfire_in(env) else "random")
                player = open_policy(policy, env)
                outcome = run.play(Episode(env, seed or 0, name), player, policy, recorder)
            else:
                outcome = _play_saved(env, name, saved, recorder)
            facts = {"env": name, "arguments": plain(told | inputs.arguments), **outcome}
            return run.write(out, facts, recorder, notes)


def _make(
    name: str, arguments: dict[str, Any], inputs: Inputs, saved: Transcript | None
) -> gym.Env:
    try:
        return make_env(name, arguments, inputs)
    except InputError as error:
        if saved is None:
            raise
        raise InputError(f"{saved.path}: cannot make its environment: {error}") from error


def _recorder(
    env: gym.Env, name: str, arguments: dict[str, Any], saved: Transcript | None
) -> run.Recorder:
    if (wildfire := wildfire_in(env)) is None:
        return run.FrameRecorder(env, name)
    weather = arguments.get("weather") or getattr(arguments.get("scenario"), "weather", None)
    words = None if saved is None else saved.words
    return FireRecorder(wildfire, weather if isinstance(weather, Weather) else None, words)


def _play_saved(
    env: gym.Env, name: str, saved: Transcript, recorder: run.Recorder
) -> dict[str, Any]:
    if not isinstance(env.action_space, gym.spaces.Text):
        raise InputError(f"{saved.path}: arguments: {name} takes no text; add --arg actions=text")
    env.unwrapped.reply_rule = saved.reply_rule  # type: ignore[attr-defined]
    turns, episode = len(saved.actions), Episode(env, saved.seed, name)
    outcome = run.play(episode, saved, str(saved.path), recorder, turns)
    if not episode.is_over or episode.length < turns:
        end = f"ends at turn {episode.length}" if episode.is_over else "goes on"
        warn(
            f"{saved.path}: it has {turns} turns, and this episode {end}; it was cut short, or "
            "saved with other files or another version of Backburn"
        )
    return outcome | {"policy": saved.model}
