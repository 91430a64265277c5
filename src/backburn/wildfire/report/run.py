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
from backburn.kit.errors import InputError, InputWarning
from backburn.kit.files import write_text
from backburn.kit.loading import env_factory
from backburn.wildfire.env import WildfireEnv
from backburn.wildfire.report.episode import blaming, make_drawable, play
from backburn.wildfire.report.inputs import Inputs
from backburn.wildfire.report.records import ANIMATION, ARRIVAL, PERIMETERS, FireRecord, PlainRecord

FORMAT = 1  # of the summary
SUMMARY = "summary.json"
GENERATED, GIVEN = "backburn/Wildfire-Hard-v0", "backburn/Wildfire-v0"


def run_incident(
    name: str | None, inputs: Inputs, *, policy: str | None, seed: int, out: Path
) -> dict[str, Any]:
    """Play one episode, write its files in `out`, and return its summary."""
    if seed < 0:
        raise InputError(f"--seed: give a whole number of 0 or more, not {seed}")
    if name is None:
        name = GENERATED if inputs.landscape is None and inputs.scenario is None else GIVEN
    _check_writable(out)
    with _noting() as notes:
        env, record = _prepare(name, inputs)
        if policy is None:
            policy = "doctrine" if isinstance(record, FireRecord) else "random"
        with closing(env):
            outcome = play(env, name, policy, seed, record.watch)
            outcome |= record.facts()
            files = record.write(out) | {"summary": out / SUMMARY}
    if not math.isfinite(outcome["return"]):
        notes.append(f"{name}: the return is {outcome['return']}")
        outcome["return"] = None
    summary = {
        "format": FORMAT,
        "backburn": __version__,
        "env": name,
        "policy": policy,
        "seed": seed,
        **outcome,
        "notes": notes,
        "files": {kind: str(path) for kind, path in files.items()},
    }
    write_text(out / SUMMARY, json.dumps(summary, indent=2, allow_nan=False) + "\n")
    return summary


def _prepare(name: str, inputs: Inputs) -> tuple[gym.Env, FireRecord | PlainRecord]:
    factory = env_factory(name)
    arguments = inputs.read()
    with blaming(name, "making it"):
        try:
            env = factory(**arguments) if arguments else make_drawable(factory)
        except InputError as error:
            # The factory names the environment when it is the arguments that do not fit.
            if arguments and str(error).startswith(f"{name}:"):
                raise _not_a_wildfire(name, inputs) from error
            raise
    if isinstance(env.unwrapped, WildfireEnv):
        weather = arguments.get("weather") or getattr(arguments.get("scenario"), "weather", None)
        return env, FireRecord(env.unwrapped, weather)
    if arguments:
        env.close()
        raise _not_a_wildfire(name, inputs)
    return env, PlainRecord(env, name)


def _not_a_wildfire(name: str, inputs: Inputs) -> InputError:
    options = ", ".join(inputs.options_given())
    return InputError(f"{name}: it does not take the wildfire's options, so leave out {options}")


def _check_writable(folder: Path) -> None:
    """Before the work, and without making a folder that bad input would leave empty."""
    try:
        existing = next(place for place in (folder, *folder.parents) if place.exists())
        tempfile.TemporaryFile(dir=existing).close()
    except OSError as error:
        raise InputError(
            f"--out {folder}: cannot write there: {error.strerror or error}"
        ) from error
    for name in (ANIMATION, ARRIVAL, PERIMETERS, SUMMARY):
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
