"""The text of docs/constants.md."""

from collections.abc import Iterable, Sequence

from benchmarks.constants.equations import EQUATIONS
from benchmarks.constants.scan import ROOT, all_constants

PAGE = ROOT / "docs/constants.md"

_TEXT = """\
# Constants

`python -m benchmarks.constants` makes this page from the source. Modules are under
`src/backburn/wildfire/`. Backburn is a research environment, not for live incidents.

- **Our assumption** is a value that we chose and found no source for. Nobody has fitted it to
  real fires or crews.
- **Numerical** belongs to the solver. [Validation](validation.md) measures the solver's error.
- **A paper** is credited as other implementations and summaries cite it. We did not open the
  papers. The line production rates come second-hand, from other programs' copies of the tables.

"By class" is crew, engine, helicopter, air tanker, dozer, smokejumpers. "By cover" is grass,
brush, timber and bare ground.

{constants}

## Published equations

Their coefficients stand in the functions. The 53 fuel models, in `land/fuel_models.csv`, are those
of Anderson (1982) and Scott and Burgan (2005), as Behave holds them.

{equations}

## Other numbers

These are all our assumptions, and stand where they are used.

| module | numbers |
|---|---|
| `task/presets` | each preset's size, weather ranges and fleet; the generated fuels and canopies |
| `task/reward` | the reward's weights, budgets and discount |
| `land/terrain`, `land/sites`, `land/climate` | the shapes of generated land, where bases and houses go, and when the wind shifts |
| `land/packing`, `land/landscape` | high summer and 45° north, where the inputs give no date or latitude |
| `fleet/aiming`, `fleet/ground`, `task/survey` | how a unit ranks cells to work on, and how long it waits before it looks again |
| `physics/spotting` | an ember flies the farthest distance times the square of a uniform number |
"""  # noqa: E501


def render() -> str:
    constants = _table(
        ("module", "name", "value", "unit, and what it is", "source"),
        ((f"`{c.module}`", f"`{c.name}`", c.value, c.unit, c.source) for c in all_constants()),
    )
    equations = _table(
        ("gives", "where", "source", "checked against"),
        ((what, f"`{where}`", *rest) for what, where, *rest in EQUATIONS),
    )
    return _TEXT.format(constants=constants, equations=equations)


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = (headings, ["---"] * len(headings), *rows)
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
