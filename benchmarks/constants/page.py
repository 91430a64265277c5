"""The text of docs/reference/constants.md."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import Field, fields

import numpy as np

from backburn.kit.core.frozen import Frozen
from backburn.wildfire import Task
from backburn.wildfire.fleet.resources import STANDARD, Classes, ResourceClass
from backburn.wildfire.task.presets import PRESETS
from benchmarks.constants.equations import EQUATIONS
from benchmarks.constants.scan import ROOT, all_constants

PAGE = ROOT / "docs/reference/constants.md"

_TEXT = """\
# Constants

`python -m benchmarks.constants` makes this page from the source. Modules are under
`src/backburn/wildfire/`. Backburn is a research environment, not for live incidents.

- **Our assumption** is a value that we chose and found no source for. Nobody has fitted it to
  real fires or crews.
- **Numerical** belongs to the solver. [Validation](../results/validation.md) measures the solver's error.
- **A paper** is credited as other implementations and summaries cite it. We did not open the
  papers. The line production rates come second-hand, from other programs' copies of the tables.

"By cover" is grass, brush, timber and bare ground.

## The task

These numbers are [yours to change](../guide/task.md), and are all our assumptions. A blank is the same as
in the first column. A pair is a range. The first table has every key, with v0's values, and the second
has those that v1 changes.

{task}

{task_v1}

The generated `fuels`, from dry ground to moist, are `{fuels}`.
{other_fuels}

## The classes

`tallest_flame`, `speed` and `line_rate` come from the rows of `fleet/resources` below, with their
sources. The others are our assumptions. A blank is a field that such a class does not have.

{classes}

Version 1 changes these. A shift of 16 hours and a pilot's 8 are NWCG's limits. In Outbreak, a crew
takes {far[crew].prepare_minutes:g} minutes to leave and an engine {far[engine].prepare_minutes:g}, as their station is far away.

{classes_v1}

## Published and numerical constants

{sourced}

## Our assumptions

{assumed}

## Published equations

Their coefficients stand in the functions. The 53 fuel models, in `land/fuel_models.csv`, are those
of Anderson (1982) and Scott and Burgan (2005), as Behave holds them.

{equations}

## Other numbers

These are all our assumptions, and stand where they are used.

| module | numbers |
|---|---|
| `land/terrain`, `land/sites`, `land/climate` | the shapes of generated land, where bases and houses go, and when the wind shifts |
| `land/packing`, `land/landscape` | high summer and 45° north, where the inputs give no date or latitude |
| `fleet/aiming`, `fleet/ground`, `fleet/lines`, `task/survey`, `task/command` | how a unit ranks cells to work on, and how long it waits before it looks again |
| `physics/spotting` | an ember flies the farthest distance times the square of a uniform number |
"""  # noqa: E501


def render() -> str:
    headings = ("constant", "value", "unit, and what it is", "source")
    rows = [(f"`{c.module}.{c.name}`", c.value, c.unit, c.source) for c in all_constants()]
    sourced = _table(headings, (row for row in rows if row[3] != "our assumption"))
    assumed = _table(headings[:3], (row[:3] for row in rows if row[3] == "our assumption"))
    equations = _table(
        ("gives", "where", "source", "checked against"),
        ((what, f"`{where}`", *rest) for what, where, *rest in EQUATIONS),
    )
    others = {name: task for name, task in PRESETS.items() if task.fuels != Task().fuels}
    tables = {
        "task": _task("Custom", "Easy", "Medium", "Hard", "Large"),
        "task_v1": _task("Custom-v1", *(n for n in PRESETS if "-v1" in n and n != "Custom-v1")),
        "fuels": _fuels(Task()),
        "other_fuels": "\n".join(f"In {n} they are `{_fuels(t)}`." for n, t in others.items()),
        "far": PRESETS["Outbreak-v1"].classes,
        "classes": _classes(STANDARD),
        "classes_v1": _classes(PRESETS["Custom-v1"].classes, STANDARD),
    }
    return _TEXT.format(sourced=sourced, assumed=assumed, equations=equations, **tables)


def _fuels(task: Task) -> list[object]:
    return [list(row) if any(row[1:]) else row[0] for row in task.fuels]


def _task(first: str, *presets: str) -> str:
    """A later version has only the keys that it sets, and leaves their meaning to the first."""
    usual, is_first = _keys(PRESETS[first]), first == "Custom"
    changed = [_keys(PRESETS[name]) for name in presets]
    rows = (
        (
            f"`{key}`",
            *[wanted] * is_first,
            value,
            *("" if (o := each[key][1]) == value else o for each in changed),
        )
        for key, (wanted, value) in usual.items()
        if is_first or any(each[key] != _keys(Task())[key] for each in (usual, *changed))
    )
    headings = ("takes", "`Wildfire-v0`") if is_first else ("`Wildfire-v1`",)
    return _table(("key", *headings, *presets), rows)


def _keys(record: Frozen, prefix: str = "") -> dict[str, tuple[str, str]]:
    """What each key takes, and its value."""
    found = {}
    for field in fields(record):
        value = record[field.name]
        if isinstance(value, Frozen):
            found |= _keys(value, f"{field.name}.")
        elif field.name == "classes":
            counts = _shown(tuple(row.count for row in value.values()))
            found["classes"] = ("a table of the rows below; here are their counts", counts)
        else:
            shown = {"fuels": "below", "planes": "all"}.get(field.name) or _shown(value)
            found[prefix + field.name] = (_takes(field), shown)
    return found


def _classes(classes: Classes, before: Classes | None = None) -> str:
    rows = (
        (f"`{f.name}`", _takes(f), *(_unless_zero(r[f.name]) for r in classes.values()))
        for f in fields(ResourceClass)
        if f.name not in ("like", "count")
        and (
            before is None or any(classes[name][f.name] != before[name][f.name] for name in before)
        )
    )
    return _table(("key", "takes", *STANDARD), rows)


def _takes(field: Field) -> str:
    """As an error message has it, less the words that every row would repeat."""
    return re.sub(
        r"^a (whole )?number from |^the least and then the most, from ",
        "",
        field.metadata["wanted"],
    )


def _unless_zero(value: object) -> str:
    return _shown(value) if np.any(value) else ""


def _shown(value: object) -> str:
    if isinstance(value, tuple):
        return ", ".join(map(_shown, value))
    return f"{round(value, 2):,.12g}" if isinstance(value, float) else str(value)


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = (headings, ["---"] * len(headings), *rows)
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
