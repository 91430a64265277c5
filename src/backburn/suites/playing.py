"""Playing a suite, and setting its results beside the built-in policies'."""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from backburn import __version__
from backburn.kit.core.environment import EnvFactory
from backburn.kit.core.files import (
    read_json,
    require_format,
    require_writable,
    validated,
    write_text,
)
from backburn.kit.errors import InputError, within
from backburn.kit.evaluate.evaluation import Trial
from backburn.kit.evaluate.llm.endpoint import LanguageModel
from backburn.kit.evaluate.results import Episode, Outputs
from backburn.suites.suite import Outcome, Suite

if TYPE_CHECKING:
    from backburn.wildfire.task.task import Task

FORMAT, VERSION = "backburn-suite-result", 1
RESULT_FILE = "suite.json"
_OF_THE_VIEW = ("actions", "observation", "wait_minutes")


class _Saved(BaseModel):
    suite: str
    tier: str
    policy: str
    outcomes: list[Outcome]


def play_suite(
    suite: Suite,
    policy: Any,
    *,
    arguments: Mapping[str, Any],
    workers: int | None = None,
    ray: str | None = None,
    out: Path | None = None,
    progress: Callable[[int], None] | None = None,
) -> dict[str, Any]:
    """`out` is a .json file or a folder."""
    for name in sorted(arguments.keys() - set(_OF_THE_VIEW)):
        raise InputError(f"--arg {name}: a suite is fixed, so give only {', '.join(_OF_THE_VIEW)}")
    if out is not None:
        require_writable(_file_of(out))
    outcomes: list[Outcome] = []
    notes, spoken = [], []
    for env, group in groupby(suite.incidents, lambda each: each.env):
        numbers, factory = [each.number for each in group], EnvFactory(env, dict(arguments))
        kept = None
        if out is not None and isinstance(policy, LanguageModel):
            kept = Outputs(None, None, _folder_of(out) / Path(env).name)
        trial = Trial(factory, len(numbers), numbers[0], None, workers, ray, numbers)
        (result,) = trial.run([policy], kept, progress)
        with factory.opened() as made:
            task = made.unwrapped.task  # type: ignore[attr-defined]
        outcomes += [  # rounded as the shipped ones are, so that the same play has no lead
            Outcome(round(each.score, 6), _units_lost(each, task)) for each in result.per_episode
        ]
        notes += [f"{env}: {note}" for note in result.notes]
        spoken += [result.llm] if result.llm else []
    data = {
        "format": FORMAT,
        "version": VERSION,
        "backburn": __version__,
        "arguments": dict(arguments),
        **beside(suite, {result.policy: outcomes}),
        "policy": result.policy,
        "outcomes": outcomes,
        "llm": _summed(spoken),
        "notes": notes,
    }
    if out is not None:
        write_text(_file_of(out), json.dumps(data, allow_nan=False) + "\n")
        data["files"] = {"data": str(_file_of(out))}
    return data


def beside(suite: Suite, played: Mapping[str, Sequence[Outcome]]) -> dict[str, Any]:
    """The first policy's figures, and then its lead over the others and over the built-in ones."""
    (name, ours), *others = played.items()
    rivals = [*others, *((f"built-in {n}", each) for n, each in suite.built_in().items())]
    rows = [suite.standing(name, ours), *(suite.standing(n, each, ours) for n, each in rivals)]
    about = {"suite": suite.name, "tier": suite.tier, "episodes": len(ours)}
    return (
        about
        | {key: rows[0][key] for key in ("score", "score_interval", "units_lost")}
        | {"policies": rows}
    )


def is_suite_result(source: str) -> bool:
    path = _file_of(Path(source).expanduser())
    if not os.path.isfile(path):
        return False
    plain = read_json(path, "`backburn eval --out`")
    return isinstance(plain, dict) and plain.get("format") == FORMAT


def compare_saved(sources: Sequence[str]) -> dict[str, Any]:
    saved = {}
    for source in sources:
        plain = read_json(_file_of(Path(source).expanduser()), "`backburn eval --suite --out`")
        require_format(plain, source, FORMAT, VERSION)
        with within(source):
            saved[source] = validated(_Saved, plain)
    first = saved[sources[0]]
    suite = Suite.named(first.suite, first.tier)
    for source, each in saved.items():
        if (each.suite, each.tier, len(each.outcomes)) != (*suite[:2], len(suite.incidents)):
            raise InputError(
                f"{source}: it is not a result on all of {suite.name}'s {suite.tier} tier"
            )
    played = {f"{each.policy} ({source})": each.outcomes for source, each in saved.items()}
    return beside(suite, played) | {"notes": []}


def _file_of(out: Path) -> Path:
    return out if out.suffix.lower() == ".json" else out / RESULT_FILE


def _folder_of(out: Path) -> Path:
    return out.with_suffix("") if out.suffix.lower() == ".json" else out


def _units_lost(episode: Episode, task: "Task") -> int:
    """The reward charges each one its price, over the worth of the map's land."""
    land = task.land_dollars * (task.size * task.cell_size) ** 2 / 10_000
    return round(
        episode.reward_components.get("overrun", 0.0)
        / task.weights.overrun
        * land
        / task.overrun_dollars
    )


def _summed(spoken: list[dict[str, Any]]) -> dict[str, Any] | None:
    """A model's settings are the same on every id, and its counts add up."""
    if not spoken:
        return None
    counts = [
        name for name, value in spoken[0].items() if isinstance(value, int) and name != "history"
    ]
    return spoken[0] | {name: sum(each[name] for each in spoken) for name in counts}
