"""What `backburn run` does."""

import json
import math
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import gymnasium as gym

from backburn import __version__
from backburn.kit.contract.describe import plain
from backburn.kit.errors import InputError, InputWarning
from backburn.kit.files import write_text
from backburn.kit.policy import load_policy
from backburn.kit.seeding import keeping_globals
from backburn.wildfire.land.weather import Weather
from backburn.wildfire.report import recorders
from backburn.wildfire.report.environment import default_name, make_env, wildfire_in
from backburn.wildfire.report.episode import blaming, play
from backburn.wildfire.report.inputs import Inputs
from backburn.wildfire.report.recorders import FireRecorder, PlainRecorder
from backburn.wildfire.report.transcript import Transcript

FORMAT = 1  # of the summary
SUMMARY = "summary.json"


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
    _check_writable(out)
    saved = None if transcript is None else Transcript(transcript)
    with _noting() as notes, keeping_globals():
        arguments = inputs.read()
        if saved is None:
            name, told = name or default_name(arguments), {}
        else:
            name, told = name or saved.env(), saved.arguments(overridden=arguments)
        with closing(_make(name, told | arguments, inputs, saved)) as env:
            record = _record_of(env, name, arguments, saved)
            summary = {
                "format": FORMAT,
                "backburn": __version__,
                "env": name,
                "arguments": plain(told | inputs.arguments),
            }
            if saved is None:
                summary |= _play_policy(env, name, policy, seed or 0, record)
            else:
                summary |= _play_saved(env, name, saved, record)
            if not math.isfinite(summary["return"]):
                notes.append(f"{name}: the return is {summary['return']}")
                summary["return"] = None
            summary |= record.facts()
            files = record.write(out, summary) | {"summary": out / SUMMARY}
    summary |= {"notes": notes, "files": {kind: str(path) for kind, path in files.items()}}
    write_text(out / SUMMARY, json.dumps(summary, indent=2, allow_nan=False) + "\n")
    return summary


def _make(
    name: str, arguments: dict[str, Any], inputs: Inputs, saved: Transcript | None
) -> gym.Env:
    try:
        return make_env(name, arguments, inputs)
    except InputError as error:
        if saved is None:
            raise
        raise InputError(f"{saved.path}: cannot make its environment: {error}") from error


def _record_of(
    env: gym.Env, name: str, arguments: dict[str, Any], saved: Transcript | None
) -> FireRecorder | PlainRecorder:
    if (wildfire := wildfire_in(env)) is None:
        return PlainRecorder(env, name)
    weather = arguments.get("weather") or getattr(arguments.get("scenario"), "weather", None)
    words = None if saved is None else saved.words
    return FireRecorder(wildfire, weather if isinstance(weather, Weather) else None, words)


def _play_policy(
    env: gym.Env, name: str, spec: str | None, seed: int, record: FireRecorder | PlainRecorder
) -> dict[str, Any]:
    if spec is None:
        spec = "doctrine" if isinstance(record, FireRecorder) else "random"
    with blaming(spec, "starting the policy"):
        policy = load_policy(spec, env)
    return {"policy": spec, "seed": seed, **play(env, name, policy, spec, seed, record.watch)}


def _play_saved(
    env: gym.Env, name: str, saved: Transcript, record: FireRecorder | PlainRecorder
) -> dict[str, Any]:
    if not isinstance(env.action_space, gym.spaces.Text):
        raise InputError(f"{saved.path}: arguments: {name} takes no text; add --arg actions=text")
    turns = len(saved.actions)
    outcome = play(env, name, saved, str(saved.path), saved.seed, record.watch, turns)
    if outcome["ending"] == "stopped" or outcome["steps"] < turns:
        end = "goes on" if outcome["ending"] == "stopped" else f"ends at turn {outcome['steps']}"
        warnings.warn(
            f"{saved.path}: it has {turns} turns, and this episode {end}; it was cut short, or "
            "saved with other files or another version of Backburn",
            InputWarning,
            stacklevel=2,
        )
    return {"policy": saved.model, "seed": saved.seed, **outcome}


def _check_writable(folder: Path) -> None:
    """Before the work, and without making a folder that bad input would leave empty."""
    try:
        existing = next(place for place in (folder, *folder.parents) if place.exists())
        tempfile.TemporaryFile(dir=existing).close()
    except OSError as error:
        raise InputError(
            f"--out {folder}: cannot write there: {error.strerror or error}"
        ) from error
    for name in (
        recorders.REPLAY,
        recorders.ANIMATION,
        recorders.ARRIVAL,
        recorders.PERIMETERS,
        SUMMARY,
    ):
        if (folder / name).is_dir():
            raise InputError(f"--out {folder}: cannot write {name}: a folder has that name")


@contextmanager
def _noting() -> Iterator[list[str]]:
    """Collect what had to be assumed. Other warnings are shown as usual."""
    notes: list[str] = []
    show_as_usual = warnings.showwarning

    def show(message: Warning | str, category: type[Warning], *where: Any) -> None:
        if not issubclass(category, InputWarning):
            show_as_usual(message, category, *where)
        elif str(message) not in notes:
            notes.append(str(message))

    with warnings.catch_warnings():
        warnings.simplefilter("always", InputWarning)
        warnings.showwarning = show  # type: ignore[assignment]
        yield notes
