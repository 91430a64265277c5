"""What a lock holds, and its file: JSON with a line for each step, for a diff that can be read."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, model_validator

from backburn.kit.core.files import STORED, read_json, validated, write_text
from backburn.kit.core.identity.assets import Asset
from backburn.kit.core.identity.source import Module
from backburn.kit.core.identity.views import Tolerance, View
from backburn.kit.errors import InputError, within
from backburn.kit.reward.spec import Reward

FORMAT = 2  # 1 lacks `info`, `seeds_torch` and the `value` of an asset


class Record(BaseModel):
    model_config = STORED


class Target(Record):
    """How to make the environment. Paths start at the lock's folder."""

    env: str
    arguments: dict[str, str] = {}  # Python literals, which keep a tuple apart from a list
    path_arguments: dict[str, str] = {}
    working_folder: str = "."
    import_from: list[str] = []


class Layer(Record):
    """An environment or a wrapper, with what its constructor was given."""

    name: str
    arguments: dict[str, Any] = {}
    defaults: dict[str, Any] = {}


class Setup(Record):
    """Everything that is known without comparing runs."""

    id: str | None = None
    revision: int | None = None
    processor: str
    packages: dict[str, str]
    source: dict[str, Module]
    environment: Layer
    assets: dict[str, Asset] = {}
    wrappers: list[Layer] = []  # innermost first
    spaces: dict[str, Any]
    time_limit: int | None = None
    reward: Reward = Reward()


class Step(Record):
    action: Any
    applied: View | None = None  # what the wrappers passed on, where that is not the action
    reward: float
    components: dict[str, float] = {}  # zeros are left out
    events: dict[str, float] = {}
    flags: list[str] = []  # the keys of `info` that are True
    mask: str | None = None
    info: View = {}
    observation: View


class Recording(Record):
    model_config = ConfigDict(populate_by_name=True)

    seed: Annotated[int, Field(ge=0)]
    script: str
    length: int
    # "cut": the script ran out. "raised" and "refused" (an action left its space) occur in replays.
    ending: Literal["terminated", "truncated", "both", "cut", "raised", "refused"]
    error: str = ""
    success: bool | None = None
    total: float = Field(alias="return")
    first_events: dict[str, int] = {}  # the step at which each first came
    start: View
    start_mask: str | None = None
    final_observation: View
    steps: list[Step]

    @model_validator(mode="after")
    def _check_length(self) -> "Recording":
        if self.length != len(self.steps):
            raise ValueError(f"length is {self.length}, but it has {len(self.steps)} steps")
        return self

    @property
    def ended(self) -> bool:
        return self.ending in ("terminated", "truncated", "both")


class Search(Record):
    """How the episodes were chosen and played, so that a replay or an update does alike."""

    seed: Annotated[int, Field(ge=0)]
    max_steps: Annotated[int, Field(ge=1)]
    seconds: Annotated[float, Field(gt=0, allow_inf_nan=False)]
    policies: list[str] | None = None  # None: those that the environment offers
    info: list[str] = []  # the keys whose values are pinned
    seeds_torch: bool = False


class Lock(Record):
    backburn_lock: int
    target: Target
    setup: Setup
    tolerance: Tolerance
    search: Search
    episodes: Annotated[list[Recording], Field(min_length=1)]
    # Runs without the wrappers. "same": the wrappers change none of the episodes above.
    bare_episodes: Literal["same", "unavailable"] | list[Recording]

    @property
    def bare(self) -> list[Recording]:
        if isinstance(self.bare_episodes, list):
            return self.bare_episodes
        return self.episodes if self.bare_episodes == "same" else []


class Survey(Record):
    """The environment as it is now, with its replay of a lock's episodes."""

    setup: Setup
    episodes: list[Recording]
    bare: list[Recording]
    # Where the replays part from the lock, a new search shows the rules that hold now.
    further: list[Recording] = []
    further_bare: list[Recording] = []
    read_stand_ins: bool = False


DEFAULT_PATH = "backburn.lock"
_WIDTH = 100


def write_lock(path: Path, lock: Lock) -> None:
    lock = lock.model_copy(update={"backburn_lock": FORMAT})
    plain = json.loads(lock.model_dump_json(by_alias=True, exclude_defaults=True))
    write_text(path, _layout(plain) + "\n")


def read_lock(path: Path) -> Lock:
    plain = read_json(path, "`backburn lock ENV`")
    with within(path):
        if not isinstance(plain, dict) or "backburn_lock" not in plain:
            raise InputError("not a lock: it has no field backburn_lock")
        if plain["backburn_lock"] not in range(1, FORMAT + 1):
            raise InputError(
                f"backburn_lock: format {plain['backburn_lock']!r} is unknown; "
                f"this Backburn reads up to format {FORMAT}, so upgrade it"
            )
        return validated(Lock, plain)


def _layout(value: Any, key: str = "", depth: int = 0) -> str:
    line = json.dumps(value)
    if not isinstance(value, dict | list) or not value:
        return line
    if key not in ("steps", "lines", "packages") and len(line) + len(key) + 2 * depth < _WIDTH:
        return line
    if isinstance(value, dict):
        rows = [f"{json.dumps(k)}: {_layout(part, k, depth + 1)}" for k, part in value.items()]
    elif key in ("steps", "lines"):
        rows = [json.dumps(part) for part in value]
    elif isinstance(value[0], dict | list):
        rows = [_layout(part, "", depth + 1) for part in value]
    else:
        return line
    indent = "\n" + "  " * depth
    return f"{line[0]}{indent}  " + f",{indent}  ".join(rows) + indent + line[-1]
