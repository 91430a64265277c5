"""What a lock holds. All of it is plain data."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, model_validator

FORMAT = 1

# By the path of each part of an observation: its numbers, a sketch of them, or its text.
View = dict[str, list[int | float] | str]


class Record(BaseModel):
    model_config = ConfigDict(extra="forbid", ser_json_inf_nan="strings")


class Tolerance(Record):
    """Two numbers agree if they differ by at most `absolute + relative * size`."""

    relative: Annotated[float, Field(ge=1e-6, lt=1)]  # values are stored to seven digits
    absolute: Annotated[float, Field(ge=0, allow_inf_nan=False)]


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


class Module(Record):
    fingerprint: str
    definitions: dict[str, str] = {}


class Asset(Record):
    sha256: str
    lines: list[str] | None = None  # kept only for small maps and tables


class Reward(Record):
    version: str | None = None
    discount: float | None = None
    components: dict[str, dict[str, Any]] = {}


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
    observation: View


class Episode(Record):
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
    def _check_length(self) -> "Episode":
        if self.length != len(self.steps):
            raise ValueError(f"length is {self.length}, but it has {len(self.steps)} steps")
        return self

    @property
    def ended(self) -> bool:
        return self.ending in ("terminated", "truncated", "both")


class Search(Record):
    """How the episodes were chosen, so that an update chooses alike."""

    seed: Annotated[int, Field(ge=0)]
    max_steps: Annotated[int, Field(ge=1)]
    seconds: Annotated[float, Field(gt=0, allow_inf_nan=False)]
    policies: list[str] | None = None  # None: those that the environment offers


class Lock(Record):
    backburn_lock: int
    target: Target
    setup: Setup
    tolerance: Tolerance
    search: Search
    episodes: Annotated[list[Episode], Field(min_length=1)]
    # Runs without the wrappers. "same": the wrappers change none of the episodes above.
    bare_episodes: Literal["same", "unavailable"] | list[Episode]

    @property
    def bare(self) -> list[Episode]:
        if isinstance(self.bare_episodes, list):
            return self.bare_episodes
        return self.episodes if self.bare_episodes == "same" else []


class Survey(Record):
    """The environment as it is now, with its replay of a lock's episodes."""

    setup: Setup
    episodes: list[Episode]
    bare: list[Episode]
    # Where the replays part from the lock, a new search shows the rules that hold now.
    further: list[Episode] = []
    further_bare: list[Episode] = []
    read_stand_ins: bool = False
