"""What a saved result holds, where `--out` puts it, and reading one. All of it is plain data."""

import json
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from backburn.kit.core.files import (
    read_json,
    require_format,
    require_writable,
    validated,
    write_text,
)
from backburn.kit.errors import within
from backburn.kit.reward.spec import Reward

FORMAT, VERSION = "backburn-result", 1
RESULT_FILE, REPORT_FILE, FIGURE_FILE = "result.json", "report.html", "scores.svg"

Count = Annotated[int, Field(ge=0)]
Picture = Annotated[str, Field(pattern=r"^data:image/(png|jpeg);base64,[A-Za-z0-9+/=]*$")]


class Record(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, populate_by_name=True)


class Probe(Record):
    """A short run of seeded random play."""

    steps: Count
    ending: str
    views: dict[int, dict[str, list[int | float | str] | str]]  # of some steps; 0 is the reset
    path: dict[str, list[int | float | str] | str]  # all the steps together


class Lock(Record):
    """The world: how it is made, and what it does."""

    id: str
    revision: int | None
    arguments: dict[str, Any]
    wrappers: list[str]
    time_limit: int | None
    spaces: dict[str, Any]
    assets: dict[str, str]
    probes: list[Probe] | None  # None if one seed gives different runs
    source: dict[str, str]
    packages: dict[str, str]


class Payment(Reward):
    """The reward: what it declares, and what it paid in each probe."""

    wrappers: list[str]
    probes: list[float] | None


class Evaluator(Record):
    version: int
    measure: Literal["ratio", "mean", "return"]
    max_steps: Count
    probes: list[float] | None  # what `score()` said of each


class Episode(Record):
    seed: Count
    score: float
    numerator: float | None = None
    denominator: Annotated[float, Field(gt=0)] | None = None
    total: float = Field(alias="return")
    steps: Count
    ending: str
    is_success: bool | None
    masked_actions: Count
    reward_components: dict[str, float]
    llm: dict[str, int] | None = None


class Actions(Record):
    width: Annotated[int, Field(ge=1)]
    steps: Annotated[list[Annotated[int, Field(ge=1)]], Field(min_length=1)]
    counts: dict[str, list[Count]]


class Result(Record):
    """The parts of a result that a comparison and a report rest on."""

    env: str
    arguments: dict[str, Any]
    policy: str
    seed: Count
    command: str | None
    lock: Lock
    reward: Payment
    evaluator: Evaluator
    per_episode: Annotated[list[Episode], Field(min_length=1)]
    actions: Actions
    llm: dict[str, Any] | None = None
    notes: list[str] = []
    frames: dict[int, Picture] = {}  # by seed
    # Of each training seed, if this stands for a method. It is then never saved.
    run_scores: list[float] = Field(default=[], exclude=True)
    run_returns: list[float] = Field(default=[], exclude=True)

    @model_validator(mode="after")
    def _check_ratios(self) -> Self:
        parts = [(episode.numerator, episode.denominator) for episode in self.per_episode]
        if self.evaluator.measure == "ratio" and any(None in pair for pair in parts):
            raise ValueError("an episode lacks its numerator or denominator")
        return self

    @property
    def scores(self) -> tuple[list[Any], list[Any] | None]:
        """What the score is the mean of, or its numerators and denominators."""
        if self.evaluator.measure != "ratio":
            return [episode.score for episode in self.per_episode], None
        return [e.numerator for e in self.per_episode], [e.denominator for e in self.per_episode]

    @property
    def returns(self) -> list[float]:
        return [episode.total for episode in self.per_episode]


def read_result(source: Mapping[str, Any] | str | os.PathLike[str], label: str) -> Result:
    """`source` is a result, its file or its folder."""
    plain = source
    if not isinstance(source, Mapping):
        path = Path(source).expanduser()
        plain = read_json(path / RESULT_FILE if path.is_dir() else path, "`backburn eval --out`")
    require_format(plain, label, FORMAT, VERSION)
    with within(label):
        return validated(Result, plain)


@dataclass(frozen=True)
class Outputs:
    data: Path | None
    page: Path | None
    folder: Path
    figure: Path | None = None

    @classmethod
    def at(cls, out: str | os.PathLike[str], data_name: str, has_figure: bool = False) -> "Outputs":
        """A .json file, an .html file, or a folder for both. A bad place is refused at once."""
        path = Path(out).expanduser()
        match path.suffix.lower():
            case ".json":
                outputs = cls(path, None, path.with_suffix(""))
            case ".html" | ".htm":
                outputs = cls(None, path, path.with_suffix(""))
            case ".svg" if has_figure:
                outputs = cls(None, None, path.with_suffix(""), path)
            case _:
                figure = path / FIGURE_FILE if has_figure else None
                outputs = cls(path / data_name, path / REPORT_FILE, path, figure)
        require_writable(*filter(None, (outputs.data, outputs.page, outputs.figure)))
        return outputs

    def write(self, data: Mapping[str, Any], page: Callable[[], str]) -> dict[str, str]:
        written = {}
        if self.data:
            lines = [f"{json.dumps(k)}: {json.dumps(v, allow_nan=False)}" for k, v in data.items()]
            write_text(self.data, "{\n" + ",\n".join(lines) + "\n}\n")
            written["data"] = str(self.data)
        if self.page:
            write_text(self.page, page())
            written["report"] = str(self.page)
        return written
